"""Taking files in: nothing overwritten, nothing lost, nothing filed twice, and only what was read."""

import errno
import os
import shutil
import sqlite3
import stat
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

import fake_ocr
import pytest
from fake_ocr import page
from kills import killed_at
from offices import Office
from PIL import Image
from serving import documents

import docsort
from docsort import disk, sqlite
from docsort.archive import transfer
from docsort.archive.database import DATABASE
from docsort.errors import FolderError
from docsort.pipeline.ingest import Ingest
from docsort.pipeline.reclassify import Reclassifier

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, limits and links")


@pytest.fixture
def other_disk(tmp_path):
    if not os.access("/dev/shm", os.W_OK) or Path("/dev/shm").stat().st_dev == tmp_path.stat().st_dev:
        pytest.skip("needs a second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


def contents(folder):
    return {name: (folder / name).read_bytes() for name in documents(folder)}


def sort(office, *paths, **options):
    """A real run, after a dry one that must foretell it and change nothing."""
    before = {path: path.is_file() and path.read_bytes() for path in office.root.rglob("*")}
    planned = office.sort(*paths, dry_run=True, **options)
    assert {path: path.is_file() and path.read_bytes() for path in office.root.rglob("*")} == before
    assert office.sort(*paths, **options) == planned
    return planned


def steps(office, move=True):
    """A run that can be stopped between reading and filing."""
    folder = office.sorter.sorted_folder(office.tree)
    folder.prepare()
    return Ingest(office.sorter, office.sorter.cutter, folder, move)


@pytest.mark.parametrize("move", [False, True])
def test_each_answer_has_its_folder_and_keeps_name_and_time(office, move):
    os.utime(office.scan("gas-0", "bill-0"), (10**9, 10**9))
    Image.new("L", (600, 800), 255).save(office.inbox / "empty.png")
    office.write(office.inbox / "junk.pdf", b"junk")
    before = sorted(contents(office.inbox).values())
    assert sort(office, move=move) == [
        "bill/bill-0.png",
        "_blank/empty.png",
        "_unknown/gas-0.png",
        "_failed/junk.pdf",
    ]
    assert sorted(contents(office.tree).values()) == before
    assert ((office.tree / "bill/bill-0.png").stat().st_mtime, len(documents(office.inbox))) == (
        10**9,
        0 if move else 4,
    )


def test_clashes_are_numbered_and_a_second_run_adds_nothing(office):
    office.write(office.tree / "bill/a.png", b"old")
    for folder, seed in enumerate([1, 2, 1]):
        office.write(office.inbox / str(folder) / "a.png", page("bill", seed))
    expected = ["bill/a (2).png", "bill/a (3).png", "bill/a (4).png"]
    assert sort(office) == sort(office) == sort(office, move=True) == expected
    assert (len(office.listing()), documents(office.inbox)) == (4, [])


def test_the_same_bytes_under_another_name_are_marked_as_a_duplicate_of_the_first(office):
    shutil.copy(office.scan("bill-0", "bill-1"), office.inbox / "copy.png")
    office.sort()
    office.sort(shutil.copy(office.inbox / "copy.png", office.root / "third.png"))
    first = office.one("bill-1").id
    assert [office.one(name).duplicate_of for name in ("bill-0", "bill-1", "copy", "third")] == [
        None,
        None,
        first,
        first,
    ]


@posix
@pytest.mark.parametrize(
    "name", ["é" * 125 + ".jpeg", "a." + "x" * 253, "a (2).pdf", "README", os.fsdecode(b"caf\xe9")]
)
def test_awkward_names_are_numbered_and_found_again(office, name):
    for number in range(11):
        office.write(office.inbox / str(number) / name, page("bill", number))
    assert sort(office) == sort(office)
    assert sorted(each.path for each in office.find()) == [
        str(office.tree / each) for each in office.listing()
    ]
    assert len(set(contents(office.tree).values())) == 11


def test_a_free_name_takes_few_tries_however_many_are_taken():
    tried = []
    name = transfer.free_name(
        "a.pdf", lambda name: tried.append(name) or name == "a.pdf" or int(name[3:-5]) <= 10**6
    )
    assert (name, len(tried) < 50) == ("a (1000001).pdf", True)


def test_a_name_that_a_move_frees_can_be_used(office):
    office.sort(office.scan("gas-0"))
    office.sorter.learn("gas", page("gas", 1))
    new = office.write(office.inbox / "gas-0.png", page("water", 0))
    assert sort(office, [office.tree / "_unknown/gas-0.png", new]) == ["gas/gas-0.png", "_unknown/gas-0.png"]


def test_a_filing_that_was_edited_or_deleted_since_is_filed_again(sorted_office):
    edited = sorted_office.tree / "bill/bill-0.png"
    status, original = edited.stat(), edited.read_bytes()
    edited.write_bytes(bytes(len(original)))
    os.utime(edited, ns=(status.st_atime_ns, status.st_mtime_ns))
    (sorted_office.tree / "bill/bill-1.png").unlink()
    assert sorted_office.sort(move=True)[:2] == ["bill/bill-0 (2).png", "bill/bill-1.png"]
    assert (sorted_office.tree / "bill/bill-0 (2).png").read_bytes() == original


@posix
def test_links_to_files_never_cost_the_file(office, tmp_path):
    office.sort(office.scan("bill-0"), move=True)
    elsewhere = office.write(tmp_path / "b.png", page("bill", 1))
    (office.inbox / "bill-0.png").symlink_to(office.tree / "bill/bill-0.png")
    (office.inbox / "b.png").symlink_to("../b.png")
    (tmp_path / "alias").symlink_to(office.tree / "bill")
    sort(office, [office.inbox, tmp_path / "alias/bill-0.png"], move=True)
    assert contents(office.tree) == {"bill/bill-0.png": page("bill", 0), "bill/b.png": page("bill", 1)}
    assert (list(office.inbox.iterdir()), elsewhere.read_bytes()) == ([], page("bill", 1))


@posix
def test_a_move_follows_no_link_to_a_folder_unless_it_is_named(office, tmp_path):
    office.write(tmp_path / "private/own.png", page("bill", 1))
    office.scan("bill-0")
    (office.inbox / "link").symlink_to(tmp_path / "private")
    assert (sort(office, move=True), documents(tmp_path / "private")) == (["bill/bill-0.png"], ["own.png"])
    assert sort(office, office.inbox / "link", move=True) == ["bill/own.png"]


@posix
def test_a_types_folder_may_be_a_link_to_another_disk(office, other_disk):
    office.tree.mkdir()
    (office.tree / "gas").symlink_to(other_disk)
    office.sort(office.scan("gas-0"))
    office.refile("gas-0", "gas")
    assert (documents(other_disk), office.one("gas-0").type, office.undo()) == (
        ["gas-0.png"],
        "gas",
        ["gas-0"],
    )
    assert (documents(other_disk), office.listing()) == ([], ["_unknown/gas-0.png"])


def test_what_cannot_be_filed_is_named_and_stops_nothing(office):
    office.write(office.tree / "bill", b"a file in the folder's place")
    paths = [office.scan("bill-0"), office.inbox / "gone.png", office.scan("letter-0")]
    blocked, gone, filed = docsort.sort_files(office.sorter, paths, office.tree, move=True)
    assert ("cannot be filed" in blocked.result.reason, "does not exist" in gone.result.reason) == (
        True,
        True,
    )
    assert (filed.result.type, documents(office.inbox)) == ("letter", ["bill-0.png"])


def replace_by_renaming(path):
    path.with_name("new").write_bytes(page("letter", 0))
    path.with_name("new").replace(path)


def overwrite_unnoticed(path):
    status = path.stat()
    path.write_bytes(path.read_bytes()[::-1])
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("move", [False, True])
@pytest.mark.parametrize("change", [replace_by_renaming, overwrite_unnoticed])
def test_a_scan_that_is_replaced_while_it_is_read_is_not_filed(office, change, move):
    ingest, path = steps(office, move), office.scan("bill-0")
    [scan] = ingest.read([path])
    change(path)
    [filed] = ingest.file(scan)
    assert (filed.result.status, "changed" in filed.result.reason) == ("error", True)
    assert (office.listing(), documents(office.inbox), office.find()) == ([], ["bill-0.png"], [])


def test_a_scan_that_is_replaced_just_before_it_is_renamed_goes_back(office, monkeypatch):
    ingest, path = steps(office), office.scan("bill-0")

    def late(source, target, rename=disk.rename_new):
        monkeypatch.setattr(disk, "rename_new", rename)
        replace_by_renaming(source)
        rename(source, target)

    monkeypatch.setattr(disk, "rename_new", late)
    [(_, [filed])] = ingest.run([path])
    assert (filed.destination, office.listing(), path.read_bytes()) == (None, [], page("letter", 0))


def test_files_that_another_run_has_taken_are_no_errors(office):
    files = [office.scan(f"bill-{n}") for n in range(3)]
    run = steps(office).run(files)
    next(run)
    assert office.sort(move=True) == ["bill/bill-1.png", "bill/bill-2.png"]
    assert (list(run), len(office.find())) == ([], 3)


@posix
@pytest.mark.parametrize("lacking", [[], ["_rename_exclusively"], ["_rename_exclusively", "_relink"]])
def test_racing_sorts_overwrite_nothing_and_record_everything(office, monkeypatch, lacking):
    def refuse(*_):
        raise OSError(errno.ENOTSUP, "not on this file system")

    for name in lacking:
        monkeypatch.setattr(disk, name, refuse)
    for number in range(16):
        office.write(office.root / f"in{number % 4}/{number}/a.png", page("bill", number))
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda who: office.sort(office.root / f"in{who}", move=who % 2 == 0), range(4)))
    assert sorted(contents(office.tree).values()) == sorted(page("bill", number) for number in range(16))
    assert ([each.by for each in office.find()], office.learn()) == (["docsort"] * 16, {})


