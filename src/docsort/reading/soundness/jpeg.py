"""Finding damage in JPEG data."""

import io
import re
from collections.abc import Iterator

from PIL.JpegImagePlugin import JpegImageFile

START_MARK, END_MARK, SCAN_MARK = b"\xff\xd8", b"\xff\xd9", b"\xff\xda"
FILL = 128  # The grey of blocks for which there was no data.
ZEROED = bytes(64)  # Sound data has such runs too, if its tables are optimised and the page is mostly empty.
STRAY_BYTES = 64  # So many may be left over after the picture. One printed word takes several hundred.
MOST = 2  # Times the size of the picture when coded again. Data that is larger holds more than is shown.
EMPTY_BLOCK_BITS = 6  # The least that 8 by 8 pixels take when coded again, which is with the standard tables.
UNKNOWN_HEIGHT = b"\xff\xff"  # Stated by scanners that write the header before the sheet has passed.

_RESTART = re.compile(rb".\xff[\xd0-\xd7]", re.DOTALL)  # With the byte that was padded before it.
_SEGMENT_MARK = re.compile(rb"\xff[\xc0-\xcf\xda-\xfe]")
_FRAME_MARKS = (b"\xff\xc0", b"\xff\xc1", b"\xff\xc2")


def is_damaged(data: bytes, height: int | None = None) -> bool:
    """Say whether some of the picture is lost. `height` is the one that a PDF states for it.

    A warning from libjpeg is not enough. It warns of the stray bytes that some scanners put in every file.
    """
    header, scans = _header_and_scans(data, height)
    with _opened(header + scans) as image:
        least_size = image.width * image.height // 64 * EMPTY_BLOCK_BITS // 8
        image.draft("L", (1, 1))
        last_block = image.convert("L").getpixel((image.width - 1, image.height - 1))
    looks_lost = last_block == FILL or ZEROED in scans
    if looks_lost and all(_draws_warning(header + each + END_MARK) for each in _without_strays(scans)):
        return True
    # Each block's brightness is coded as a change, so one wrong bit can turn all that follow white or black.
    if last_block not in (0, 255):
        return False
    size = len(_RESTART.sub(b"", scans))
    return size > MOST * least_size and size > MOST * _size_coded_again(header + scans)


def _header_and_scans(data: bytes, height: int | None) -> tuple[bytes, bytes]:
    """Return the header without any stray bytes around its segments, and the scans without the end mark."""
    segments, place = [START_MARK], data.index(START_MARK)
    while mark := _SEGMENT_MARK.search(data, place):
        if mark[0] == SCAN_MARK:
            return b"".join(segments), data[mark.start() :].partition(END_MARK)[0]
        place = mark.end() + int.from_bytes(data[mark.end() : mark.end() + 2])
        segment = data[mark.start() : place]
        if height and mark[0] in _FRAME_MARKS and segment[5:7] == UNKNOWN_HEIGHT:
            segment = segment[:5] + height.to_bytes(2) + segment[7:]
        segments.append(segment)
    raise ValueError("The JPEG data has no scan.")


def _without_strays(scans: bytes) -> Iterator[bytes]:
    """Yield the scans up to each place where the picture may end, since libjpeg does not say where it did."""
    yield scans
    yield scans.rstrip(b"\0")
    last_scan = len(scans) - scans.rindex(SCAN_MARK)
    for count in range(1, min(STRAY_BYTES + 1, last_scan)):
        yield scans[:-count]


def _opened(data: bytes) -> JpegImageFile:
    """Open data that lacks its end mark."""
    return JpegImageFile(io.BytesIO(data + END_MARK))


def _draws_warning(data: bytes) -> bool:
    """Say whether libjpeg warns of the data. Pillow and PDFium hide its warnings, and qpdf raises them."""
    import pikepdf

    with pikepdf.new() as pdf:
        stream = pdf.make_stream(data, Filter=pikepdf.Name.DCTDecode)
        try:
            stream.get_stream_buffer(pikepdf.StreamDecodeLevel.all)
        except pikepdf.PdfError, pikepdf.DataDecodingError, RuntimeError:
            return True
        return bool(pdf.get_warnings())


def _size_coded_again(data: bytes) -> int:
    file = io.BytesIO()
    with _opened(data) as image:
        image.save(file, "JPEG", quality="keep", comment=b"")
    return file.tell()
