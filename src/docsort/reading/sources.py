"""What callers hand over as a document, in the two forms that workers take: a path or bytes."""

import hashlib
import io
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from docsort.errors import UsageError
from docsort.reading import limits
from docsort.reading.files import find_files, open_file

if TYPE_CHECKING:
    from PIL.Image import Image

type Source = str | os.PathLike[str] | bytes | BinaryIO | Image


@dataclass(frozen=True)
class Input:
    """A document for a worker: the path to report, and its file or its bytes."""

    path: str | None
    content: Path | bytes

    def open(self) -> BinaryIO:
        """Open the document for reading."""
        return io.BytesIO(self.content) if isinstance(self.content, bytes) else open_file(self.content)

    def content_hash(self) -> str:
        """Return the document's SHA-256, or raise a `DocumentError` that says why it cannot be read."""
        with self.open() as file:
            return hashlib.file_digest(cast("io.BufferedReader", file), "sha256").hexdigest()


def as_input(source: Source | Input) -> Input:
    """Return one source in the form that workers take."""
    if isinstance(source, Input):
        return source
    if isinstance(source, str | os.PathLike):
        return Input(os.fspath(source), Path(source))
    if isinstance(source, bytes | bytearray | memoryview):
        return Input(None, bytes(source))
    if isinstance(source, io.TextIOBase):
        raise UsageError("The file is open as text. Open it with mode 'rb'.")
    if hasattr(source, "read"):
        name = getattr(source, "name", None)
        return Input(name if isinstance(name, str) else None, source.read(limits.MAX_BYTES + 1))
    return Input(getattr(source, "filename", None) or None, _as_tiff(source))


def as_inputs(sources: Source | Iterable[Source], skip: Iterable[Path] = ()) -> Iterator[Input]:
    """Yield one source or many, with each folder replaced by the files in it."""
    single = isinstance(sources, str | bytes | bytearray | memoryview) or hasattr(sources, "read")
    for source in sources if isinstance(sources, Iterable) and not single else [sources]:
        if isinstance(source, str | os.PathLike) and os.path.isdir(source):  # noqa: PTH112
            yield from map(as_input, find_files([Path(source)], skip))
        else:
            yield as_input(source)  # type: ignore[arg-type]


def _as_tiff(image: object) -> bytes:
    """Return a PIL image as a TIFF, which holds every mode, resolution and page without loss."""
    from PIL import Image, ImageOps, ImageSequence

    if not isinstance(image, Image.Image):
        raise UsageError(
            f"A document is a path, bytes, a binary file or a PIL image, not {type(image).__name__}."
        )
    file, position = io.BytesIO(), image.tell()
    try:
        frames = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]
        upright = (ImageOps.exif_transpose(frame) for frame in frames)
        first, *others = (page.convert("RGBA") if page.has_transparency_data else page for page in upright)
        dpi = image.info.get("dpi") or (0, 0)
        first.save(file, "TIFF", save_all=True, append_images=others, compression="packbits", dpi=dpi)
        image.seek(position)
    except OSError:  # Pillow decodes late. A bare TIFF header lets the worker name the damage.
        return b"II*\0"
    return file.getvalue()
