"""Runs items in worker processes, so that a file which hangs or crashes a decoder costs only that file.

multiprocessing would either fork a process that has threads, or run the user's script again.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count as counter
from queue import PriorityQueue, SimpleQueue
from typing import Any

from docsort.errors import DocsortError, DocumentError
from docsort.workers.tasks import CLOSED, Call, FinishedTask, Rank, Task, current_directory, unexpected
from docsort.workers.worker import SETUP_SECONDS, Worker, request

_CLOSE_SECONDS = 5  # Killed workers go at once, unless they are stuck on a dead network drive.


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


class ProcessExecutor:
    """Feeds up to `jobs` worker processes from one queue, with a thread for each. Thread-safe.

    Nothing here refers to the pool, so that an unused pool can be collected.
    """

    def __init__(self, jobs: int) -> None:
        self.jobs, self._load, self._closed = jobs, 0, False
        self._threads: dict[Worker, threading.Thread] = {}
        self._tasks, self._turns = PriorityQueue[tuple[int, int, _Task | None]](), counter()
        self._lock = threading.RLock()  # The garbage collector may call `close` from inside the lock.

    def submit(self, call: Call, item: object) -> Task:
        """Queue an item, and start another worker if all are busy."""
        try:
            task = _Task(call, request(item))  # Now, since the caller may close or reuse it.
        except Exception as error:
            return FinishedTask(unexpected(error))
        with self._lock:
            if self._closed:
                raise DocsortError(CLOSED)
            self._load += 1
            self._tasks.put((call.rank, next(self._turns), task))
            self.grow(self._load)
        return task

    def grow(self, count: int, warm_up: Callable[[], object] | None = None) -> None:
        """Start workers until there are `count`. Each new one first runs `warm_up()`."""
        with self._lock:
            while len(self._threads) < min(count, self.jobs) and not self._closed:
                worker = Worker()
                thread = threading.Thread(target=self._work, args=(worker, warm_up), daemon=True)
                thread.start()
                self._threads[worker] = thread

    def close(self) -> None:
        """Kill the workers. Tasks that are left raise a `DocsortError`."""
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
                worker.call(_warm, None, request(warm_up), current_directory(), SETUP_SECONDS)
        while task := self._tasks.get()[-1]:
            outcome = task.run(worker) if task.wanted else (None, None)
            with self._lock:
                self._load -= 1
            task.outcome.put(outcome)
            del task, outcome
        worker.stop()


def _warm(_: None, function: Callable[[], object]) -> None:
    with suppress(Exception):
        function()
