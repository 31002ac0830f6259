"""A real Dask scheduler and workers on loopback, which may open none of the client's files."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import serving

import docsort

UNDER_TEST = Path(docsort.__file__).parents[1]  # Another copy of docsort may be installed.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

# Python runs this at the start of every process of the cluster, docsort's own included.
HIDE_FILES = """
import os, sys

def hide_files(event, arguments):
    if event in ("open", "sqlite3.connect") and {hidden!r} in (path := str(arguments[0])):
        if {own!r} not in path:
            raise FileNotFoundError(2, "No such file or directory", path)

sys.addaudithook(hide_files)
"""
JOBS = """
import os, time

def run(state, code):
    return eval(code)
"""


until = partial(serving.until, seconds=30)


class Dask:
    def __init__(self, folder, hidden):
        self.folder, self.log, self.processes = folder, folder / "log", []
        (folder / "sitecustomize.py").write_text(HIDE_FILES.format(hidden=str(hidden), own=str(folder)))
        (folder / "cluster_jobs.py").write_text(JOBS)
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def worker(self, threads=1, first=None, **settings):
        """`first` is a folder to import from before any other."""
        options = ["--no-nanny", "--nthreads", threads, "--local-directory", self.folder]
        return self._start("worker", self.address, *options, first=first, **settings)

    def stop(self):
        for process in self.processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()

    def _start(self, *arguments, first=None, **settings):
        folders = [first, self.folder, UNDER_TEST, os.environ.get("PYTHONPATH")]
        path = os.pathsep.join(map(str, filter(None, folders)))
        with self.log.open("a") as log:
            process = psutil.Popen(
                [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK],
                cwd=self.folder,
                env=os.environ | {"PYTHONPATH": path} | settings,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        self.processes.append(process)
        return process
