"""What a reviewer is shown: the next documents, the grounds for each, and groups of new ones."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from docsort.errors import FolderError, GoneError
from docsort.methods.protocol import CANDIDATES
from docsort.reading.sources import as_input
from docsort.reading.viewing import Mark
from docsort.results import Explanation, LineCheck
from docsort.sorter.jobs import BLANK
from docsort.sorter.sorter import Sorter
from docsort.sorter.studies import marks
from docsort.workers.pool import Rank
from docsort.workflows.mailroom.catalogue import Catalogue
from docsort.workflows.mailroom.clerk import Clerk
from docsort.workflows.mailroom.queue import GONE, Item, Kind, Queue, State

MOST_GROUPED = 2_000  # The oldest so many take two seconds. Naming their groups makes room for the rest.
_AHEAD = 8  # Decided before a reviewer's next ones are picked, beyond those that they ask for.


@dataclass(frozen=True)
class Choice:
    type: str
    belief: float | None
    example: str | None  # The id of one to compare with: the nearest, if that is known.


@dataclass(frozen=True)
class Grounds:
    pages: int
    choices: list[Choice]
    found: tuple[str, ...]
    missing: tuple[str, ...]
    fixed_lines: tuple[LineCheck, ...]
    marks: list[Mark]


class Desk:
    def __init__(self, sorter: Sorter, catalogue: Catalogue, queue: Queue, clerk: Clerk) -> None:
        self._studies, self._catalogue, self._queue, self._clerk = sorter.studies, catalogue, queue, clerk
        self._grouped: tuple[object, list[tuple[str, list[Item]]]] = None, []
        self._grouping = threading.Lock()

    def next(self, reviewer: str, keep: Sequence[str], skip: Sequence[str], count: int) -> list[Item]:
        """Nobody is asked about what the last answer has made clear."""
        if count:
            coming = list(islice(self._queue.free(reviewer, keep, skip), count + _AHEAD))
            with suppress(FolderError):
                self._clerk.decide(coming, Rank.AWAITED, reviewer)
        return self._queue.hold(reviewer, keep, skip, count)

    def grounds(self, item: Item) -> Grounds:
        [study] = self._clerk.studies([item])
        found = Explanation(item.result or BLANK)
        if study:
            cases = [(as_input(item.path), study)]
            [found] = self._studies.decide(self._studies.model(), cases, Rank.AWAITED, grounds=True)
            item.result = replace(found.result, path=None)
        beliefs = {each.type: each.belief for each in found.result.candidates}
        types = list(dict.fromkeys(filter(None, [item.filed_as, found.result.best, *beliefs])))[:CANDIDATES]
        choices = [Choice(type, beliefs.get(type), self._example(type, found)) for type in types]
        pages = study.pages if study else int(found.result is BLANK)
        shown = marks(study, found) if study else []
        return Grounds(pages, choices, found.found, found.missing, found.fixed_lines, shown)

    def thumbnail(self, item: Item) -> bytes:
        if study := self._clerk.studies([item])[0]:
            return study.thumbnail
        raise GoneError(item.result.reason if item.result else GONE)

    def groups(self) -> list[tuple[str, list[Item]]]:
        """Each with a suggested name, and its most typical document first."""
        with self._grouping:
            waiting = self._queue.items(State.WAITING)
            new = [item for item in waiting if item.kind is Kind.UNKNOWN and item.content][:MOST_GROUPED]
            if (new, taken := list(self._catalogue.types())) != self._grouped[0]:
                model = self._studies.model()
                shelved = ((item, self._clerk.shelved_study(item, model)) for item in new)
                read = [(item, study.features) for item, study in shelved if study]
                proposals = self._studies.group([features for _, features in read], taken) if read else []
                groups = [
                    (each.name, [read[k][0] for own in each.documents for k in own]) for each in proposals
                ]
                key = [item for item, _ in read], taken
                self._grouped = key, sorted(groups, key=lambda group: -len(group[1]))
            return self._grouped[1]

    def _example(self, type: str, found: Explanation) -> str | None:
        own = self._catalogue.types().get(type, [])
        nearest = next((each.name for each in found.nearest if each.type == type), None)
        return next((each.id for each in own if each.name == nearest), own[0].id if own else None)
