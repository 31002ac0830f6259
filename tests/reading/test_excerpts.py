"""A part shows what its pages showed, holds their data as it was, and holds nothing else."""

import io
import os
import resource
import tracemalloc
from pathlib import Path

import numpy as np
import pikepdf
import pytest
import resaving
import tifftools
from pikepdf import Dictionary, Name
from PIL import Image

from docsort.demo import Sheet, to_pdf
from docsort.errors import DocumentError
from docsort.reading import limits, pdf_pages
from docsort.reading.document import open_document
from docsort.reading.excerpts import open_pages, write_pages
from docsort.reading.images import LONG_TIFF, ImageDecoder


def shown(path):
    with path.open("rb") as file, open_document(file, None) as document:
        return [
            (page.raster.width, hash(page.raster.reduced(1)[0].tobytes()), page.scale) for page in document
        ]


def excerpt(path, *numbers, folder=None):
    target = (folder or path.parent) / "part"
    with open_pages(path) as pages:
        write_pages([(pages, number) for number in numbers], target)
    return target


def saved(folder, data, name="batch"):
    (folder / name).write_bytes(data)
    return folder / name


def pictures(count, mode="L", size=(96, 64)):
    chance = np.random.default_rng(0)
    return [Image.fromarray(chance.integers(0, 256, size, np.uint8)).convert(mode) for _ in range(count)]


def tiff(count=3, mode="L", **options):
    first, *rest = pictures(count, mode)
    return resaving.save(first, "TIFF", *rest, **options)


def tangled(**options):
    """Three pages that share all that pages can share. Whatever belongs to page N says "secretN"."""
    pdf = pikepdf.new()
    new = pdf.make_indirect
    font = new(Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica))
    shared = new(Dictionary(Font={"/F": font}, XObject={}, Pattern={}, Properties={}, ExtGState={}))
    family = new(Dictionary(T="form", Kids=[]))
    tree = new(Dictionary(Type=Name.StructTreeRoot, K=[]))
    pdf.Root.Pages.MediaBox, pdf.Root.Pages.Rotate, pdf.Root.Pages.Resources = [0, 0, 200, 300], 90, shared
    pages = [pdf.add_blank_page().obj for _ in range(3)]
    layers = []

    def drawing(text, **keys):
        return pdf.make_stream(text.encode(), Subtype=Name.Form, BBox=[0, 0, 200, 300], **keys)

    for number, page in enumerate(pages, 1):
        secret, other = f"secret{number}", pages[number % 3]
        write = f"BT /F 12 Tf 5 {{}} Td ({secret}) Tj ET".format
        del page.MediaBox, page.Resources
        layers.append(new(Dictionary(Type=Name.OCG, Name=secret)))
        shared.Properties[f"/L{number}"] = layers[-1]
        shared.XObject[f"/Inner {number}\xe9"] = drawing(write(40))
        shared.XObject[f"/X{number}"] = drawing(f"/Inner#20{number}#C3#a9 Do", Resources=shared)
        shared.Pattern[f"/P{number}"] = pdf.make_stream(
            write(5).encode(), PatternType=1, PaintType=1, TilingType=1, BBox=[0, 0, 60, 20], XStep=60,
            YStep=20, Resources=shared,
        )  # fmt: skip
        mask = drawing("1 g " + write(260), Resources=shared, Group=Dictionary(S=Name.Transparency))
        shared.ExtGState[f"/G{number}"] = Dictionary(SMask=Dictionary(S=Name.Luminosity, G=mask))
        page.Contents = pdf.make_stream(
            f"{write(20)} /X{number} Do /OC /L{number} BDC {write(60)} EMC "
            f"/Pattern cs /P{number} scn 0 80 200 40 re f 0 g /G{number} gs 0 250 200 40 re f".encode()
        )
        look = Dictionary(N=drawing(write(5), Resources=shared))
        field = new(Dictionary(Subtype=Name.Widget, FT=Name.Tx, T=f"f{number}", V=secret, F=4, Parent=family))
        field.Rect, field.DA = [0, 130, 100, 150], "/F 12 Tf 0 g"
        signature = new(Dictionary(Subtype=Name.Widget, FT=Name.Sig, T=f"s{number}", Parent=family, AP=look))
        signature.Rect = [0, 160, 100, 200]
        signature.V = Dictionary(ByteRange=[0, 1], Reference=[Dictionary(Data=pdf.Root)])
        family.Kids.extend([field, signature])
        tree.K.append(new(Dictionary(S=Name.P, P=tree, Pg=page, ActualText=secret)))
        link = Dictionary(S=Name.GoTo, D=[other, Name.Fit], SD=[tree.K[-1], Name.Fit])
        page.Annots = [
            new(Dictionary(Subtype=Name.Link, Rect=[0, 0, 9, 9], A=link)),
            new(Dictionary(Subtype=Name.Link, Rect=[0, 0, 9, 9], A=Dictionary(S=Name.Hide, T=family))),
            new(Dictionary(Subtype=Name.Stamp, Rect=[0, 200, 100, 250], AP=look, Contents=secret)),
            field,
            signature,
        ]
        page.PieceInfo = Dictionary(Private=tree)
        pdf.attachments[secret] = secret.encode()
        with pdf.open_outline() as outline:
            outline.root.append(pikepdf.OutlineItem(secret, number - 1))
    pdf.Root.StructTreeRoot = tree
    pdf.Root.AcroForm = new(Dictionary(Fields=[family], DR=shared, NeedAppearances=True))
    pdf.Root.OCProperties = Dictionary(OCGs=layers, D=Dictionary(OFF=layers[1:], Order=layers))
    pdf.docinfo.Title = "secret1 secret2 secret3"
    file = io.BytesIO()
    pdf.save(file, **options)
    return file.getvalue()


