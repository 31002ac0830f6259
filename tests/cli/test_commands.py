import csv
import io
import os
import pty
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from commands import COMMAND, records, run
from PIL import Image

from docsort.archive.database import DATABASE
from docsort.cli import INTERRUPTED
from docsort.demo import TAUGHT, UNTAUGHT, draw_pdf


@pytest.fixture(autouse=True)
def inbox(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DOCSORT_MODEL", str(model))
    folder = tmp_path / "inbox"
    folder.mkdir()
    (folder / "ticket.pdf").write_bytes(draw_pdf("parking-ticket", 40))
    (folder / "water.pdf").write_bytes(draw_pdf(UNTAUGHT, 40))
    return folder


def listing(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != DATABASE)
    return sorted(str(path.relative_to(folder)) for path in files)


def test_help_loads_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True
    )
    assert ("classify" in done.stdout, "typer" in done.stderr, "numpy" in done.stderr) == (True, True, False)


def test_json_has_the_documented_fields(inbox):
    (inbox / "empty.pdf").touch()
    failed, ticket, water = records("classify", "inbox", code=1)
    assert list(ticket) == ["path", "status", "type", "best", "confidence", "candidates", "reason", "pages"]
    assert list(ticket["candidates"][0]) == ["type", "belief", "plausibility"]
    assert (ticket["path"], ticket["type"], ticket["pages"]) == ("inbox/ticket.pdf", "parking-ticket", 1)
    assert (water["status"], water["type"], water["best"] in TAUGHT) == ("unknown", None, True)
    assert (failed["status"], failed["best"]) == ("error", None)


def test_sort_files_each_kind_of_result_once(inbox):
    (inbox / "empty.pdf").touch()
    Image.new("L", (600, 800), 255).save(inbox / "white.png")
    planned = records("sort", "inbox", "--into", "inbox/out", "--dry-run", code=1)
    assert not (inbox / "out").exists()
    expected = ["_blank/white.png", "_failed/empty.pdf", "_unknown/water.pdf", "parking-ticket/ticket.pdf"]
    for options in ([], [], ["--move"]):
        assert records("sort", "inbox", "--into", "inbox/out", *options, code=1) == planned
        assert listing(inbox / "out") == expected
    assert listing(inbox) == [f"out/{name}" for name in expected]


@pytest.mark.parametrize(("path", "into"), [(".", "."), ("inbox", "."), ("inbox", "inbox")])
def test_sorting_in_place_leaves_the_model_and_the_output_alone(model, tmp_path, path, into):
    kept = listing(model)
    assert len(records("sort", path, "--into", into, "--move")) == 2
    assert records("sort", path, "--into", into, "--move") == []
    assert (tmp_path / into / "parking-ticket/ticket.pdf").exists()
    assert listing(model) == kept


def test_a_filing_that_a_correction_outdates_is_pointed_out_and_can_be_moved(tmp_path):
    run("sort", "inbox/ticket.pdf", "--into", "out")
    run("rename", "parking-ticket", "parking")
    run("rename", "form-de", "parking-ticket")
    assert "was filed under parking-ticket" in run("sort", "inbox/ticket.pdf", "--into", "out").stdout
    run("sort", "out/parking-ticket", "--into", "out", "--move")
    assert listing(tmp_path / "out") == ["parking/ticket.pdf"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_under_the_output_is_named():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, "types"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n"), "No space left" in done.stderr) == (2, 1, True)


def test_names_stay_text(inbox, tmp_path):
    name = "=1+1;@x/../../[bold]"
    run("rename", "parking-ticket", name)
    (inbox / "ticket.pdf").rename(os.fsdecode(b"-\x1b[2J\xff.pdf"))
    shown = run("sort", ".", "--into", "a/out", "--csv").stdout
    row, _ = csv.DictReader(io.StringIO(shown))
    assert (row["type"], row["path"]) == ("'=1+1;'@x/../../[bold]", r"'-\x1b[2J\udcff.pdf")
    assert sorted(path.name for path in (tmp_path / "a").glob("*/[!.]*")) == [
        "=1+1;@x%2F..%2F..%2F[bold]",
        "_unknown",
    ]
    assert "\x1b" not in run("classify", "a").stdout


def test_teaching_listing_and_forgetting(inbox):
    assert [each["change"] for each in records("learn", "--type", "misc", "inbox")] == ["added"] * 2
    assert [each["change"] for each in records("learn", "--type", "water", "inbox/water.pdf")] == ["moved"]
    run("rename", "misc", "parking-ticket")
    counts = {each["type"]: each["examples"] for each in records("types")}
    assert counts == dict.fromkeys(TAUGHT, 5) | {"parking-ticket": 6, "water": 1}
    run("forget", "water", "nonsense", code=2)
    run("forget", "water", "inbox/ticket.pdf")
    assert {each["type"]: each["examples"] for each in records("types")} == dict.fromkeys(TAUGHT, 5)


def test_learning_a_folder_again_changes_nothing(demo):
    assert {each["change"] for each in records("learn", demo[0] / "examples")} == {"unchanged"}


def test_explain_prints_and_draws(inbox):
    printed = run("explain", "inbox/ticket.pdf", "--image", "why.png").stdout
    assert "DISPLAY" in printed
    assert "Fixed lines of parking-ticket\n  found: " in printed
    with Image.open("why.png") as picture:
        assert picture.format == "PNG"
    [found] = records("explain", "inbox/water.pdf")
    assert (found["status"], len(found["nearest"])) == ("unknown", 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("classify inbox --model absent", "no model here"),
        ("sort inbox --into out --model absent", "docsort discover"),
        ("audit --tolerate 1", "% sign"),
        ("audit inbox/water.pdf", "--right or --wrong"),
        ("classify inbox --json --csv", "not both"),
        ("learn inbox", "no subfolder"),
        ("learn inbox/water.pdf", "--type NAME"),
        ("learn --type a inbox --ocr magic", "No OCR engine"),
        ("learn --type a inbox --method magic", "no method"),
        ("rename parking-tickt a", "Did you mean 'parking-ticket'"),
        ("sort inbox --into inbox/water.pdf", "is a file"),
        ("explain inbox/water.pdf --image inbox/water.pdf", "the document itself"),
        ("demo inbox", "not empty"),
    ],
)
def test_wrong_usage(arguments, message):
    assert message in run(*arguments.split(), code=2).stderr


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_sort_is_finished_by_the_next(demo, tmp_path, stop, code):
    pile = shutil.copytree(demo[0] / "inbox", tmp_path / "pile")
    command = [*COMMAND, "sort", "pile", "--into", "out", "--move"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(stop)
        assert (process.wait(), process.stderr.read().decode().strip()) == (code, INTERRUPTED * (code > 0))
    run(*command[len(COMMAND) :])
    assert sorted(path.name for path in (tmp_path / "out").glob("*/*")) == listing(demo[0] / "inbox")
    assert listing(pile) == []


def test_progress_goes_to_a_terminal_and_never_into_the_results():
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    command = [*COMMAND, "classify", "inbox", "--csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(4096):
                shown += chunk
        assert (b"Classifying" in shown, len(process.stdout.readlines())) == (True, 3)
