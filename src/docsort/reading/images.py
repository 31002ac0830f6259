"""Image files of every mode, as grey pages with square pixels."""

import math
from typing import BinaryIO

import numpy as np
import pi_heif
from PIL import AvifImagePlugin, Image, ImageOps, Jpeg2KImagePlugin, WebPImagePlugin  # noqa: F401
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import TiffImageFile

from docsort.errors import DocumentError
from docsort.reading import limits
from docsort.reading.decoding import ENOUGH_PIXELS, Decoded, Scale
from docsort.reading.soundness import image_files
from docsort.reading.soundness.screening import looks_unfinished
from docsort.reading.tiff import (
    MARKS,
    TiffImage,
    black_of_negative,
    is_stored_sideways,
    lone_frame,
    page_frames,
)

# Importing a plugin registers its format. AVIF and HEIF share a mark, and only AVIF passes the other's on.
FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "GIF", "WEBP", "AVIF", "HEIF", "JPEG2000")
BAND_PIXELS = 10_000_000  # A page is converted in bands, so that a large one is never held twice.
LONG_TIFF = 50  # Frames. To decode any one, libtiff maps a piece of each into memory.

Image.preinit()
pi_heif.register_heif_opener(thumbnails=False, decode_threads=1)
AvifImagePlugin.DEFAULT_MAX_THREADS = 1  # There is a worker for each core already.
Image.MAX_IMAGE_PIXELS = None  # limits.check_pixels does this job, and says why.


def is_image(head: bytes) -> bool:
    """Return whether a file that starts with these bytes is in one of the image `FORMATS`."""
    return any(accepts and accepts(head) for _, accepts in map(Image.OPEN.__getitem__, FORMATS))


class ImageDecoder:
    """Decodes the pages of an image file. Only a TIFF may have more than one."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file = file
        self._last_index: int | None = None
        with limits.damage_named():
            self._image = image = _open(file)
            # Other formats' further frames are previews, depth maps or animation.
            self._frames = [*page_frames(image, size)] if isinstance(image, TiffImageFile) else [0]

    def __len__(self) -> int:
        return len(self._frames)

    def decode(self, index: int) -> Decoded:
        """Return a page in grey, turned as the file says.

        Raises `DocumentError` if it is damaged or too large.
        """
        with limits.damage_named():
            if index == self._last_index:  # Pillow forgets a loaded frame's turn, and that it failed.
                self._image = _open(self._file)
            image, file, self._last_index = self._image, self._file, index
            if len(self._frames) > 1 or self._frames[0] != image.tell():
                image.seek(self._frames[index])
            limits.check_pixels(*image.size)
            if len(self._frames) > LONG_TIFF and isinstance(image, TiffImageFile):
                file = lone_frame(file, image.tag_v2.offset or 0)
                image = _open(file)
            stored = image.width * image.height
            dpi = image.info.get("dpi")
            if dpi and is_stored_sideways(image):
                dpi = dpi[::-1]
            grey = _square(reduced_grey(image), dpi)
            if image.format != "TIFF" and (turn := _orientation(image)) != 1:  # Pillow turns a TIFF itself.
                grey.getexif()[Tag.Orientation] = turn
                ImageOps.exif_transpose(grey, in_place=True)
            pixels, scale = np.asarray(grey), _scale(image, stored, grey)
        message = limits.damaged_picture(index + 1)
        with limits.damage_named(message=message):
            if looks_unfinished(pixels) and image_files.is_damaged(image, file):
                raise DocumentError(message)
        if len(self._frames) == 1:
            self.close()  # Frees the full-size page before it is read.
        return Decoded(pixels, scale=scale)

    def close(self) -> None:
        """Free the open image."""
        self._image.close()


def _open(file: BinaryIO) -> Image.Image:
    file.seek(0)
    is_tiff = file.read(4) in MARKS
    file.seek(0)
    return TiffImage(file) if is_tiff else Image.open(file, formats=FORMATS)


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(Tag.Orientation, 1))
    except SyntaxError, ValueError, TypeError:  # Broken EXIF data leaves the picture whole.
        return 1


def _scale(image: Image.Image, stored: int, grey: Image.Image) -> Scale | None:
    """Return the page's scale, or None if the file states no usable resolution.

    It comes from the page's area, which reducing, squaring and turning leave as it is.
    """
    try:
        across, down = map(float, image.info.get("dpi", (0, 0)))
        photo = Tag.FocalLength in image.getexif().get_ifd(IFD.Exif)  # A camera's dpi says nothing.
    except Exception:  # Broken EXIF data leaves the picture whole.
        return None
    if photo or not (0 < across < math.inf and 0 < down < math.inf):
        return None
    dpi = math.sqrt(across * down * grey.width * grey.height / stored)
    return Scale(dpi, (grey.width / dpi * 25.4, grey.height / dpi * 25.4), max(across, down))


def _factor(image: Image.Image) -> int:
    return max(1, int(math.sqrt(image.width * image.height / ENOUGH_PIXELS)))


def reduced_grey(image: Image.Image) -> Image.Image:
    """Decode a newly opened image in grey, reduced by a whole factor if it is far over `ENOUGH_PIXELS`."""
    image.draft("L", (image.width // _factor(image), image.height // _factor(image)))
    image.load()
    factor = _factor(image)
    black, white = _black_and_white(image)
    rows = max(1, BAND_PIXELS // (image.width * factor**3)) * factor
    if factor == 1:
        return _grey(image, black, white)
    page = Image.new("L", (-(-image.width // factor), -(-image.height // factor)))
    for top in range(0, image.height, rows):
        band = image.crop((0, top, image.width, min(top + rows, image.height)))
        page.paste(_grey(band, black, white).reduce(factor), (0, top // factor))
    return page


def _black_and_white(image: Image.Image) -> tuple[float, float]:
    """Return the values that stand for black and for white."""
    if image.mode[0] not in "IF":
        return 0, 255
    if black := black_of_negative(image):
        return black, 0
    # Scanners put 10 to 16 bits into 16, so white is the brightest value and not the largest possible.
    return 0, max(float(np.asarray(image.resize((256, 256), Image.Resampling.NEAREST)).max()), 1.0)


def _grey(image: Image.Image, black: float, white: float) -> Image.Image:
    if image.mode[0] in "IF":
        levels = np.asarray(image) - np.float32(black)
        levels *= np.float32(255 / (white - black))
        return Image.fromarray(levels.clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        ink = image.convert("RGBA").convert("LA")
        paper = Image.new("L", image.size, 255)
        paper.paste(ink, mask=ink)
        return paper
    if image.mode == "LAB":
        return image.getchannel("L")
    return image if image.mode == "L" else image.convert("L")


def _square(image: Image.Image, dpi: tuple[float, float] | None) -> Image.Image:
    """Undo a fax's oblong pixels. Any other pair of resolutions is taken for nonsense and ignored."""
    across, down = map(float, dpi or (0, 0))
    low, high = sorted((across, down))
    if not (90 <= low <= 1200 and 1.4 <= high / low <= 2.2):
        return image
    size = round(image.width * high / across), round(image.height * high / down)
    return image.resize(size, Image.Resampling.BILINEAR)
