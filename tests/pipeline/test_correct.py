"""Refiling, undoing, renaming and forgetting."""

import os
import shutil
from dataclasses import replace
from itertools import count
from pathlib import Path
from random import Random

import pytest
from fake_ocr import page
from kills import killed_at
from offices import Office

import docsort
from docsort.errors import ConflictError, FolderError, GoneError
from docsort.model.rebuilding import rebuild
from docsort.pipeline.ingest import Ingest
from docsort.results import Result, Status


@pytest.fixture
def desk(sorted_office):
    return sorted_office


def test_refile_moves_and_teaches_and_undo_takes_both_back(desk):
    before, first = desk.listing(), desk.one("bill-0")
    docsort.refile(desk.sorter, [first.id, desk.tree / "_unknown/gas-0.png"], "a/b")
    now = desk.one("bill-0")
    assert (now.id, now.path, now.by, now.type) == (
        first.id,
        str(desk.tree / "a%2Fb/bill-0.png"),
        "person",
        "a/b",
    )
    assert (desk.taught(), desk.learn()) == ({"bill-0": "a/b", "gas-0": "a/b"}, {})
    assert Office(desk.root).undo() == ["bill-0", "gas-0"]
    assert (desk.listing(), desk.one("bill-0"), desk.taught(), desk.learn()) == (before, first, {}, {})
    with pytest.raises(GoneError, match="no such answer"):
        desk.undo()


def test_refile_takes_a_file_out_of_a_trays_subfolder_whatever_its_name(desk):
    desk.move("_unknown/gas-0.png", "_unknown/gas/")
    desk.refile("gas-0", "gas")
    assert "gas/gas-0.png" in desk.listing()


def test_one_wrong_name_moves_nothing(desk):
    before = desk.listing()
    with pytest.raises(GoneError, match="docsort find"):
        docsort.refile(desk.sorter, [desk.one("bill-0").id, desk.inbox / "bill-1.png"], "letter")
    assert desk.listing() == before


def test_undo_takes_back_what_was_filed_on_the_answer_and_nothing_else(desk):
    desk.refile("water-0", "water")
    desk.scan("water-2", "bill-7")
    desk.sort()
    assert desk.names(type="water") == desk.undo() == ["water-0", "water-1", "water-2"]
    assert (desk.names(status="unknown"), desk.one("bill-7").type) == (
        ["gas-0", "water-0", "water-1", "water-2"],
        "bill",
    )


def test_a_document_whose_answer_was_undone_waits_for_another(desk):
    desk.refile("water-0", "slip")
    desk.undo()
    desk.refile("water-1", "water")
    desk.sort()
    assert desk.one("water-0").status == "unknown"


@pytest.mark.parametrize("seed", range(4))
def test_any_answers_are_undone_one_by_one(desk, seed):
    random, states = Random(seed), []
    for _ in range(6):
        states.append((desk.listing(), desk.taught()))
        found = random.choice(desk.find())
        if random.random() < 0.5:
            desk.refile(Path(found.path).stem, random.choice(["bill", "letter", "memo"]))
        else:
            desk.move(
                found.path,
                random.choice(
                    sorted({"bill/", "letter/", "_review/"} - {Path(found.path).parent.name + "/"})
                ),
            )
            desk.learn()
    for state in reversed(states):
        desk.undo()
        assert (desk.listing(), desk.taught()) == state


@pytest.mark.parametrize("last", ["added", "copied", "deleted"])
def test_undo_takes_back_the_very_last_decision(desk, last):
    desk.refile("gas-0", "gas")
    if last == "added":
        desk.scan("water-9", folder="bill")
    else:
        desk.move("_unknown/water-0.png", "bill/", shutil.copy if last == "copied" else shutil.move)
    assert len(desk.learn()) == 1
    if last == "deleted":
        (desk.tree / "bill/water-0.png").unlink()
    docsort.undo(desk.sorter)
    assert (desk.taught(), desk.learn()) == ({"gas-0": "gas"}, {})


