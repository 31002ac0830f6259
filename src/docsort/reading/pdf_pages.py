"""Copying a PDF's pages, and cutting the links by which the other pages would come along."""

import io
import re
import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import filterfalse, groupby
from typing import Any, BinaryIO

import pikepdf
from pikepdf import Array, Dictionary, Pdf, Stream

from docsort.errors import DocumentError
from docsort.reading import limits
from docsort.reading.pdf import PdfDecoder

# pikepdf keeps in memory all that it has copied from a file, so after this much the file is opened afresh.
HELD_BYTES = 20_000_000

_PAGE_KEYS = re.compile("/(Type|Parent|Resources|Contents|.*Box|Rotate|UserUnit|Group|Annots)")
_LINK_KEYS = re.compile("/(S|D|URI)")
_FORM_KEYS = re.compile("/(DA|DR|Q|NeedAppearances)")
_FORM_ASIDE = "/FormSettings"
_RESOURCES = ("/XObject", "/Font", "/Pattern", "/Shading", "/ExtGState", "/Properties")
_NAME = re.compile(rb"/[^\s\0/<>\[\](){}%]*")
_STRAY_HASH = re.compile(rb"#(?!(?!00)[0-9a-fA-F]{2})")  # qpdf holds it as a zero, and will not parse it.
_Trimmed = dict[tuple[int, int], set[bytes]]  # What `_trim` returned for each object.


class PdfPages:
    """An open PDF whose pages can be copied."""

    suffix = ".pdf"

    def __init__(self, file: BinaryIO, size: int) -> None:
        # The two libraries repair damage differently, and the numbers must mean the pages that were read.
        with closing(PdfDecoder(file, size)) as decoder:
            self._count, file = len(decoder), decoder.file
        limits.check_pages(self._count)
        with limits.damage_named(OSError):
            self._file, self._pdf, self._copied = file, _load(file), 0
            if len(self._pdf.pages) != self._count:
                raise DocumentError(limits.CUT_OFF)

    def __len__(self) -> int:
        return self._count

    def close(self) -> None:
        """Close the document in pikepdf."""
        self._pdf.close()

    @staticmethod
    def write(pages: Sequence[tuple[PdfPages, int]], file: BinaryIO) -> None:
        """Write pages into one new PDF. Each is given as an open PDF and an index from 0."""
        _write([(source._pdf, index) for source, index in pages], file)
        for source in {source for source, _ in pages}:
            source._copied += file.tell()
            if source._copied > HELD_BYTES:
                source.close()
                source._pdf, source._copied = _load(source._file), 0


def _load(file: BinaryIO) -> Pdf:
    file.seek(0)
    pdf = pikepdf.open(file)
    # pikepdf would copy all of a form's fields once for each page, under new names.
    for form in _at(pdf.Root, "/AcroForm"):
        _keep(form, _FORM_KEYS)
        pdf.Root[_FORM_ASIDE] = pdf.make_indirect(form)
        del pdf.Root["/AcroForm"]
    return pdf


def _write(pages: list[tuple[Pdf, int]], file: BinaryIO) -> None:
    """Write these pages as one PDF.

    All that a page leads to but other pages is copied by pikepdf, which saves only what is still linked.
    """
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
            content := io.BytesIO(),  # qpdf aborts the process if its last flush fails, as on a full disk.
            min_version=max(source.pdf_version for source, _ in pages),
            compress_streams=False,
            stream_decode_level=pikepdf.StreamDecodeLevel.none,
            fix_metadata_version=False,
            deterministic_id=True,
        )
    file.write(content.getbuffer())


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
    if owner.is_indirect and owner.objgen in trimmed:
        return trimmed[owner.objgen]
    trimmed[owner.objgen] = missing = set()
    _remove(owner, "/PieceInfo", "/AF")
    listed = {kind: entries for each in _at(owner, "/Resources") for kind, entries in each.items()}
    kept = {kind: Dictionary() for kind in _RESOURCES if _dictionaries([listed.get(kind)])}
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
    """Yield what may name resources in turn, with its streams: forms, tilings, drawn fonts and soft masks."""
    for each in _at(holder, key):
        if each.get("/Subtype") == "/Form" or each.get("/PatternType") == 1:
            yield each, [each]
        elif "/CharProcs" in each:
            yield each, _within(each, "/CharProcs")
        for mask in _at(each, "/SMask"):
            yield from _drawings(mask, "/G")


def _trim_fields(part: Pdf) -> list[Any]:
    """Cut the form fields' links to other pages, and return the top fields.

    A field brings its family from all pages, and a signature the whole file.
    """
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
    """Return the dictionary or stream under a key, or those of an array there."""
    value = holder.get(key)
    return _dictionaries(value if isinstance(value, Array) else [value])


def _within(holder: Any, key: str) -> list[Any]:
    return [value for each in _at(holder, key) for value in _dictionaries(each.values())]


def _dictionaries(values: Iterable[Any]) -> list[Any]:
    return [value for value in values if isinstance(value, Dictionary) or _is_stream(value)]


def _is_stream(value: Any) -> bool:
    return isinstance(value, Stream)


def _keep(holder: Any, keys: re.Pattern[str]) -> None:
    _remove(holder, *filterfalse(keys.fullmatch, holder.keys()))


def _remove(holder: Any, *keys: str) -> None:
    for key in keys:
        if key in holder:
            del holder[key]
