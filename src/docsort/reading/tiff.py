"""A TIFF's frames: which of them are pages, and copying them as they are stored."""

import io
import os
import warnings
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any, BinaryIO, cast

import numpy as np
from PIL import Image, ImageSequence, TiffTags
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import MM, OPEN_INFO, TiffImageFile

from docsort.errors import DocumentError
from docsort.reading import limits

MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# Free space, the page's number in the batch, and pointers to previews and EXIF, which merging leaves stale.
_DROPPED_TAGS = {288, 289, 297, 330, 400, 34665, 34853, 40965}
_WHITE_IS_ZERO = 0  # A value of PhotometricInterpretation.

# Pillow opens 16-bit WhiteIsZero only in the other byte order.
OPEN_INFO.setdefault((MM, _WHITE_IS_ZERO, (1,), 1, (16,), ()), ("I;16B", "I;16B"))


class TiffImage(TiffImageFile):
    """Opens a TIFF as Pillow does, but leaves grey frames grey.

    Pillow 13 takes every old-style JPEG or YCbCr frame for colour, and then fails on one of a single sample.
    """

    def _setup(self) -> None:
        super()._setup()
        if self.mode == "RGB" and self.use_load_libtiff and self.tag_v2.get(Tag.SamplesPerPixel) == 1:
            [tile] = self.tile
            self._mode = "L"
            self.tile = [tile._replace(args=("L", *cast("tuple[Any, ...]", tile.args)[1:]))]


def page_frames(image: TiffImageFile, size: int) -> dict[int, int]:
    """Return each page's offset by its frame number, leaving out thumbnails.

    A cut-off file raises an error here, even if the cut is in a page that is never decoded.
    """
    pages, first = {}, {0: image.tag_v2.offset or 0}
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Corrupt EXIF|Truncated File")
        for index, _ in enumerate(islice(ImageSequence.Iterator(image), limits.MAX_PAGES + 1)):
            tags = image.tag_v2
            if any(start + length > size for start, length in _strip_places(image)):
                raise DocumentError(limits.CUT_OFF)
            if not _is_thumbnail(image):
                pages[index] = tags.offset or 0
    return pages or first


def strips_of(image: TiffImageFile, file: BinaryIO) -> list[bytes]:
    """Return the stored strips or tiles of the image's present frame."""
    strips = []
    for start, length in _strip_places(image):
        file.seek(start)
        strips.append(file.read(length))
    return strips


def _strip_places(image: TiffImageFile) -> Iterator[tuple[int, int]]:
    tags = image.tag_v2
    starts = tags.get(Tag.StripOffsets) or tags.get(Tag.TileOffsets, ())
    lengths = tags.get(Tag.StripByteCounts) or tags.get(Tag.TileByteCounts, ())
    return zip(starts, lengths, strict=False)


def _is_thumbnail(image: TiffImageFile) -> bool:
    """Say whether the frame is marked as a reduced copy, by the present tag or by the one it replaced."""
    return bool(image.tag_v2.get(Tag.NewSubfileType, 0) & 1 or image.tag_v2.get(Tag.SubfileType) == 2)


def is_stored_sideways(image: Image.Image) -> bool:
    """Say whether Pillow will give this TIFF frame a quarter turn. It forgets once the frame is loaded."""
    return isinstance(image, TiffImageFile) and image.tag_v2.get(Tag.Orientation) in (5, 6, 7, 8)


def black_of_negative(image: Image.Image) -> float | None:
    """Return the value of black in a deep WhiteIsZero TIFF frame, which Pillow leaves as a negative."""
    if not isinstance(image, TiffImageFile) or image.mode[0] not in "IF":
        return None
    if image.tag_v2.get(Tag.PhotometricInterpretation) != _WHITE_IS_ZERO:
        return None
    if image.mode == "F":
        return max(1.0, float(np.asarray(image).max()))
    return float(np.max(image.tag_v2.get(Tag.MaxSampleValue, 0xFFFF)))


def lone_frame(file: BinaryIO, offset: int, without: Collection[int] = ()) -> BinaryIO:
    """Return the frame at this offset as a file of its own, without these tags."""
    _write([(_described(file), offset)], lone := io.BytesIO(), without)
    lone.seek(0)
    return lone


class TiffPages:
    """An open TIFF file whose pages can be copied."""

    suffix = ".tif"

    def __init__(self, file: BinaryIO) -> None:
        self._tiff = _described(file)
        file.seek(0)
        with limits.damage_named():
            self._offsets = [*page_frames(TiffImageFile(file), self._tiff["size"]).values()]
        limits.check_pages(len(self))

    def __len__(self) -> int:
        return len(self._offsets)

    @staticmethod
    def write(pages: Sequence[tuple[TiffPages, int]], file: BinaryIO) -> None:
        """Write pages into one new TIFF. Each is given as an open TIFF and an index from 0."""
        _write([(source._tiff, source._offsets[index]) for source, index in pages], file)


def _described(file: BinaryIO) -> dict[str, Any]:
    """Return the file's description as tifftools wants it.

    Its own `read_tiff` would hold the place of every frame's every strip.
    """
    size, _, mark = file.seek(0, os.SEEK_END), file.seek(0), file.read(4)
    big_endian = mark.startswith(b"MM")
    return {
        "path_or_fobj": file,
        "size": size,
        "endianPack": ">" if big_endian else "<",
        "bigEndian": big_endian,
        "bigtiff": b"+" in mark,
    }


def _write(
    frames: Sequence[tuple[dict[str, Any], int]], file: BinaryIO, without: Collection[int] = ()
) -> None:
    from tifftools.tifftools import read_ifd, write_tiff

    big_endian = frames[0][0]["bigEndian"]
    dropped = {*_DROPPED_TAGS, *without}

    def read() -> Iterator[dict[str, Any]]:
        for tiff, offset in frames:
            read_ifd(tiff["path_or_fobj"], tiff, offset, found := list[dict[str, Any]](), tagSet=None)
            [frame] = found
            tags = {tag: entry for tag, entry in frame["tags"].items() if tag not in dropped}
            bits = tags[Tag.BitsPerSample]["data"] if Tag.BitsPerSample in tags else [1]
            if tiff["bigEndian"] != big_endian and max(bits) > 8:
                raise DocumentError("cannot be joined to a TIFF of the other byte order. Save both as PDF.")
            if Tag.JpegIFOffset in tags:
                length = _old_jpeg_length(tags, tiff["size"])
                tags[Tag.JpegIFByteCount] = {"datatype": TiffTags.LONG, "data": [length]}
            yield frame | {"tags": tags}

    write_tiff(read(), file, big_endian, any(tiff["bigtiff"] for tiff, _ in frames))


def _old_jpeg_length(tags: dict[int, Any], size: int) -> int:
    """Return how many bytes of an old-style JPEG stream to copy, besides the frame's strips.

    Scanners often state no length, or a wrong one. Readers then read on from the stream's start.
    """

    def values(*names: int) -> list[int]:
        return next((tags[name]["data"] for name in names if name in tags), [0])

    start, stated = values(Tag.JpegIFOffset)[0], values(Tag.JpegIFByteCount)[0]
    if start == 0 or 0 < stated <= size - start:
        return stated
    starts = values(Tag.StripOffsets, Tag.TileOffsets)
    lengths = values(Tag.StripByteCounts, Tag.TileByteCounts)
    if len(starts) == 1 and starts[0] > start:
        return starts[0] - start  # The stream's header, which the one strip continues.
    end = max(first + length for first, length in zip(starts, lengths, strict=True))
    if end <= start:
        raise DocumentError(limits.CUT_OFF)
    return end - start
