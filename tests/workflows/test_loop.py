"""The folder loop on a real tree, record and model. No OCR: a file's first word is its answer."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import pytest

from docsort import disk
from docsort.errors import UsageError
from docsort.model import ModelFolder
from docsort.model.filings import RECORD, mark_unsorted
from docsort.results import Result, Status
from docsort.sorter.auditing import audit
from docsort.sorter.teaching import survey
from docsort.sorter.teaching.learning import Learned
from docsort.sorter.teaching.planning import make_plan
from docsort.sorter.teaching.plans import carry_out
from docsort.workflows.filing import Filer
from docsort.workflows.sorting import sort_files

FILES = [*(f"bill {n}" for n in range(4)), "letter 0", "letter 1", "review 0", "review 1", "unknown 0"]


class Desk:
    """Stands in for a sorter, and plays the person."""

    def __init__(self, root, model="model"):
        self.root, self.tree, self.store = root, root / "sorted", ModelFolder(root / model)
        self.folder, self.answers, self.notes = self.store.folder, {}, ""
        self.audit = audit.Audit(self.store, self.learn_many)
        for type in ("bill", "letter"):
            self.store.add(type, "first", type.encode(), "v", b"")

    def types(self):
        return {example.type for example in self.store.examples()}

    def described_types(self):
        return []

    def taught(self):
        return {each.path.read_text(): each.type for each in self.store.examples() if each.name != "first"}

    def classify_many(self, files):
        for text in map(Path.read_text, files):
            answer = (self.answers | self.taught()).get(text, text.split()[0])
            type = None if answer in ("review", "unknown") else answer
            yield Result(status=Status.ACCEPTED if type else Status(answer), type=type, reason="")

    def learn_many(self, examples):
        for type, source in examples:
            path = Path(getattr(source, "path", source))
            yield Learned(str(path), type, self.store.add(type, path.name, path.read_bytes(), "v", b""))

    def sort(self, path="inbox", **options):
        return sort_files(self, self.root / path, self.tree, **options)

    def learn(self):
        """What changed. A second run must change nothing."""
        plan = make_plan(self.tree, self.store)
        done, self.notes = list(carry_out([plan], self.store, self.learn_many)), " ".join(plan.notes)
        revision = self.store.revision()
        list(carry_out([make_plan(self.tree, self.store)], self.store, self.learn_many))
        assert self.store.revision() == revision
        return {Path(each.path).read_text(): "-" if each.change == "removed" else each.type for each in done}

    def move(self, old, new, how=shutil.move):
        """`new` is a folder, if it ends in a slash."""
        (self.tree / new).parent.mkdir(parents=True, exist_ok=True)
        if new.endswith("/"):
            (self.tree / new).mkdir(exist_ok=True)
        how(self.tree / old, self.tree / new)

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def forget(self, text):
        assert self.store.forget([each.id for each in self.store.examples() if each.path.read_text() == text])

    def listing(self):
        return sorted(str(path.relative_to(self.tree)) for path in self.tree.rglob("*") if path.is_file())


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "sync", lambda path: None)
    monkeypatch.setattr(audit, "SHARE", 0)
    desk = Desk(tmp_path)
    for text in FILES:
        desk.write(f"inbox/{text}", text)
    return desk


@pytest.fixture
def desk(fresh):
    fresh.sort()
    return fresh


def test_untouched_filings_are_neither_learned_nor_read(desk, monkeypatch):
    monkeypatch.delattr(survey, "content_id")
    assert (desk.learn(), desk.notes) == ({}, "")
    assert [path.name for path in desk.tree.rglob(".*")] == [RECORD]


def test_a_dry_run_records_and_offers_nothing(fresh, monkeypatch):
    monkeypatch.setattr(audit, "SHARE", 1)
    before = (fresh.folder / "model.sqlite").read_bytes()
    fresh.sort(dry_run=True)
    assert (fresh.tree.exists(), (fresh.folder / "model.sqlite").read_bytes()) == (False, before)


@pytest.mark.parametrize("how", [shutil.move, shutil.copy])
@pytest.mark.parametrize("again", [False, True])
def test_exactly_the_decisions_are_learned_even_after_another_sort(desk, how, again):
    desk.move("_review/review 0", "bill/", how)
    desk.move("_review/review 1", "letter/2024/renamed", how)
    desk.move("_unknown/unknown 0", "water/", how)
    desk.move("bill/bill 0", "letter/", how)
    desk.move("bill/bill 1", "bill/renamed", how)
    desk.move("bill/bill 2", "bill/2024/", how)
    desk.move("letter/letter 0", "_review/", how)
    desk.write("sorted/bill/mine", "mine")
    desk.write("sorted/_notes/list", "list")
    if again:
        desk.answers, before = {"review 0": "bill"}, desk.listing()
        desk.sort()
        desk.sort(move=True)
        assert desk.listing() == before
    expected = {
        "review 0": "bill",
        "review 1": "letter",
        "unknown 0": "water",
        "bill 0": "letter",
        "mine": "bill",
    }
    assert desk.learn() == desk.taught() == expected


def test_a_copy_of_the_tree_teaches_another_model_the_same(desk, tmp_path):
    desk.move("bill/bill 0", "letter/")
    desk.learn()
    shutil.copytree(desk.tree, tmp_path / "far/sorted", copy_function=shutil.copy)
    assert Desk(tmp_path / "far").learn() == {"bill 0": "letter"}


def test_another_tree_does_not_look_like_a_move_back(desk, tmp_path):
    first, desk.tree = desk.tree, tmp_path / "second"
    desk.sort()
    desk.tree = first
    desk.move("bill/bill 0", "letter/")
    desk.learn()
    desk.tree = tmp_path / "second"
    assert desk.learn() == {}


@pytest.mark.parametrize(("home", "text", "then"), [("bill", "bill 0", "bill"), ("_review", "review 0", "-")])
def test_the_model_follows_a_move_back(desk, home, text, then):
    for _ in range(2):
        desk.move(f"{home}/{text}", "letter/")
        assert desk.learn() == {text: "letter"}
        desk.move(f"letter/{text}", f"{home}/")
        desk.sort()
        assert desk.learn() == {text: then}


def test_deleting_a_copy_takes_nothing_back(desk):
    for name in ("bill/bill 0", "_review/review 0"):
        desk.move(name, "water/", shutil.copy)
    desk.learn()
    shutil.rmtree(desk.tree / "water")
    assert desk.learn() == {}


def test_an_example_from_elsewhere_stays_one_in_a_tray(fresh):
    fresh.store.add("bill", "x", b"bill 0", "v", b"")
    fresh.sort()
    fresh.move("bill/bill 0", "_review/")
    assert (fresh.learn(), fresh.taught(), "docsort forget" in fresh.notes) == ({}, {"bill 0": "bill"}, True)


@pytest.mark.parametrize("path", ["inbox", "sorted/_review"])
def test_what_sort_moves_out_of_a_tray_is_its_own(desk, path):
    desk.move("_review/review 0", "bill/")
    desk.learn()
    desk.move("bill/review 0", "_review/")
    desk.learn()
    desk.answers = {"review 0": "bill", "review 1": "bill"}
    desk.sort(path)
    assert ({"bill/review 0", "bill/review 1"} < set(desk.listing()), desk.learn()) == (True, {})


def test_moving_back_what_sort_has_moved_on_is_a_decision(desk):
    desk.answers = {"bill 0": "letter"}
    desk.sort("sorted/bill", move=True)
    assert desk.learn() == {}
    desk.move("letter/bill 0", "bill/")
    assert desk.learn() == {"bill 0": "bill"}


def test_sorting_a_folder_afresh_undoes_no_move(desk):
    for name in ("bill/bill 0", "_review/review 0"):
        desk.move(name, "letter/")
    desk.move("bill/bill 1", "_review/")
    desk.answers, before = {"review 0": "bill"}, desk.listing()
    for folder in ("letter", "_review"):
        desk.sort(f"sorted/{folder}", move=True)
    assert (desk.listing(), desk.learn()) == (before, {"bill 0": "letter", "review 0": "letter"})


def test_identical_copies(fresh):
    for name in ("inbox/again", "inbox/sub/bill 0"):
        fresh.write(name, "bill 0")
    fresh.sort()
    assert fresh.learn() == {}
    fresh.move("bill/again", "letter/")
    fresh.move("bill/bill 0", "water/")
    assert (fresh.learn(), "several" in fresh.notes) == ({}, True)
    fresh.move("water/bill 0", "bill/")
    assert fresh.learn() == {"bill 0": "letter"}


def test_later_teaching_forgetting_and_renaming_stand(desk):
    for name in ("_review/review 0", "_review/review 1", "bill/bill 0"):
        desk.move(name, "letter/")
    desk.move("_unknown/unknown 0", "water/")
    desk.learn()
    desk.forget("review 0")
    desk.store.forget_type("water")
    for text in (b"bill 0", b"bill 1"):
        desk.store.add("memo", "x", text, "v", b"")
    desk.store.rename("letter", "post")
    assert (desk.learn(), "forget" in desk.notes) == ({}, True)
    desk.move("bill/bill 2", "letter/")
    assert desk.learn() == {"bill 2": "post"}
    desk.move("letter", "post")
    assert desk.learn() == {}
    desk.move("post/review 0", "bill/")
    assert desk.learn() == {"review 0": "bill"}


def test_a_renamed_types_old_folder_still_counts_as_filed(desk):
    before = desk.listing()
    desk.store.rename("bill", "invoice")
    desk.answers = dict.fromkeys(FILES[:4], "invoice")
    desk.sort()
    assert desk.listing() == before


@pytest.mark.parametrize("rename", [False, True])
@pytest.mark.parametrize("way", ["renamed", "nested", "merged", "copied"])
def test_a_whole_folder_is_no_verdict_on_its_files(desk, way, rename, monkeypatch):
    monkeypatch.setattr(survey, "_WHOLE_FROM", 4)
    desk.move("_review/review 0", "bill/")
    desk.learn()
    new = "invoice" if way == "renamed" else "letter"
    if way in ("renamed", "nested"):
        desk.move("bill", new)
    for path in list(desk.tree.glob("bill/*")):
        desk.move(path, "letter/", shutil.move if way == "merged" else shutil.copy)
    if rename:
        desk.store.rename("bill", new)
    learned = {"review 0": "letter"} if (way, rename) == ("copied", False) else {}
    assert (desk.learn(), "learn --type" in desk.notes) == (learned, True)
    if way != "copied":
        desk.write("inbox/late", "bill late")
        desk.sort()
        assert (desk.learn(), len(desk.listing())) == ({}, len(FILES) + 2)


def test_corrections_show_through_a_renamed_folder(desk):
    desk.move("bill", "invoice")
    desk.move("invoice/bill 0", "letter/")
    desk.write("sorted/invoice/bill 3", "resaved")
    assert desk.learn() == {"bill 0": "letter"}
    desk.move("invoice/bill 1", "letter/")
    assert desk.learn() == {"bill 1": "letter"}


@pytest.mark.parametrize(("right", "tidy"), [("letter", False), ("letter", True), ("gas", False)])
def test_emptying_a_small_folder_or_a_tray_is_a_decision(desk, right, tidy):
    desk.move("_review", "water")
    for text in FILES[:4]:
        desk.move(f"bill/{text}", f"{right}/")
    if tidy:
        (desk.tree / "bill").rmdir()
    desk.sort()
    assert desk.learn() == {"review 0": "water", "review 1": "water"} | dict.fromkeys(FILES[:4], right)


def test_a_renamed_folder_stays_no_verdict_once_its_name_is_a_type(desk):
    desk.move("bill", "invoice")
    desk.move("_review/review 0", "invoice/")
    assert desk.learn() == {"review 0": "invoice"}
    desk.sort()
    assert desk.learn() == {}


def test_an_edit_in_place_is_no_decision_but_a_moved_namesake_is(desk):
    desk.write("sorted/bill/bill 0", "resaved")
    desk.move("_review/review 0", "bill/bill 1")
    assert (desk.learn(), "an edit" in desk.notes) == ({"review 0": "bill"}, True)


def test_sorting_in_place_spares_a_new_folder_and_teaches_no_inbox(fresh):
    fresh.tree = fresh.root
    fresh.sort(".")
    fresh.move("_unknown/unknown 0", "water/")
    fresh.sort(".", move=True)
    fresh.write("inbox/late", "late")
    assert fresh.learn() == {"unknown 0": "water"}


@pytest.mark.parametrize("harm", [lambda data: b"", lambda data: data[:9000], lambda data: b"junk" * 999])
def test_a_damaged_record_stops_both_commands(desk, harm):
    record = desk.tree / RECORD
    record.write_bytes(harm(record.read_bytes()))
    for command in (desk.learn, desk.sort):
        with pytest.raises(UsageError, match=r"is damaged.*Restore"):
            command()


def test_a_tree_without_a_record_teaches_nothing_until_it_has_one(desk):
    (desk.tree / RECORD).unlink()
    desk.store.rename("letter", "post")
    desk.move("_unknown/unknown 0", "gas/")
    assert (desk.learn(), "Run `docsort sort`" in desk.notes) == ({"unknown 0": "gas"}, True)
    (desk.root / "empty").mkdir()
    desk.sort("empty")
    desk.move("bill/bill 0", "water/")
    assert (desk.learn(), "older" in desk.notes) == ({"bill 0": "water"}, True)


def test_a_plain_folder_is_learned_whole(fresh):
    for name in ("bill/a", "_drafts/b"):
        fresh.write(f"sorted/{name}", name)
    assert fresh.learn() == {"bill/a": "bill"}
    fresh.forget("bill/a")
    assert fresh.learn() == {"bill/a": "bill"}


@pytest.mark.parametrize("tray", ["_unknown", "_review"])
def test_a_plain_folder_with_a_tray_can_grow(fresh, tray):
    for name in ("gas/a", "gas/b", f"{tray}/c"):
        fresh.write(f"sorted/{name}", name)
    fresh.learn()
    for name in ("gas/d", "water/e"):
        fresh.write(f"sorted/{name}", name)
    assert set(fresh.learn()) == {"gas/a", "gas/b", "gas/d", "water/e"}


def test_a_persons_folder_does_not_vouch_for_the_filings_beside_it(fresh):
    for name in ("gas/a", "gas/b", "bill/filed", "_unknown/c"):
        fresh.write(f"sorted/{name}", name)
    assert set(fresh.learn()) == {"gas/a", "gas/b"}


def test_what_waits_to_be_learned_in_a_discovered_folder_outlasts_a_first_sort(fresh):
    mark_unsorted(fresh.tree)
    fresh.write("sorted/bill/mine", "mine")
    fresh.sort()
    assert (fresh.learn(), [path.name for path in fresh.tree.glob(".*")]) == ({"mine": "bill"}, [RECORD])


def test_a_type_that_only_rules_describe_may_have_been_filed_too(fresh):
    fresh.store.rules.write_text(
        '[characteristics]\nbar = { barcode = "any" }\n[types]\ngas = { has = ["bar"] }'
    )
    for name in ("gas/a", "_unknown/b"):
        fresh.write(f"sorted/{name}", name)
    assert fresh.learn() == {}


def test_what_is_filed_without_a_history_is_learned(fresh):
    group = Result(status=Status.ACCEPTED, type="group", reason="")
    filer = Filer(fresh.tree, ["group"])
    filer.file(fresh.root / "inbox/review 0", group)
    filer.file(fresh.root / "inbox/review 1", Result(status=Status.UNKNOWN, reason=""))
    assert fresh.learn() == {"review 0": "group"}
    fresh.sort()
    Filer(fresh.tree, ["group"]).file(fresh.tree / "_unknown/unknown 0", group)
    assert fresh.learn()["unknown 0"] == "group"


def test_racing_sorts_record_every_filing(fresh):
    for number in range(24):
        fresh.write(f"in{number % 4}/{number}/scan", f"bill raced {number}")
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(fresh.sort, [f"in{number}" for number in range(4)]))
    assert (len(fresh.listing()), fresh.learn()) == (25, {})


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
def test_a_kill_at_any_step_leaves_nothing_that_looks_like_a_decision(fresh):
    code = """