def test_a_decision_that_two_processes_teach_is_undone_whole(desk):
    desk.move("_unknown/gas-0.png", "gas/")
    desk.find()
    both = [desk.sorter.corrections(desk.sorter.sorted_folder(desk.tree)) for _ in range(2)]
    for corrections, unlearned in [(each, each.unlearned()) for each in both]:
        assert len(list(corrections.teach(unlearned))) == 1
    assert (desk.undo(), desk.taught()) == (["gas-0"], {})


def test_undo_teaches_nothing_that_was_forgotten(desk):
    desk.refile("gas-0", "gas")
    desk.sorter.forget("gas")
    desk.move("gas/gas-0.png", "_review/")
    desk.learn()
    assert (desk.undo(), desk.taught()) == (["gas-0"], {})


def test_an_old_name_can_be_used_again_at_once(desk):
    desk.sorter.rename("bill", "invoice")
    desk.sorter.rename("letter", "bill")
    assert (desk.names(type="bill"), len(desk.find(type="invoice"))) == (["letter-0", "letter-1"], 4)


def test_a_reason_that_quotes_text_is_erased_with_it(office):
    def held(content):
        ingest = Ingest(
            office.sorter, office.sorter.cutter, office.sorter.sorted_folder(office.tree), move=False
        )
        [scan] = ingest.read([office.write(office.inbox / "a.png", content)])
        ingest.file(replace(scan, results=[Result(status=Status.REVIEW, reason='It has "Zanzibar".')]))

    office.sort(office.scan("bill-0"))
    held(page("gas", 0))
    office.refile("a", "gas")
    assert office.holds("zanzibar")
    (office.tree / "gas/a.png").unlink()
    assert (office.names("a"), office.holds("zanzibar")) == ([], [])
    held(page("gas", 1))
    office.sorter.forget("letter")
    assert office.holds("zanzibar") == []


def test_forgetting_reaches_a_folder_that_was_moved_and_is_not_stopped_by_a_damaged_one(desk):
    desk.sort(desk.scan("rent-0", words=["Zanzibar"]))
    old, desk.tree = desk.tree, desk.tree.rename(desk.root / "moved")
    desk.refile("rent-0", "rent")
    desk.write(old / ".docsort-filings", b"junk" * 999)
    with pytest.raises(FolderError, match="may still hold its text"):
        desk.sorter.forget("rent")
    assert (desk.taught(), desk.holds("zanzibar")) == ({}, [])


def test_a_rebuilt_model_undoes_nothing_when_it_learns_the_folder(desk):
    for name in ("gas-0", "water-0", "bill-0"):
        desk.refile(name, "memo")
    desk.sorter.forget_example(desk.one("gas-0").path)
    desk.sorter.learn("water", desk.one("water-0").path)
    before = desk.taught()
    (desk.sorter.folder / "model.sqlite").unlink()
    rebuild(desk.sorter.folder)
    assert (desk.learn(), desk.taught(), desk.sorter.model.sorted_folders()) == ({}, before, [desk.tree])


def test_a_later_correction_outlives_an_undo(desk):
    desk.refile("gas-0", "gas")
    desk.refile("water-0", "water")
    desk.sorter.learn("other", desk.one("water-0").path)
    with pytest.raises(ConflictError):
        desk.undo()
    assert (desk.undo(), desk.learn(), desk.taught()) == (["gas-0"], {}, {"water-0": "other"})


def test_an_answer_that_cannot_be_filed_teaches_nothing(desk):
    (desk.tree / "gas").write_text("in the way")
    [done] = docsort.refile(desk.sorter, desk.one("gas-0").id, "gas")
    assert (done.is_filed, "cannot be filed" in done.error, desk.taught()) == (False, True, {})


