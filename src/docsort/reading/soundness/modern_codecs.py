"""Finding damage in WebP, JPEG 2000, HEIC and AVIF data, in which any bytes decode to some picture."""

import io
import struct

from PIL import Image

LAST_BYTES = 64  # A decoder needs some of so many last bytes of sound data, whatever pads it.
ZEROED_BYTES = 256  # A sound HEIC or AVIF picture has a run of about 16 zeros at most, even if it is white.


def webp_is_damaged(data: bytes) -> bool:
    """Say whether lossy data decodes without its last bytes. libwebp refuses data that ends too soon."""
    place = 12
    while place + 8 <= len(data):
        name, length = struct.unpack_from("<4sI", data, place)
        place += 8
        if name == b"VP8 ":
            frame = data[place : place + max(0, length - LAST_BYTES) // 2 * 2]
            shortened = struct.pack("<4sI4s4sI", b"RIFF", 12 + len(frame), b"WEBP", name, len(frame)) + frame
            return _pixels(shortened, "WEBP") is not None
        place += length + length % 2
    return False


def jpeg2000_is_damaged(data: bytes) -> bool:
    """Say whether the data has no end, or decodes to the same picture when its last bytes are changed."""
    end = data.rfind(b"\xff\xd9")
    if end < 0:
        return data.endswith(bytes(LAST_BYTES))
    changed = _pixels(data[: end - LAST_BYTES] + b"\xee" * LAST_BYTES + data[end:], "JPEG2000")
    return changed is not None and changed == _pixels(data, "JPEG2000")


def heif_is_damaged(data: bytes, image: Image.Image) -> bool:
    """Say whether a stretch of a HEIC or AVIF file's media data is zeroed."""
    start = data.find(b"mdat") - 4
    if start < 0:
        return False
    length = int.from_bytes(data[start : start + 4])
    media = data[start : start + length] if length > 1 else data[start:]  # 0 and 1 stand for other lengths.
    exif = image.info.get("exif") or b""  # It is stored among the media data, and may be padded with zeros.
    return bytes(ZEROED_BYTES + exif.count(0)) in media


def _pixels(data: bytes, format: str) -> bytes | None:
    try:
        with Image.open(io.BytesIO(data), formats=[format]) as image:
            return image.tobytes()
    except OSError, ValueError:
        return None
