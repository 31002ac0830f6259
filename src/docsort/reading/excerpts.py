"""Copying pages into a new file, with their data as it is stored and nothing of the other pages."""

from __future__ import annotations

import io
import os
import re
import struct
import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import filterfalse, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from docsort.errors import DocumentError
from docsort.reading import limits
from docsort.reading.files import open_file

if TYPE_CHECKING:
    from pikepdf import Pdf

# pikepdf keeps in memory all that it has copied from a file, so after this much the file is opened afresh.
HELD_BYTES = 20_000_000

_TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_SUBFILE_TYPE, _BITS = 254, 258
_DATA_TAGS = {273: 279, 324: 325}  # Where the strips or tiles start, and how long they are.
# Free space, the page's number in the batch, and pointers to previews and EXIF, which merging leaves stale.
_DROPPED_TAGS = {288, 289, 297, 330, 400, 34665, 34853, 40965}

_PAGE_KEYS = re.compile("/(Type|Parent|Resources|Contents|.*Box|Rotate|UserUnit|Group|Annots)")
_LINK_KEYS = re.compile("/(S|D|URI)")
_FORM_KEYS = re.compile("/(DA|DR|Q|NeedAppearances)")
_FORM_ASIDE = "/FormSettings"
_RESOURCES = ("/XObject", "/Font", "/Pattern", "/Shading", "/ExtGState", "/Properties")
_NAME = re.compile(rb"/[^\s\0/<>\[\](){}%]*")
_STRAY_HASH = re.compile(rb"#(?!(?!00)[0-9a-fA-F]{2})")  # qpdf holds it as a zero, and will not parse it.
_Trimmed = dict[tuple[int, int], set[bytes]]  # What `_trim` returned for each object.


@dataclass(eq=False)
class Pages:
    suffix: str
    _file: Any  # As its library knows it.
    _places: Sequence[int]  # Of its pages: indices in a PDF, offsets in a TIFF.
    _stream: BinaryIO
    _copied: int = 0  # Bytes, since it was opened.

    def __len__(self) -> int:
        return len(self._places)


@contextmanager
def open_pages(path: Path) -> Iterator[Pages]:
    from docsort.reading.images import is_image

    with open_file(path) as file:
        head, size = file.read(1024), file.seek(0, os.SEEK_END)
        if head.startswith(_TIFF_MARKS):
            yield _open_tiff(file)
        elif b"%PDF-" in head and not is_image(head):
            pages = _open_pdf(file, size)
            try:
                yield pages
            finally:
                pages._file.close()
        else:
            raise DocumentError("is not a PDF or TIFF file. Save it as one of these.")


def write_pages(pages: Sequence[tuple[Pages, int]], target: Path) -> None:
    """Pages count from 1. The same pages always give the same bytes. A failure may leave half a file."""
    if len({source.suffix for source, _ in pages}) > 1:
        raise DocumentError("cannot be joined to a file of another format. Save both as PDF.")
    for source, number in pages:
        if not 1 <= number <= len(source):
            raise DocumentError(f"has no page {number}. Name one from 1 to {len(source)}.")
    write = _write_pdf if pages[0][0].suffix == ".pdf" else _write_tiff
    with target.open("wb") as file, _damage_named():
        write([(source._file, source._places[number - 1]) for source, number in pages], file)
        for source in {source for source, _ in pages if source.suffix == ".pdf"}:
            source._copied += file.tell()
            if source._copied > HELD_BYTES:
                source._file.close()
                source._file, source._copied = _load_pdf(source._stream), 0


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except (DocumentError, MemoryError, OSError):
        raise
    except Exception as error:  # A damaged file may hold any kind of value in any place.
        raise DocumentError(limits.CUT_OFF) from error


def lone_frame(file: BinaryIO, place: int) -> BinaryIO:
    """The TIFF frame at this offset, as a file of its own."""
    _write_tiff([(_tiff(file)[0], place)], lone := io.BytesIO())
    lone.seek(0)
    return lone


def _tiff(file: BinaryIO) -> tuple[dict[str, Any], int]:
    """The file as tifftools knows it, and its first frame's place."""
    size, _, head = file.seek(0, os.SEEK_END), file.seek(0), file.read(16)
    order, big = ">" if head.startswith(b"MM") else "<", b"+" in head[:4]
    tiff = {
        "path_or_fobj": file,
        "size": size,
        "endianPack": order,
        "bigEndian": order == ">",
        "bigtiff": big,
    }
    return tiff, struct.unpack_from(order + ("8xQ" if big else "4xL"), head)[0]


