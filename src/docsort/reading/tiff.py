"""A TIFF's frames: which of them are pages, and copying them as they are stored."""

import io
import os
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, BinaryIO

from PIL import ImageSequence
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import TiffImageFile

from docsort.errors import DocumentError
from docsort.reading import limits
from docsort.reading.damage import damage_named

MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# Free space, the page's number in the batch, and pointers to previews and EXIF, which merging leaves stale.
_DROPPED_TAGS = {288, 289, 297, 330, 400, 34665, 34853, 40965}


def page_frames(image: TiffImageFile, size: int) -> dict[int, int]:
    """Each page's frame number and offset. A cut shows here, even in a page that is never decoded."""
    pages, first = {}, {0: image.tag_v2.offset or 0}
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Corrupt EXIF|Truncated File")
        for index, _ in enumerate(islice(ImageSequence.Iterator(image), limits.MAX_PAGES + 1)):
            tags = image.tag_v2
            starts = tags.get(Tag.StripOffsets) or tags.get(Tag.TileOffsets, ())
            lengths = tags.get(Tag.StripByteCounts) or tags.get(Tag.TileByteCounts, ())
            if any(start + length > size for start, length in zip(starts, lengths, strict=False)):
                raise DocumentError(limits.CUT_OFF)
            if not tags.get(Tag.NewSubfileType, 0) & 1:  # The bit marks a thumbnail.
                pages[index] = tags.offset or 0
    return pages or first


def lone_frame(file: BinaryIO, offset: int) -> BinaryIO:
    """The frame at this offset, as a file of its own."""
    _write([(_described(file), offset)], lone := io.BytesIO())
    lone.seek(0)
    return lone


class TiffPages:
    suffix = ".tif"

    def __init__(self, file: BinaryIO) -> None:
        self._tiff = _described(file)
        file.seek(0)
        with damage_named():
            self._offsets = [*page_frames(TiffImageFile(file), self._tiff["size"]).values()]
        limits.check_pages(len(self))

    def __len__(self) -> int:
        return len(self._offsets)

    @staticmethod
    def write(pages: Sequence[tuple["TiffPages", int]], file: BinaryIO) -> None:
        _write([(source._tiff, source._offsets[index]) for source, index in pages], file)


def _described(file: BinaryIO) -> dict[str, Any]:
    """As tifftools wants it. Its own `read_tiff` would hold the place of every frame's every strip."""
    size, _, mark = file.seek(0, os.SEEK_END), file.seek(0), file.read(4)
    big_endian = mark.startswith(b"MM")
    return {
        "path_or_fobj": file,
        "size": size,
        "endianPack": ">" if big_endian else "<",
        "bigEndian": big_endian,
        "bigtiff": b"+" in mark,
    }


def _write(frames: Sequence[tuple[dict[str, Any], int]], file: BinaryIO) -> None:
    from tifftools.tifftools import read_ifd, write_tiff

    big_endian = frames[0][0]["bigEndian"]

    def read() -> Iterator[dict[str, Any]]:
        for tiff, offset in frames:
            read_ifd(tiff["path_or_fobj"], tiff, offset, found := list[dict[str, Any]](), tagSet=None)
            [frame] = found
            tags = {tag: entry for tag, entry in frame["tags"].items() if tag not in _DROPPED_TAGS}
            bits = tags[Tag.BitsPerSample]["data"] if Tag.BitsPerSample in tags else [1]
            if tiff["bigEndian"] != big_endian and max(bits) > 8:
                raise DocumentError("cannot be joined to a TIFF of the other byte order. Save both as PDF.")
            yield frame | {"tags": tags}

    write_tiff(read(), file, big_endian, any(tiff["bigtiff"] for tiff, _ in frames))
