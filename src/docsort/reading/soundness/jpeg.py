"""Finding damage in JPEG data."""

import io
import re

from PIL.JpegImagePlugin import JpegImageFile

START_MARK, END_MARK = b"\xff\xd8", b"\xff\xd9"
FILL = 128  # The grey of blocks for which there was no data.
ZEROED = bytes(64)
MOST = 2  # Times the size of the picture when coded again. Data that is larger holds more than is shown.

_RESTART = re.compile(rb".\xff[\xd0-\xd7]", re.DOTALL)  # With the byte that was padded before it.


def is_damaged(data: bytes) -> bool:
    """Say whether some of the picture is lost.

    A warning from libjpeg is not enough. It warns of the stray bytes that some scanners put in every file.
    """
    with _opened(data) as image:
        start = data.index(b"\xff\xda", sum(len(segment) for _, segment in image.applist))
        image.draft("L", (1, 1))
        last_block = image.convert("L").getpixel((image.width - 1, image.height - 1))
    scans = data[start:].partition(END_MARK)[0]
    looks_lost = last_block == FILL or ZEROED in scans
    if looks_lost and _draws_warning(data) and _draws_warning(data[:start] + scans.rstrip(b"\0") + END_MARK):
        return True
    # Each block's brightness is coded as a change, so one wrong bit can turn all that follow white or black.
    return last_block in (0, 255) and len(_RESTART.sub(b"", scans)) > MOST * _size_coded_again(data)


def _opened(data: bytes) -> JpegImageFile:
    """Open the data, even if it lacks its end mark."""
    return JpegImageFile(io.BytesIO(data + END_MARK))


def _draws_warning(data: bytes) -> bool:
    """Say whether libjpeg warns of the data. Pillow and PDFium hide its warnings, and qpdf raises them."""
    import pikepdf

    with pikepdf.new() as pdf:
        stream = pdf.make_stream(data, Filter=pikepdf.Name.DCTDecode)
        try:
            stream.get_stream_buffer(pikepdf.StreamDecodeLevel.all)
        except (pikepdf.PdfError, pikepdf.DataDecodingError, RuntimeError):
            return True
        return bool(pdf.get_warnings())


def _size_coded_again(data: bytes) -> int:
    file = io.BytesIO()
    with _opened(data) as image:
        image.save(file, "JPEG", quality="keep", comment=b"")
    return file.tell()
