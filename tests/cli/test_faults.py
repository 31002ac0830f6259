"""Damaged files, a full disk, a read-only folder and Ctrl-C, through the real command."""

import os
import resource
import runpy
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from commands import COMMAND, run
from serving import documents, serving, until

from docsort.cli import INTERRUPTED
from docsort.demo import draw_pdf, write_demo

BILL = draw_pdf("hotel-bill", 900)


def little_room():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


@pytest.fixture
def unprivileged(monkeypatch):
    """Permissions bind root too, once it has no capabilities."""
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("needs setpriv")
        monkeypatch.setattr(
            "serving.COMMAND", ["setpriv", "--bounding-set=-all", "--inh-caps=-all", *COMMAND]
        )


def test_every_damaged_copy_gets_an_answer_or_a_cause(sorter, tmp_path):
    faults = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/faults.py"))
    for name, content in faults["copies"](50, seed=1, kinds=("receipt-grocer",)):
        (tmp_path / name).write_bytes(content)
    results = faults["run"](["classify"], tmp_path, sorter.folder)
    assert [each for each in results if faults["UNNAMED"].search(each["reason"])] == []
    assert (
        {"refused", "right"} <= set(map(faults["outcome"], results)) <= set(faults["OUTCOMES"]) - {"misfiled"}
    )


def test_a_full_disk_leaves_the_earlier_picture(sorter, tmp_path):
    (bill := tmp_path / "bill.pdf").write_bytes(BILL)
    (picture := tmp_path / "why.png").write_bytes(b"earlier")
    done = run("explain", bill, "--image", picture, "--model", sorter.folder, code=2, preexec_fn=little_room)
    assert "free space" in done.stderr
    assert (picture.read_bytes(), sorted(tmp_path.iterdir())) == (b"earlier", [bill, picture])


def test_an_unfinished_demo_is_finished(demo, tmp_path):
    assert "free space" in run("demo", tmp_path, code=2, preexec_fn=little_room).stderr
    for path in write_demo(tmp_path):
        assert path.read_bytes() == (demo[0] / "inbox" / path.name).read_bytes()


@pytest.mark.parametrize("module", ["typer", "numpy"])
def test_ctrl_c_while_a_library_loads_and_makes_its_own_error_of_it(sorter, module):
    script = f"""
import signal, sys, docsort.cli
def interrupt(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        try: signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt: raise ImportError
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(interrupt)
docsort.cli.main()"""
    command = [sys.executable, "-c", script, "types", "--model", sorter.folder]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (128 + signal.SIGINT, INTERRUPTED)


@pytest.mark.usefixtures("unprivileged")
def test_the_service_with_a_read_only_model_and_hot_folder(model, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    for path in (model, model / "examples", model / "model.sqlite"):
        path.chmod(0o500)
    into = tmp_path / "sorted"
    with serving("--model", model, "--watch", inbox, "--into", into, "--settle", 0, "--jobs", 1) as server:
        (locked := inbox / ".locked").mkdir()
        (locked / "bill.pdf").write_bytes(BILL)
        locked.chmod(0o500)
        locked.rename(inbox / "locked")
        [problem] = until(lambda: server.get("/api/status")["problems"])
        assert ("Permission denied" in problem, documents(into)) == (True, [])
        refused = server.http.post("/api/examples", files={"file": BILL}, data={"type": "bill"})
        assert (refused.status_code, "permissions" in refused.text) == (503, True)
        (inbox / "locked").chmod(0o700)
        until(lambda: documents(into) == ["hotel-bill/bill.pdf"] and not documents(inbox))