def secrets(path):
    with pikepdf.open(path) as pdf:
        streams = [each.read_bytes() for each in pdf.objects if isinstance(each, pikepdf.Stream)]
    data = b"".join([path.read_bytes(), *streams])
    return [number for number in (1, 2, 3) if b"secret%d" % number in data]


def without_form(data):
    """As a careless merge leaves it."""
    with pikepdf.open(io.BytesIO(data)) as pdf:
        del pdf.Root.AcroForm
        pdf.save(file := io.BytesIO())
    return file.getvalue()


PDFS = {
    "plain": tangled,
    "packed": lambda: tangled(object_stream_mode=pikepdf.ObjectStreamMode.generate, linearize=True),
    "owner password": lambda: tangled(encryption=pikepdf.Encryption(owner="owner", user="")),
    "junk first": lambda: b"HTTP/1.1 200 OK\r\n\r\n" + tangled(),
    "lost form": lambda: without_form(tangled()),
}


@pytest.mark.filterwarnings("ignore:This document has")
@pytest.mark.parametrize("kind", PDFS)
def test_a_pdf_part_shows_its_pages_and_holds_nothing_of_the_others(tmp_path, kind):
    batch = saved(tmp_path, PDFS[kind](), "batch.tif")
    whole = shown(batch)
    for numbers in [2], [3, 1]:
        part = excerpt(batch, *numbers)
        assert shown(part) == [whole[number - 1] for number in numbers]
        assert secrets(part) == sorted(numbers)


def test_fields_and_links_within_a_part_still_work(tmp_path):
    with pikepdf.open(excerpt(saved(tmp_path, tangled()), 1, 2)) as part:
        values = {field.fully_qualified_name: field.value_as_string for field in part.acroform.fields}
        assert values == {"form.f1": "secret1", "form.s1": "", "form.f2": "secret2", "form.s2": ""}
        assert [page.Annots[0].A.D[0] for page in part.pages] == [part.pages[1].obj, None]


