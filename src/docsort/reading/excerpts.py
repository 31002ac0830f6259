"""Copying pages into a new file, with their data as it is stored and nothing of the other pages."""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from docsort.errors import DocumentError
from docsort.reading import limits
from docsort.reading.files import open_file

if TYPE_CHECKING:
    from pikepdf import Pdf

_TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_SUBFILE_TYPE, _BITS = 254, 258
_DATA_TAGS = {273: 279, 324: 325}  # Where the strips or tiles start, and how long they are.
# Free space, the page's number in the batch, and pointers to previews and EXIF, which merging leaves stale.
_DROPPED_TAGS = {288, 289, 297, 330, 400, 34665, 34853, 40965}

_PAGE_KEYS = re.compile("/(Type|Parent|Resources|Contents|.*Box|Rotate|UserUnit|Group|Annots)")
_RESOURCES = ("/XObject", "/Font", "/Pattern", "/Shading", "/ExtGState", "/Properties")
_NAME = re.compile(rb"/[^\s\0/<>\[\](){}%]*")


@dataclass(frozen=True, eq=False)
class Pages:
    suffix: str
    _file: Any  # As its library knows it.
    _places: Sequence[Any]  # A PDF's pages, or where a TIFF's are.

    def __len__(self) -> int:
        return len(self._places)


@contextmanager
def open_pages(path: Path) -> Iterator[Pages]:
    from docsort.reading.images import is_image

    with open_file(path) as file:
        head, size = file.read(1024), file.seek(0, os.SEEK_END)
        if head.startswith(_TIFF_MARKS):
            yield _open_tiff(file, head, size)
        elif b"%PDF-" in head and not is_image(head):
            pages = _open_pdf(file, size)
            with pages._file:
                yield pages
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


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except (DocumentError, MemoryError, OSError):
        raise
    except Exception as error:  # A damaged file may hold any kind of value in any place.
        raise DocumentError(limits.CUT_OFF) from error


def _open_tiff(file: BinaryIO, head: bytes, size: int) -> Pages:
    """Only the frames' places are kept: `read_tiff` would hold every strip's."""
    order, big = ">" if head.startswith(b"MM") else "<", b"+" in head[:4]
    tiff = {
        "path_or_fobj": file,
        "size": size,
        "endianPack": order,
        "bigEndian": order == ">",
        "bigtiff": big,
    }
    is_page: dict[int, bool] = {}
    with _damage_named():
        (place,) = struct.unpack_from(order + ("8xQ" if big else "4xL"), head)
        while place and place not in is_page and len(is_page) <= limits.MAX_PAGES:
            frame, following = _frame(tiff, place)
            is_page[place] = not _values(frame, _SUBFILE_TYPE)[0] & 1  # The bit marks a thumbnail.
            place = following
    places = [place for place in is_page if is_page[place]] or list(is_page)[:1]
    limits.check_pages(len(places))
    return Pages(".tif", tiff, places)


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
    import pikepdf

    from docsort.reading.pdf import PdfDecoder

    # The two libraries repair damage in different ways, and the numbers must mean the pages that were read.
    with closing(PdfDecoder(file, size)) as decoder:
        count = len(decoder)
    limits.check_pages(count)
    with _damage_named():
        file.seek(0)
        pdf = pikepdf.open(file)
        pages = list(pdf.pages)
    if len(pages) != count:
        raise DocumentError(limits.CUT_OFF)
    return Pages(".pdf", pdf, pages)


def _write_pdf(pages: list[tuple[Pdf, Any]], file: BinaryIO) -> None:
    """qpdf copies all that a page leads to but other pages, and writes only what is still linked."""
    import pikepdf

    with pikepdf.new() as part:
        copies: dict[int, list[Any]] = {}
        for source, page in pages:
            part.pages.append(page)
            copies.setdefault(id(source), []).append(part.pages[-1].obj)
        sources = {id(source): source for source, _ in pages}
        for key, source in sources.items():
            _detach(copies[key])
            _copy_form(source, copies[key], part)
            _copy_layers(source, copies[key], part)
        part.save(
            file,
            min_version=max(source.pdf_version for source in sources.values()),
            compress_streams=False,
            stream_decode_level=pikepdf.StreamDecodeLevel.none,
            fix_metadata_version=False,
            deterministic_id=True,
        )


