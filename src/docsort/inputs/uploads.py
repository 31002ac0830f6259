"""Turns an upload into a file that the pipeline can take."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from docsort import disk
from docsort.names import folder_name
from docsort.reading.files import is_wanted, writing_in

_PREFIX = ".docsort-upload-"


@contextmanager
def received(root: Path, name: str, content: BinaryIO) -> Iterator[Path]:
    """Write an upload into a private folder under `root`, under the sender's name as far as that is safe."""
    safe = folder_name(name)
    with writing_in(root), TemporaryDirectory(prefix=_PREFIX, dir=root) as folder:
        path = Path(folder, safe if is_wanted(safe) else f"upload {safe[:50]}.scan")
        with disk.draft(path.parent, content, 0o666) as draft:
            yield draft.rename(path)


def remove_leftovers(root: Path) -> None:
    """Delete the uploads that a killed service had not filed. Their senders got no answer."""
    for folder in root.glob(f"{_PREFIX}*"):
        shutil.rmtree(folder, ignore_errors=True)