import itertools, os, sys
from pathlib import Path
from docsort.results import Result, Status
from docsort.workflows.filing import Filer
from docsort.workflows.history import History
def countdown(frame, event, function):
    global left
    if event == 'c_return' and function.__name__ in ('execute', 'fsync', 'mkdir', 'unlink'):
        if (left := left - 1) < 0:
            os.kill(os.getpid(), 9)
for left in itertools.count():
    if not os.fork():
        sys.setprofile(countdown)
        for status, type in (Status.REVIEW, None), (Status.ACCEPTED, 'water'):
            history = History(into := Path('killed', str(left)), Path('model'), [])
            history.begin([], dry_run=False)
            result = Result(status=status, type=type, reason='')
            Filer(into, [], history=history).file(Path('inbox/bill 0'), result)
        os._exit(0)
    if os.wait()[1] != 9:
        break"""
    subprocess.run([sys.executable, "-c", code], cwd=fresh.root, check=True)
    trees = {path.parents[1] for path in fresh.root.glob("killed/*/*/bill 0")}
    assert len(trees) > 10
    assert not any(make_plan(tree, fresh.store).examples for tree in trees)


@pytest.mark.parametrize("seed", range(4))
def test_the_model_ends_with_each_files_last_move(desk, seed):
    random, expected = Random(seed), {}
    for _ in range(12):
        path = random.choice(sorted(desk.tree.glob("*/*")))
        folder = random.choice(sorted({"bill", "letter", "water", "_review"} - {path.parent.name}))
        desk.move(path, f"{folder}/")
        expected[path.name] = folder
        if random.random() < 0.5:
            desk.sort()
        desk.learn()
        assert desk.taught() == {text: type for text, type in expected.items() if type != "_review"}


def test_moves_answer_the_audit(fresh, monkeypatch):
    monkeypatch.setattr(audit, "SHARE", 1)
    fresh.audit.tolerance = "100%"

    def counts():
        fresh.learn()
        report = fresh.audit.report()
        return report.wrong, report.checked, len(report.waiting)

    fresh.sort()
    fresh.sort()
    fresh.move("_review/review 0", "bill/")
    assert counts() == (0, 0, 6)
    fresh.move("bill/bill 0", "letter/")
    fresh.move("bill/bill 1", "_unknown/")
    fresh.move("bill/bill 2", "_review/")
    assert counts() == (2, 2, 3)
    fresh.move("letter/bill 0", "bill/")
    fresh.audit.confirm(fresh.tree / "_unknown/bill 1")
    assert counts() == (0, 2, 3)
