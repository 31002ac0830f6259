"""The limits on a file, and the errors for a file that is too large or damaged.

Each limit is well above what scanners and phones make.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from docsort.errors import DocumentError

MAX_BYTES = 1_000_000_000
MAX_PAGES = 5_000
MAX_PIXELS = 200_000_000  # A page. A3 at 600 dpi has 70 million.
MAX_SECONDS = 60.0  # A file.

CUT_OFF = "is cut off or damaged. Scan or copy it again."


@contextmanager
def damage_named(*unrelated: type[Exception], message: str = CUT_OFF) -> Iterator[None]:
    """Raise any error but the `unrelated` ones as a `DocumentError` with this message."""
    passing: tuple[type[Exception], ...] = (DocumentError, MemoryError, *unrelated)
    try:
        yield
    except passing:
        raise
    except Exception as error:  # A damaged file may hold any kind of value in any place.
        raise DocumentError(message) from error


def damaged_picture(page: int) -> str:
    """Return the reason for refusing a page whose picture did not decode whole."""
    return f"has a damaged picture on page {page}. Scan or copy it again."


def reason_for_page(page: int, reason: str) -> str:
    """Return a reason for refusing a file as a sentence about one page, which names that page once."""
    return f"Page {page} {reason.replace(f' on page {page}.', '.')}"


def check_bytes(count: int) -> None:
    """Raise `DocumentError` if a file of this size is empty or over `MAX_BYTES`."""
    if count == 0:
        raise DocumentError("is empty. Scan or copy it again.")
    if count > MAX_BYTES:
        raise DocumentError(f"is larger than the limit of {MAX_BYTES // 10**6:,} MB. Split or compress it.")


def check_pages(count: int) -> None:
    """Raise `DocumentError` if a file has no pages, or more than `MAX_PAGES`."""
    if count == 0:
        raise DocumentError("has no pages. Scan or save it again.")
    if count > MAX_PAGES:
        raise DocumentError(f"has more than the limit of {MAX_PAGES:,} pages. Split it.")


def check_pixels(width: int, height: int) -> None:
    """Raise `DocumentError` if an image of this size has more than `MAX_PIXELS`."""
    if width * height > MAX_PIXELS:
        raise DocumentError(
            f"has an image of {width:,} by {height:,} pixels, over the limit of "
            f"{MAX_PIXELS // 10**6} million pixels. Save it at a lower resolution."
        )
