"""The executor that sends work to a Dask scheduler. Dask shares it out, and redoes a dead worker's part."""

import asyncio
import os
import pickle
import sys
import threading
import time
import warnings
from collections.abc import Awaitable, Callable, Iterator
from concurrent import futures
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from io import BytesIO
from itertools import count
from platform import python_version_tuple
from typing import Any
from weakref import WeakValueDictionary

from distributed import Client, KilledWorker

from docsort.errors import ClusterError, DocsortError, DocumentError
from docsort.sorter import host
from docsort.sorter.luggage import Luggage, pack_item, pack_state
from docsort.sorter.pool import Call, Settled, Task
from docsort.sorter.worker import CLOSED, unexpected

CONNECT_SECONDS = 5
EMPTY_SECONDS = 10  # With no worker. Dask takes a few to replace one that died.
SILENT_SECONDS = 20  # With no word from the scheduler, which a file of a gigabyte holds up for several.
_LOOK_SECONDS = 1  # Between two looks at which workers there are.

_Member = tuple[str, str]  # A worker's address, and its scratch folder, which differs after a restart.

# Dask's advice is to let workers read the file themselves, which they cannot.
warnings.filterwarnings("ignore", "Sending large graph", module="distributed")


class _Client(Client):
    def __del__(self) -> None:
        """At exit, Dask's own would wait on a client that never connected, and then print a traceback."""


@dataclass
class _Shipment:
    """A state, and the workers that have it."""

    key: int
    state: object
    luggage: Luggage
    holders: set[_Member] = field(default_factory=set)


@dataclass
class _Task:
    reply: Callable[[], bytes | None]
    release: Callable[[], None]
    secret: bytes
    size: int
    shipment: _Shipment  # Workers keep it as long as anything here refers to it.

    def wait(self) -> Any:
        try:
            reply = self.reply()
        finally:
            self.release()
        if reply is None:
            return DocumentError("was on several workers when they died. It may be too large for them.")
        answer, error = pickle.loads(host.veil(reply, self.secret))
        if error:
            raise error
        return answer

    def cancel(self) -> None:
        self.release()


