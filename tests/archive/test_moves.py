"""What people do in a file manager, and what the model learns from it."""

import os
import shutil
from pathlib import Path
from random import Random

import pytest
from fake_ocr import page
from offices import Office
from PIL import Image

import docsort
from docsort import disk
from docsort.archive import moves
from docsort.archive.database import DATABASE, Archive

BILLS = [f"bill-{n}" for n in range(4)]


@pytest.fixture
def desk(sorted_office):
    return sorted_office


def test_untouched_filings_are_neither_learned_nor_read(desk, monkeypatch):
    monkeypatch.delattr(disk, "content_hash")
    assert (desk.learn(), desk.notes) == ({}, "")
    assert [path.name for path in desk.tree.rglob(".*")] == [DATABASE]


@pytest.mark.parametrize("how", [shutil.move, shutil.copy])
@pytest.mark.parametrize("again", [False, True])
def test_exactly_the_decisions_are_learned_even_after_another_sort(desk, how, again):
    desk.move("_unknown/water-0.png", "bill/", how)
    desk.move("_unknown/water-1.png", "letter/2024/renamed.png", how)
    desk.move("_unknown/gas-0.png", "gas/", how)
    desk.move("bill/bill-0.png", "letter/", how)
    desk.move("bill/bill-1.png", "bill/other name.png", how)
    desk.move("bill/bill-2.png", "bill/2024/", how)
    desk.move("letter/letter-0.png", "_review/", how)
    desk.scan("mine-0", folder="bill")
    desk.scan("list-0", folder="_notes")
    if again:
        before = desk.listing()
        desk.sort()
        desk.sort(move=True)
        assert desk.listing() == before
    expected = {"water-0": "bill", "renamed": "letter", "gas-0": "gas", "bill-0": "letter", "mine-0": "bill"}
    assert desk.learn() == desk.taught() == expected


def test_a_document_keeps_its_id_wherever_it_goes(desk):
    first = desk.one("bill-0")
    for old, new in [
        ("bill/bill-0.png", "bill/a.png"),
        ("bill/a.png", "letter/a.png"),
        ("letter", "2026/letter"),
    ]:
        desk.move(old, new)
        assert desk.one("a").id == first.id
    desk.move("2026/letter/a.png", "../away.png")
    assert (desk.names("a"), [each.id for each in desk.find(status="gone")]) == ([], [first.id])
    desk.move("../away.png", "letter/a.png")
    assert (desk.one("a").id, desk.one("a").by, desk.one("a").source) == (first.id, "person", first.source)


def test_two_files_that_swap_names_keep_their_ids(desk):
    ids = desk.one("bill-0").id, desk.one("bill-1").id
    for old, new in [("bill-0", "x"), ("bill-1", "bill-0"), ("x", "bill-1")]:
        desk.move(f"bill/{old}.png", f"bill/{new}.png")
    assert (desk.one("bill-1").id, desk.one("bill-0").id, desk.learn()) == (*ids, {})


def test_a_copy_of_the_tree_teaches_another_model_the_same(desk, fake_model, tmp_path):
    desk.move("bill/bill-0.png", "letter/")
    desk.learn()
    shutil.copytree(desk.tree, tmp_path / "far/sorted", copy_function=shutil.copy)
    shutil.copytree(fake_model, tmp_path / "far/model")
    assert Office(tmp_path / "far").learn() == {"bill-0": "letter"}


def test_another_tree_does_not_look_like_a_move_back(desk, tmp_path):
    first, desk.tree = desk.tree, tmp_path / "second"
    desk.sort()
    desk.tree = first
    desk.move("bill/bill-0.png", "letter/")
    desk.learn()
    desk.tree = tmp_path / "second"
    assert desk.learn() == {}


@pytest.mark.parametrize(("home", "name", "then"), [("bill", "bill-0", "bill"), ("_unknown", "gas-0", "-")])
def test_the_model_follows_a_move_back(desk, home, name, then):
    for _ in range(2):
        desk.move(f"{home}/{name}.png", "letter/")
        assert desk.learn() == {name: "letter"}
        desk.move(f"letter/{name}.png", f"{home}/")
        desk.sort()
        assert desk.learn() == {name: then}


def test_deleting_a_file_takes_nothing_back(desk):
    desk.move("_unknown/gas-0.png", "gas/")
    desk.learn()
    shutil.rmtree(desk.tree / "gas")
    assert (desk.learn(), desk.taught()) == ({}, {"gas-0": "gas"})


