"""A real `docsort serve` on a free loopback port."""

import os
import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
from commands import COMMAND


def until(condition, seconds=90):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return value


def documents(folder):
    """The visible files under it, by their paths from there."""
    paths = (path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in paths if not any(part[0] == "." for part in path.parts))


class Server:
    def __init__(self, process, log, token):
        self.process, self._log = process, log
        until(lambda: "Open http" in self.log or process.poll() is not None)
        assert process.poll() is None, self.log
        self.url = "http://127.0.0.1:" + re.search(r"Open http\S+:(\d+)", self.log)[1]
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=90, trust_env=False)

    @property
    def log(self):
        return self._log.read_text()

    def get(self, path, **query):
        return self.http.get(path, params=query).raise_for_status().json()

    def post(self, path, **body):
        return self.http.post(path, json=body).raise_for_status().json()

    def settled(self):
        """The status, once all that waits is read and decided."""
        return until(lambda: (now := self.get("/api/status"))["unread"] + now["undecided"] == 0 and now)


@contextmanager
def serving(*arguments, token="", **options):
    with tempfile.NamedTemporaryFile() as log:
        command = [*COMMAND, "serve", "--port", "0", *map(str, arguments)]
        environment = os.environ | {"DOCSORT_TOKEN": token} | options.pop("env", {})
        with subprocess.Popen(command, stderr=log, env=environment, **options) as process:
            try:
                server = Server(process, Path(log.name), token)
                yield server
                server.http.close()
                assert "met a fault" not in server.log
            finally:
                process.kill()
