"""Sends work to a Dask scheduler. Dask shares it out, and redoes a dead worker's part."""

import os
import pickle
import threading
import time
import warnings
from collections.abc import Awaitable, Callable
from concurrent import futures
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

from cryptography.fernet import Fernet
from distributed import KilledWorker

from docsort.errors import DocumentError
from docsort.workers.cluster import session
from docsort.workers.cluster.scheduler import Scheduler, WorkerId
from docsort.workers.cluster.serialise import PackedState, pack_item, pack_state
from docsort.workers.tasks import Call, FinishedTask, Task, unexpected

# Dask's advice is to let workers read the file themselves, which they cannot.
warnings.filterwarnings("ignore", "Sending large graph", module="distributed")


@dataclass
class _SharedState:
    """A state, and the workers that have it."""

    key: int
    state: object
    packed: PackedState
    workers: set[WorkerId] = field(default_factory=set)


@dataclass
class _Task:
    reply: Callable[[], bytes | None]
    release: Callable[[], None]
    secret: bytes
    size: int
    shared: _SharedState  # Workers keep it as long as anything here refers to it.

    def wait(self) -> Any:
        try:
            reply = self.reply()
        finally:
            self.release()
        if reply is None:
            return DocumentError("was on several workers when they died. It may be too large for them.")
        answer, error = pickle.loads(Fernet(self.secret).decrypt(reply))
        if error:
            raise error
        return answer

    def cancel(self) -> None:
        self.release()


class ClusterExecutor:
    """Runs items on the workers of a Dask scheduler. Thread-safe."""

    def __init__(self, address: str) -> None:
        self._lease, self._keys = f"docsort-{os.urandom(16).hex()}", count()
        self._latest: dict[type, _SharedState] = {}  # Kept between calls, so that none is sent again.
        self._states = WeakValueDictionary[int, _SharedState]()
        self._lock, self._run_item = threading.Lock(), _task_function()
        self._scheduler = Scheduler(address, self._lease)
        self.jobs = self._scheduler.threads

    def submit(self, call: Call, item: object) -> Task:
        """Send an item to the scheduler, and its state to each worker that lacks it."""
        with self._scheduler.translated():
            shared, secret = self._shared_state(call.state), Fernet.generate_key()
            self._send_states()
            try:
                content = pack_item(item, call.cwd)
            except Exception as error:
                return FinishedTask(error if isinstance(error, DocumentError) else unexpected(error))
            request = BytesIO(pickle.dumps((pickle.dumps(call.function), content, call.seconds, secret)))
            # Tasks whose keys start alike are a group, which the scheduler hands out as threads come free.
            key = f"read-{self._lease}", next(self._keys)
            future = self._scheduler.client.submit(self._run_item, self._lease, shared.key, request, key=key)
            reply = self._scheduler.start(lambda: _fetch(future))
            reply.add_done_callback(lambda _: future.release())
        return _Task(partial(self._wait_for, reply), future.release, secret, len(content), shared)

    def close(self) -> None:
        """Disconnect, after which the workers drop this client's states."""
        self._scheduler.close()

    def _shared_state(self, state: object) -> _SharedState:
        with self._lock:
            found = next((each for each in self._states.values() if each.state is state), None)
            if not found:
                found = _SharedState(next(self._keys), state, pack_state(state))
                self._latest[type(state)] = self._states[found.key] = found
            return found

    def _wait_for(self, reply: futures.Future[Any]) -> Any:
        with self._scheduler.translated():
            return self._scheduler.result(reply, self._send_states)

    def _send_states(self) -> None:
        """Give each worker the states that it lacks."""
        with self._lock:
            workers, self.jobs = self._scheduler.workers(), self._scheduler.threads
            for each in list(self._states.values()):
                content, files = BytesIO(each.packed.content), each.packed.required_files
                arguments = self._lease, each.key, content, files, list(self._states)
                replies = self._scheduler.run_on(workers - each.workers, session.store_state, *arguments)
                for worker, error in replies.items():
                    if error:
                        raise error
                    each.workers.add(worker)


async def _fetch(future: Awaitable[bytes]) -> bytes | None:
    """Return an answer as soon as it is there, so that the cluster can forget it. None if workers died."""
    with suppress(KilledWorker):
        return await future
    return None


def _task_function() -> Callable[[str, int, BytesIO], Any]:
    """Return the function that Dask runs for each item.

    A nested function is pickled as its code, so neither the scheduler nor an unchecked worker imports it.
    """

    def run_item(lease: str, state: int, request: BytesIO) -> Any:
        from distributed import Reschedule, get_worker

        if (own := get_worker().extensions.get(lease)) and state in own.states:
            return own.run(state, request)
        time.sleep(0.2)  # A new worker, which the client has yet to see.
        raise Reschedule

    return run_item