def test_an_example_from_elsewhere_stays_one_in_a_tray(office):
    office.sorter.learn("bill", office.scan("bill-0"))
    office.sort()
    office.move("bill/bill-0.png", "_review/")
    assert (office.learn(), office.taught()) == ({}, {"bill-0": "bill"})


@pytest.mark.parametrize("path", ["inbox", "sorted/_unknown"])
def test_what_sort_moves_out_of_a_tray_is_its_own(desk, path):
    desk.move("_unknown/water-0.png", "water/")
    desk.learn()
    desk.sort(desk.root / path)
    assert (desk.one("water-1").type, desk.one("water-1").by, desk.learn()) == ("water", "docsort", {})


def test_sorting_a_folder_afresh_moves_only_what_nobody_decided(desk):
    desk.move("bill/bill-0.png", "letter/")
    desk.move("bill/bill-1.png", "_review/")
    desk.sorter.learn("memo", desk.tree / "letter/letter-0.png")
    assert desk.sort(desk.tree / "letter")[:2] == ["letter/bill-0.png", "letter/letter-0.png"]
    assert desk.sort(desk.tree / "letter", move=True)[:2] == ["letter/bill-0.png", "memo/letter-0.png"]
    assert desk.sort(desk.tree / "_review", move=True) == ["_review/bill-1.png"]


def test_a_rejected_type_is_never_given_again_not_even_to_a_copy(desk):
    desk.move("bill/bill-0.png", "_review/")
    desk.find()
    (desk.tree / "_review/bill-0.png").unlink()
    shutil.copy(desk.inbox / "bill-0.png", desk.inbox / "copy.png")
    assert desk.sort([desk.inbox / "bill-0.png", desk.inbox / "copy.png"]) == [
        "_review/bill-0.png",
        "_review/copy.png",
    ]
    assert desk.one("copy").reason == "A person said that it is not bill."


def test_identical_files_that_go_two_ways_teach_nothing(office):
    shutil.copy(office.scan("bill-0"), office.inbox / "again.png")
    office.sort()
    office.move("bill/again.png", "letter/")
    office.move("bill/bill-0.png", "water/")
    assert (office.learn(), "several" in office.notes) == ({}, True)


def test_later_teaching_forgetting_and_renaming_stand(desk):
    for name in ("_unknown/water-0", "_unknown/water-1", "bill/bill-0"):
        desk.move(f"{name}.png", "letter/")
    desk.move("_unknown/gas-0.png", "gas/")
    desk.learn()
    desk.sorter.forget_example(desk.tree / "letter/water-0.png")
    desk.sorter.forget("gas")
    desk.sorter.learn("memo", desk.tree / "letter/bill-0.png")
    desk.sorter.rename("letter", "post")
    assert desk.learn() == {}
    desk.move("bill/bill-2.png", "letter/")
    assert desk.learn() == {"bill-2": "post"}
    desk.move("letter", "post")
    desk.move("gas", "fuel")
    assert desk.learn() == {}
    desk.move("post/water-0.png", "_review/")
    desk.find()
    desk.move("_review/water-0.png", "post/")
    assert (desk.learn(), "forgotten" in desk.notes) == ({}, True)
    desk.move("post/water-0.png", "bill/")
    assert desk.learn() == {"water-0": "bill"}


def convert(office, name, target, keep=False):
    Image.open(office.tree / name).save(office.tree / target)
    if not keep:
        (office.tree / name).unlink()


def make(office, folder):
    (office.tree / folder).mkdir(parents=True, exist_ok=True)
    return folder


