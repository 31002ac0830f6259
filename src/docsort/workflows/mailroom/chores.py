"""Work that goes on in the background. Trouble is shown and tried again, and never ends the service."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from docsort.errors import DocsortError

RETRY_SECONDS = 5
_REST = 50  # Times as long as a round took, so that a large or slow folder is looked at less often.
_LONGEST_REST = 30

log = logging.getLogger(__name__)


class Chores:
    def __init__(self) -> None:
        self._problems: dict[object, str] = {}
        self._wakers: list[threading.Event] = []
        self._stopped = False

    @property
    def problems(self) -> list[str]:
        return sorted(set(self._problems.copy().values()))

    def start(self, chore: Callable[[], bool | None], pause: float) -> threading.Event:
        """It is run again at once if it returns True, and else after a pause, which the event cuts short."""
        self._wakers.append(wake := threading.Event())

        def repeat() -> None:
            while not self._stopped:
                wake.clear()
                began, rest = time.monotonic(), float(RETRY_SECONDS)
                with self.guarded(chore):
                    rest = (
                        0 if chore() else max(pause, min(_REST * (time.monotonic() - began), _LONGEST_REST))
                    )
                wake.wait(rest)

        threading.Thread(target=repeat, daemon=True).start()
        return wake

    def stop(self) -> None:
        self._stopped = True
        for wake in self._wakers:
            wake.set()

    def solved(self, subject: object) -> None:
        self._problems.pop(subject, None)

    @contextmanager
    def guarded(self, subject: object) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            message = str(error) if isinstance(error, DocsortError | OSError) else fault(error)
            if not self._stopped and message not in self.problems:
                log.error("%s", message)
            self._problems[subject] = message
        else:
            self.solved(subject)


def fault(error: Exception) -> str:
    """Without the error's own words, which might quote a document."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"docsort met a fault ({type(error).__name__} in {place.name}:{place.lineno}). Please report it."
