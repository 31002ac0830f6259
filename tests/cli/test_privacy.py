"""No process of docsort tries to open a connection."""

import os
import shutil
import socket
import subprocess
import sys

import pytest
from commands import COMMAND

from docsort.demo import draw_pdf, draw_scan

# Loaded by every Python process, workers included. It stops each attempt as it records it.
WATCHER = """
import os, sys

def note(text):
    with open(os.environ["WATCH_LOG"], "a") as log:
        print(text, file=log)

def watch(event, arguments):
    if event.startswith(("socket.", "urllib.")) or event == "import" and "telemetry" in arguments[0]:
        note(f"attempt {event} {arguments[0]}")
        raise OSError("not allowed in this test")

note("process")
sys.addaudithook(watch)
"""


@pytest.fixture
def watched(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    (tmp_path / "home").mkdir()
    (tmp_path / "a.pdf").write_bytes(draw_pdf("parking-ticket", 1))
    draw_scan("parking-ticket", 2)[0].save(tmp_path / "b.jpg")
    (tmp_path / "rules.toml").write_text('characteristics.code.barcode = "any"\ntypes.t.has = ["code"]')
    # OpenVINO keeps quiet when it sees CI set, so the environment starts from nothing.
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path / "home")}
    return {"cwd": tmp_path, "env": environment, "capture_output": True}


COMMANDS = [
    "learn --type t a.pdf b.jpg",
    "sort a.pdf b.jpg --into out",
    "split a.pdf --into out",
    "explain b.jpg --image why.png",
    "learn --type u a.pdf --method stacked",
    "classify b.jpg",
    "rules try rules.toml b.jpg",
]


def test_not_from_python(watched, tmp_path):
    log = tmp_path / "log"
    watched["env"] |= {"PYTHONPATH": str(tmp_path), "WATCH_LOG": str(log)}
    for command in COMMANDS:
        subprocess.run([*COMMAND, *command.split()], check=True, **watched)
    lines = log.read_text().splitlines()
    assert (set(lines), len(lines) >= 2 * len(COMMANDS)) == ({"process"}, True)
    left = {path.relative_to(tmp_path) for path in (tmp_path / "home").rglob("*") if path.is_file()}
    assert [path.match("home/.cache/docsort/PP-OCR*.zip") for path in left] == [True, True]
    subprocess.run([sys.executable, "-c", "import socket; socket.socket()"], **watched)
    assert "attempt socket." in log.read_text()


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_not_from_native_code(watched, tmp_path):
    def network_calls(*command):
        trace = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=network", "--output=calls"]
        subprocess.run([*trace, *command], check=True, **watched)
        return [line for line in (tmp_path / "calls").read_text().splitlines() if "AF_INET" in line]

    for command in COMMANDS:
        assert network_calls(*COMMAND, *command.split()) == []
    with socket.create_server(("127.0.0.1", 0)) as own:
        assert network_calls(
            sys.executable, "-c", f"import socket; socket.create_connection({own.getsockname()})"
        )
