"""Runs jobs in the background. Trouble is shown and tried again, and never ends the service."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from docsort.errors import DocsortError
from docsort.inputs.hot_folder import RETRY_SECONDS

_REST = 50  # Times as long as a round took, so that a large or slow folder is looked at less often.
_LONGEST_REST = 30

log = logging.getLogger(__name__)


class Background:
    """Repeats jobs, each in a thread of its own, and keeps the problems that they have."""

    def __init__(self) -> None:
        self._problems: dict[object, str] = {}
        self._wakers: list[threading.Event] = []
        self._stopped = False

    @property
    def problems(self) -> list[str]:
        """What keeps failing, in a sentence each."""
        return sorted(set(self._problems.copy().values()))

    def start(
        self, job: Callable[[], bool | None], pause: float, wake: threading.Event | None = None
    ) -> None:
        """Repeat a job: at once if it returns True, and else after a pause, which `wake` cuts short."""
        self._wakers.append(wake := wake or threading.Event())

        def repeat() -> None:
            while not self._stopped:
                wake.clear()
                began, rest = time.monotonic(), float(RETRY_SECONDS)
                with self.guarded(job):
                    rest = 0 if job() else max(pause, min(_REST * (time.monotonic() - began), _LONGEST_REST))
                wake.wait(rest)

        threading.Thread(target=repeat, daemon=True).start()

    def stop(self) -> None:
        """End each job after its present round."""
        self._stopped = True
        for wake in self._wakers:
            wake.set()

    def solved(self, subject: object) -> None:
        """Drop the problem with a job or a file."""
        self._problems.pop(subject, None)

    @contextmanager
    def guarded(self, subject: object) -> Iterator[None]:
        """Keep the block's error as the problem with `subject`, and log it if it is new."""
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
    """Return a report of an unexpected error, without its own words, which might quote a document."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"docsort met a fault ({type(error).__name__} in {place.name}:{place.lineno}). Please report it."
