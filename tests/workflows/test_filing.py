import errno
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docsort import disk
from docsort.errors import DocumentError
from docsort.names import folder_name, type_of_folder
from docsort.results import Result, Status
from docsort.workflows import filing, twins
from docsort.workflows.filing import Filer

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, limits and links")

BILL = Result(status=Status.ACCEPTED, type="bill", reason="")
REVIEW, UNKNOWN, BLANK, ERROR = (Result(status=status, reason="") for status in list(Status)[1:])
TYPES = ["bill", "letter"]
PRELUDE = """
TYPES = ['bill']
import os, sys
from pathlib import Path
from docsort.results import Result, Status
from docsort.workflows.filing import Filer
inbox, into = map(Path, sys.argv[1:])
BILL = Result(status=Status.ACCEPTED, type='bill', reason='')
"""


@pytest.fixture
def inbox(tmp_path):
    return tmp_path / "inbox"


@pytest.fixture
def into(tmp_path):
    return tmp_path / "sorted"


@pytest.fixture
def other_disk(tmp_path):
    if not os.access("/dev/shm", os.W_OK) or Path("/dev/shm").stat().st_dev == tmp_path.stat().st_dev:
        pytest.skip("needs a second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


def write(path, text="scan"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def tree(folder):
    return {p.relative_to(folder).as_posix(): p.read_text() for p in folder.rglob("*") if p.is_file()}


def sort(into, jobs, **options):
    """A real run, after a dry one that must foretell it and change nothing."""
    before, dry = sorted(into.parent.rglob("*")), Filer(into, TYPES, dry_run=True, **options)
    planned = [dry.file(*job) for job in jobs]
    assert sorted(into.parent.rglob("*")) == before
    filer = Filer(into, TYPES, **options)
    assert [filer.file(*job) for job in jobs] == planned
    return [path.relative_to(into).as_posix() for path in planned]


def run(code, inbox, into):
    command = [sys.executable, "-c", PRELUDE + code, inbox, into]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


@pytest.mark.parametrize("move", [False, True])
def test_each_answer_has_its_folder_and_keeps_name_and_time(inbox, into, move):
    jobs = [(write(inbox / f"{n}.pdf"), r) for n, r in enumerate([BILL, REVIEW, UNKNOWN, BLANK, ERROR])]
    os.utime(inbox / "0.pdf", (10**9, 10**9))
    expected = ["bill/0.pdf", "_review/1.pdf", "_unknown/2.pdf", "_blank/3.pdf", "_failed/4.pdf"]
    assert sort(into, jobs, move=move) == expected
    assert tree(into) == dict.fromkeys(expected, "scan")
    assert (into / "bill/0.pdf").stat().st_mtime == 10**9
    assert len(tree(inbox)) == (0 if move else 5)


def test_clashes_are_numbered_and_a_second_run_adds_nothing(inbox, into):
    write(into / "bill/a.pdf", "old")
    jobs = [(write(inbox / str(n) / "a.pdf", text), BILL) for n, text in enumerate(["one", "two", "one"])]
    expected = ["bill/a (2).pdf", "bill/a (3).pdf", "bill/a (4).pdf"]
    assert sort(into, jobs) == sort(into, jobs) == sort(into, jobs, move=True) == expected
    assert tree(into) == dict(zip(["bill/a.pdf", *expected], ["old", "one", "two", "one"], strict=True))
    assert tree(inbox) == {}


@posix
@pytest.mark.parametrize("name", ["é" * 125 + ".jpeg", "a." + "x" * 253, "a (2).pdf", "README"])
def test_awkward_names_are_numbered_and_found_again(inbox, into, name):
    jobs = [(write(inbox / str(n) / name, str(n)), BILL) for n in range(11)]
    assert sort(into, jobs) == sort(into, jobs)
    assert sorted(map(int, tree(into).values())) == list(range(11))


@pytest.mark.parametrize(
    ("twin", "result", "expected"),
    [
        ("_review/a (2).pdf", BILL, "bill/a.pdf"),
        ("_failed/a.pdf", UNKNOWN, "_unknown/a.pdf"),
        ("_review/a.pdf", ERROR, "_review/a.pdf"),
        ("letter/a.pdf", BILL, "letter/a.pdf"),
        ("letter/a.pdf", REVIEW, "letter/a.pdf"),
    ],
)
@pytest.mark.parametrize("own_source", [False, True])
def test_only_a_twin_without_a_type_follows_a_new_answer(inbox, into, twin, result, expected, own_source):
    write(into / twin)
    source = into / twin if own_source else write(inbox / "a.pdf")
    expected = f"bill/{source.name}" if expected == "bill/a.pdf" else expected
    assert sort(into, [(source, result)]) == [expected]
    assert tree(into) == {expected: "scan"}


def test_a_name_that_a_move_frees_can_be_used(inbox, into):
    jobs = [(write(into / "_review/a.pdf"), BILL), (write(inbox / "a.pdf", "new"), REVIEW)]
    assert sort(into, jobs) == ["bill/a.pdf", "_review/a.pdf"]


def test_an_inbox_a_backup_or_the_trash_under_into_is_no_type(into):
    source = write(into / "inbox/a.pdf")
    write(into / ".Trash/a.pdf")
    write(into / "backup/a.pdf")
    assert sort(into, [(source, BILL)], move=True) == ["bill/a.pdf"]


@posix
def test_links_never_cost_the_file(inbox, into, tmp_path):
    filed, elsewhere = write(into / "bill/a.pdf"), write(tmp_path / "b.pdf", "b")
    inbox.mkdir()
    (inbox / "a.pdf").symlink_to(filed)
    (inbox / "b.pdf").symlink_to("../b.pdf")
    (into / "bill/c.pdf").symlink_to(write(inbox / "c.pdf", "c"))
    (tmp_path / "alias").symlink_to(into / "bill")
    sources = [inbox / "a.pdf", inbox / "b.pdf", inbox / "c.pdf", tmp_path / "alias/a.pdf"]
    sort(into, [(source, BILL) for source in sources], move=True)
    assert tree(into) == {"bill/a.pdf": "scan", "bill/b.pdf": "b", "bill/c (2).pdf": "c"}
    assert (list(inbox.iterdir()), elsewhere.read_text()) == ([], "b")


def test_what_cannot_be_filed_is_named(inbox, into):
    source = write(inbox / "a.pdf")
    write(into / "bill", "a file in the folder's place")
    for path, cause in [(source, "exists"), (inbox / "gone.pdf", "cannot be filed"), (inbox, "ordinary")]:
        with pytest.raises(DocumentError, match=cause):
            Filer(into, TYPES, move=True).file(path, BILL)
    assert tree(inbox) == {"a.pdf": "scan"}


@posix
@pytest.mark.parametrize("lacking", [[], ["_rename_exclusively"], ["_rename_exclusively", "_relink"]])
def test_racing_sorts_overwrite_nothing(inbox, into, monkeypatch, lacking):
    def refuse(*_):
        raise OSError(errno.ENOTSUP, "not on this file system")

    def work(who):
        filer = Filer(into, TYPES, move=who % 2 == 0)
        for n in range(15):
            filer.file(write(inbox / f"{who}-{n}" / "a.pdf", f"{who}-{n}"), BILL)

    for name in lacking:
        monkeypatch.setattr(disk, name, refuse)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4)))
    assert sorted(tree(into).values()) == sorted(f"{who}-{n}" for who in range(4) for n in range(15))


