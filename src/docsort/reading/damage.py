"""One error for all that libraries raise on a damaged file."""

from collections.abc import Iterator
from contextlib import contextmanager

from docsort.errors import DocumentError
from docsort.reading import limits


@contextmanager
def damage_named(*unrelated: type[Exception], message: str = limits.CUT_OFF) -> Iterator[None]:
    """Raise any error but the `unrelated` ones as a `DocumentError` with this message."""
    passing: tuple[type[Exception], ...] = (DocumentError, MemoryError, *unrelated)
    try:
        yield
    except passing:
        raise
    except Exception as error:  # A damaged file may hold any kind of value in any place.
        raise DocumentError(message) from error
