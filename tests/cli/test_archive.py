"""find, refile, undo, adopt and rename through the command, and backups as the manual describes them."""

import csv
import json
import os
import pty
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from commands import COMMAND, records, run
from serving import documents, serving, until

from docsort.demo import draw_pdf


@pytest.fixture
def folders(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.rename("docsort-model")
    Path("inbox/client-a").mkdir(parents=True)
    Path("inbox/client-a/=a.pdf").write_bytes(draw_pdf("hotel-bill", 40))
    Path("inbox/w.pdf").write_bytes(draw_pdf("water-bill", 40))
    run("sort", "inbox", "--into", "sorted", "--jobs", 1)


pytestmark = pytest.mark.usefixtures("folders")


def test_find_refile_and_undo():
    water, hotel = records("find", "--into", "sorted")
    assert hotel | {"id": "", "confidence": 0, "reason": "", "filed": "", "pages": 0} == {
        "id": "",
        "path": "sorted/hotel-bill/=a.pdf",
        "source": "inbox/client-a/=a.pdf",
        "status": "accepted",
        "type": "hotel-bill",
        "by": "docsort",
        "confidence": 0,
        "reason": "",
        "pages": 0,
        "filed": "",
        "fields": {},
        "duplicate_of": None,
    }
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", hotel["filed"])
    assert [each["id"] for each in records("find", "fennelbrook", "--since", "2000-01-01")] == [water["id"]]
    [row] = csv.DictReader(run("find", "--status", "accepted", "--csv").stdout.splitlines())
    assert (row["id"], "No document" in run("find", "--until", "2000-01-01").stderr) == (hotel["id"], True)
    assert "no document" in run("refile", "nothing", "--type", "water", code=2).stderr
    run("refile", water["id"], "sorted/hotel-bill/=a.pdf", "--type", "water", "--jobs", 1)
    assert documents("sorted") == ["water/=a.pdf", "water/w.pdf"]
    assert "2 documents" in run("undo", "--jobs", 1).stderr
    assert (records("find", "--into", "sorted"), "no such answer" in run("undo", code=2).stderr) == (
        [water, hotel],
        True,
    )


def test_find_loads_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "find"], capture_output=True, text=True
    )
    assert ("w.pdf" in done.stdout, "numpy" in done.stderr) == (True, False)


def test_adopt():
    Path("sorted/.docsort-filings").unlink()
    assert "docsort adopt" in run("find", code=2).stderr
    assert "Adopted 2 documents" in run("adopt", "sorted").stderr
    assert (len(records("find")), "Nothing new" in run("learn", "sorted").stderr) == (2, True)


def test_rename_offers_to_move_the_folder():
    offer = run("rename", "hotel-bill", "inn", stdin=subprocess.DEVNULL).stderr
    assert ("hotel-bill/=a.pdf" in documents("sorted"), records("find", "a")[-1]["type"]) == (True, "inn")
    run(*offer.split("run: docsort ")[1].split())
    assert "inn/=a.pdf" in documents("sorted")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    assert "Move the files" in run("rename", "inn", "hotel", stdin=terminal).stderr
    for each in (keyboard, terminal):
        os.close(each)
    assert "hotel/=a.pdf" in documents("sorted")


def test_two_runs_on_one_inbox_file_each_file_once_and_report_no_error():
    for number in range(30):
        Path(f"inbox/{number}.pdf").write_bytes(draw_pdf("parking-ticket", number))
    command = [*COMMAND, "sort", "inbox", "--into", "sorted", "--move", "--jobs", "1", "--json"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    lines = [json.loads(line) for each in runs for line in each.communicate()[0].splitlines()]
    assert ([each.returncode for each in runs], len(lines), documents("inbox")) == ([0, 0], 32, [])
    assert len(documents("sorted")) == len(records("find")) == 32


@pytest.mark.skipif(not shutil.which("flock"), reason="needs flock")
def test_a_backup_under_the_folders_lock_is_whole_while_the_service_files():
    for number in range(40):
        Path(f"inbox/{number}.pdf").write_bytes(draw_pdf("parking-ticket", 200 + number))
    with serving("--watch", "inbox", "--into", "sorted", "--settle", 0, "--jobs", 1):
        for copy in range(3):
            until(lambda copy=copy: len(documents("sorted")) > 2 + 10 * copy)
            Path(f"backup{copy}").mkdir()
            command = [
                "flock",
                "sorted",
                "flock",
                "docsort-model",
                "cp",
                "-a",
                "sorted",
                "docsort-model",
                f"backup{copy}",
            ]
            subprocess.run(command, check=True)
    for copy in map(Path, ["backup0", "backup1", "backup2"]):
        found = records("find", "--into", "sorted", cwd=copy)
        assert (
            [each["by"] for each in found],
            records("find", "--into", "sorted", "--status", "gone", cwd=copy),
        ) == (
            ["docsort"] * len(documents(copy / "sorted")),
            [],
        )