def test_a_twin_from_a_racing_sort_is_recognised(inbox, into):
    slow, source = Filer(into, TYPES), write(inbox / "a.pdf")
    slow.file(write(inbox / "b.pdf"), BILL)
    assert Filer(into, TYPES).file(source, BILL) == slow.file(source, BILL)


def test_a_twin_that_was_edited_since_is_no_twin(inbox, into):
    twin, filer = write(into / "bill/a.pdf", "one"), Filer(into, TYPES, move=True)
    filer.file(write(inbox / "a.pdf", "two"), BILL)
    twin.write_text("edited")
    assert filer.file(write(inbox / "a.pdf", "one"), BILL).read_text() == "one"


def test_a_source_that_grows_during_a_move_stays(inbox, other_disk, monkeypatch):
    source = write(inbox / "a.pdf")
    monkeypatch.setattr(disk, "sync", lambda path: path.is_file() and source.write_text("scan, page 2"))
    with pytest.raises(DocumentError, match="changed"):
        Filer(other_disk, TYPES, move=True).file(source, BILL)
    assert (tree(inbox), tree(other_disk)) == ({"a.pdf": "scan, page 2"}, {})


def test_a_full_disk_leaves_the_source_and_nothing_else(inbox, other_disk):
    write(inbox / "a.pdf", "x" * 10**5)
    code = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
