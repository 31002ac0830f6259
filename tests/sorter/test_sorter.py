import io
import random
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import resaving
from PIL import Image

import docsort
from docsort import Status
from docsort.demo import UNTAUGHT, draw_pdf, draw_scan
from docsort.errors import ModelError
from docsort.model import ModelFolder


def test_the_demo_inbox_is_sorted_in_order(sorter, demo):
    _, truth = demo
    results = list(sorter.classify_many(truth))
    assert [result.path for result in results] == list(map(str, truth))
    assert [result.type or result.status for result in results] == [
        Status.UNKNOWN if kind == UNTAUGHT else kind for kind in truth.values()
    ]
    assert all(each.belief <= each.plausibility for result in results for each in result.candidates)


def test_a_path_bytes_a_file_and_an_image_agree(sorter, tmp_path):
    path = tmp_path / "scan.pdf"  # The name is wrong on purpose.
    path.write_bytes(resaving.png(draw_scan("form-de", 3)[0]))
    with path.open("rb") as file, Image.open(path) as image:
        sources = [path, str(path), path.read_bytes(), file, io.BytesIO(path.read_bytes()), image]
        results = [sorter.classify(source) for source in sources]
    assert {(result.type, result.confidence) for result in results} == {("form-de", results[0].confidence)}
    assert [result.path for result in results[:3]] == [str(path), str(path), None]


def test_every_page_of_an_open_tiff_counts(sorter):
    image = Image.open(io.BytesIO(resaving.save(resaving.blank(), "TIFF", draw_scan("form-de", 3)[0])))
    result = sorter.classify(image)
    assert (result.type, result.pages, image.tell()) == ("form-de", 2, 0)


def test_threads_may_share_a_sorter(sorter):
    kinds = ["form-en", "parking-ticket", "hotel-bill"] * 2
    with ThreadPoolExecutor(4) as threads:
        results = threads.map(sorter.classify, [draw_pdf(kind, 4) for kind in kinds])
    assert [result.type for result in results] == kinds


def test_what_another_writer_teaches_counts_at_once(model):
    bill = draw_pdf(UNTAUGHT, 99)
    with docsort.Sorter(model) as reader, docsort.Sorter(model) as writer:
        assert reader.classify(bill).status is Status.UNKNOWN
        writer.learn("water", [draw_pdf(UNTAUGHT, seed) for seed in range(5)])
        assert reader.classify(bill).type == "water"
        writer.rename("water", "utilities")
        assert reader.classify(bill).type == "utilities"
        writer.forget("utilities")
        assert reader.classify(bill).status is Status.UNKNOWN


def test_learning_adds_repeats_corrects_and_goes_past_bad_files(tmp_path):
    ticket = draw_pdf("parking-ticket", 1)
    with docsort.Sorter(tmp_path) as sorter:
        bad, blank, good = sorter.learn("a", [b"junk", resaving.blank(), ticket])
        assert ("is not a PDF" in bad.error, "is blank" in blank.error, good.change) == (True, True, "added")
        assert [sorter.learn(name, ticket)[0].change for name in "ab"] == ["unchanged", "moved"]
        _, twice = sorter.learn_many([("b", ticket), ("c", ticket)])
        assert "also given as an example of 'b'" in twice.error
        assert list(sorter.types()) == ["b"]
        assert [sorter.forget_example(ticket), sorter.forget_example(ticket)] == [True, False]


def test_a_correction_stands_for_its_own_file_and_spares_the_rest(model):
    odd, usual = draw_pdf("form-de", 77), draw_pdf("form-de", 78)
    with docsort.Sorter(model) as sorter:
        sorter.learn("form-fr", odd)
        assert [result.type for result in sorter.classify_many([odd, usual])] == ["form-fr", "form-de"]
        assert sorter.explain(odd).result.type == "form-fr"


def test_an_absent_model_is_empty_and_stays_absent(tmp_path):
    with docsort.Sorter(tmp_path / "none") as sorter:
        assert sorter.classify(draw_pdf("form-en", 1)).status is Status.UNKNOWN
    assert not (tmp_path / "none").exists()


