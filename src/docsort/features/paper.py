"""How large a page is on paper, as far as its file can be believed."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from docsort.reading.decoding import Scale

Size = tuple[float, float]

PAPERS: dict[str, Size] = {
    "A3": (297, 420),
    "A4": (210, 297),
    "A5": (148, 210),
    "A6": (105, 148),
    "Letter": (215.9, 279.4),
    "Legal": (215.9, 355.6),
    "Tabloid": (279.4, 431.8),
    "Ledger": (279.4, 431.8),
    "Executive": (184.2, 266.7),
    "B4": (250, 353),
    "B5": (176, 250),
    "DL": (110, 220),
    "A0": (841, 1189),
    "A1": (594, 841),
    "A2": (420, 594),
    "A7": (74, 105),
}
SCREEN_DPI = 97  # Programs that do not know the resolution write 1, 72 or 96. Scanners start at 100.
SAME_SHAPE = 0.015  # Half the gap between Letter and a camera's 4 by 3.
_OFFICE = ("A4", "Letter")


def credible_scale(scale: Scale | None) -> Scale | None:
    """Return the scale that a file states, or None if it is not credible.

    A screen's resolution counts only where it gives exactly a sheet of office paper.
    """
    if scale is None or scale.scanned_dpi is None or scale.scanned_dpi > SCREEN_DPI:
        return scale
    return scale if any(misfit(scale.size_mm, PAPERS[name]) < SAME_SHAPE for name in _OFFICE) else None


def misfit(size: Size, paper: Size) -> float:
    """Return the share by which a size's worse side differs from a paper's, whichever way the page lies."""
    return max(abs(side / wanted - 1) for side, wanted in zip(sorted(size), sorted(paper), strict=True))


def same_shape(size: Size, paper: Size) -> bool:
    """Return whether a size has the proportions of a paper, whichever way it lies."""
    return abs(max(size) / min(size) * min(paper) / max(paper) - 1) < SAME_SHAPE


def likely_paper(size: Size) -> str | None:
    """Return "A4" or "Letter" if a size has the proportions of that paper, or else None."""
    return next((name for name in _OFFICE if same_shape(size, PAPERS[name])), None)
