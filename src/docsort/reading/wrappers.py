"""Refusing archives and emails, in which a PDF library would find a member and take it for the whole."""

import re

from docsort.errors import DocumentError

_UNPACK = "Unpack it, and name the files in it."
_EMAIL_HEADER = rb"(?:From|To|Subject|Received|Return-Path|Delivered-To|Message-ID|MIME-Version):"

# How each kind of file starts, what it is, and the way out.
_WRAPPERS = (
    (
        rb"PK(\x03\x04|\x05\x06|\x07\x08)",
        "a ZIP archive or an office file",
        "Unpack it, or save it as a PDF.",
    ),
    (rb".{257}ustar[\0 ]", "a tar archive", _UNPACK),
    (rb"Rar!\x1a\x07", "a RAR archive", _UNPACK),
    (rb"7z\xbc\xaf\x27\x1c", "a 7z archive", _UNPACK),
    (rb"!<arch>\n|07070[127]|\xc7\x71|MSCF\0", "an archive", _UNPACK),
    (rb"\x1f\x8b|BZh[1-9]|\xfd7zXZ\0|\x28\xb5\x2f\xfd", "a compressed file", _UNPACK),
    (
        rb"\xd0\xcf\x11\xe0",
        "an Outlook message or an office file",
        "Save its attachments as files, or save it as a PDF.",
    ),
    (
        # An mbox line, or headers and their folded lines up to one that only an email has.
        rb"(?i)From \S+ |(?:(?:[\w-]+:|[ \t])[^\n]*\n)*" + _EMAIL_HEADER,
        "an email",
        "Save its attachments as files, and name those.",
    ),
)


def refuse_wrapper(head: bytes) -> None:
    """Raise `DocumentError` if a file that starts with these bytes only holds other files."""
    for start, kind, remedy in _WRAPPERS:
        if re.match(start, head, re.DOTALL):
            raise DocumentError(f"is not a PDF or an image, but {kind}. {remedy}")
