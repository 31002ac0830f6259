"""One error for all that libraries raise on a damaged file."""

from collections.abc import Iterator
from contextlib import contextmanager

from docsort.errors import DocumentError
from docsort.reading import limits


@contextmanager
def damage_named(*unrelated: type[Exception]) -> Iterator[None]:
    passing: tuple[type[Exception], ...] = (DocumentError, MemoryError, *unrelated)
    try:
        yield
    except passing:
        raise
    except Exception as error:  # A damaged file may hold any kind of value in any place.
        raise DocumentError(limits.CUT_OFF) from error