HOUSEKEEPING = {
    "renamed": lambda o: o.move("bill", "invoice"),
    "nested in a type": lambda o: o.move("bill", "letter/"),
    "folders under a year": lambda o: [o.move(type, "2026/") for type in ("bill", "letter")],
    "one file under a year": lambda o: o.move("bill/bill-0.png", "2026/bill/"),
    "two types gathered": lambda o: [o.move(f"{type}/{type}-0.png", "2026/") for type in ("bill", "letter")],
    "one type in a year": lambda o: [o.move(f"bill/{name}.png", "2026/") for name in BILLS],
    "under a year, in capitals": lambda o: o.move("bill/bill-0.png", "old/Bill/"),
    "most of two types gathered": lambda o: [
        o.move(f"{name[:-2]}/{name}.png", "old/") for name in [*BILLS, "letter-0"]
    ],
    "backup of a tray": lambda o: o.move("_unknown", "backup", shutil.copytree),
    "converted elsewhere and marked": lambda o: convert(
        o, "bill/bill-0.png", f"{make(o, 'ocr')}/bill-0_ocr.tif", keep=True
    ),
    "a tray under a year": lambda o: o.move("_unknown", "2026/"),
    "backup of a folder": lambda o: o.move("bill", "backup", shutil.copytree),
    "backup under its name": lambda o: o.move("bill", "backup/bill", shutil.copytree),
    "backup of one file": lambda o: o.move("bill/bill-0.png", "backup/", shutil.copy),
    "backup of all": lambda o: [
        o.move(each, f"backup/{each}", shutil.copytree) for each in ("bill", "_unknown")
    ],
    "a copied folder": lambda o: o.move("bill", "bill - Copy", shutil.copytree),
    "a copied file": lambda o: o.move("bill/bill-0.png", "bill/Copy of it.png", shutil.copy),
    "converted": lambda o: [convert(o, f"bill/{name}.png", f"bill/{name}.tif") for name in BILLS],
    "converted and kept": lambda o: convert(o, "bill/bill-0.png", "bill/bill-0.tif", keep=True),
    "converted and renamed": lambda o: convert(o, "bill/bill-0.png", "bill/january.tif"),
    "converted elsewhere": lambda o: convert(
        o, "bill/bill-0.png", f"{make(o, 'tiffs')}/bill-0.tif", keep=True
    ),
    "edited in place": lambda o: o.write(o.tree / "bill/bill-0.png", page("bill", 0, "PAID")),
    **{
        name: lambda o, name=name: o.write(o.tree / "bill" / name, page("bill", 0, "PAID"))
        for name in (
            "bill-0 (Ann's conflicted copy 2027-01-04).png",
            "bill-0.sync-conflict-20270104-093000-ABCDEFG.png",
            "bill-0-LAPTOP.png",
            "Copy of bill-0.png",
        )
    },
}


@pytest.mark.parametrize("looked_before", [False, True])
@pytest.mark.parametrize("way", HOUSEKEEPING)
def test_housekeeping_teaches_nothing_and_learn_says_so(desk, way, looked_before):
    HOUSEKEEPING[way](desk)
    if looked_before:
        desk.find()
    assert (desk.learn(), "Passed over" in desk.notes) == ({}, True)
    assert {each.type for each in desk.find()} <= {"bill", "letter", None}
    assert desk.sort(desk.scan("bill-9")) == ["bill/bill-9.png"]


def test_a_backup_stays_one_and_stands_in_for_what_is_deleted(desk):
    first = desk.one("bill-0")
    desk.move("bill", "backup", shutil.copytree)
    assert desk.names(type="bill") == BILLS
    desk.scan("old-0", folder="backup")
    (desk.tree / "bill/bill-0.png").unlink()
    assert (desk.learn(), desk.one("bill-0").id, desk.one("bill-0").type) == ({}, first.id, "bill")


@pytest.mark.parametrize("is_learned", [False, True])
def test_a_backup_of_a_persons_folder_makes_no_type_even_once_the_originals_are_deleted(desk, is_learned):
    desk.move("_unknown/gas-0.png", "gas/")
    desk.learn() if is_learned else desk.find()
    desk.move("gas", "backup", shutil.copytree)
    desk.learn()
    (desk.tree / "gas/gas-0.png").unlink()
    assert (desk.learn(), desk.taught(), desk.one("gas-0").type) == ({}, {"gas-0": "gas"}, "gas")


def test_own_files_that_come_with_their_copy_teach_nothing(desk):
    for folder in ("rent", "rent-old"):
        desk.scan("rent-0", folder=folder)
    assert (desk.learn(), "several" in desk.notes) == ({}, True)


def test_misfilings_of_two_types_can_make_a_new_one(desk):
    desk.move("bill/bill-3.png", "receipt/", shutil.copy)
    desk.learn()
    for name in ("bill/bill-0.png", "letter/letter-0.png"):
        desk.move(name, "receipt/")
    assert desk.learn() == {"bill-0": "receipt", "letter-0": "receipt"}


def test_an_adopted_backup_makes_no_type(desk):
    desk.move("bill", "backup", shutil.copytree)
    (desk.tree / DATABASE).unlink()
    assert docsort.adopt(desk.sorter, desk.tree) == 9
    desk.sort(desk.scan("bill-9"))
    desk.move("bill/bill-9.png", "backup/", shutil.copy)
    assert desk.learn() == {}


