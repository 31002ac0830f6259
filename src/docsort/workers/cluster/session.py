"""Serves each client inside a Dask worker, with processes, so that no decoder runs in Dask's threads.

Dask logs the arguments of whatever fails, so documents and models come as `BytesIO`, which shows no content.
"""

import asyncio
import hashlib
import pickle
from collections.abc import Collection
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

from cryptography.fernet import Fernet
from distributed import Reschedule, Worker
from distributed.core import Status

from docsort.errors import ClusterError, DocsortError
from docsort.workers.processes import ProcessExecutor
from docsort.workers.tasks import Call, Rank, current_directory

_LEASE_SECONDS = 1  # Between two looks at whether the client is still there.


class ClientSession:
    """Holds one client's states and worker processes.

    It is not among the Dask worker's data, which Dask may spill to disk, or drop and fetch again.
    """

    def __init__(self, worker: Worker, lease: str) -> None:
        self.states: dict[int, _Pickled] = {}
        self._worker, self._processes, self._closed = worker, ProcessExecutor(worker.state.nthreads), False
        self._lease_watch = asyncio.create_task(self._close_when_client_leaves(lease))

    def run(self, state: int, request: BytesIO) -> bytes:
        """Run one item, and return its encrypted answer. A session that is closing has it rescheduled."""
        function, item, seconds, secret = pickle.loads(request.getvalue())
        answer, failure = None, None
        if model := self.states.get(state):
            try:
                job: Any = _Pickled(function)
                call = Call(job, model, current_directory(), seconds, Rank.USUAL)
                answer = self._processes.submit(call, _Pickled(item)).wait()
            except DocsortError as error:
                failure = type(error)(f"On the worker {self._worker.address}: {error}")
        if not model or self._worker.status in (Status.closing, Status.closed) or self._closed:
            raise Reschedule
        # Dask may spill any result to disk, and no client can forbid that. It never spills the request.
        return Fernet(secret).encrypt(pickle.dumps((answer, failure)))

    def close(self) -> None:
        """Drop the states and kill the processes. Dask calls this too, when the worker closes."""
        self._closed, self.states = True, {}
        self._lease_watch.cancel()
        self._processes.close()

    async def _close_when_client_leaves(self, lease: str) -> None:
        """Close once the scheduler has forgotten the task `lease`, as it does however a client ends."""
        while True:
            await asyncio.sleep(_LEASE_SECONDS)
            with suppress(OSError):
                if not (await self._worker.scheduler.get_task_status(keys=[lease]))[lease]:
                    break
        del self._worker.extensions[lease]
        self.close()


class _Pickled:
    """Turns back into its value in the process that does the work."""

    def __init__(self, content: bytes) -> None:
        self._content = bytearray(content)  # That process would keep a copy of `bytes`, as a state's blob.

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self._content,)


async def store_state(
    lease: str,
    key: int,
    state: BytesIO,
    required_files: dict[str, str],
    keep: Collection[int],
    dask_worker: Worker,
) -> ClusterError | None:
    """Store one more state, and forget those that the client no longer uses.

    If a required file is missing here or differs, it returns the error and stores nothing.
    """
    for path, wanted in required_files.items():
        if await asyncio.to_thread(digest, Path(path)) != wanted:
            return ClusterError(
                f"{path}: is missing on the worker {dask_worker.address}, or differs there. Your own OCR "
                "models and Python files are not sent. Copy them to the same path on every worker."
            )
    if lease not in dask_worker.extensions:
        dask_worker.extensions[lease] = ClientSession(dask_worker, lease)
    session = dask_worker.extensions[lease]
    session.states = {old: each for old, each in session.states.items() if old in keep}
    session.states[key] = _Pickled(state.getvalue())
    return None


def digest(path: Path) -> str:
    """Return the SHA-256 of a file, or "" if it cannot be read."""
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
