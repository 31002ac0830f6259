"""One page in each codec. Each gives the coded picture, and a function that makes a file around such data."""

import io
import struct
import zlib

import pikepdf
import resaving
from pikepdf import Name
from PIL import Image


def one_bit(page):
    return page.point(lambda grey: 255 * (grey > 170)).convert("1")


def as_file(format, mode="L", **options):
    def code(page):
        return resaving.save(page.convert(mode), format, **options), bytes

    return code


def strip_of(image, compression, **options):
    """Return a TIFF of one strip, and the strip's start and end."""
    data = resaving.save(image, "TIFF", compression=compression, strip_size=10**9, **options)
    tags = Image.open(io.BytesIO(data)).tag_v2
    return data, tags[273][0], tags[273][0] + tags[279][0]


def in_tiff(compression, tags=None):
    def code(page):
        is_fax = compression in ("group3", "group4", "tiff_ccitt")
        image = one_bit(page) if is_fax else page
        white_is_zero = {262: 0} if is_fax else {}
        data, start, end = strip_of(image, compression, tiffinfo=white_is_zero | (tags or {}))
        return data[start:end], lambda strip: data[:start] + strip.ljust(end - start, b"\0") + data[end:]

    return code


def pdf_of(data, size, **keys):
    """Return a PDF whose one page is an image with this data."""
    pdf, (width, height) = pikepdf.new(), size
    keys = {"ColorSpace": Name.DeviceGray, "BitsPerComponent": 8, "Width": width, "Height": height} | keys
    page = pdf.add_blank_page(page_size=(width * 0.36, height * 0.36))
    page.Resources = pikepdf.Dictionary(XObject={"/Scan": pdf.make_stream(data, Subtype=Name.Image, **keys)})
    page.Contents = pdf.make_stream(b"%f 0 0 %f 0 0 cm /Scan Do" % (width * 0.36, height * 0.36))
    pdf.save(file := io.BytesIO(), compress_streams=False, stream_decode_level=pikepdf.StreamDecodeLevel.none)
    return file.getvalue()


def in_pdf(filter, coded, bits=8, **parameters):
    def code(page):
        keys = {"Filter": Name(filter), "BitsPerComponent": bits}
        if parameters:
            keys["DecodeParms"] = pikepdf.Dictionary(Columns=page.width, **parameters)
        return coded(page), lambda data: pdf_of(data, page.size, **keys)

    return code


def strip(compression, **options):
    return lambda page: in_tiff(compression, **options)(page)[0]


def jbig2(page):
    """Return a page segment, and a generic region in the one coding that Pillow can write, which is G4."""

    def segment(number, kind, body):
        return struct.pack(">IBBBI", number, kind, 0, 1, len(body)) + body

    area = struct.pack(">4I", *page.size, 0, 0)
    return segment(0, 48, area + bytes(3)) + segment(1, 38, area + b"\0\1" + strip("group4")(page))


CODECS = {
    "JPEG": as_file("JPEG"),
    "optimised JPEG": as_file("JPEG", optimize=True),
    "progressive JPEG": as_file("JPEG", "RGB", progressive=True),
    "PNG": as_file("PNG", compress_level=1),
    "GIF": as_file("GIF"),
    "WebP": as_file("WEBP", method=0),
    "lossless WebP": as_file("WEBP", lossless=True, method=0),
    "HEIC": lambda page: (resaving.heic(page), bytes),
    "AVIF": as_file("AVIF", speed=10),
    "JPEG 2000": as_file("JPEG2000", quality_layers=[10]),
    "G4 TIFF": in_tiff("group4"),
    "G3 TIFF": in_tiff("group3"),
    "2D G3 TIFF": in_tiff("group3", tags={292: 5}),
    "CCITT RLE TIFF": in_tiff("tiff_ccitt"),
    "LZW TIFF": in_tiff("tiff_lzw"),
    "Flate TIFF": in_tiff("tiff_adobe_deflate"),
    "PackBits TIFF": in_tiff("packbits"),
    "JPEG TIFF": in_tiff("jpeg"),
    "JPEG PDF": in_pdf("/DCTDecode", lambda page: resaving.save(page, "JPEG")),
    "Flate PDF": in_pdf("/FlateDecode", lambda page: zlib.compress(page.tobytes(), 1)),
    "1-bit Flate PDF": in_pdf("/FlateDecode", lambda page: zlib.compress(one_bit(page).tobytes()), 1),
    "LZW PDF": in_pdf("/LZWDecode", strip("tiff_lzw")),
    "run-length PDF": in_pdf("/RunLengthDecode", strip("packbits")),
    "JPX PDF": in_pdf("/JPXDecode", lambda page: resaving.save(page, "JPEG2000", quality_layers=[10])),
    "G4 PDF": in_pdf("/CCITTFaxDecode", strip("group4"), 1, K=-1),
    "G3 PDF": in_pdf("/CCITTFaxDecode", strip("group3"), 1, K=0, EndOfLine=True),
    "JBIG2 PDF": in_pdf("/JBIG2Decode", jbig2, 1),
}
