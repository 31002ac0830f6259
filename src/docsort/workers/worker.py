"""Runs one worker process: the parent's handle on it, and the loop inside it."""

import ctypes
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

from docsort.errors import DocsortError, DocumentError
from docsort.ocr import engine
from docsort.workers import state_delta
from docsort.workers.tasks import CLOSED, unexpected

SETUP_SECONDS = 300  # For imports and loading the model, which no document is to blame for.

_BOOT = f"import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; from {__name__} import serve; serve()"
_READY = b"docsort worker ready\n"
_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # So that glibc reuses one page's buffers for the next, but keeps none that the networks have outgrown.
    "MALLOC_MMAP_THRESHOLD_": "32000000",
    "MALLOC_TRIM_THRESHOLD_": "64000000",
}
_BLOBS_AT_ONCE = 200  # So that neither side holds a large model twice.
_PR_SET_PDEATHSIG = 1

# The last state of each class, so that reading an example does not make a worker drop the model.
_States = dict[str, tuple[object, state_delta.Blobs]]


class Worker:
    """Controls a process that is started, and replaced, when needed.

    Only `close` may be called from another thread.
    """

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._states: _States = {}
        self._engines: dict[str, bytes] = {}
        self._closed = False

    def call(self, function: Callable[..., Any], state: object, item: bytes, cwd: str, seconds: float) -> Any:
        """Return `function(state, item)`, run in the directory `cwd`. The item comes from `request`."""
        try:
            self._prepare(function, state, cwd)
        except DocumentError:  # The process may have died while idle, which is not this item's fault.
            self._prepare(function, state, cwd)
        return self._ask(item, seconds)

    def close(self) -> None:
        """Kill the process, and refuse to start another."""
        self._closed = True
        self._kill()

    def stop(self) -> int:
        """End the process, and return its exit code."""
        self._kill()
        process, self._process, self._states, self._engines = self._process, None, {}, {}
        if not process:
            return 0
        with suppress(OSError), process:  # Closes the pipes, though one may be broken.
            pass
        return process.wait()

    def _prepare(self, function: Callable[..., Any], state: object, cwd: str) -> None:
        if not self._process:
            self._start()
        if (engines := engine.pickled_factories()) != self._engines:
            self._tell(_RequestHandler.register_engines, engines)
            self._engines = engines
        kind = type(state).__qualname__
        had, sent = self._states.get(kind, (self, {}))
        if state is not had:
            pickled, blobs = state_delta.pack(state)
            new_blobs = [each for each in blobs.items() if each[0] not in sent]
            for start in range(0, len(new_blobs), _BLOBS_AT_ONCE):
                self._tell(_RequestHandler.store_blobs, new_blobs[start : start + _BLOBS_AT_ONCE])
            self._tell(_RequestHandler.store_state, kind, pickled)
            self._states[kind] = state, blobs
        self._tell(_RequestHandler.prepare, function, kind, cwd)

    def _tell(self, step: Callable[..., None], *arguments: object) -> None:
        self._ask(pickle.dumps((step, *arguments)), SETUP_SECONDS)

    def _start(self) -> None:
        if self._closed:
            raise DocsortError(CLOSED)
        # "" is whatever directory is current. It comes last, so that it shadows nothing.
        path = [str(Path(entry).absolute()) for entry in sys.path if entry]
        with suppress(OSError):
            path += [str(Path.cwd())] if "" in sys.path else []
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-X", f"utf8={sys.flags.utf8_mode}", "-c", _BOOT, *path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=os.environ | _ENVIRONMENT,
                # A group of its own gets no Ctrl-C from the start, and can be killed with its children.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            raise DocsortError(f"A worker cannot start ({error}). Check the Python installation.") from error
        said = "it gave no reason"
        with self._within(SETUP_SECONDS) as (_, replies):
            for line in replies:
                if line.endswith(_READY):
                    return
                said = line.decode(errors="replace").strip() or said
            if self._process.wait() < 0:
                raise EOFError
        self.stop()
        raise DocsortError(f"A worker cannot start ({said}). Check the Python installation.")

    def _ask(self, request: bytes, seconds: float) -> Any:
        with self._within(seconds) as (requests, replies):
            _send(requests, request)
            reply = _receive(replies)
        value, error, reusable = pickle.loads(reply)
        if not reusable:
            self.stop()
        if error:
            raise error
        return value

    @contextmanager
    def _within(self, seconds: float) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """Yield the pipes, and kill the process when the time is up, which interrupts any wait on them."""
        process, late = self._process, threading.Event()
        assert process and process.stdin and process.stdout  # noqa: PT018

        def expire() -> None:
            late.set()
            self._kill()

        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), expire)
        timer.daemon = True
        timer.start()
        try:
            if self._closed:  # `close` may have come too early to see this process.
                raise EOFError
            yield process.stdin, process.stdout
        except EOFError, OSError:
            code = self.stop()
            if self._closed:
                raise DocsortError(CLOSED) from None
            if late.is_set():
                raise DocumentError(f"took over {seconds:g} seconds. Split it, or scan it again.") from None
            cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
            raise DocumentError(f"crashed its worker ({cause}). It may be damaged, or too large.") from None
        finally:
            timer.cancel()
            timer.join()

    def _kill(self) -> None:
        if (process := self._process) and process.returncode is None:
            with suppress(OSError):
                if sys.platform == "win32":
                    process.kill()
                else:
                    os.killpg(process.pid, signal.SIGKILL)


def request(item: object) -> bytes:
    """Return an item in the pickled form that `Worker.call` takes."""
    return pickle.dumps((_RequestHandler.run, item))


class _RequestHandler:
    """Carries out requests inside the worker, and keeps the states between them."""

    def __init__(self) -> None:
        self._states: _States = {}
        self._new_blobs: state_delta.Blobs = {}

    def register_engines(self, factories: dict[str, bytes]) -> None:
        engine.register_pickled(factories)

    def store_blobs(self, blobs: list[tuple[int, bytes]]) -> None:
        self._new_blobs.update(blobs)

    def store_state(self, kind: str, pickled: bytes) -> None:
        _, blobs = self._states.get(kind, (None, {}))
        self._states[kind], self._new_blobs = state_delta.unpack(pickled, blobs | self._new_blobs), {}

    def prepare(self, function: Callable[..., Any], kind: str, cwd: str) -> None:
        self._function, self._kind = function, kind
        os.chdir(cwd if os.access(cwd, os.X_OK) else os.sep)

    def run(self, item: object) -> Any:
        return self._function(self._states[self._kind][0], item)


def serve() -> None:
    """Answer requests, each a step of `_RequestHandler` with its arguments."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # Works even if native code hangs while it holds the interpreter's lock.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    pipe, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    requests = SimpleQueue[bytes]()
    threading.Thread(target=_listen, args=(pipe, requests), daemon=True).start()
    replies.write(_READY)
    replies.flush()

    handler = _RequestHandler()
    while True:
        try:
            step, *arguments = pickle.loads(requests.get())
            reply = pickle.dumps((step(handler, *arguments), None, True))
            del arguments
        except BaseException as error:
            reusable = isinstance(error, DocsortError)
            reply = pickle.dumps((None, error if reusable else unexpected(error), reusable))
        _send(replies, reply)


def _listen(pipe: IO[bytes], requests: SimpleQueue[bytes]) -> None:
    """Queue requests, and exit when the pipe closes, as it does however the parent dies."""
    try:
        while True:
            requests.put(_receive(pipe))
    finally:
        os._exit(1)


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.writelines([len(message).to_bytes(8), message])
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size)
    if not size or len(message) < size:
        raise EOFError
    return message