class Cluster:
    """Threads may share it."""

    def __init__(self, address: str) -> None:
        self.jobs = 1
        self._address, self._lease, self._keys = address, f"docsort-{os.urandom(16).hex()}", count()
        self._members: set[_Member] = set()
        self._checked: set[_Member] = set()
        self._latest: dict[type, _Shipment] = {}
        self._shipments = WeakValueDictionary[int, _Shipment]()
        self._looked, self._staffed, self._closed = 0.0, time.monotonic(), False
        self._lock, self._relay = threading.Lock(), _relay()
        try:
            self._client: Any = _Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise ClusterError(
                f"{address}: no Dask scheduler can be reached ({_cause(error)}). "
                "Check that it runs, its address, such as tcp://HOST:8786, and the TLS settings."
            ) from error
        try:
            with self._translated():
                # Workers hold this client's models for as long as the scheduler knows this task.
                self._held = self._client.submit(int, key=self._lease, priority=1)
                self._result(self._start(lambda: self._held), self._look)
        except BaseException:
            self.close()
            raise

    def submit(self, call: Call, item: object) -> Task:
        with self._translated():
            shipment, secret = self._shipment(call.state), os.urandom(32)
            self._supply()
            try:
                packed = pack_item(item, call.cwd)
            except Exception as error:
                return Settled(error if isinstance(error, DocumentError) else unexpected(error))
            request = BytesIO(pickle.dumps((pickle.dumps(call.function), packed, call.seconds, secret)))
            # Tasks whose keys start alike are a group, which the scheduler hands out as threads come free.
            key = f"read-{self._lease}", next(self._keys)
            future = self._client.submit(self._relay, self._lease, shipment.key, request, key=key)
            reply = self._start(lambda: _fetch(future))
            reply.add_done_callback(lambda _: future.release())
        return _Task(partial(self._wait_for, reply), future.release, secret, len(packed), shipment)

    def close(self) -> None:
        self._closed = True
        with suppress(Exception):
            self._client.close(timeout=2)

    def _shipment(self, state: object) -> _Shipment:
        with self._lock:
            found = next((each for each in self._shipments.values() if each.state is state), None)
            if not found:
                found = _Shipment(next(self._keys), state, pack_state(state))
                self._latest[type(state)] = self._shipments[found.key] = found
            return found

    def _wait_for(self, reply: futures.Future[Any]) -> Any:
        with self._translated():
            return self._result(reply, self._supply)

    def _supply(self) -> None:
        """Give each worker the states that it lacks."""
        with self._lock:
            self._look()
            self._check(self._members - self._checked)
            for each in list(self._shipments.values()):
                parcel = each.key, BytesIO(each.luggage.content), each.luggage.needs, list(self._shipments)
                lacking = (self._members & self._checked) - each.holders
                for member, error in self._on(lacking, host.adopt, self._lease, *parcel).items():
                    if error:
                        raise error
                    each.holders.add(member)

    def _check(self, members: set[_Member]) -> None:
        if not members:
            return
        own, pythons = version("docsort"), self._on(members, python_version_tuple)
        for member, found in self._on(set(pythons), version, "docsort").items():
            python = ".".join(pythons[member][:2])
            if (found, python) != (own, wanted := "{}.{}".format(*sys.version_info)):
                has = f"docsort {found}" if isinstance(found, str) else "no docsort"
                raise ClusterError(
                    f"The worker {member[0]} has {has} on Python {python}. "
                    f"Install docsort {own} on Python {wanted} on every worker, and restart them."
                )
            self._checked.add(member)

    def _on(self, members: set[_Member], function: Callable[..., Any], *values: object) -> dict[_Member, Any]:
        """Each one's answer or error. One that died meanwhile is left out."""
        if not members:
            return {}
        options = {"workers": [address for address, _ in members], "on_error": "return"}
        reply = self._start(lambda: self._client.run(function, *values, asynchronous=True, **options))
        found = self._result(reply, self._look)
        if failed := {each: found[each[0]] for each in members if isinstance(found[each[0]], OSError)}:
            time.sleep(_LOOK_SECONDS)  # For the scheduler to miss them too.
            self._look()
            for member in failed.keys() & self._members:
                raise ClusterError(
                    f"The scheduler cannot reach the worker {member[0]} ({_cause(failed[member])}). "
                    "Open its port to the scheduler, or stop it."
                )
        return {each: found[each[0]] for each in members - failed.keys()}

    def _look(self) -> None:
        """Dask itself would wait for ever, for a worker or for the scheduler."""
        if self._closed or self._held.cancelled():
            raise ConnectionError("the connection was closed")
        if time.monotonic() - self._looked < _LOOK_SECONDS:
            return
        reply = self._start(lambda: self._client.scheduler.identity(n_workers=-1))
        deadline = time.monotonic() + SILENT_SECONDS
        while not futures.wait([reply], _LOOK_SECONDS).done:
            if self._closed or self._held.cancelled() or time.monotonic() > deadline:
                raise ConnectionError("the scheduler does not answer")
        workers, self._looked = reply.result()["workers"], time.monotonic()
        if self._members or workers:
            self._staffed = self._looked
        self._members = {(address, each["local_directory"]) for address, each in workers.items()}
        self.jobs = sum(each["nthreads"] for each in workers.values()) or 1
        if self._looked - self._staffed > EMPTY_SECONDS:
            raise ClusterError(f"{self._address}: has no workers. Start one: dask worker {self._address}")

    def _start(self, action: Callable[[], Awaitable[Any]]) -> futures.Future[Any]:
        """In Dask's own thread, so that this one can look round, and give up, while it waits."""

        async def run() -> Any:
            return await action()

        return asyncio.run_coroutine_threadsafe(run(), self._client.loop.asyncio_loop)

    def _result(self, reply: futures.Future[Any], meanwhile: Callable[[], None]) -> Any:
        """A reply is never cancelled: Dask fetches several answers at once, and all would be."""
        while not reply.done():
            meanwhile()
            futures.wait([reply], _LOOK_SECONDS)
        return reply.result()

    @contextmanager
    def _translated(self) -> Iterator[None]:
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


async def _fetch(future: Awaitable[bytes]) -> bytes | None:
    """As soon as it is there, whatever its turn, so that the cluster can forget it."""
    with suppress(KilledWorker):
        return await future
    return None


def _relay() -> Callable[[str, int, BytesIO], Any]:
    """A nested function travels as its code, so neither the scheduler nor an unchecked worker imports it."""

    def relay(lease: str, state: int, request: BytesIO) -> Any:
        from distributed import Reschedule, get_worker

        if (own := get_worker().extensions.get(lease)) and state in own.states:
            return own.run(state, request)
        time.sleep(0.2)  # A new worker, which the client has yet to see.
        raise Reschedule

    return relay


def _cause(error: BaseException) -> str:
    if isinstance(error, futures.CancelledError):  # Its message is mostly a task's key.
        return "the scheduler dropped the work"
    return str(error).strip().partition("\n")[0].rstrip(".")[:200] or type(error).__name__