def test_a_full_disk_leaves_the_source_and_nothing_else(office, other_disk, monkeypatch):
    def fill(source, target):
        target.write(source.read(100))
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    office.tree = other_disk
    steps(office)
    monkeypatch.setattr(shutil, "copyfileobj", fill)
    assert (office.sort(office.scan("bill-0"), move=True), documents(office.inbox)) == (
        [None],
        ["bill-0.png"],
    )
    assert ([path.name for path in other_disk.rglob("*") if path.is_file()], office.find()) == (
        [DATABASE],
        [],
    )


@posix
@pytest.mark.parametrize("across_disks", [False, True])
def test_a_kill_at_any_step_is_mended_by_running_again(office, request, across_disks):
    root = request.getfixturevalue("other_disk") if across_disks else office.root
    office.sorter.classify(page("bill", 0))
    for step in count():
        office.tree, source = root / f"sorted{step}", office.scan("bill-0")
        was_killed = killed_at(step, lambda: office.sort(move=True))
        assert source.exists() or contents(office.tree) == {"bill/bill-0.png": page("bill", 0)}
        office.sort(move=True)
        assert (documents(office.inbox), contents(office.tree)) == ([], {"bill/bill-0.png": page("bill", 0)})
        assert ([each.by for each in office.find()], list(office.tree.glob("*/.*"))) == (["docsort"], [])
        if not was_killed:
            break
    assert step > 10