def test_a_refiled_spot_check_counts_as_a_mistake_until_it_is_undone(office, monkeypatch):
    monkeypatch.setattr("docsort.sorter.auditing.audit.SHARE", 1)
    office.sorter.audit.tolerance = "100%"
    office.sort(path := office.scan("bill-0"))
    for answer, place in [
        (lambda: office.refile("bill-0", "letter"), "letter/bill-0.png"),
        (lambda: office.sorter.audit.answer(path, None), "_unknown/bill-0.png"),
    ]:
        answer()
        assert (office.sorter.audit.report().wrong, office.sort()) == (1, [place])
        office.undo()
        report = office.sorter.audit.report()
        assert (report.checked, [each.path for each in report.waiting]) == (
            0,
            [office.tree / "bill/bill-0.png"],
        )


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
@pytest.mark.parametrize("undoing", [False, True])
def test_a_kill_at_any_step_leaves_an_answer_given_or_not(desk, undoing):
    ids = {each.id for each in desk.find()}
    if undoing:
        desk.refile("gas-0", "gas")
    for step in count():
        for name in ("model", "sorted"):
            shutil.copytree(desk.root / name, desk.root / str(step) / name)
        own = Office(desk.root / str(step))
        was_killed = killed_at(step, own.undo if undoing else lambda own=own: own.refile("gas-0", "gas"))
        own.sorter.learn_folder(own.tree)
        if own.one("gas-0").type:
            assert undoing or own.taught() == {"gas-0": "gas"}
            own.undo()
        assert ({each.id for each in own.find()}, own.taught()) == (ids, {})
        assert "_unknown/gas-0.png" in own.listing()
        if not was_killed:
            break
    assert step > 10


def test_a_renamed_type_keeps_its_documents_with_or_without_its_folder(desk):
    before, ids = desk.listing(), {each.id for each in desk.find(type="bill")}
    (desk.tree / "bill").chmod(0o700)
    desk.sorter.rename("bill", "invoice")
    desk.sort()
    assert (desk.listing(), {each.id for each in desk.find("invoice", type="invoice")}) == (before, ids)
    assert desk.sorter.rename("bill", "invoice", move=True) == 0
    assert (desk.listing(), desk.learn(), desk.notes) == (
        [each.replace("bill/", "invoice/") for each in before],
        {},
        "",
    )
    assert (desk.tree / "invoice").stat().st_mode & 0o077 == 0


def test_merging_folders_overwrites_nothing(desk):
    desk.move("letter/letter-0.png", "letter/bill-0.png")
    desk.move("letter/letter-1.png", "letter/2024/")
    desk.sorter.rename("letter", "bill", move=True)
    assert {"bill/bill-0.png", "bill/bill-0 (2).png", "bill/2024/letter-1.png"} < set(desk.listing())
    assert ([each.by for each in desk.find(type="bill")], desk.learn()) == (["docsort"] * 6, {})


@pytest.mark.parametrize("way", ["example", "type", "deleted", "redacted"])
def test_text_leaves_when_it_is_forgotten_or_its_scan_does(desk, way):
    desk.sort(desk.scan("rent-0", words=["Zanzibar"]))
    desk.sort(desk.scan(*(f"bill-{n}" for n in range(10, 30))).parent)
    desk.refile("rent-0", "rent")
    path = Path(desk.one("rent-0").path)
    assert desk.names("zanzibar") == ["rent-0"]
    {
        "example": lambda: desk.sorter.forget_example(path),
        "type": lambda: desk.sorter.forget("rent"),
        "deleted": lambda: (path.unlink(), desk.find()),
        "redacted": lambda: (desk.scan("rent-0", folder="rent"), desk.learn()),
    }[way]()
    assert (desk.holds("zanzibar"), desk.names("zanzibar"), desk.names("zanzibar", status="gone")) == (
        [],
        [],
        [],
    )


def test_a_contact_sheet_leaves_with_a_scan_that_it_shows(desk):
    water, gas = docsort.discover(
        desk.tree / "_unknown", into=desk.tree, model=desk.sorter.folder, jobs=0
    ).groups
    (water.folder / "water-0.png").unlink()
    desk.find()
    assert (water.sheet.exists(), gas.sheet.exists()) == (False, True)
