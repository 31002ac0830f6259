"""Each file that arrives is filed once, and whole."""

import io
import os
import random
import signal
import socket
import tempfile
import time
from pathlib import Path

import pytest
from fake_ocr import page, pages
from serving import documents, serving, until
from stacks import blank

from docsort import disk
from docsort.demo import draw_pdf, draw_scan
from docsort.service.service import Service

BILL = draw_pdf("hotel-bill", 901)


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture(params=["one disk", "two disks"])
def into(request, tmp_path):
    if request.param == "one disk":
        yield tmp_path / "sorted"
    elif not Path("/dev/shm").is_dir() or Path("/dev/shm").stat().st_dev == tmp_path.stat().st_dev:
        pytest.skip("There is no second file system.")
    else:
        with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
            yield Path(folder)


def saved(pages, format):
    pages[0].save(
        file := io.BytesIO(), format, **({"save_all": True, "append_images": pages[1:]} if pages[1:] else {})
    )
    return file.getvalue()


def contents(folder):
    return {name: (folder / name).read_bytes() for name in documents(folder)}


def test_a_scanner_that_pauses_for_ten_seconds_gets_whole_files(model, inbox, tmp_path):
    page, into = draw_scan("parking-ticket", 901)[0], tmp_path / "sorted"
    wholes = {"a.pdf": BILL, "b.jpg": saved([page], "JPEG"), "c.png": saved([page], "PNG")}
    halves = {name: whole[: len(whole) // 2] for name, whole in wholes.items()}
    # These are sound documents before they are finished.
    halves |= {
        "d.tif": saved([page], "TIFF"),
        "e.pdf": BILL,
        "f.jpg": halves["b.jpg"].ljust(len(wholes["b.jpg"]), b"\0"),
    }
    wholes |= {
        "d.tif": saved([page, *blank()], "TIFF"),
        "e.pdf": BILL + b"%more\n%%EOF\n",
        "f.jpg": wholes["b.jpg"],
    }
    with serving("--model", model, "--watch", inbox, "--into", into):
        for name, half in halves.items():
            (inbox / name).write_bytes(half)
        time.sleep(10)
        assert (documents(into), documents(inbox)) == ([], list(wholes))
        for name, whole in wholes.items():
            with (inbox / name).open("r+b") as file:
                file.write(whole)
        until(lambda: not documents(inbox))
    assert contents(into) == {
        f"{'hotel-bill' if name.endswith('pdf') else 'parking-ticket'}/{name}": whole
        for name, whole in wholes.items()
    }


@pytest.mark.parametrize("lag", [2, 3600, -3600])
@pytest.mark.parametrize("running", [False, True])
def test_a_growing_file_is_not_taken_for_whole_whatever_the_scanners_clock_says(office, lag, running):
    office.inbox.mkdir()
    path, seen = office.inbox / "a.tif", []

    def grow(count):
        path.write_bytes(pages(*[page("bill", 0)] * count))
        os.utime(path, (time.time() - lag,) * 2)

    if not running:
        grow(1)
    hot = Service(office.sorter, office.tree, office.inbox, settle=60).hot
    hot.look()
    for count in (1, 2, 3):
        grow(count)
        for _ in range(4):
            hot.look()
            time.sleep(0.05)
        seen += office.listing()
    hot.close()
    assert (seen, path.exists()) == ([], True)


def test_a_file_that_is_moved_in_whole_does_not_wait(office):
    staged = office.write(office.root / "a.tif", pages(page("bill", 0)))
    if disk.birth_time(staged) is None:
        pytest.skip("This disk does not say when a file was made.")
    hot = Service(office.sorter, office.tree, office.inbox, settle=600).hot
    time.sleep(1.1)
    hot.look()
    staged.rename(office.inbox / "a.tif")
    until(lambda: hot.look() or office.listing() == ["bill/a.tif"], 20)
    hot.close()


def test_what_is_taken_and_what_is_left(model, inbox, tmp_path):
    into, left = inbox / "sorted", ["a.pdf.part", "b.tmp", "c.filepart", "Thumbs.db", "~$d.pdf"]
    for name in (*left, ".hidden.pdf", "there.pdf"):
        (inbox / name).write_bytes(BILL)
    (tmp_path / "private").mkdir()
    (tmp_path / "private/own.pdf").write_bytes(BILL)
    (inbox / "link").symlink_to(tmp_path / "private")
    os.mkfifo(inbox / "pipe.pdf")
    (inbox / "cut.pdf").write_bytes(BILL[:999])
    with (
        serving("--model", model, "--watch", inbox, "--into", into, "--settle", 0.5) as server,
        (inbox / "open.pdf").open("wb", buffering=0) as scanner,
    ):
        scanner.write(BILL[:999])
        (inbox / "tray 2").mkdir()
        (inbox / "tray 2/there.pdf").write_bytes(draw_pdf("hotel-bill", 902))
        (inbox / "new\x1b[31m.pdf").write_bytes(draw_pdf("water-bill", 1))
        until(lambda: len(documents(into)) == 5)
        time.sleep(2)  # Twice as long as an unreadable file is given.
        scanner.write(BILL[999:])
        scanner.close()
        (inbox / left.pop(0)).rename(inbox / "a.pdf")
        until(lambda: len(documents(into)) == 7)
        [failure] = until(lambda: server.get("/api/overview")["failures"])
        assert [each["name"] for each in server.get("/api/reviews") if not each["filed_as"]] == [
            "new\x1b[31m.pdf"
        ]
        server.process.send_signal(signal.SIGINT)
        assert (server.process.wait(), "\x1b" in server.log) == (130, False)
    assert documents(into) == [
        "_failed/cut.pdf",
        "_failed/cut.pdf.reason.txt",
        "_unknown/new\x1b[31m.pdf",
        *(f"hotel-bill/{name}.pdf" for name in ("a", "open", "there (2)", "there")),
    ]
    assert "cut off" in failure["reason"] == (into / "_failed/cut.pdf.reason.txt").read_text().strip()
    assert [name for name in documents(inbox) if not name.startswith("sorted/")] == sorted(left)
    assert documents(tmp_path / "private") == ["own.pdf"]


def test_a_second_ctrl_c_stops_it_at_once(model, inbox, tmp_path):
    with (
        serving("--model", model, "--watch", inbox, "--into", tmp_path / "sorted") as server,
        socket.create_connection(("127.0.0.1", server.http.base_url.port)) as slow,
    ):
        slow.sendall(b"POST /api/answers HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
        for _ in range(2):
            time.sleep(0.5)
            server.process.send_signal(signal.SIGINT)
        assert (server.process.wait(8), "Traceback" in server.log) == (130, False)


def test_trouble_is_shown_and_loses_nothing(model, inbox, into):
    with serving("--model", model, "--watch", inbox, "--into", into, "--settle", 0) as server:
        (into / "hotel-bill").write_text("in the way")
        (inbox / "a.pdf").write_bytes(BILL)
        (inbox / "b.pdf").write_bytes(draw_pdf("form-de", 901))
        [problem] = until(lambda: server.get("/api/status")["problems"])
        until(lambda: documents(inbox) == ["a.pdf"])
        assert "a.pdf: cannot be filed" in problem
        (into / "hotel-bill").unlink()
        until(lambda: not (documents(inbox) or server.get("/api/status")["problems"]))
    assert documents(into) == ["form-de/b.pdf", "hotel-bill/a.pdf"]


def test_no_type_takes_over_the_hot_folder(model, tmp_path):
    into, inbox = tmp_path / "sorted", tmp_path / "sorted/scans"
    inbox.mkdir(parents=True)
    with serving("--model", model, "--watch", inbox, "--into", into, "--settle", 0) as server:
        server.http.post("/api/examples", files={"file": draw_pdf("water-bill", 1)}, data={"type": "scans"})
        (inbox / "a.pdf").write_bytes(draw_pdf("water-bill", 2))
        (inbox / "b.pdf").write_bytes(b"no document")
        [problem] = until(lambda: server.get("/api/status")["problems"], 20)
        assert "another name" in problem
        server.post("/api/types/rename", old="scans", new="water")
        until(lambda: not documents(inbox))
    assert documents(into) == ["_failed/b.pdf", "_failed/b.pdf.reason.txt", "water/a.pdf"]


def test_every_file_is_filed_once_however_often_it_is_killed(model, inbox, into):
    random.seed(0)
    pages = [draw_pdf("parking-ticket", 901), draw_pdf("water-bill", 1), b"no document"]
    files = {f"{k}.pdf": pages[k % 3] + b"\n%% %d\n%%%%EOF" % k + bytes(300_000) for k in range(90)}
    for name, content in files.items():
        (inbox / name).write_bytes(content)
    options, kills = ("--model", model, "--watch", inbox, "--into", into, "--settle", 0), 0
    while (left := len(documents(inbox))) and kills < 8:
        with serving(*options):
            # A name appears in the sorted folder just as the dangerous moments begin.
            count = sum(1 for _ in into.rglob("*")) + random.randint(1, 8)
            while sum(1 for _ in into.rglob("*")) < count and documents(inbox):
                pass
        kills += 1
        assert set(files.values()) <= {*contents(inbox).values(), *contents(into).values()}
    assert (kills, left > 0) == (8, True)
    with serving(*options):
        until(lambda: not documents(inbox) and len(documents(into / "_failed")) == 60)
    filed = [(Path(name).name, content) for name, content in contents(into).items() if name.endswith(".pdf")]
    assert (sorted(filed), list(into.glob("*/.*"))) == (sorted(files.items()), [])
