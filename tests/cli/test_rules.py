"""Rules as users meet them: `rules try`, and a rules.toml in the model folder."""

import io
import subprocess
import sys
from pathlib import Path

import pytest
from commands import records, run
from pypdf import PdfReader, PdfWriter

import docsort
from docsort.demo import UNTAUGHT, Sheet, draw_pdf, to_pdf

SLIDES = """
[characteristics]
flower = { logo = "flower.png", region = "top-left" }
twelve-point = { font_size = 12 }
barcode = { barcode = "any" }

[types]
t1 = { has = ["flower", "twelve-point"] }
t2 = { has = ["barcode"] }
t3 = { has = ["twelve-point", "barcode"] }
"""
WORDS = """
[characteristics]
water = { words = "Fennelbrook Water", region = "top" }
display = { words = "pay & display" }
single = { page_count = 1 }

[types]
"""


def scores(flower, twelve, barcode):
    return f"--score flower={flower} --score twelve-point={twelve} --score barcode={barcode}".split()


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("slides.toml").write_text(SLIDES)
    Path("inbox").mkdir()
    for name, kind in {"grocer": "receipt-grocer", "ticket": "parking-ticket", "water": UNTAUGHT}.items():
        Path(f"inbox/{name}.pdf").write_bytes(draw_pdf(kind, 40))


def test_the_slides_first_case_needs_no_file_and_no_logo():
    [found] = records("rules", "try", "slides.toml", *scores(0.1, 0.8, 0.7))
    assert (found["type"], found["conflict"]) == ("t3", pytest.approx(0.07))
    assert found["candidates"][0] == pytest.approx(
        {"type": "t3", "score": 0.7548, "belief": 0.5419, "plausibility": 0.9677}, abs=1e-4
    )
    assert found["masses"][1] == {"types": ["t1", "t3"], "mass": pytest.approx(0.2323, abs=1e-4)}
    shown = run("rules", "try", "slides.toml", *scores(0.1, 0.8, 0.7)).stdout
    assert ("for t1 and t3" in shown, "against t1" in shown, "Decision: t3" in shown) == (True, True, True)


def test_fusion_and_decision_are_chosen_and_may_abstain():
    [fuzzy] = records("rules", "try", "slides.toml", *scores(0.2, 0.7, 0.5), "--fusion", "fuzzy-mean")
    assert (fuzzy["type"], fuzzy["conflict"], fuzzy["masses"]) == ("t3", None, None)
    assert fuzzy["candidates"][0] == {
        "type": "t3",
        "score": pytest.approx(0.4),
        "belief": None,
        "plausibility": None,
    }
    [absolute] = records("rules", "try", "slides.toml", *scores(0.2, 0.7, 0.5), "--decision", "absolute")
    [torn] = records("rules", "try", "slides.toml", *scores(1, 0, 1))
    assert (absolute["type"], torn["type"], torn["conflict"]) == (None, None, 1)
    assert "Decision: none" in run("rules", "try", "slides.toml", *scores(1, 0, 1)).stdout


def test_what_is_not_supplied_is_measured():
    Path("rules.toml").write_text(WORDS + 'bill = { has = ["water"] }')
    [found] = records("rules", "try", "rules.toml", "inbox/water.pdf", "--score", "single=0")
    assert {each["name"]: each["value"] for each in found["rules"]} == {"water": 1, "display": 0, "single": 0}
    assert found["filing"]["type"] == "bill"
    assert "absent.pdf: does not exist" in run("rules", "try", "rules.toml", "absent.pdf", code=1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("slides.toml --score flowr=1", "Did you mean 'flower'"),
        ("slides.toml --score flower=80", "from 0 to 1"),
        ("slides.toml --score flower=nan", "from 0 to 1"),
        ("slides.toml --score flower=1", "barcode and twelve-point"),
        ("slides.toml inbox/water.pdf", "characteristics.flower"),
        ("absent.toml", "absent.toml"),
    ],
)
def test_wrong_usage(arguments, message):
    assert message in run("rules", "try", *arguments.split(), code=2).stderr


def test_rules_sort_with_no_example_at_all():
    Path("slides.toml").unlink()
    Path("docsort-model").mkdir()
    Path("docsort-model/rules.toml").write_text(
        WORDS + '"in/out" = { has = ["water"] }\np = { has = ["display"] }'
    )
    for _ in range(2):
        run("sort", ".", "--into", ".")
        filed = {path.as_posix() for path in Path().glob("*/*.pdf") if path.parent.name != "inbox"}
        assert filed == {"_unknown/grocer.pdf", "p/ticket.pdf", "in%2Fout/water.pdf"}
    assert [(each["type"], each["examples"], each["rules"]) for each in records("types")] == [
        ("in/out", 0, True),
        ("p", 0, True),
    ]
    assert "for p" in run("explain", "inbox/ticket.pdf", "--image", "why.png").stdout
    assert "Remove it from" in run("forget", "p", code=2).stderr


