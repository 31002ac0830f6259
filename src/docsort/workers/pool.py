"""Maps a function over documents, in order: in worker processes, in this process, or on a cluster."""

import math
import os
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from docsort.errors import ClusterError, DocumentError, UsageError
from docsort.workers.cpus import usable_cpus
from docsort.workers.in_process import InProcessExecutor
from docsort.workers.processes import ProcessExecutor
from docsort.workers.tasks import Call, Executor, FinishedTask, Rank, Task, current_directory

__all__ = ["Pool", "Rank"]

_AHEAD = 16  # Items a worker: enough to keep the others busy behind a file many times slower than usual.
_AHEAD_BYTES = 256_000_000  # A scheduler holds them all. This is room for hundreds of ordinary scans.


class Pool:
    """Runs work on up to `jobs` worker processes, started on demand and kept between calls. Thread-safe.

    With `jobs=0`, work runs in the calling process, one item at a time and in the current directory, with no
    time limit and no isolation from a crash. The attribute `jobs` is then 1.
    With the address of a Dask scheduler as `cluster`, it uses all of that one's workers instead.
    """

    def __init__(self, jobs: int | None = None, cluster: str | None = None) -> None:
        if jobs is not None and jobs < 0:
            raise UsageError(f"Cannot work with {jobs} jobs. Ask for 1 or more, or for 0 to use no workers.")
        self.jobs = usable_cpus() if jobs is None else max(jobs, 1)
        self.cluster, self._in_process = cluster, jobs == 0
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
        """Yield `function(state, item)` for each item, in order, or the `DocumentError` in its place.

        In a worker, relative paths start where this call was made.
        Unless `eager`, it works further ahead only as answers are taken, so stopping early wastes little.
        An item whose answer is `known` goes to no worker.
        """
        call = Call(function, state, current_directory(), seconds, rank)

        def answers() -> Iterator[Answer | DocumentError]:
            executor, window = self._executor(), deque[Task]()
            try:
                for count, item in enumerate(items):
                    answer = known(item)
                    window.append(executor.submit(call, item) if answer is None else FinishedTask(answer))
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
        """Start `count` local workers, without waiting for them. Each new one first runs `function()`."""
        if self.cluster is None and isinstance(executor := self._executor(), ProcessExecutor):
            executor.grow(count, function)

    def close(self) -> None:
        """Kill the workers, or leave the cluster. A later call starts afresh."""
        _close(self._executors)

    def _executor(self) -> Executor:
        if found := self._executors.get(os.getpid()):
            return found
        if self.cluster is not None:
            new = _connect(self.cluster)
        else:
            new = InProcessExecutor() if self._in_process else ProcessExecutor(self.jobs)
        if (found := self._executors.setdefault(os.getpid(), new)) is not new:  # Another thread was first.
            new.close()
        return found


def _connect(address: str) -> Executor:
    try:
        from docsort.workers.cluster.executor import ClusterExecutor
    except ImportError as error:
        advice = "In docsort's source folder, run: pip install '.[cluster]'"
        raise ClusterError(f"A cluster needs Dask and cryptography ({error}). {advice}") from error
    return ClusterExecutor(address)


def _close(executors: dict[int, Executor]) -> None:
    if executor := executors.pop(os.getpid(), None):
        executor.close()