def test_scans_and_text_are_not_coded_again(tmp_path):
    with pikepdf.open(io.BytesIO(resaving.pdf(*pictures(2)))) as pdf:
        sheet = Sheet()
        sheet.text(50, 50, "paid in cash")
        pdf.add_pages_from(text := pikepdf.open(io.BytesIO(to_pdf([sheet]))))
        pdf.save(tmp_path / "batch")
        left_out, scan = (page.Resources.XObject.image.read_raw_bytes() for page in pdf.pages[:2])
        words = text.pages[0].Contents.read_raw_bytes()
    data = excerpt(tmp_path / "batch", 2, 3).read_bytes()
    assert (left_out in data, scan in data, words in data) == (False, True, True)


@pytest.mark.parametrize("name", [b"/i#e9e", b"/im\xe9ge", b"/img#1"])
def test_an_odd_name_keeps_its_resource(tmp_path, name):
    with pikepdf.open(io.BytesIO(resaving.pdf(*pictures(2)))) as pdf:
        pdf.save(file := io.BytesIO(), compress_streams=False)
    batch = saved(tmp_path, file.getvalue().replace(b"/image", name))
    assert shown(excerpt(batch, 2)) == shown(batch)[1:]


def tiled():
    """Pillow writes no tiles, but a strip of a whole page is one."""
    frames = tifftools.read_tiff(io.BytesIO(tiff(compression="tiff_lzw")))["ifds"]
    for tags in (frame["tags"] for frame in frames):
        tags |= {322: tags[256], 323: tags.pop(278), 324: tags.pop(273), 325: tags.pop(279)}
    return rewritten(frames)


def with_thumbnails():
    frames = tifftools.read_tiff(io.BytesIO(tiff(5)))["ifds"]
    for frame in frames[0], frames[2]:
        frame["tags"][254] = {"datatype": 4, "data": [1]}
    return rewritten(frames)


def rewritten(frames, **options):
    tifftools.write_tiff(frames, file := io.BytesIO(), **options)
    return file.getvalue()


TIFFS = {
    "fax": lambda: tiff(mode="1", compression="group4", dpi=(204, 98)),
    "strips": lambda: tiff(compression="tiff_lzw", strip_size=512, dpi=(300, 300)),
    "jpeg": lambda: tiff(mode="RGB", compression="jpeg"),
    "palette": lambda: tiff(mode="P"),
    "turned": lambda: tiff(tiffinfo={274: 6, 305: b"Sc\xe4nner"}),
    "exif": lambda: tiff(tiffinfo={34665: {36867: "2020:01:01 00:00:00"}}),
    "big-endian": lambda: tiff(mode="I;16B"),
    "bigtiff": lambda: rewritten(tifftools.read_tiff(io.BytesIO(tiff())), bigtiff=True),
    "tiles": tiled,
    "thumbnails": with_thumbnails,
}


def strips(path):
    data, found = path.read_bytes(), []
    for tags in (frame["tags"] for frame in tifftools.read_tiff(path)["ifds"]):
        starts, lengths = (tags[tag]["data"] for tag in ((273, 279) if 273 in tags else (324, 325)))
        found.append([data[start : start + length] for start, length in zip(starts, lengths, strict=True)])
    return found


@pytest.mark.parametrize("kind", TIFFS)
def test_a_tiff_part_has_its_pages_own_strips(tmp_path, kind):
    batch = saved(tmp_path, TIFFS[kind](), "batch.pdf")
    part = excerpt(batch, 2, 3)
    assert shown(part) == shown(batch)[1:]
    assert strips(part) == strips(batch)[-2:]
    assert part.read_bytes()[:4] == batch.read_bytes()[:4]
    assert strips(batch)[0][0] not in part.read_bytes()


@pytest.mark.parametrize(
    ("one", "other", "suffix"),
    [(tangled, PDFS["packed"], ".pdf"), (TIFFS["big-endian"], TIFFS["fax"], ".tif")],
)
def test_pages_of_two_files_are_joined(tmp_path, one, other, suffix):
    paths = saved(tmp_path, one(), "one"), saved(tmp_path, other(), "other")
    with open_pages(paths[0]) as first, open_pages(paths[1]) as second:
        assert (first.suffix, len(first)) == (suffix, 3)
        write_pages([(first, 1), (second, 2), (first, 3)], tmp_path / "part")
    assert shown(tmp_path / "part") == [*shown(paths[0])[:1], shown(paths[1])[1], shown(paths[0])[2]]