try: Filer(into, TYPES, move=True).file(inbox / 'a.pdf', BILL)
except Exception as error: print(repr(error))"""
    assert run(code, inbox, other_disk).startswith("DocumentError")
    assert (tree(inbox), tree(other_disk)) == ({"a.pdf": "x" * 10**5}, {})


def test_a_kill_at_any_step_of_a_move_across_disks_is_mended_by_running_again(inbox, other_disk):
    text = "x" * 150_000
    code = """
import itertools
def countdown(frame, event, function):
    global left
    if event == 'c_return' and function.__name__ in ('open', 'write', 'fsync', 'utime', 'unlink'):
        if (left := left - 1) < 0:
            os.kill(os.getpid(), 9)
for left in itertools.count():
    (source := inbox / str(left) / 'a.pdf').parent.mkdir(parents=True)
    source.write_text('x' * 150_000)
    if not os.fork():
        sys.setprofile(countdown)
        Filer(into / str(left), TYPES, move=True).file(source, BILL)
        os._exit(0)
    if os.wait()[1] != 9:
        break"""
    run(code, inbox, other_disk)
    assert list(other_disk.rglob(".docsort-*"))
    for step in inbox.iterdir():
        into = other_disk / step.name
        assert tree(into).get("bill/a.pdf", text) == text
        if (step / "a.pdf").exists():
            Filer(into, TYPES, move=True).file(step / "a.pdf", BILL)
        assert (tree(step), tree(into)) == ({}, {"bill/a.pdf": text})


@pytest.mark.parametrize("distinct", [1, 300])
def test_work_is_linear_when_all_files_share_a_name(other_disk, monkeypatch, distinct):
    calls = Counter()
    for module, name in [*product((filing, twins), ("digest_of", "version_of")), (filing, "numbered")]:
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, real=real: calls.update([real]) or real(*a))
    sources = [write(other_disk / f"in/{n}/scan.pdf", f"{n % distinct:03}") for n in range(300)]
    for _ in range(2):
        filer = Filer(other_disk / "out", TYPES)
        assert len({filer.file(source, BILL) for source in sources}) == 300
    assert len(tree(other_disk / "out")) == 300
    assert max(calls.values()) <= 5 * 300


@pytest.mark.parametrize(
    ("type", "name"),
    [
        ("100% cotton", "100% cotton"),
        ("請求書 v1.2", "請求書 v1.2"),
        ("..", "%2E%2E"),
        ("../a\\b:", "%2E.%2Fa%5Cb%3A"),
        ("_review", "%5Freview"),
        ("Nul.txt", "%4Eul.txt"),
        ("contract", "contract"),
        ("a%2Fb", "a%252Fb"),
    ],
)
def test_folder_names_escape_only_what_they_must(type, name):
    assert (folder_name(type), type_of_folder(name)) == (name, type)


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("%25Ff/._ ~é", min_size=1, max_size=8))
def test_folder_names_are_safe_and_reversible(type):
    name = folder_name(type)
    assert type_of_folder(name) == type
    assert Path(name).name == name == name.lstrip("._").rstrip(". ")


def test_long_folder_names_fit_and_stay_distinct():
    names = {folder_name("請" * 99 + last) for last in "ab"}
    assert [len(name.encode()) for name in names] == [255, 255]
    assert type_of_folder("My%20Scans") == "My%20Scans"
