"""Pickles for a machine that cannot see this disk. Documents are sent as their bytes, with no name."""

import io
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from docsort.errors import DocumentError
from docsort.reading import limits
from docsort.reading.sources import Input
from docsort.workers.cluster.session import digest


@dataclass(frozen=True)
class PackedState:
    """Holds a pickled state, and lists the files that are not sent with it."""

    content: bytes
    required_files: dict[str, str]  # The digest, by path, of each file that a worker must have for itself.


def pack_item(item: object, cwd: str) -> bytes:
    """Return a pickle of an item with its documents' bytes. An unreadable file raises a `DocumentError`."""
    _Packer(file := io.BytesIO(), cwd).dump(item)
    return file.getvalue()


def pack_state(state: object) -> PackedState:
    """Return a pickle of a state, with the digests of the files that workers must have themselves.

    Any value within the state may name such files in an attribute `worker_files: list[Path]`.
    """
    (packer := _StatePacker(file := io.BytesIO(), "")).dump(state)
    return PackedState(file.getvalue(), {str(path): digest(path) for path in packer.required_files})


class _Packer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, cwd: str) -> None:
        super().__init__(file, protocol=5)
        self._cwd = cwd
        self.required_files: list[Path] = []

    def reducer_override(self, value: object) -> Any:
        if not isinstance(value, Input):
            return NotImplemented
        if isinstance(value.content, bytes):
            return Input, (None, value.content)
        with Input(None, self._cwd / value.content).open() as file:
            limits.check_bytes(len(content := file.read()))
        return Input, (None, content)


class _StatePacker(_Packer):
    def reducer_override(self, value: object) -> Any:
        if not isinstance(value, type):  # Classes are pickled too, and theirs would be the property itself.
            self.required_files += getattr(value, "worker_files", [])
        try:
            return super().reducer_override(value)
        except DocumentError:  # An example that is gone shows nothing, as locally.
            return Input, (None, b"")
