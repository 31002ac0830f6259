import base64
import io
from html.parser import HTMLParser
from pathlib import Path

import pytest
from commands import records, run
from PIL import Image

from docsort.demo import draw_pdf

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, kind in {"ticket": "parking-ticket", MARKUP: "receipt-grocer"}.items():
        (folder := tmp_path / "corpus/known" / name).mkdir(parents=True)
        for seed in range(6):
            (folder / f"{seed}.pdf").write_bytes(draw_pdf(kind, seed))


def test_one_method_gives_one_object():
    [scores] = records("evaluate", "corpus", "--shots", 3, "--repeats", 2)
    assert (scores["accuracy"], scores["misfiled"], scores["known_tested"]) == (1, 0, 12)
    assert (scores["method"], scores["shots"], scores["asked"]) == ("default", 3, None)


def test_methods_stand_side_by_side():
    arguments = "evaluate", "corpus", "--repeats", 1, "--method", "bow,bovw", "--method", "default"
    found = records(*arguments)
    assert [each["method"] for each in found] == ["bow", "bovw", "default"]
    assert found[2]["best_for"] == [MARKUP, "ticket"]
    lines = [line.split() for line in run(*arguments).stdout.splitlines()]
    assert lines[:2] == [
        ["recall", "precision"],
        f"type tested {'bow bovw default ' * 2} served best by".split(),
    ]
    assert lines[3] == ["ticket", "1", *["100.0%"] * 6, "all", "alike"]


def test_a_stream_counts_the_questions():
    [scores] = records("evaluate", "corpus", "--stream", "--repeats", 2)
    assert 2 / 12 <= scores["asked"] < 1
    assert (scores["precision"], scores["known_tested"]) == (1, 24)
    assert (
        "need a person" in run("evaluate", "corpus", "--stream", "--repeats", 1, "--report", "a.html").stdout
    )


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_report_stands_alone_and_shows_the_misfiled_document():
    Path("corpus/unknown/stray").mkdir(parents=True)
    Path(f'corpus/unknown/stray/"{MARKUP}.pdf').write_bytes(draw_pdf("parking-ticket", 40))
    Path("corpus/unknown/stray/cut.pdf").write_bytes(b"%PDF-1.4")
    run("evaluate", "corpus", "--repeats", 2, "--report", "report.html", code=1)
    page = Page("report.html")
    words = " ".join(page.text.split())
    for expected in (
        "Confusion matrix",
        "By type",
        "Misfiled as ticket in 2 of 2",
        f'stray/"{MARKUP}.pdf',
        "cut.pdf",
    ):
        assert expected in words
    assert {tag for tag, _ in page.tags} & {"script", "link", "a", "polyline"} == {"polyline"}
    sources = [attributes["src"] for _, attributes in page.tags if "src" in attributes]
    pictures = [Image.open(io.BytesIO(base64.b64decode(each.split("base64,")[1]))) for each in sources]
    assert [(each.format, each.convert("L").getextrema()[0] < 60) for each in pictures] == [
        ("JPEG", True)
    ] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--method stacked --stream", "A stream needs default, a2ing"),
        ("--method bow,magic", "no method 'magic'"),
        ("--report corpus/known/ticket/0.pdf", "cannot be the report"),
        ("--report absent/report.html", "cannot be the report"),
    ],
)
def test_wrong_usage(arguments, message):
    assert message in run("evaluate", "corpus", *arguments.split(), code=2).stderr