def _entries(holder: Any, key: str | None = None) -> list[Any]:
    """The dictionaries and streams in an array, or among a dictionary's values."""
    from pikepdf import Array, Dictionary, Stream

    found = holder if key is None else holder.get(key)
    values = found.values() if isinstance(found, Dictionary) else found if isinstance(found, Array) else []
    return [value for value in values if isinstance(value, Dictionary | Stream)]


def _remove(holder: Any, keys: Iterable[str]) -> None:
    for key in set(keys) & set(holder.keys()):
        del holder[key]


def _detach(pages: list[Any]) -> None:
    """Cut the links through which other pages' content would come along."""
    from pikepdf import Array, Dictionary, Stream

    here = {page.objgen for page in pages}
    trimmed: dict[tuple[int, int], set[str]] = {}
    for page in pages:
        _remove(page, [key for key in page.keys() if not _PAGE_KEYS.fullmatch(key)])  # noqa: SIM118
        contents = page.get("/Contents")
        _trim(page, [contents] if isinstance(contents, Stream) else _entries(contents), trimmed)
        for note in _entries(page, "/Annots"):
            action = note.get("/A") if isinstance(note.get("/A"), Dictionary) else Dictionary()
            goal = note.get("/Dest", action.get("/D"))
            _remove(note, ["/A", "/AA", "/Dest", "/DR", "/P", "/StructParent"])
            if isinstance(goal, Array) and any(each.objgen in here for each in _entries(goal)):
                note.Dest = goal
            elif "/URI" in action:
                note.A = Dictionary(S=action.S, URI=action.URI)
            for look in _entries(note, "/AP"):
                for drawing in [look] if isinstance(look, Stream) else _entries(look):
                    _trim(drawing, [drawing], trimmed)


def _trim(owner: Any, streams: list[Any], trimmed: dict[tuple[int, int], set[str]]) -> set[str]:
    """Keep only the resources that are named: many programs list a whole file's for each page or drawing.

    Returns the names that are left for an outer drawing's resources to supply.
    """
    from pikepdf import Dictionary

    if owner.is_indirect and owner.objgen in trimmed:
        return trimmed[owner.objgen]
    trimmed[owner.objgen] = missing = set()
    _remove(owner, ["/PieceInfo", "/AF"])
    listed = owner.get("/Resources") if isinstance(owner.get("/Resources"), Dictionary) else Dictionary()
    kinds = {kind: listed[kind] for kind in _RESOURCES if isinstance(listed.get(kind), Dictionary)}
    kept: dict[str, dict[str, Any]] = {kind: {} for kind in kinds}
    waiting, seen = {name for stream in streams for name in _names(stream)}, set()
    while waiting:
        seen.add(name := waiting.pop())
        found = {kind: entries[name] for kind, entries in kinds.items() if name in entries}
        if not found:
            missing.add(name)
        for kind, resource in found.items():
            kept[kind][name] = resource
            for drawing, parts in _drawings(resource):
                waiting |= _trim(drawing, parts, trimmed) - seen
    if kinds:
        owner.Resources = Dictionary(dict(listed.items()) | kept)
    return missing


def _names(stream: Any) -> set[str]:
    """All that looks like a name. A parser would stop at damage that viewers pass over."""
    import pikepdf

    found = set(_NAME.findall(stream.read_bytes(pikepdf.StreamDecodeLevel.specialized)))
    plain = (re.sub(rb"#([0-9a-fA-F]{2})", lambda code: bytes([int(code[1], 16)]), name) for name in found)
    return {name.decode(errors="surrogateescape") for name in plain}


def _drawings(resource: Any) -> Iterator[tuple[Any, list[Any]]]:
    """What may name resources in turn, and its streams: forms, tilings, drawn fonts and soft masks."""
    for each in _entries_of(resource):
        if each.get("/Subtype") == "/Form" or each.get("/PatternType") == 1:
            yield each, [each]
        elif "/CharProcs" in each:
            yield each, _entries(each, "/CharProcs")
        for mask in _entries_of(each.get("/SMask")):
            yield from _drawings(mask.get("/G"))


def _entries_of(value: Any) -> list[Any]:
    from pikepdf import Dictionary, Stream

    return [value] if isinstance(value, Dictionary | Stream) else []


def _copy_form(source: Pdf, pages: list[Any], part: Pdf) -> None:
    pass


def _copy_layers(source: Pdf, pages: list[Any], part: Pdf) -> None:
    pass
