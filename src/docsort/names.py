"""Names for types, and for folders and files that are safe on Linux, macOS and Windows."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence

from docsort.errors import UsageError

MAX_TYPE_LENGTH = 100

_MAX_BYTES = 255
_NUMBER_BYTES = len(" (9999999)")
_UNSAFE = re.compile(
    r"""[\x00-\x1f\x7f<>:"/\\|?*] | ^[._] | [. ]\Z
    | %(?=[0-7][0-9a-f]|~)  # It would read as an escape, or as the mark of a shortened name.
    | ^(?=(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³])[ ]*(\.|\Z)).  # Windows devices.
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def composed(text: str) -> str:
    """Return text with each accent joined to its letter. macOS hands them over apart."""
    return unicodedata.normalize("NFC", text)


def type_name(text: str) -> str:
    """Return the one spelling of a type's name, or refuse a name that no type may have."""
    name = composed(text).strip()
    if not name:
        raise UsageError("A type's name cannot be empty. Give it one, such as 'invoice'.")
    if len(name) > MAX_TYPE_LENGTH:
        raise UsageError(f"The type name {name[:30]!r}... is over {MAX_TYPE_LENGTH} characters. Shorten it.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise UsageError(f"The type name {name!r} holds control characters or undecodable bytes. Retype it.")
    return name


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as "2 files"."""
    return f"{count} {noun}{'s' * (count != 1)}"


def listed(names: Iterable[str], word: str = "and") -> str:
    """Return names joined for a sentence. Of more than five, the rest are counted."""
    *first, last = sorted(names)
    if len(first) >= 5:
        first, last = first[:4], f"{len(first) - 3} others"
    return f"{', '.join(first)} {word} {last}" if first else last


def folder_name(type: str) -> str:
    """Return the name of a type's folder. One that is too long is cut, and ends in a hash."""
    name = _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", type)
    if 0 < len(os.fsencode(name)) <= _MAX_BYTES:
        return name
    mark = "%~" + hashlib.sha256(os.fsencode(type)).hexdigest()[:16]
    return _clip(name, _MAX_BYTES - len(mark)) + mark


def type_of_folder(name: str) -> str:
    """Return the type that `folder_name` gives this name. Any other name is taken as it is."""
    type = re.sub(r"%([0-7][0-9A-F])", lambda match: chr(int(match[1], 16)), name)
    return type if folder_name(type) == name else name


def numbered(name: str, number: int) -> str:
    """Return a numbered variant of a name: scan.pdf, scan (2).pdf, scan (3).pdf and so on."""
    stem, extension = _split(name)
    return name if number == 1 else f"{_fit(stem, extension)} ({number}){extension}"


def part_stem(name: str, pages: Sequence[int]) -> str:
    """Return the stem for some pages of a batch, such as scan_0003-0004."""
    mark = "_" + "-".join(f"{page:04}" for page in sorted({pages[0], pages[-1]}))
    return _fit(_split(name)[0], f"{mark}.pdf") + mark


def is_variant(name: str, original: str) -> bool:
    """Return whether a name is the original, or was made from it by numbering it once or more."""
    (stem, extension), (first, first_extension) = _split(composed(name)), _split(composed(original))
    pattern = rf"{re.escape(first)}|{re.escape(_fit(first, extension))}( \([1-9][0-9]*\))+"
    return extension == first_extension and bool(re.fullmatch(pattern, stem))


def folded_stem(name: str) -> str:
    """Return a file's name without its extension, as lower-case words with a space between each two."""
    return " ".join(re.findall(r"[^\W_]+", composed(_split(name)[0]).casefold()))


def _split(name: str) -> tuple[str, str]:
    match = re.fullmatch(r"(.+)(\.\w{1,16})", name, re.DOTALL)
    return (match[1], match[2]) if match else (name, "")


def _fit(stem: str, extension: str) -> str:
    return _clip(stem, _MAX_BYTES - _NUMBER_BYTES - len(os.fsencode(extension)))


def _clip(text: str, size: int) -> str:
    while len(os.fsencode(text)) > size:
        text = text[:-1]
    return text
