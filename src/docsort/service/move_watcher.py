"""Notices what people do to the sorted folder in a file manager, and has the model learn their decisions."""

import logging
import time
from collections.abc import Callable

from docsort.archive.folder import SortedFolder
from docsort.archive.listing import Differences
from docsort.archive.notes import passed_over
from docsort.pipeline.correct import Corrections

THOROUGH_SECONDS = 3600  # Between two looks at every file, which alone notice one that was edited in place.

log = logging.getLogger(__name__)


class MoveWatcher:
    """Looks at a sorted folder again and again, for one thread. It calls `on_decisions` after teaching."""

    def __init__(
        self, folder: SortedFolder, corrections: Corrections, on_decisions: Callable[[], None]
    ) -> None:
        self._folder, self._corrections, self._on_decisions = folder, corrections, on_decisions
        self._last_found = Differences()
        self._next_thorough = 0.0
        self._taught_to = -1  # The number of an event.
        self._logged: set[str] = set()

    def look(self) -> bool:
        """Record and learn what has changed, and return whether that was real work.

        It waits until the differences are the same at two looks, so that it never sees half of a large move.
        """
        is_thorough = time.monotonic() >= self._next_thorough and self._folder.archive.exists
        found = self._folder.differences(is_thorough)
        at_rest, self._last_found = found.at_rest_since(self._last_found), found
        if at_rest is not None:
            self._folder.refresh(found=at_rest)
            self._next_thorough = time.monotonic() + THOROUGH_SECONDS if is_thorough else self._next_thorough
        if at_rest:
            notes = passed_over(self._folder, [])
            for note in (each for each in notes if each not in self._logged):
                log.info("%s", note)
            self._logged = set(notes)
        self._teach()
        return at_rest is not None and (is_thorough or bool(at_rest))

    def _teach(self) -> None:
        """Teach the decisions that any process has recorded, if a person has acted since the last time."""
        archive = self._folder.archive
        last = archive.last_event()
        if archive.query("SELECT 1 FROM events WHERE number > ? AND by = 'person' LIMIT 1", self._taught_to):
            for each in self._corrections.teach(self._corrections.unlearned()):
                log.info("%s: %s", each.path, each.error or f"{each.change} as an example of {each.type}.")
            self._on_decisions()
        self._taught_to = last