def _open_tiff(file: BinaryIO) -> Pages:
    """Only the frames' places are kept: `read_tiff` would hold every strip's."""
    is_page: dict[int, bool] = {}
    with _damage_named():
        tiff, place = _tiff(file)
        while place and place not in is_page and len(is_page) <= limits.MAX_PAGES:
            frame, following = _frame(tiff, place)
            is_page[place] = not _values(frame, _SUBFILE_TYPE)[0] & 1  # The bit marks a thumbnail.
            place = following
    places = [place for place in is_page if is_page[place]] or list(is_page)[:1]
    limits.check_pages(len(places))
    return Pages(".tif", tiff, places, file)


def _frame(tiff: dict[str, Any], place: int) -> tuple[dict[str, Any], int]:
    """A frame's tags, and the next frame's place."""
    from tifftools.tifftools import read_ifd

    found: list[dict[str, Any]] = []
    following = read_ifd(tiff["path_or_fobj"], tiff, place, found, tagSet=None)
    (frame,) = found
    for starts, lengths in _DATA_TAGS.items():
        # tifftools would leave out in silence what lies beyond the end.
        if max(map(sum, zip(_values(frame, starts), _values(frame, lengths), strict=True))) > tiff["size"]:
            raise DocumentError(limits.CUT_OFF)
    frame["tags"] = {tag: entry for tag, entry in frame["tags"].items() if tag not in _DROPPED_TAGS}
    return frame, following


def _values(frame: dict[str, Any], tag: int) -> list[int]:
    return list(frame["tags"][tag]["data"]) if tag in frame["tags"] else [0]


def _write_tiff(pages: list[tuple[dict[str, Any], int]], file: BinaryIO) -> None:
    import tifftools

    big_endian = pages[0][0]["bigEndian"]

    def frames() -> Iterator[dict[str, Any]]:
        for tiff, place in pages:
            frame, _ = _frame(tiff, place)
            if tiff["bigEndian"] != big_endian and max(_values(frame, _BITS)) > 8:
                raise DocumentError("cannot be joined to a TIFF of the other byte order. Save both as PDF.")
            yield frame

    tifftools.write_tiff(frames(), file, big_endian, any(tiff["bigtiff"] for tiff, _ in pages))


def _open_pdf(file: BinaryIO, size: int) -> Pages:
    from docsort.reading.pdf import PdfDecoder

    # The two libraries repair damage in different ways, and the numbers must mean the pages that were read.
    with closing(PdfDecoder(file, size)) as decoder:
        count = len(decoder)
    limits.check_pages(count)
    with _damage_named():
        pdf = _load_pdf(file)
        if len(pdf.pages) != count:
            raise DocumentError(limits.CUT_OFF)
    return Pages(".pdf", pdf, range(count), file)


def _load_pdf(file: BinaryIO) -> Pdf:
    import pikepdf

    file.seek(0)
    pdf = pikepdf.open(file)
    # pikepdf would copy all of a form's fields once for each page, under new names.
    for form in _at(pdf.Root, "/AcroForm"):
        _keep(form, _FORM_KEYS)
        pdf.Root[_FORM_ASIDE] = pdf.make_indirect(form)
        del pdf.Root["/AcroForm"]
    return pdf


def _write_pdf(pages: list[tuple[Pdf, int]], file: BinaryIO) -> None:
    """pikepdf copies all that a page leads to but other pages, and saves only what is still linked."""
    import pikepdf

    with pikepdf.new() as part, warnings.catch_warnings():
        warnings.simplefilter("ignore", pikepdf.PageCopyWarning)  # Of fields that the source had lost.
        for _, run in groupby(pages, lambda page: id(page[0])):
            (source, *_), indices = zip(*run, strict=True)
            trimmed: _Trimmed = {}
            for index in indices:
                _detach(source.pages[index].obj, trimmed)
            part.add_pages_from(source, indices, outlines="ignore")
        forms = {id(source): _at(source.Root, _FORM_ASIDE) for source, _ in pages}
        if (fields := _trim_fields(part)) and any(forms.values()):
            _add_form(part, fields, [form for each in forms.values() for form in each])
        part.save(
            file,
            min_version=max(source.pdf_version for source, _ in pages),
            compress_streams=False,
            stream_decode_level=pikepdf.StreamDecodeLevel.none,
            fix_metadata_version=False,
            deterministic_id=True,
        )


def _detach(page: Any, trimmed: _Trimmed) -> None:
    """Cut, in memory, the links through which other pages' content would come along."""
    _keep(page, _PAGE_KEYS)
    _trim(page, _at(page, "/Contents"), trimmed)
    for note in _at(page, "/Annots"):
        _remove(note, "/AA", "/DR")
        for action in _at(note, "/A"):
            _keep(action, _LINK_KEYS)
            if action.get("/S") not in ("/GoTo", "/URI"):
                del note["/A"]
        for look in _within(note, "/AP") + _within(note, "/MK"):
            for drawing in [look] if _is_stream(look) else _dictionaries(look.values()):
                _trim(drawing, [drawing], trimmed)


