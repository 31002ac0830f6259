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
    """macOS hands over accents apart from their letters."""
    return unicodedata.normalize("NFC", text)


def type_name(text: str) -> str:
    """The one spelling of a type's name."""
    name = composed(text).strip()
    if not name:
        raise UsageError("A type's name cannot be empty. Give it one, such as 'invoice'.")
    if len(name) > MAX_TYPE_LENGTH:
        raise UsageError(f"The type name {name[:30]!r}... is over {MAX_TYPE_LENGTH} characters. Shorten it.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise UsageError(f"The type name {name!r} holds control characters or undecodable bytes. Retype it.")
    return name


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def listed(names: Iterable[str], word: str = "and") -> str:
    """For a sentence, in which more than five would not read well."""
    *first, last = sorted(names)
    if len(first) >= 5:
        first, last = first[:4], f"{len(first) - 3} others"
    return f"{', '.join(first)} {word} {last}" if first else last


def folder_name(type: str) -> str:
    """One path component for each type. A name too long for that is cut, and ends in a digest."""
    name = _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", type)
    if 0 < len(os.fsencode(name)) <= _MAX_BYTES:
        return name
    mark = "%~" + hashlib.sha256(os.fsencode(type)).hexdigest()[:16]
    return _clip(name, _MAX_BYTES - len(mark)) + mark


def type_of_folder(name: str) -> str:
    """Reverses `folder_name`, unless that had to cut. Any other name is taken as it is."""
    type = re.sub(r"%([0-7][0-9A-F])", lambda match: chr(int(match[1], 16)), name)
    return type if folder_name(type) == name else name


def numbered(name: str, number: int) -> str:
    """scan.pdf, scan (2).pdf, scan (3).pdf and so on."""
    stem, extension = _split(name)
    return name if number == 1 else f"{_fit(stem, extension)} ({number}){extension}"


def part_stem(name: str, pages: Sequence[int]) -> str:
    """scan_0003-0004, for pages 3 to 4 of scan.pdf."""
    mark = "_" + "-".join(f"{page:04}" for page in sorted({pages[0], pages[-1]}))
    return _fit(_split(name)[0], f"{mark}.pdf") + mark


def family(name: str) -> str:
    """What a name has in common with its numbered variants."""
    stem, extension = _split(name)
    return _fit(stem, extension) + extension


def families(name: str) -> dict[str, int]:
    """The families that a filed name may come from, each with the name's number in it."""
    stem, extension = _split(name)
    variant = re.fullmatch(r"(.*) \(([1-9][0-9]*)\)", stem, re.DOTALL)
    if not variant:
        return {family(name): 1}
    # A name that was numbered in a tray may be numbered again in its type's folder.
    earlier = variant[1] + extension
    return {family(name): 1} | dict.fromkeys([earlier, *families(earlier)], int(variant[2]))


def _split(name: str) -> tuple[str, str]:
    match = re.fullmatch(r"(.+)(\.\w{1,16})", name, re.DOTALL)
    return (match[1], match[2]) if match else (name, "")


def _fit(stem: str, extension: str) -> str:
    return _clip(stem, _MAX_BYTES - _NUMBER_BYTES - len(os.fsencode(extension)))


def _clip(text: str, size: int) -> str:
    while len(os.fsencode(text)) > size:
        text = text[:-1]
    return text
