"""The executor that sends work to a Dask scheduler. Dask shares it out, and redoes a dead worker's part."""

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
from docsort.workers.cluster import host
from docsort.workers.cluster.scheduler import Member, Scheduler
from docsort.workers.cluster.serialise import Luggage, pack_item, pack_state
from docsort.workers.tasks import Call, FinishedTask, Task, unexpected

# Dask's advice is to let workers read the file themselves, which they cannot.
warnings.filterwarnings("ignore", "Sending large graph", module="distributed")


@dataclass
class _Shipment:
    """A state, and the workers that have it."""

    key: int
    state: object
    luggage: Luggage
    holders: set[Member] = field(default_factory=set)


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
        answer, error = pickle.loads(Fernet(self.secret).decrypt(reply))
        if error:
            raise error
        return answer

    def cancel(self) -> None:
        self.release()


class Cluster:
    """Threads may share it."""

    def __init__(self, address: str) -> None:
        self._lease, self._keys = f"docsort-{os.urandom(16).hex()}", count()
        self._latest: dict[type, _Shipment] = {}  # Kept between calls, so that none is sent again.
        self._shipments = WeakValueDictionary[int, _Shipment]()
        self._lock, self._relay = threading.Lock(), _relay()
        self._scheduler = Scheduler(address, self._lease)
        self.jobs = self._scheduler.threads

    def submit(self, call: Call, item: object) -> Task:
        with self._scheduler.translated():
            shipment, secret = self._shipment(call.state), Fernet.generate_key()
            self._supply()
            try:
                packed = pack_item(item, call.cwd)
            except Exception as error:
                return FinishedTask(error if isinstance(error, DocumentError) else unexpected(error))
            request = BytesIO(pickle.dumps((pickle.dumps(call.function), packed, call.seconds, secret)))
            # Tasks whose keys start alike are a group, which the scheduler hands out as threads come free.
            key = f"read-{self._lease}", next(self._keys)
            future = self._scheduler.client.submit(self._relay, self._lease, shipment.key, request, key=key)
            reply = self._scheduler.start(lambda: _fetch(future))
            reply.add_done_callback(lambda _: future.release())
        return _Task(partial(self._wait_for, reply), future.release, secret, len(packed), shipment)

    def close(self) -> None:
        self._scheduler.close()

    def _shipment(self, state: object) -> _Shipment:
        with self._lock:
            found = next((each for each in self._shipments.values() if each.state is state), None)
            if not found:
                found = _Shipment(next(self._keys), state, pack_state(state))
                self._latest[type(state)] = self._shipments[found.key] = found
            return found

    def _wait_for(self, reply: futures.Future[Any]) -> Any:
        with self._scheduler.translated():
            return self._scheduler.result(reply, self._supply)

    def _supply(self) -> None:
        """Give each worker the states that it lacks."""
        with self._lock:
            workers, self.jobs = self._scheduler.workers(), self._scheduler.threads
            for each in list(self._shipments.values()):
                parcel = each.key, BytesIO(each.luggage.content), each.luggage.needs, list(self._shipments)
                replies = self._scheduler.run_on(workers - each.holders, host.adopt, self._lease, *parcel)
                for member, error in replies.items():
                    if error:
                        raise error
                    each.holders.add(member)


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
