"""Pickles a state for a worker without the long byte strings that it has from the state before.

A large model is nearly all examples, and a correction changes one of them.
"""

import io
import pickle
from collections.abc import Mapping

Blobs = dict[int, bytes]  # By `id` in the sender, which keeps them alive so that no id is used again.

_LONG = 512


def pack(state: object) -> tuple[bytes, Blobs]:
    """Return a pickle of the state without its long byte strings, and those strings."""
    blobs: Blobs = {}

    class Packer(pickle.Pickler):
        def persistent_id(self, value: object) -> int | None:
            if type(value) is not bytes or len(value) < _LONG:
                return None
            blobs[id(value)] = value
            return id(value)

    Packer(file := io.BytesIO(), protocol=5).dump(state)  # Earlier protocols copy arrays into bytes.
    return file.getvalue(), blobs


def unpack(pickled: bytes, offered: Mapping[int, bytes]) -> tuple[object, Blobs]:
    """Return the state that `pack` pickled, and those of the offered byte strings that it uses."""
    blobs: Blobs = {}

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, key: int) -> bytes:
            return blobs.setdefault(key, offered[key])

    return Unpacker(io.BytesIO(pickled)).load(), blobs