def _trim(owner: Any, streams: list[Any], trimmed: _Trimmed) -> set[bytes]:
    """Keep only the resources that are named: many programs list a whole file's for each page or drawing.

    Returns the names that are left for the resources of what draws it.
    """
    import pikepdf

    if owner.is_indirect and owner.objgen in trimmed:
        return trimmed[owner.objgen]
    trimmed[owner.objgen] = missing = set()
    _remove(owner, "/PieceInfo", "/AF")
    listed = {kind: entries for each in _at(owner, "/Resources") for kind, entries in each.items()}
    kept = {kind: pikepdf.Dictionary() for kind in _RESOURCES if _dictionaries([listed.get(kind)])}
    # All that looks like a name counts, since a parser would stop at damage that viewers pass over.
    texts = (each.read_bytes(pikepdf.StreamDecodeLevel.specialized) for each in filter(_is_stream, streams))
    waiting, seen = {spelling for text in texts for spelling in _NAME.findall(text)}, set()
    while waiting:
        seen.add(spelling := waiting.pop())
        odd = _STRAY_HASH.sub(b"\0", spelling)
        name: Any = pikepdf.Object.parse(spelling) if odd == spelling else odd.decode(errors="replace")
        kinds = [kind for kind in kept if name in listed[kind]]
        if not kinds:
            missing.add(spelling)
        for kind in kinds:
            kept[kind][name] = listed[kind][name]
            for drawing, parts in _drawings(listed[kind], name):
                waiting |= _trim(drawing, parts, trimmed) - seen
    if kept:
        owner.Resources = listed | kept
    return missing


def _drawings(holder: Any, key: Any) -> Iterator[tuple[Any, list[Any]]]:
    """What may name resources in turn, with its streams: forms, tilings, drawn fonts and soft masks."""
    for each in _at(holder, key):
        if each.get("/Subtype") == "/Form" or each.get("/PatternType") == 1:
            yield each, [each]
        elif "/CharProcs" in each:
            yield each, _within(each, "/CharProcs")
        for mask in _at(each, "/SMask"):
            yield from _drawings(mask, "/G")


def _trim_fields(part: Pdf) -> list[Any]:
    """A field brings its family from all pages, and a signature the whole file. Returns the top fields."""
    fields: dict[tuple[int, int], Any] = {}
    notes = (note for page in part.pages for note in _at(page.obj, "/Annots"))
    waiting = deque(note for note in notes if note.get("/Subtype") == "/Widget")
    while waiting:
        field = waiting.popleft()
        if (key := field.objgen if field.is_indirect else (-1, len(fields))) not in fields:
            fields[key] = field
            waiting += _at(field, "/Parent")
    for field in fields.values():
        if "/Kids" in field:
            field.Kids = [kid for kid in _at(field, "/Kids") if kid.objgen in fields]
        if any("/ByteRange" in value for value in _at(field, "/V")):
            del field["/V"]
    return [field for field in fields.values() if "/Parent" not in field]


def _add_form(part: Pdf, fields: list[Any], forms: list[Any]) -> None:
    names: Counter[str] = Counter()
    for field in fields:
        names[name := str(field.get("/T", ""))] += 1
        if name and names[name] > 1:  # Fields of one name share one value.
            field.T = f"{name}+{names[name]}"
    forms = [part.copy_foreign(form) for form in reversed(forms)]
    settings = {key: value for form in forms for key, value in form.items()}
    part.Root.AcroForm = settings | {"/Fields": fields, "/DR": {"/Font": {}}}
    for fonts in (fonts for form in forms for each in _at(form, "/DR") for fonts in _at(each, "/Font")):
        part.Root.AcroForm.DR.Font.update(fonts)


def _at(holder: Any, key: Any) -> list[Any]:
    """The dictionary or stream under a key, or those of an array there."""
    from pikepdf import Array

    value = holder.get(key)
    return _dictionaries(value if isinstance(value, Array) else [value])


def _within(holder: Any, key: str) -> list[Any]:
    return [value for each in _at(holder, key) for value in _dictionaries(each.values())]


def _dictionaries(values: Iterable[Any]) -> list[Any]:
    from pikepdf import Dictionary

    return [value for value in values if isinstance(value, Dictionary) or _is_stream(value)]


def _is_stream(value: Any) -> bool:
    from pikepdf import Stream

    return isinstance(value, Stream)


def _keep(holder: Any, keys: re.Pattern[str]) -> None:
    _remove(holder, *filterfalse(keys.fullmatch, holder.keys()))


def _remove(holder: Any, *keys: str) -> None:
    for key in keys:
        if key in holder:
            del holder[key]