def test_features_from_another_release_are_made_again_from_the_kept_files(tmp_path):
    def age():
        with closing(sqlite3.connect(tmp_path / "model.sqlite")) as db, db:
            db.execute("UPDATE examples SET extractor = x'00', features = x'00'")

    with docsort.Sorter(tmp_path) as sorter:
        sorter.learn("ticket", [draw_pdf("parking-ticket", seed) for seed in range(3)])
        before = sorter.classify(draw_pdf("parking-ticket", 9))
    age()
    with docsort.Sorter(tmp_path) as sorter:
        assert sorter.classify(draw_pdf("parking-ticket", 9)) == before
    age()
    shutil.rmtree(tmp_path / "examples")
    with docsort.Sorter(tmp_path) as sorter, pytest.raises(ModelError, match="docsort forget"):
        sorter.classify(draw_pdf("parking-ticket", 9))


def test_an_example_that_only_an_earlier_release_could_read_is_left_out_and_named(model):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("ticket.pdf", draw_pdf("parking-ticket", 1))
    ModelFolder(model).add(
        "parking-ticket", "tickets.zip", archive.getvalue(), "an earlier release", b"features"
    )
    with docsort.Sorter(model, jobs=1) as sorter:
        assert sorter.classify(draw_pdf("parking-ticket", 9)).type == "parking-ticket"
        [example] = (each for each in sorter.types()["parking-ticket"] if each.name == "tickets.zip")
        [note] = (each for each in sorter.advice() if each.concern == "unreadable")
        assert note.reason.startswith("tickets.zip of parking-ticket is")
        assert note.example == example.id
        sorter.forget_example(example)
        assert "unreadable" not in [each.concern for each in sorter.advice()]


def test_a_script_needs_no_main_guard(sorter, demo, tmp_path):
    _, truth = demo
    path = next(path for path, kind in truth.items() if kind == "hotel-bill")
    script = tmp_path / "script.py"
    script.write_text(
        f"import docsort\nprint(docsort.Sorter({str(sorter.folder)!r}).classify({str(path)!r}).type)"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("hotel-bill\n", "")


def test_the_picture_marks_what_was_read(sorter):
    found = sorter.explain(draw_scan("receipt-grocer", 5)[0].rotate(90, expand=True), picture=True)
    picture = Image.open(io.BytesIO(found.picture))
    top, bottom = (
        picture.crop((0, y, picture.width, y + picture.height // 3)) for y in (44, picture.height // 2)
    )
    marked = [
        sum(count for count, (r, _, b) in part.getcolors(1 << 24) if r - b > 60) for part in (top, bottom)
    ]
    assert (marked[0] > 1000, marked[1]) == (True, 0)
    assert found.found


def test_what_is_taught_in_the_middle_of_a_batch_counts_for_the_next_result(model):
    bills = [draw_pdf(UNTAUGHT, seed) for seed in range(6)]
    with docsort.Sorter(model) as sorter:
        results = sorter.classify_many(iter(bills))
        assert next(results).type is None
        sorter.learn("water", bills[0])
        assert next(results).best == "water"
        sorter.rename("water", "bill")
        assert next(results).best == "bill"
        sorter.forget("bill")
        assert list(results) == [sorter.classify(each) for each in bills[3:]]


def test_any_history_of_changes_gives_the_answers_of_its_last_examples(tmp_path):
    kinds, chance = ["parking-ticket", "receipt-grocer", "form-en"], random.Random(0)
    documents = [draw_pdf(kind, seed) for kind in kinds for seed in range(4)]
    unseen, held = [draw_pdf(kind, 9) for kind in (*kinds, UNTAUGHT)], {}
    with docsort.Sorter(tmp_path / "lived", jobs=1) as lived, docsort.Sorter(tmp_path / "new", jobs=1) as new:
        for step in range(30):
            document, name = chance.choice(documents), chance.choice("abcd")
            if step % 5 == 4:
                assert lived.forget_example(document) == (held.pop(document, None) is not None)
            elif step % 11 == 10:
                lived.rename(old := chance.choice(list(held.values())), name)
                held = {each: name if type == old else type for each, type in held.items()}
            else:
                lived.learn(name, document)
                held[document] = name
            lived.classify(unseen[0])  # So that the worker holds each model on the way.
        list(new.learn_many((type, document) for document, type in reversed(held.items())))
        assert list(lived.classify_many(unseen)) == list(new.classify_many(unseen))


def test_a_batch_takes_in_what_its_own_input_teaches_even_while_the_rules_are_broken(model):
    bill = draw_pdf(UNTAUGHT, 0)
    with docsort.Sorter(model) as sorter:

        def documents():
            (model / "rules.toml").write_text("[types")
            sorter.learn("water", bill)
            yield from [bill] * 3

        results = sorter.classify_many(documents())
        assert next(results).type == "water"
        sorter.forget("water")
        assert [each.type for each in results] == [None, None]
