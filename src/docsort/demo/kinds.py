"""The demo's document types, by name."""

from collections.abc import Callable
from random import Random

from PIL import Image

from docsort.demo import bills, forms, slips
from docsort.demo.scanner import scan
from docsort.demo.sheet import Sheet, to_pdf
from docsort.errors import UsageError

_DRAWINGS: dict[str, Callable[[int], list[Sheet]]] = {
    "form-de": lambda seed: forms.return_form(Random(seed), forms.GERMAN),
    "form-en": lambda seed: forms.return_form(Random(seed), forms.ENGLISH),
    "form-fr": lambda seed: forms.return_form(Random(seed), forms.FRENCH),
    "hotel-bill": lambda seed: bills.hotel_bill(Random(seed), layout=seed),
    "parking-ticket": lambda seed: slips.parking_ticket(Random(seed)),
    "receipt-grocer": lambda seed: slips.grocer(Random(seed)),
    "receipt-hardware": lambda seed: slips.hardware(Random(seed)),
    "water-bill": lambda seed: bills.water_bill(Random(seed)),
}

UNTAUGHT: str = "water-bill"
TAUGHT: tuple[str, ...] = tuple(kind for kind in _DRAWINGS if kind != UNTAUGHT)


def draw_pdf(kind: str, seed: int) -> bytes:
    """Return a clean document of a demo type, as a PDF with a text layer."""
    if kind not in _DRAWINGS:
        raise UsageError(f"The demo has no type {kind!r}. Choose one of: {', '.join(_DRAWINGS)}.")
    return to_pdf(_DRAWINGS[kind](seed))


def draw_scan(kind: str, seed: int) -> list[Image.Image]:
    """Return the pages of the document that `draw_pdf` draws, as degraded grey scans."""
    return scan(draw_pdf(kind, seed), seed, faded=kind == "parking-ticket")