def test_a_tray_that_is_copied_slowly_makes_no_type(desk):
    for name in ("gas-0", "water-0"):
        desk.move(f"_unknown/{name}.png", "backup/", shutil.copy)
        assert desk.names(type="backup") == []
    assert desk.learn() == {}


def test_a_waiting_file_whose_copy_was_filed_is_not_kept_twice(desk):
    desk.move("_unknown/gas-0.png", "gas/", shutil.copy)
    desk.learn()
    assert (
        desk.sort(desk.tree / "_unknown")[0]
        == desk.one("gas-0").path.removeprefix(f"{desk.tree}/")
        == "gas/gas-0.png"
    )
    assert [name for name in desk.listing() if "gas" in name] == ["gas/gas-0.png"]


def test_a_linked_folder_whose_disk_is_away_keeps_its_documents(desk, tmp_path):
    disk_folder = (desk.tree / "bill").rename(tmp_path / "disk")
    (desk.tree / "bill").symlink_to(disk_folder)
    disk_folder.rename(tmp_path / "unmounted")
    assert (desk.learn(), desk.names(type="bill")) == ({}, BILLS)


def test_a_rejection_outlives_an_edit(desk):
    desk.move("bill/bill-0.png", "_review/")
    desk.find()
    desk.write(desk.tree / "_review/bill-0.png", page("bill", 0) + b"saved again")
    desk.learn()
    assert desk.sort(desk.tree / "_review") == ["_review/bill-0.png"]


def test_identical_files_are_looked_for_once_each(office, monkeypatch):
    for number in range(50):
        office.write(office.tree / f"bill/{number}.png", b"the same")
    docsort.adopt(office.sorter, office.tree)
    ids, looks = {Path(each.path).name: each.id for each in office.find()}, []
    office.move("bill", "old/bill")
    monkeypatch.setattr(
        Archive, "is_in_place", lambda *own, real=Archive.is_in_place: looks.append(1) or real(*own)
    )
    assert ({Path(each.path).name: each.id for each in office.find()}, len(looks) <= 3 * 50) == (ids, True)


def test_a_converted_file_is_the_same_document(desk):
    first = desk.one("bill-0")
    convert(desk, "bill/bill-0.png", "bill/bill-0.tif")
    assert (desk.one("bill-0").id, desk.one("bill-0").path) == (first.id, str(desk.tree / "bill/bill-0.tif"))


@pytest.mark.parametrize("how", [shutil.move, shutil.copy])
def test_a_merged_folder_is_no_verdict_on_its_files(desk, how, monkeypatch):
    monkeypatch.setattr(moves, "WHOLESALE_FROM", 4)
    for name in BILLS:
        desk.move(f"bill/{name}.png", "letter/", how)
    assert (desk.learn(), "docsort rename" in desk.notes) == ({}, True)


def test_corrections_show_through_housekeeping(desk):
    desk.move("bill", "invoice")
    desk.move("invoice/bill-0.png", "letter/")
    assert desk.learn() == {"bill-0": "letter"}
    desk.move("letter", "2026/")
    desk.move("invoice/bill-1.png", "2026/letter/")
    desk.move("_unknown/gas-0.png", "2026/")
    assert desk.learn() == {"bill-1": "letter"}


@pytest.mark.parametrize(("right", "tidy"), [("letter", False), ("letter", True), ("memo", False)])
def test_emptying_a_small_folder_or_a_tray_is_a_decision(desk, right, tidy):
    desk.move("_unknown", "utility")
    for name in BILLS:
        desk.move(f"bill/{name}.png", f"{right}/")
    if tidy:
        (desk.tree / "bill").rmdir()
    desk.sort()
    assert desk.learn() == dict.fromkeys(["gas-0", "water-0", "water-1"], "utility") | dict.fromkeys(
        BILLS, right
    )


def test_a_new_folder_can_be_renamed_until_it_is_learned(desk):
    desk.move("_unknown/gas-0.png", "New folder/")
    desk.find()
    desk.move("New folder", "gas")
    assert desk.learn() == {"gas-0": "gas"}


def test_a_new_folder_of_own_files_is_a_type_only_to_learn(desk):
    desk.scan("rent-0", "rent-1", folder="rent")
    desk.scan("bill-7", folder="incoming")
    assert desk.names("rent") == []
    assert desk.sort(desk.tree / "incoming", move=True) == ["bill/bill-7.png"]
    desk.scan("bill-8", folder="incoming")
    assert (desk.learn(), "incoming" in desk.notes) == ({"rent-0": "rent", "rent-1": "rent"}, True)


