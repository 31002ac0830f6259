"""A connection to a Dask scheduler that knows its workers, and gives up where Dask would wait for ever."""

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
_LOOK_SECONDS = 1  # Between two looks at which workers there are.

Member = tuple[str, str]  # A worker's address, and its scratch folder, which differs after a restart.


class _Client(Client):
    def __del__(self) -> None:
        """At exit, Dask's own would wait on a client that never connected, and then print a traceback."""


class Scheduler:
    """Workers hold this client's models for as long as the scheduler knows the task `lease`."""

    def __init__(self, address: str, lease: str) -> None:
        self.threads, self._address = 1, address
        self._members: set[Member] = set()
        self._checked: set[Member] = set()
        self._looked, self._staffed, self._closed = 0.0, time.monotonic(), False
        try:
            self.client: Any = _Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise ClusterError(
                f"{address}: no Dask scheduler can be reached ({_cause(error)}). "
                "Check that it runs, its address, such as tcp://HOST:8786, and the TLS settings."
            ) from error
        try:
            with self.translated():
                self._held = self.client.submit(int, key=lease, priority=1)
                self.result(self.start(lambda: self._held), self._look)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._closed = True
        with suppress(Exception):
            self.client.close(timeout=2)

    def workers(self) -> set[Member]:
        """Those that can do the work. One that has other versions stops the run."""
        self._look()
        self._check(self._members - self._checked)
        return self._members & self._checked

    def run_on(
        self, members: set[Member], function: Callable[..., Any], *values: object
    ) -> dict[Member, Any]:
        """Each one's answer or error. One that died meanwhile is left out."""
        if not members:
            return {}
        options = {"workers": [address for address, _ in members], "on_error": "return"}
        reply = self.start(lambda: self.client.run(function, *values, asynchronous=True, **options))
        found = self.result(reply, self._look)
        if failed := {each: found[each[0]] for each in members if isinstance(found[each[0]], OSError)}:
            time.sleep(_LOOK_SECONDS)  # For the scheduler to miss them too.
            self._look()
            for member in failed.keys() & self._members:
                raise ClusterError(
                    f"The scheduler cannot reach the worker {member[0]} ({_cause(failed[member])}). "
                    "Open its port to the scheduler, or stop it."
                )
        return {each: found[each[0]] for each in members - failed.keys()}

    def start(self, action: Callable[[], Awaitable[Any]]) -> futures.Future[Any]:
        """In Dask's own thread, so that this one can look round, and give up, while it waits."""

        async def run() -> Any:
            return await action()

        return asyncio.run_coroutine_threadsafe(run(), self.client.loop.asyncio_loop)

    def result(self, reply: futures.Future[Any], meanwhile: Callable[[], None]) -> Any:
        """A reply is never cancelled: Dask fetches several answers at once, and all would be."""
        while not reply.done():
            meanwhile()
            futures.wait([reply], _LOOK_SECONDS)
        return reply.result()

    @contextmanager
    def translated(self) -> Iterator[None]:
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

    def _check(self, members: set[Member]) -> None:
        if not members:
            return
        own, pythons = version("docsort"), self.run_on(members, python_version_tuple)
        for member, found in self.run_on(set(pythons), version, "docsort").items():
            python = ".".join(pythons[member][:2])
            if (found, python) != (own, wanted := "{}.{}".format(*sys.version_info)):
                has = f"docsort {found}" if isinstance(found, str) else "no docsort"
                raise ClusterError(
                    f"The worker {member[0]} has {has} on Python {python}. "
                    f"Install docsort {own} on Python {wanted} on every worker, and restart them."
                )
            self._checked.add(member)

    def _look(self) -> None:
        if self._closed or self._held.cancelled():
            raise ConnectionError("the connection was closed")
        if time.monotonic() - self._looked < _LOOK_SECONDS:
            return
        reply = self.start(lambda: self.client.scheduler.identity(n_workers=-1))
        deadline = time.monotonic() + SILENT_SECONDS
        while not futures.wait([reply], _LOOK_SECONDS).done:
            if self._closed or self._held.cancelled() or time.monotonic() > deadline:
                raise ConnectionError("the scheduler does not answer")
        workers, self._looked = reply.result()["workers"], time.monotonic()
        if self._members or workers:
            self._staffed = self._looked
        self._members = {(address, each["local_directory"]) for address, each in workers.items()}
        self.threads = sum(each["nthreads"] for each in workers.values()) or 1
        if self._looked - self._staffed > EMPTY_SECONDS:
            raise ClusterError(f"{self._address}: has no workers. Start one: dask worker {self._address}")


def _cause(error: BaseException) -> str:
    if isinstance(error, futures.CancelledError):  # Its message is mostly a task's key.
        return "the scheduler dropped the work"
    return str(error).strip().partition("\n")[0].rstrip(".")[:200] or type(error).__name__
