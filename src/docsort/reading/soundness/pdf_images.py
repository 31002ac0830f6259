"""Finding damage in one image of a PDF."""

import io
import zlib
from typing import Any

import numpy as np
import pikepdf
import pypdfium2 as pdfium
from numpy.typing import NDArray
from pikepdf import Array, Dictionary, Name

from docsort.reading import limits
from docsort.reading.soundness import fax, jbig2, jpeg, modern_codecs

SHORTEST = 0.9  # The share of its rows that a picture must have. Some writers leave out the last few.
_SAMPLES = {"/DeviceRGB": 3, "/CalRGB": 3, "/Lab": 3, "/DeviceCMYK": 4}
_PICTURE_CODECS = ("/DCTDecode", "/JPXDecode", "/CCITTFaxDecode", "/JBIG2Decode")


def is_damaged(image: Any) -> bool:
    """Say whether an image's data is damaged. What a library raises on it means the same."""
    width, height = int(image.Width), int(image.Height)
    limits.check_pixels(width, height)
    filters, settings = _listed(image.get("/Filter")), _listed(image.get("/DecodeParms"))
    if not filters or filters[-1] not in _PICTURE_CODECS:
        return _samples_are_damaged(image, filters)
    codec, own = filters[-1], settings[-1] if len(settings) == len(filters) else None
    with pikepdf.new() as scratch:  # Other filters, such as ASCII85, may be wrapped around the codec.
        data = scratch.make_stream(image.read_raw_bytes(), Filter=filters[:-1]).read_bytes()
    if codec == "/DCTDecode":
        return jpeg.is_damaged(data, height)
    if codec == "/JPXDecode":
        return modern_codecs.jpeg2000_is_damaged(data)
    own = own if isinstance(own, Dictionary) else Dictionary()
    if codec == "/JBIG2Decode":
        return jbig2.is_damaged(data, _black(data, codec, own, width, height))
    width, coding = int(own.get("/Columns", 1728)), int(own.get("/K", 0))
    scheme = fax.Scheme.BY_ROW_ABOVE if coding < 0 else fax.Scheme.MIXED if coding else fax.Scheme.ROW_BY_ROW
    limits.check_pixels(width, height)
    return fax.is_damaged([data], _black(data, codec, own, width, height), scheme, height)


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value.as_list()) if isinstance(value, Array) else [value]


def _samples_are_damaged(image: Any, filters: list[Any]) -> bool:
    """Say whether plain samples are too few for the image, or fail their checksum."""
    space = _listed(image.get("/ColorSpace")) or [Name.DeviceGray]
    samples = int(space[1].N) if space[0] == "/ICCBased" else _SAMPLES.get(str(space[0]), 1)
    needed = int(image.Width) * int(image.Height) * samples * int(image.get("/BitsPerComponent", 1)) / 8
    found = len(image.read_bytes(pikepdf.StreamDecodeLevel.specialized))
    if filters[:1] == ["/FlateDecode"]:
        try:
            zlib.decompressobj().decompress(image.read_raw_bytes())
        except zlib.error:  # qpdf passes over a wrong checksum.
            return True
    return found < SHORTEST * needed


def _black(data: bytes, codec: Name, settings: Dictionary, width: int, height: int) -> NDArray[np.bool_]:
    """Return where 1-bit data codes black. PDFium decodes it on a page of its own, since it may be a mask."""
    with pikepdf.new() as pdf:
        kept = Dictionary()
        for key in ("/K", "/Columns", "/EndOfLine", "/EncodedByteAlign"):
            if key in settings:
                kept[key] = settings.as_dict()[key]
        if "/JBIG2Globals" in settings:
            kept.JBIG2Globals = pdf.copy_foreign(settings.JBIG2Globals)
        image = pdf.make_stream(data, Subtype=Name.Image, Filter=codec, DecodeParms=kept)
        image.Width, image.Height, image.BitsPerComponent = width, height, 1
        image.ColorSpace = Name.DeviceGray
        page = pdf.add_blank_page()
        page.Resources, page.Contents = Dictionary(XObject={"/Image": image}), pdf.make_stream(b"/Image Do")
        file = io.BytesIO()
        pdf.save(file)
    with pdfium.PdfDocument(file) as alone:
        [shown] = alone[0].get_objects()
        return ~np.asarray(shown.get_bitmap().to_pil().convert("L"), np.bool_)