def test_rules_join_the_examples_and_an_edit_counts_at_once(model):
    def answers(types):
        (model / "rules.toml").write_text(WORDS + types)
        return [each.type or each.status for each in sorter.classify_many("inbox")]

    with docsort.Sorter(model, jobs=1) as sorter:
        assert answers('bill = { has = ["water"] }') == ["receipt-grocer", "parking-ticket", "bill"]
        assert answers('hotel-bill = { has = ["single"] }')[:2] == ["receipt-grocer", "parking-ticket"]
        assert answers('receipt-grocer = { has = ["display"] }')[:2] == ["review", "review"]
        explained = sorter.explain("inbox/grocer.pdf")
        assert "lacks display, which the rules ask of receipt-grocer" in explained.result.reason
        assert [(each.name, each.value, each.effect) for each in explained.rules] == [
            ("display", 0, "against receipt-grocer")
        ]
        assert {each.source for each in explained.evidence} == {"look", "text", "layout", "rules"}
        with pytest.raises(docsort.DocsortError, match="Rename the type there first"):
            sorter.rename("receipt-grocer", "groceries")
        with pytest.raises(docsort.DocsortError, match="Did you mean 'hotel-bill'"):
            answers('Hotel-Bill = { has = ["single"] }')
        (model / "rules.toml").unlink()
        assert sorter.classify("inbox/grocer.pdf").type == "receipt-grocer"


def test_a_rule_tells_twins_apart_that_examples_cannot():
    def twin(seed, mark):
        sheet = Sheet()
        sheet.text(60, 80, "Harbour Freight Office", 20)
        sheet.lines(
            60,
            130,
            [f"Crate {n} of consignment {seed * 37 + n} was weighed and sealed" for n in range(24)],
            11,
        )
        # The default method reads only the top of a later page.
        terms = Sheet()
        terms.lines(60, 80, [f"Clause {n} applies to all goods that we carry" for n in range(24)], 11)
        terms.text(60, 780, f"This copy is for the {mark}, who keeps it until the goods are handed over", 9)
        return to_pdf([sheet, terms])

    with docsort.Sorter("model", jobs=1) as sorter:
        for first, mark in ((0, "driver"), (5, "customs")):
            sorter.learn(mark, [twin(seed, mark) for seed in range(first, first + 5)])
        unseen = [twin(20, "driver"), twin(21, "customs")]
        assert [each.status for each in sorter.classify_many(unseen)] == ["review", "review"]
        Path("model/rules.toml").write_text(
            '[characteristics]\nd = { words = "for the driver", page = "last" }\n'
            'c = { words = "for the customs", page = "last" }\n'
            '[types]\ndriver = { has = ["d"] }\ncustoms = { has = ["c"] }'
        )
        assert [each.type for each in sorter.classify_many(unseen)] == ["driver", "customs"]


def test_a_title_is_not_cancelled_by_examples_that_mention_it(model):
    sheet = Sheet()
    sheet.text(60, 800, "Enclose It", 16)
    (model / "rules.toml").write_text('characteristics.t.words = "Enclose it"\ntypes.note.has = ["t"]')
    form = draw_pdf("form-en", 40)
    stapled = PdfWriter(clone_from=io.BytesIO(form))
    stapled.pages[0].merge_page(PdfReader(io.BytesIO(to_pdf([sheet]))).pages[0])
    stapled.write(stamped := io.BytesIO())
    with docsort.Sorter(model, jobs=1) as sorter:
        assert sorter.classify(form).type == "form-en"
        assert "has t, which the rules give to note" in sorter.classify(stamped.getvalue()).reason


@pytest.mark.parametrize("name", ["Müller", "water bill", "amazon.de"])
def test_a_name_that_toml_needs_in_quotes(name):
    Path("rules.toml").write_text(WORDS + f'{name} = {{ has = ["water"] }}', "utf-8")
    said = run("rules", "try", "rules.toml", code=2).stderr
    assert ("name" in said, "in quotes" in said) == (True, True)


def test_a_mistake_stops_the_batch_before_any_file_is_touched(model):
    (model / "rules.toml").write_text(WORDS + 'bill = { has = ["watre"] }')
    said = run("sort", "inbox", "--into", "out", "--move", "--model", model, code=2).stderr
    assert ("types.bill.has" in said, "water" in said, Path("out").exists()) == (True, True, False)


def test_a_model_without_rules_imports_nothing_for_them(model):
    script = "import docsort, sys; docsort.Sorter(sys.argv[1]).classify(sys.argv[2]); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script, model, "inbox/ticket.pdf"], text=True
    ).split()
    assert "docsort.methods.default" in loaded
    assert not {"docsort.rules", "pydantic", "sklearn", "zxingcpp"}.intersection(loaded)
