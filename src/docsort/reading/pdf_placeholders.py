"""Refuses PDFs whose pages are only a notice in place of the content."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from docsort.errors import DocumentError

if TYPE_CHECKING:
    from pikepdf import Pdf

_DYNAMIC = re.compile(rb"<dynamicRender\s*>\s*required")


def refuse_placeholder(pdf: pdfium.PdfDocument, described: Callable[[], Pdf]) -> None:
    """Raise `DocumentError` for a portfolio or a dynamic XFA form.

    A static XFA form, and a PDF that merely has attachments, have their content on their pages.
    """
    form = pdf.get_formtype()
    if form == raw.FORMTYPE_XFA_FULL or (form == raw.FORMTYPE_XFA_FOREGROUND and _is_dynamic(described())):
        raise DocumentError(
            "is a dynamic XFA form, whose pages are only a notice. "
            "Open it in Adobe Reader, and print it to a PDF."
        )
    if pdf.count_attachments() and "/Collection" in described().Root:
        raise DocumentError(
            "is a PDF portfolio, whose pages are only a cover. Save the files in it, and name those."
        )


def _is_dynamic(pdf: Pdf) -> bool:
    """Say whether an XFA form without the NeedsRendering flag is dynamic by its own settings.

    A static form repeats its fields on its pages, so one that has such fields is never dynamic.
    """
    from pikepdf import Array, Stream

    form = pdf.Root.AcroForm
    if len(form.get("/Fields", ())):
        return False
    packets = form.XFA.as_list() if isinstance(form.XFA, Array) else [form.XFA]
    return any(_DYNAMIC.search(packet.read_bytes()) for packet in packets if isinstance(packet, Stream))
