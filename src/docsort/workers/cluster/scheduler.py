"""Connects to a Dask scheduler, tracks its workers, and gives up where Dask would wait for ever."""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent import futures
from contextlib import contextmanager, suppress
from importlib.metadata import version
from platform import python_version_tuple
from typing import Any

from distributed import Client

from docsort.errors import ClusterError, DocsortError
from docsort.workers.tasks import CLOSED

CONNECT_SECONDS = 5
EMPTY_SECONDS = 10  # With no worker. Dask takes a few to replace one that died.
SILENT_SECONDS = 20  # With no word from the scheduler, which a file of a gigabyte holds up for several.
_REFRESH_SECONDS = 1  # Between two looks at which workers there are.

WorkerId = tuple[str, str]  # A worker's address, and its scratch folder, which differs after a restart.


class _Client(Client):
    def __del__(self) -> None:
        """At exit, Dask's own would wait on a client that never connected, and then print a traceback."""


class Scheduler:
    """Holds the connection to a Dask scheduler, and the list of its workers.

    Workers keep this client's models for as long as the scheduler knows the task `lease`.
    """

    def __init__(self, address: str, lease: str) -> None:
        self.threads, self._address = 1, address
        self._workers: set[WorkerId] = set()
        self._checked: set[WorkerId] = set()
        self._refreshed_at, self._had_workers_at, self._closed = 0.0, time.monotonic(), False
        try:
            self.client: Any = _Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise ClusterError(
                f"{address}: no Dask scheduler can be reached ({_cause(error)}). "
                "Check that it runs, its address, such as tcp://HOST:8786, and the TLS settings."
            ) from error
        try:
            with self.translated():
                self._lease_task = self.client.submit(int, key=lease, priority=1)
                self.result(self.start(lambda: self._lease_task), self._refresh)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Disconnect from the scheduler. It never raises."""
        self._closed = True
        with suppress(Exception):
            self.client.close(timeout=2)

    def workers(self) -> set[WorkerId]:
        """Return the workers that can do the work. One that has other versions is a `ClusterError`."""
        self._refresh()
        self._check_versions(self._workers - self._checked)
        return self._workers & self._checked

    def run_on(
        self, workers: set[WorkerId], function: Callable[..., Any], *values: object
    ) -> dict[WorkerId, Any]:
        """Run a function on these workers, and return each one's answer or error. A dead one is left out."""
        if not workers:
            return {}
        options = {"workers": [address for address, _ in workers], "on_error": "return"}
        reply = self.start(lambda: self.client.run(function, *values, asynchronous=True, **options))
        found = self.result(reply, self._refresh)
        if failed := {each: found[each[0]] for each in workers if isinstance(found[each[0]], OSError)}:
            time.sleep(_REFRESH_SECONDS)  # For the scheduler to miss them too.
            self._refresh()
            for worker in failed.keys() & self._workers:
                raise ClusterError(
                    f"The scheduler cannot reach the worker {worker[0]} ({_cause(failed[worker])}). "
                    "Open its port to the scheduler, or stop it."
                )
        return {each: found[each[0]] for each in workers - failed.keys()}

    def start(self, action: Callable[[], Awaitable[Any]]) -> futures.Future[Any]:
        """Start an action in Dask's own thread, so that this one can give up while it waits."""

        async def run() -> Any:
            return await action()

        return asyncio.run_coroutine_threadsafe(run(), self.client.loop.asyncio_loop)

    def result(self, reply: futures.Future[Any], meanwhile: Callable[[], None]) -> Any:
        """Wait for a reply and return it, calling `meanwhile` every second.

        A reply is never cancelled: Dask fetches several answers at once, and all would be.
        """
        while not reply.done():
            meanwhile()
            futures.wait([reply], _REFRESH_SECONDS)
        return reply.result()

    @contextmanager
    def translated(self) -> Iterator[None]:
        """Turn Dask's exceptions into docsort's errors."""
        try:
            yield
        except DocsortError:
            raise
        except Exception as error:
            if self._closed:
                raise DocsortError(CLOSED) from None
            raise ClusterError(
                f"{self._address}: the cluster failed during the run ({_cause(error)}). "
                "Check the scheduler, and run this again."
            ) from error

    def _check_versions(self, workers: set[WorkerId]) -> None:
        if not workers:
            return
        own, pythons = version("docsort"), self.run_on(workers, python_version_tuple)
        for worker, found in self.run_on(set(pythons), version, "docsort").items():
            python = ".".join(pythons[worker][:2])
            if (found, python) != (own, wanted := "{}.{}".format(*sys.version_info)):
                has = f"docsort {found}" if isinstance(found, str) else "no docsort"
                raise ClusterError(
                    f"The worker {worker[0]} has {has} on Python {python}. "
                    f"Install docsort {own} on Python {wanted} on every worker, and restart them."
                )
            self._checked.add(worker)

    def _refresh(self) -> None:
        if self._closed or self._lease_task.cancelled():
            raise ConnectionError("the connection was closed")
        if time.monotonic() - self._refreshed_at < _REFRESH_SECONDS:
            return
        reply = self.start(lambda: self.client.scheduler.identity(n_workers=-1))
        deadline = time.monotonic() + SILENT_SECONDS
        while not futures.wait([reply], _REFRESH_SECONDS).done:
            if self._closed or self._lease_task.cancelled() or time.monotonic() > deadline:
                raise ConnectionError("the scheduler does not answer")
        listed, self._refreshed_at = reply.result()["workers"], time.monotonic()
        if self._workers or listed:
            self._had_workers_at = self._refreshed_at
        self._workers = {(address, each["local_directory"]) for address, each in listed.items()}
        self.threads = sum(each["nthreads"] for each in listed.values()) or 1
        if self._refreshed_at - self._had_workers_at > EMPTY_SECONDS:
            raise ClusterError(f"{self._address}: has no workers. Start one: dask worker {self._address}")


def _cause(error: BaseException) -> str:
    if isinstance(error, futures.CancelledError):  # Its message is mostly a task's key.
        return "the scheduler dropped the work"
    return str(error).strip().partition("\n")[0].rstrip(".")[:200] or type(error).__name__