@pytest.mark.parametrize(
    ("other", "cause"), [(tangled, "another format"), (TIFFS["big-endian"], "other byte order")]
)
def test_what_cannot_be_joined_as_it_is_stored_is_refused(tmp_path, other, cause):
    with (
        open_pages(saved(tmp_path, tiff(), "one")) as first,
        open_pages(saved(tmp_path, other())) as second,
        pytest.raises(DocumentError, match=cause),
    ):
        write_pages([(first, 1), (second, 1)], tmp_path / "part")


@pytest.mark.parametrize("held", [0, pdf_pages.HELD_BYTES])
@pytest.mark.parametrize("make", [tangled, PDFS["owner password"], tiff])
def test_the_bytes_are_the_same_whatever_was_written_before(tmp_path, monkeypatch, make, held):
    monkeypatch.setattr(pdf_pages, "HELD_BYTES", held)
    batch = saved(tmp_path, make())
    with open_pages(batch) as pages:
        for numbers in [1, 2, 3], [1], [2]:
            write_pages([(pages, number) for number in numbers], tmp_path / "later")
    assert excerpt(batch, 2).read_bytes() == (tmp_path / "later").read_bytes()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (bytes, "is empty"),
        (lambda: resaving.png(pictures(1)[0]), "is not a PDF or TIFF"),
        (lambda: tangled(encryption=pikepdf.Encryption(owner="a", user="b")), "needs a password"),
        (lambda: tangled()[:-900], limits.CUT_OFF),
        (lambda: tiff()[:-900], limits.CUT_OFF),
        (lambda: TIFFS["fax"]()[:-300], limits.CUT_OFF),
        (lambda: b"II*\0", limits.CUT_OFF),
        (tiff, "has no page 4"),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, make, cause):
    with pytest.raises(DocumentError, match=cause):
        excerpt(saved(tmp_path, make()), 4)


@pytest.mark.parametrize("room", [100, 20_000])
@pytest.mark.parametrize("format", ["PDF", "TIFF"])
def test_a_full_disk_is_not_blamed_on_the_document(tmp_path, format, room):
    first, *rest = pictures(2, size=(400, 400))
    with open_pages(saved(tmp_path, resaving.save(first, format, *rest))) as pages:
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
        try:
            with pytest.raises(OSError, match="too large"):
                write_pages([(pages, 1), (pages, 2)], tmp_path / "part")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_long_tiff_is_not_held_in_memory(tmp_path):
    batch = saved(tmp_path, rewritten(tifftools.read_tiff(io.BytesIO(TIFFS["strips"]()))["ifds"] * 100))
    tracemalloc.start()
    excerpt(batch, *range(1, 301))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 500_000  # Its tags alone take 2 MB.


@pytest.mark.skipif(
    "DOCSORT_FORMATS" not in os.environ, reason="DOCSORT_FORMATS names no folder of real files"
)
def test_real_files_look_the_same_in_parts(tmp_path):
    paths = sorted(Path(os.environ["DOCSORT_FORMATS"]).rglob("multi-page*"))
    assert paths
    for path in paths:
        assert shown(excerpt(path, 2, 1, folder=tmp_path)) == shown(path)[1::-1], path.name


@pytest.mark.parametrize(("mode", "compression"), [("1", "group4"), ("L", "tiff_lzw"), ("RGB", "jpeg")])
def test_a_long_tiff_decodes_as_a_short_one(mode, compression):
    def third_page(count):
        first, *rest = (Image.linear_gradient("L").resize((90, 60 + k)).convert(mode) for k in range(count))
        options = {"compression": compression, "dpi": (204, 98), "tiffinfo": {274: 6}}
        first.save(file := io.BytesIO(), "TIFF", save_all=True, append_images=rest, **options)
        decoder = ImageDecoder(file, len(file.getvalue()))
        decoder.decode(count - 1)
        return (page := decoder.decode(2)).pixels.tolist(), page.scale

    assert third_page(LONG_TIFF + 1) == third_page(4)