def test_a_second_run_files_a_missing_part_that_is_identical_to_another(office):
    batch = office.write(office.inbox / "s.tif", fake_ocr.pages(*[page("bill", 0), page("letter", 0)] * 2))
    docsort.split_files(office.sorter, batch, office.tree)
    before = contents(office.tree)
    assert before["bill/s_0001.tif"] == before["bill/s_0003.tif"]
    (office.tree / "bill/s_0003.tif").unlink()
    docsort.split_files(office.sorter, batch, office.tree)
    assert contents(office.tree) == before


def test_sort_reads_no_line_more_than_classify_and_none_is_read_again(office):
    def lines_read(action):
        before = fake_ocr.lines_recognised()
        action()
        return fake_ocr.lines_recognised() - before

    path = office.scan("bill-0")
    classified = lines_read(lambda: office.sorter.classify(path))
    whole = lines_read(lambda: Office(office.root / "other").sorter.learn("bill", path))
    assert lines_read(office.sort) == classified
    folder = office.sorter.sorted_folder(office.tree)
    rest = lines_read(lambda: Reclassifier(office.sorter, folder).read(folder.archive.documents("1")))
    assert (classified > 0, classified + rest) == (True, whole)


@posix
def test_only_its_owner_can_read_the_archive(office):
    umask = os.umask(0)
    try:
        office.sort(office.scan("bill-0", words=["Zanzibar"]))
    finally:
        os.umask(umask)
    assert (office.holds("Zanzibar"), stat.S_IMODE((office.tree / DATABASE).stat().st_mode)) == (
        [DATABASE],
        0o600,
    )


@pytest.mark.parametrize("name", ["a?b#c%41", "file:x"] if sys.platform != "win32" else ["a#c%41"])
def test_a_folders_name_is_never_read_as_an_address(office, name, monkeypatch):
    monkeypatch.chdir(office.root)
    office.tree = Path(name)
    office.sort(office.scan("bill-0"))
    assert (office.names(), (office.root / name / DATABASE).exists()) == (["bill-0"], True)


def test_locks_that_do_not_work_are_named_at_once(office, monkeypatch):
    def connect(path, *arguments, real=sqlite3.connect, **options):
        """As on an SMB mount, where a program's own lock stands in its way."""
        if Path(path).parent == office.tree:
            others.append(real(path, isolation_level=None))
            others[-1].execute("BEGIN EXCLUSIVE")
        return real(path, *arguments, **options)

    others = []
    monkeypatch.setattr(sqlite3, "connect", connect)
    monkeypatch.setattr(sqlite, "_WAIT_SECONDS", 0)
    with pytest.raises(FolderError, match=r"locks do not work.*nobrl"):
        office.sort(office.scan("bill-0"))
    for other in others:
        other.close()


def test_a_newer_archive_is_refused(sorted_office):
    with closing(sqlite3.connect(sorted_office.tree / DATABASE)) as db:
        db.execute("PRAGMA user_version = 3")
    with pytest.raises(FolderError, match="Upgrade docsort"):
        sorted_office.sort()