def test_sorting_in_place_spares_a_new_folder_and_teaches_no_inbox(office):
    office.scan("bill-0", "gas-0")
    office.tree = office.root
    office.sort(office.root)
    office.move("_unknown/gas-0.png", "gas/")
    office.sort(office.root, move=True)
    office.scan("late-0")
    assert office.learn() == {"gas-0": "gas"}


def test_what_was_there_before_the_first_sort_is_no_decision(office):
    office.scan("bill-0", folder="bill")
    office.scan("bill-0", "bill-1")
    assert (office.sort(), office.learn()) == (["bill/bill-0.png", "bill/bill-1.png"], {})


def test_adopting_a_folder_teaches_nothing_and_later_moves_count(desk):
    (desk.tree / DATABASE).unlink()
    desk.scan("rent-0", folder="rent")
    desk.move("letter", "2026/")
    before = desk.listing()
    assert [docsort.adopt(desk.sorter, desk.tree) for _ in range(2)] == [10, 0]
    assert (desk.learn(), desk.names(type="letter"), desk.names(type="rent")) == (
        {},
        ["letter-0", "letter-1"],
        ["rent-0"],
    )
    desk.sort()
    assert desk.listing() == before
    desk.move("bill/bill-0.png", "rent/")
    assert desk.learn() == {"bill-0": "rent"}


def test_discovered_groups_wait_for_learn(desk):
    water, _ = docsort.discover(
        desk.tree / "_unknown", into=desk.tree, model=desk.sorter.folder, jobs=0
    ).groups
    assert desk.sorter.corrections(desk.sorter.sorted_folder(desk.tree)).unlearned() == []
    assert desk.one("water-0").path == str(water.folder / "water-0.png")
    assert desk.learn() == {"water-0": water.name, "water-1": water.name}


def test_a_plain_folder_is_learned_whole(office):
    office.scan("gas-0", folder="gas")
    office.scan("gas-1", folder="_unknown")
    for _ in range(2):
        assert [each.change for each in office.sorter.learn_folder(office.tree)] == ["added"]
        office.sorter.forget("gas")


def test_an_unreadable_file_is_reported_once(desk):
    desk.write(desk.tree / "bill/notes.txt", b"no scan")
    [learned] = desk.sorter.learn_folder(desk.tree)
    assert ("is not a PDF" in learned.error, desk.sorter.learn_folder(desk.tree)) == (True, [])


def test_a_folder_that_cannot_be_listed_is_not_taken_for_gone(desk, monkeypatch):
    def refuse(path, scandir=os.scandir):
        if path == desk.tree / "bill":
            raise PermissionError
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    assert (desk.learn(), desk.names(type="bill")) == ({}, BILLS)


@pytest.mark.parametrize("seed", range(4))
def test_the_model_and_the_archive_end_with_each_files_last_move(desk, seed):
    random, expected = Random(seed), {}
    ids = {name: desk.one(name).id for name in desk.names()}
    for _ in range(10):
        path = random.choice(sorted(desk.tree.glob("*/*")))
        folder = random.choice(sorted({"bill", "letter", "_review"} - {path.parent.name}))
        desk.move(path, f"{folder}/")
        expected[path.stem] = folder
        desk.learn()
        assert desk.taught() == {name: type for name, type in expected.items() if type != "_review"}
        assert {each.path: each.id for each in desk.find()} == {
            str(p): ids[p.stem] for p in desk.tree.glob("*/*")
        }


def test_moves_answer_the_audit(office, monkeypatch):
    monkeypatch.setattr("docsort.sorter.auditing.audit.SHARE", 1)
    office.sorter.audit.tolerance = "100%"
    office.scan(*BILLS, "letter-0", "letter-1", "gas-0")

    def counts():
        office.learn()
        report = office.sorter.audit.report()
        assert office.sorter.audit.log.count_waiting() == len(report.waiting)
        return report.wrong, report.checked, len(report.waiting)

    office.sort()
    office.sort()
    office.move("_unknown/gas-0.png", "bill/")
    office.move("letter", "2026/")
    assert counts() == (0, 0, 6)
    office.move("bill/bill-0.png", "letter/")
    office.move("bill/bill-1.png", "_unknown/")
    office.move("bill/bill-2.png", "_review/")
    assert counts() == (2, 2, 3)
    office.move("letter/bill-0.png", "bill/")
    office.sorter.audit.confirm(office.tree / "_unknown/bill-1.png")
    assert (counts(), office.one("bill-1").type) == ((0, 2, 3), "bill")
