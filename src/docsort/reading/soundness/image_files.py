"""Finding damage in the picture of an image file. PNG, GIF and most TIFF codecs raise it as they decode."""

from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import TiffImageFile

from docsort.reading.soundness import fax, jpeg, modern_codecs
from docsort.reading.tiff import lone_frame, strips_of

_FAX_SCHEMES = {
    "tiff_ccitt": fax.Scheme.ROW_BY_ROW,
    "group3": fax.Scheme.ROW_BY_ROW,
    "group4": fax.Scheme.BY_ROW_ABOVE,
}


def is_damaged(image: Image.Image, file: BinaryIO) -> bool:
    """Say whether the stored data of the image's present frame is damaged."""
    if isinstance(image, TiffImageFile):
        return _frame_is_damaged(image, file)
    file.seek(0)
    match image.format:
        case "JPEG" | "MPO":
            return jpeg.is_damaged(file.read())
        case "BMP":
            data = file.read()
            return _is_mostly_zeroed(data[int.from_bytes(data[10:14], "little") :], image)
        case "WEBP":
            return modern_codecs.webp_is_damaged(file.read())
        case "JPEG2000":
            return modern_codecs.jpeg2000_is_damaged(file.read())
        case "HEIF" | "AVIF":
            return modern_codecs.heif_is_damaged(file.read(), image)
    return False


def _frame_is_damaged(image: TiffImageFile, file: BinaryIO) -> bool:
    tags, compression = image.tag_v2, image.info["compression"]
    if compression == "raw" and tags.get(Tag.PhotometricInterpretation) != 0:  # There, zero is white.
        return _is_mostly_zeroed(b"".join(strips_of(image, file)), image)
    if compression == "jpeg":
        # The strips may share their tables, which are then stored as a JPEG with no picture.
        start = tags.get(Tag.JPEGTables, b"").removesuffix(jpeg.END_MARK) or jpeg.START_MARK
        return any(jpeg.is_damaged(start + strip[2:]) for strip in strips_of(image, file))
    if compression not in _FAX_SCHEMES or Tag.StripByteCounts not in tags:
        return False
    scheme = _FAX_SCHEMES[compression]
    if compression == "group3" and tags.get(Tag.T4Options, 0) & 1:
        scheme = fax.Scheme.MIXED
    black = _as_stored(image, file) == (tags.get(Tag.PhotometricInterpretation) == 1)
    return fax.is_damaged(strips_of(image, file), black, scheme, tags.get(Tag.RowsPerStrip) or len(black))


def _is_mostly_zeroed(samples: bytes, image: Image.Image) -> bool:
    """Say whether uncompressed samples turn to pure black, which no scanner gives, before half way."""
    return image.mode in ("L", "RGB") and 0 < len(samples.rstrip(b"\0")) < len(samples) / 2


def _as_stored(image: TiffImageFile, file: BinaryIO) -> NDArray[np.bool_]:
    """Return where a 1-bit frame is white, without the turn that Pillow has given it."""
    frame = lone_frame(file, image.tag_v2.offset or 0, without=[Tag.Orientation])
    return np.asarray(TiffImageFile(frame).convert("1"))
