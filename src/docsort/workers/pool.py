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
from typing import Any, Protocol

from docsort.errors import ClusterError, DocsortError, DocumentError, UsageError
from docsort.workers.cpus import usable_cpus
from docsort.workers.worker import CLOSED, SETUP_SECONDS, Worker, request, unexpected

_AHEAD = 16  # Items a worker: enough to keep the others busy behind a file many times slower than usual.
_AHEAD_BYTES = 256_000_000  # A scheduler holds them all. This is room for hundreds of ordinary scans.
_CLOSE_SECONDS = 5  # Killed workers go at once, unless they are stuck on a dead network drive.


class Rank(IntEnum):
    """Who is served first when all workers are busy."""

    AWAITED = 0  # By a person.
    USUAL = 1
    BULK = 2  # A batch's pages, behind which single documents should not wait.
    SPARE = 3


@dataclass(frozen=True)
class Call:
    """What the items of one `map` share."""

    function: Callable[..., Any]
    state: object
    cwd: str
    seconds: float
    rank: Rank


class Task(Protocol):
    size: int  # The bytes that it keeps on other machines.

    def wait(self) -> Any:
        """The answer, or the `DocumentError` in its place. Other errors are raised."""

    def cancel(self) -> None: ...


class Executor(Protocol):
    """Where items run: in processes here, or on a cluster."""

    jobs: int

    def submit(self, call: Call, item: object) -> Task: ...

    def close(self) -> None: ...


@dataclass
class Settled:
    """A task that needs no worker."""

    answer: object
    size: int = 0

    def wait(self) -> Any:
        return self.answer

    def cancel(self) -> None:
        pass


class Pool:
    """Up to `jobs` workers, started on demand and kept between calls. Threads may share it.

    With the address of a Dask scheduler as `cluster`, it uses all of that one's workers instead.
    """

    def __init__(self, jobs: int | None = None, cluster: str | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise UsageError(f"Cannot work with {jobs} jobs. Ask for 1 or more.")
        self.jobs, self.cluster = jobs or usable_cpus(), cluster
        self._executors: dict[int, Executor] = {}  # By process, since a forked copy has none of the threads.
        weakref.finalize(self, _close, self._executors)

    def map[State, Item, Answer](
        self,
        function: Callable[[State, Item], Answer],
        state: State,
        items: Iterable[Item],
        *,
        seconds: float,
        eager: bool = True,
        rank: Rank = Rank.USUAL,
        known: Callable[[Item], Answer | None] = lambda _: None,
    ) -> Iterator[Answer | DocumentError]:
        """`function(state, item)` for each item, in order. Relative paths start where this call was made.

        Unless `eager`, it works further ahead only as answers are taken, so stopping early wastes little.
        An item whose answer is `known` goes to no worker.
        """
        call = Call(function, state, _cwd(), seconds, rank)

        def answers() -> Iterator[Answer | DocumentError]:
            executor, window = self._executor(), deque[Task]()
            try:
                for count, item in enumerate(items):
                    answer = known(item)
                    window.append(executor.submit(call, item) if answer is None else Settled(answer))
                    most = min(_AHEAD * executor.jobs, math.inf if eager else executor.jobs + count // 2)
                    while len(window) >= most or sum(task.size for task in window) > _AHEAD_BYTES:
                        yield window.popleft().wait()
                while window:
                    yield window.popleft().wait()
            except ClusterError:
                self.close()  # So that the next call connects afresh.
                raise
            finally:
                for task in window:
                    task.cancel()

        return answers()

    def warm(self, count: int, function: Callable[[], object]) -> None:
        """Have `count` local workers, without waiting for them. Each new one first runs `function()`."""
        if self.cluster is None and isinstance(crew := self._executor(), _Crew):
            crew.grow(count, function)

    def close(self) -> None:
        """Kill the workers, or leave the cluster. A later call starts afresh."""
        _close(self._executors)

    def _executor(self) -> Executor:
        if found := self._executors.get(os.getpid()):
            return found
        new = _Crew(self.jobs) if self.cluster is None else _connect(self.cluster)
        if (found := self._executors.setdefault(os.getpid(), new)) is not new:  # Another thread was first.
            new.close()
        return found


@dataclass
class _Task:
    call: Call
    item: bytes
    size: int = 0
    wanted: bool = True
    outcome: SimpleQueue[tuple[Any, Exception | None]] = field(default_factory=SimpleQueue)

    def run(self, worker: Worker) -> tuple[Any, Exception | None]:
        call = self.call
        try:
            return worker.call(call.function, call.state, self.item, call.cwd, call.seconds), None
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

    def cancel(self) -> None:
        self.wanted = False


class _Crew:
    """A thread for each worker, fed from one queue. None refers to the pool, so that can be collected."""

    def __init__(self, jobs: int) -> None:
        self.jobs, self._load, self._closed = jobs, 0, False
        self._threads: dict[Worker, threading.Thread] = {}
        self._tasks, self._turns = PriorityQueue[tuple[int, int, _Task | None]](), counter()
        self._lock = threading.RLock()  # The garbage collector may call `close` from inside the lock.

    def submit(self, call: Call, item: object) -> Task:
        try:
            task = _Task(call, request(item))  # Now, since the caller may close or reuse it.
        except Exception as error:
            return Settled(unexpected(error))
        with self._lock:
            if self._closed:
                raise DocsortError(CLOSED)
            self._load += 1
            self._tasks.put((call.rank, next(self._turns), task))
            self.grow(self._load)
        return task

    def grow(self, count: int, warm_up: Callable[[], object] | None = None) -> None:
        with self._lock:
            while len(self._threads) < min(count, self.jobs) and not self._closed:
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


def _connect(address: str) -> Executor:
    try:
        from docsort.workers.cluster.executor import Cluster
    except ImportError as error:
        advice = "In docsort's source folder, run: pip install '.[cluster]'"
        raise ClusterError(f"A cluster needs Dask ({error}). {advice}") from error
    return Cluster(address)


def _close(executors: dict[int, Executor]) -> None:
    if executor := executors.pop(os.getpid(), None):
        executor.close()


def _warm(_: None, function: Callable[[], object]) -> None:
    with suppress(Exception):
        function()


def _cwd() -> str:
    with suppress(OSError):  # It may have been deleted.
        return str(Path.cwd())
    return ""
