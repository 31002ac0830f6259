"""What a reviewer is shown, and how their answers are taken."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from itertools import islice
from time import time

from docsort.archive import answers, readings
from docsort.archive.documents import UNKNOWN, Document, timestamp
from docsort.errors import ConflictError, DocumentError, FolderError, GoneError, UsageError
from docsort.methods.protocol import CANDIDATES
from docsort.model import Example
from docsort.names import type_name
from docsort.pipeline.correct import GONE, Answer, Corrections
from docsort.pipeline.reclassify import Reclassifier
from docsort.reading.viewing import Mark
from docsort.results import Explanation, LineCheck, Result, Status
from docsort.service.queue import Queue
from docsort.service.waiting_results import WaitingResults
from docsort.sorter.reader import marks
from docsort.workers.tasks import Rank

MOST_GROUPED = 2_000  # The oldest so many take two seconds. Naming their groups makes room for the rest.
MOST_TAUGHT = 20  # Of one answer. More examples of one type slow the model, and add little.
STANDS_SECONDS = 3600  # So long, a second answer to a question is taken for a colleague's who came late.
_AHEAD = 8  # Decided before a reviewer's next ones are picked, beyond those that they ask for.


class Question(StrEnum):
    """Why a document is shown to a person."""

    REVIEW = "review"
    UNKNOWN = "unknown"
    CHECK = "check"


@dataclass(frozen=True)
class Choice:
    """A type that a document may be of, with the id of an example to compare it with."""

    type: str
    belief: float | None
    example: str | None


@dataclass(frozen=True)
class Grounds:
    """What a reviewer needs in order to judge a document."""

    pages: int
    choices: list[Choice]
    found: tuple[str, ...]
    missing: tuple[str, ...]
    fixed_lines: tuple[LineCheck, ...]
    marks: list[Mark]


class Reviews:
    """Serves reviewers the next documents, the grounds for each, and groups of new ones. Thread-safe."""

    def __init__(self, reclassifier: Reclassifier) -> None:
        self._reclassifier, self._classifier = reclassifier, reclassifier.classifier
        self._folder, self._archive = reclassifier.folder, reclassifier.archive
        self.corrections, self.queue = Corrections(reclassifier), Queue(reclassifier.folder)
        self.results = WaitingResults(reclassifier, self.queue)
        self._examples = lru_cache(1)(lambda revision: self._classifier.types())
        self._grouped: tuple[object, list[tuple[str, list[Document]]]] = None, []
        self._grouping = threading.Lock()

    def types(self) -> dict[str, list[Example]]:
        """Return each type's examples, also for a type that only rules describe."""
        described: dict[str, list[Example]] = {name: [] for name in self._classifier.described_types()}
        return described | self._examples(self._classifier.model.revision())

    def get(self, id: str) -> Document:
        """Return the document with this id, if its file is in the sorted folder."""
        document = self._archive.get(id)
        if not (document and self._folder.is_as_recorded(document)):
            raise GoneError(GONE)
        return document

    def question(self, document: Document) -> Question:
        """Return what a person is asked about a document."""
        result = self.results.result(document)
        if document.type:
            return Question.CHECK
        return Question.UNKNOWN if (result or document).status == UNKNOWN else Question.REVIEW

    def next(self, reviewer: str, keep: Sequence[str], skip: Sequence[str], count: int) -> list[Document]:
        """Return a reviewer's next documents, without those that the last answer has made clear."""
        if count:
            coming = list(islice(self.queue.free(reviewer, keep, skip), count + _AHEAD))
            with suppress(FolderError):
                self.results.decide(coming, Rank.AWAITED, reviewer)
        return self.queue.take(reviewer, keep, skip, count)

    def grounds(self, document: Document) -> tuple[Result, Grounds]:
        """Return a document's result and its grounds, as the model sees it now."""
        model = self._classifier.reader.model()
        [(reading, found)] = self._reclassifier.decide(model, [document], Rank.AWAITED, grounds=True)
        beliefs = {each.type: each.belief for each in found.result.candidates}
        rejected = answers.rejected_types(self._archive, document.content)
        likeliest = dict.fromkeys([document.type, found.result.best, *beliefs])
        types = [type for type in likeliest if type and type not in rejected][:CANDIDATES]
        choices = [Choice(type, beliefs.get(type), self._nearest_example(type, found)) for type in types]
        pages = reading.pages if reading else int(found.result.status is Status.BLANK)
        shown = marks(reading, found) if reading else []
        grounds = Grounds(pages, choices, found.found, found.missing, found.fixed_lines, shown)
        return replace(found.result, path=None), grounds

    def thumbnail(self, document: Document) -> bytes:
        """Return a small JPEG of a document."""
        [reading] = self._reclassifier.read([document])
        if isinstance(reading, DocumentError):
            raise GoneError(f"The file {reading}")
        return reading.thumbnail

    def groups(self) -> list[tuple[str, list[Document]]]:
        """Return the groups of unknown documents, each with a suggested name and its most typical first."""
        with self._grouping:
            waiting = self.queue.waiting().values()
            new = [each for each in waiting if self.question(each) is Question.UNKNOWN][:MOST_GROUPED]
            if ([each.id for each in new], taken := list(self.types())) != self._grouped[0]:
                extractor = self._classifier.reader.model().extractor
                cached = (
                    (each, readings.cached_reading(self._archive, each.content, extractor)) for each in new
                )
                read = [(document, reading.features) for document, reading in cached if reading]
                proposals = self._classifier.reader.group([each for _, each in read], taken) if read else []
                groups = [
                    (each.name, [read[k][0] for own in each.documents for k in own]) for each in proposals
                ]
                key = [document.id for document, _ in read], taken
                self._grouped = key, sorted(groups, key=lambda group: -len(group[1]))
            return self._grouped[1]

    def answer(
        self, ids: Sequence[str], type: str | None, others: Sequence[str] = (), overrule: bool = False
    ) -> Answer:
        """File documents under a type, or set them aside. Of many, a spread from first to last is taught.

        `others` are not of that type. Unless `overrule`, a colleague's recent answer to a question stands.
        """
        ids, name = list(dict.fromkeys(ids)), None if type is None else type_name(type)
        if (others and not name) or set(ids) & set(others):
            raise UsageError('"not" needs a type, and documents other than those that are of it.')
        chosen = {ids[round(k * (len(ids) - 1) / (MOST_TAUGHT - 1))] for k in range(MOST_TAUGHT) if ids}
        found = {id: self._archive.get(id) for id in [*ids, *others]}
        answer = self.corrections.correct(
            [each for id in ids if (each := found[id])],
            name,
            others=[each for id in dict.fromkeys(others) if (each := found[id])],
            teaches=lambda each: each.id in chosen or bool(each.type),
            check=lambda each: None if overrule else self._check_unanswered(each, name),
        )
        answer.passed |= {id: GoneError(GONE) for id, each in found.items() if not each}
        if not answer.documents:
            raise next(iter(answer.passed.values()), UsageError("Name at least one document."))
        return answer

    def _check_unanswered(self, document: Document, type: str | None) -> None:
        """Refuse a document that was asked about, if a person has just answered it, or a copy otherwise."""
        copies = [
            each for each in self._archive.with_content(document.content) if each.type not in (None, type)
        ]
        for each in (
            each for each in [document, *copies] if each.answer and each.is_decided and not each.is_waiting
        ):
            before, answered = answers.before_answer(self._archive, each)
            was_asked = before.is_waiting or (
                before.is_unchecked and self._folder.audit_log.find(each.content)
            )
            if was_asked and answered > timestamp(time() - STANDS_SECONDS):
                raise ConflictError(
                    "Somebody else has just answered that document, and their answer stands. "
                    'To change it, undo it or send "overrule": true.'
                )

    def _nearest_example(self, type: str, found: Explanation) -> str | None:
        own = self.types().get(type, [])
        nearest = next((each.name for each in found.nearest if each.type == type), None)
        return next((each.id for each in own if each.name == nearest), own[0].id if own else None)
