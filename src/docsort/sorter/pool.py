"""Worker processes, so that a file which hangs or crashes a decoder costs only that file.

multiprocessing would either fork a process that has threads, or run the user's script again.
"""

import math
import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import count as counter
from pathlib import Path
from queue import PriorityQueue, SimpleQueue
from typing import Any, TypeVar

from docsort.errors import DocsortError, DocumentError, UsageError
from docsort.sorter.worker import CLOSED, SETUP_SECONDS, Worker, request, unexpected

State = TypeVar("State")
Item = TypeVar("Item")
Answer = TypeVar("Answer")

_AHEAD = 16  # Items a worker: enough to keep the others busy behind a file many times slower than usual.
_CLOSE_SECONDS = 5  # Killed workers go at once, unless they are stuck on a dead network drive.


class Rank(IntEnum):
    """Who is served first when all workers are busy."""

    AWAITED = 0  # By a person.
    USUAL = 1
    BULK = 2  # A batch's pages, behind which single documents should not wait.
    SPARE = 3


class Pool:
    """Up to `jobs` workers, started on demand and kept between calls. Threads may share it."""

    def __init__(self, jobs: int | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise UsageError(f"Cannot work with {jobs} jobs. Ask for 1 or more.")
        self.jobs = jobs or _usable_cpus()
        self._crews: dict[int, _Crew] = {}  # By process, since a forked copy has none of the threads.
        weakref.finalize(self, _close, self._crews)

    def map(
        self,
        function: Callable[[State, Item], Answer],
        state: State,
        items: Iterable[Item],
        *,
        seconds: float,
        eager: bool = True,
        rank: Rank = Rank.USUAL,
    ) -> Iterator[Answer | DocumentError]:
        """`function(state, item)` for each item, in order. Relative paths start where this call was made.

        Unless `eager`, it works further ahead only as answers are taken, so stopping early wastes little.
        """
        cwd = _cwd()

        def answers() -> Iterator[Answer | DocumentError]:
            crew, window, most = self._crew(), deque[_Task](), _AHEAD * self.jobs
            try:
                for count, item in enumerate(items):
                    window.append(task := _Task(function, state, cwd, seconds))
                    crew.submit(task, item, rank)
                    if len(window) >= (most if eager else min(most, self.jobs + count // 2)):
                        yield window.popleft().wait()
                while window:
                    yield window.popleft().wait()
            finally:
                for task in window:
                    task.wanted = False

        return answers()

    def warm(self, count: int, function: Callable[[], object]) -> None:
        """Have `count` workers, without waiting for them. Each new one first runs `function()`."""
        self._crew().grow(count, function)

    def close(self) -> None:
        """Kill the workers. A later call starts new ones."""
        _close(self._crews)

    def _crew(self) -> "_Crew":
        return self._crews.setdefault(os.getpid(), _Crew(self.jobs))


@dataclass
class _Task:
    function: Callable[..., Any]
    state: object
    cwd: str
    seconds: float
    item: bytes = b""
    wanted: bool = True
    outcome: SimpleQueue[tuple[Any, Exception | None]] = field(default_factory=SimpleQueue)

    def run(self, worker: Worker) -> tuple[Any, Exception | None]:
        try:
            return worker.call(self.function, self.state, self.item, self.cwd, self.seconds), None
        except DocumentError as error:
            return error.with_traceback(None), None
        except DocsortError as error:
            return None, error
        except Exception as error:
            worker.stop()
            return unexpected(error), None

    def wait(self) -> Any:
        answer, error = self.outcome.get()
        if error:
            raise error
        return answer


class _Crew:
    """A thread for each worker, fed from one queue. None refers to the pool, so that can be collected."""

    def __init__(self, jobs: int) -> None:
        self._jobs, self._load, self._closed = jobs, 0, False
        self._threads: dict[Worker, threading.Thread] = {}
        self._tasks, self._turns = PriorityQueue[tuple[int, int, _Task | None]](), counter()
        self._lock = threading.RLock()  # The garbage collector may call `close` from inside the lock.

    def submit(self, task: _Task, item: object, rank: Rank) -> None:
        try:
            task.item = request(item)  # Now, since the caller may close or reuse it.
        except Exception as error:
            task.outcome.put((unexpected(error), None))
            return
        with self._lock:
            if self._closed:
                raise DocsortError(CLOSED)
            self._load += 1
            self._tasks.put((rank, next(self._turns), task))
            self.grow(self._load)

    def grow(self, count: int, warm_up: Callable[[], object] | None = None) -> None:
        with self._lock:
            while len(self._threads) < min(count, self._jobs) and not self._closed:
                worker = Worker()
                thread = threading.Thread(target=self._work, args=(worker, warm_up), daemon=True)
                thread.start()
                self._threads[worker] = thread

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in self._threads:
            worker.close()
            self._tasks.put((len(Rank), next(self._turns), None))
        for thread in set(self._threads.values()) - {threading.current_thread()}:
            thread.join(_CLOSE_SECONDS)

    def _work(self, worker: Worker, warm_up: Callable[[], object] | None) -> None:
        # Linux kills a worker when the thread that started it ends, so only this one may start it.
        if warm_up:
            with suppress(Exception):
                worker.call(_warm, None, request(warm_up), _cwd(), SETUP_SECONDS)
        while task := self._tasks.get()[-1]:
            outcome = task.run(worker) if task.wanted else (None, None)
            with self._lock:
                self._load -= 1
            task.outcome.put(outcome)
            del task, outcome
        worker.stop()


def _close(crews: dict[int, _Crew]) -> None:
    if crew := crews.pop(os.getpid(), None):
        crew.close()


def _warm(_: None, function: Callable[[], object]) -> None:
    with suppress(Exception):
        function()


def _cwd() -> str:
    with suppress(OSError):  # It may have been deleted.
        return str(Path.cwd())
    return ""


def _usable_cpus() -> int:
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # A container sees all of its host's CPUs, whatever its quota.
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cpus = min(cpus, math.ceil(quota / period))
    return cpus
