"""Applies a person's word on documents: moves them, teaches the model, and takes an answer back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import batched

from docsort.archive import answers, filing
from docsort.archive.documents import (
    ACCEPTED,
    ASIDE,
    PERSON,
    REVIEW,
    UNKNOWN,
    Document,
    Hold,
    Kind,
    folder_for,
)
from docsort.errors import ConflictError, DocsortError, DocumentError, FolderError, GoneError, ModelError
from docsort.model import Change
from docsort.names import is_variant, type_name
from docsort.pipeline.reclassify import AT_ONCE, Reclassifier
from docsort.results import Reading
from docsort.sorter import jobs as work
from docsort.sorter.learning import Learned, keep

GONE = "That document is no longer in the sorted folder."


@dataclass
class Answer:
    """What came of a person's word. `passed` has the error for each document that was left as it was."""

    type: str | None
    id: int | None = None
    documents: list[Document] = field(default_factory=list)
    passed: dict[str, DocsortError] = field(default_factory=dict)
    learned: list[Learned] = field(default_factory=list)


class Corrections:
    """Carries out people's decisions in one sorted folder. Thread-safe.

    The file moves first, and the decision is stored with it. The model then learns each stored decision once,
    so a kill between the two loses nothing.
    """

    def __init__(self, reclassifier: Reclassifier) -> None:
        self._reclassifier, self._classifier = reclassifier, reclassifier.classifier
        self._folder, self._archive = reclassifier.folder, reclassifier.archive
        self._model = reclassifier.classifier.model
        self._in_hand: set[str | None] = set()  # The decisions that a running `correct` is about to teach.

    def correct(
        self,
        documents: Sequence[Document],
        type: str | None,
        *,
        tray: str = ASIDE,
        others: Sequence[Document] = (),
        teaches: Callable[[Document], bool] = lambda _: True,
        check: Callable[[Document], None] = lambda _: None,
    ) -> Answer:
        """File documents under a type, or with none in a tray, and teach that. `others` are not of the type.

        `check` may refuse a document, as it is by then, with a `ConflictError`.
        """
        answer = Answer(None if type is None else type_name(type))
        self._folder.catch_up(tray, answer.type)
        for document, is_other in [
            *((each, False) for each in documents),
            *((each, True) for each in others),
        ]:
            try:
                with self._archive.locked():
                    before = self._folder.locate(document)
                    if before.gone:
                        raise GoneError(GONE)
                    check(before)
                    number = answer.id or self._archive.last_event() + 1
                    if is_other:
                        after = self._rejected(before, answer.type, number)
                    else:
                        after = answers.decided(
                            self._archive, before, ACCEPTED if type else tray, answer.type, number
                        )
                        after = after if teaches(before) else replace(after, decision=None)
                    after = self._move(before, replace(after, folder=_home(before, after)), Kind.ANSWERED)
                    self._in_hand.add(after.decision)
                    answers.reject(self._archive, after, answer.type if is_other else before.type)
            except (GoneError, ConflictError, FolderError) as error:
                answer.passed[document.id] = error
            else:
                answer.id = number
                answer.documents.append(after)
        to_teach = [
            each for each in answer.documents if each.decision and (each.type == answer.type or not each.type)
        ]
        try:
            answer.learned += self.teach(to_teach, is_explicit=True)
        except ModelError as error:  # The files have moved, and the decisions wait in the archive.
            answer.learned.append(Learned(None, answer.type or "", None, str(error)))
        finally:
            self._in_hand -= {each.decision for each in answer.documents}
        return answer

    def unlearned(self) -> list[Document]:
        """Return the documents whose decision the model has not learned, in the order of the decisions."""
        with self._archive.locked():
            found = answers.unlearned(self._archive, self._model.learned_decisions())
            return [each for each in found if each.decision not in self._in_hand]

    def teach(self, documents: Sequence[Document], is_explicit: bool = False) -> Iterator[Learned]:
        """Have the model learn each document's decision. A move does not teach what it was told to forget."""
        if documents:
            self._model.add_sorted_folder(self._folder.root, is_latest=False)
        for some in batched(documents, AT_ONCE * self._classifier.jobs, strict=False):
            read = iter(self._reclassifier.read([each for each in some if each.type]))
            for document in some:
                reading = next(read) if document.type else None
                with self._archive.locked():
                    [now] = self._archive.documents("number = ?", document.number)
                    is_current = now.decision == document.decision and now.content == document.content
                    learned = self._learn(now, reading, is_explicit) if is_current else None
                    if learned and learned.change in (Change.MOVED, Change.REMOVED) and now.answer:
                        self._recheck_earlier_answer(now)
                if learned:
                    yield learned

    def undo(self, answer: int | None = None) -> list[Document]:
        """Take back an answer, by default the latest, and return its documents.

        What docsort has filed on the strength of it is marked, to be decided again.
        """
        archive = self._archive
        with archive.locked():
            self._folder.refresh()
            answer = answer or answers.latest_answer(archive)
            documents = self._undoable(answer)
            assert answer
            pairs = [(each, answers.before_answer(archive, each)[0]) for each in documents]
            keys = [now.decision for now, earlier in pairs if now.decision != earlier.decision]
            # First, so that nothing is filed by the old model once the filings are marked.
            if learned := self._model.learned_decisions().intersection(keys):
                self._model.unlearn(learned)
                answers.mark_for_recheck(archive, answer, documents[0].type)
            try:
                return [self._restore(now, earlier, answer, len(pairs) == 1) for now, earlier in pairs]
            finally:  # An answer that had removed an example, or that could not be taken back, is taught.
                ids = {each.id for each in documents}
                list(self.teach([each for each in self.unlearned() if each.id in ids]))

    def _undoable(self, answer: int | None) -> list[Document]:
        """Return the documents of an answer, without those that the model was taught otherwise since."""
        documents = self._archive.documents("answer = ?", answer)
        if not documents:
            raise GoneError("There is no such answer left to undo. To change a document's type, refile it.")
        retaught = [each for each in documents if self._is_retaught(each)]
        for document in retaught:
            self._archive.save(document, replace(document, answer=None))
        if len(retaught) == len(documents):
            raise ConflictError("Somebody has taught that document another type since, so it stays as it is.")
        return [each for each in documents if each not in retaught]

    def _rejected(self, document: Document, type: str | None, answer: int) -> Document:
        """Return a document as it is once a person has said that it is not of this type."""
        if document.type == type:
            return answers.decided(self._archive, document, REVIEW, None, answer)
        return replace(document, answer=answer)

    def _move(self, before: Document, after: Document, kind: Kind, cause: int | None = None) -> Document:
        if self._archive.is_copy:
            raise FolderError(
                f"{self._folder.root}: is read-only. Change its permissions, or work on a copy."
            )
        try:
            return filing.move(self._archive, filing.Filing(before, after, kind, PERSON, cause))
        except DocumentError as error:
            raise FolderError(f"{self._archive.path_of(before)}: {error}") from error

    def _learn(
        self, document: Document, reading: Reading | DocumentError | None, is_explicit: bool
    ) -> Learned | None:
        """Apply one decision to the model. One that cannot be learned is reported once."""
        model, key, item = self._model, document.decision or "", self._reclassifier.input_of(document)
        if not (document.type and reading):
            if document.status in (UNKNOWN, ASIDE):  # To the audit, that means "of no known type".
                self._folder.audit_log.disown(document.content)
            lost = model.withdraw(key, document.content)
            return Learned(item.path, lost, Change.REMOVED) if lost else None
        if not is_explicit and model.is_forgotten(document.content, document.type):
            model.pass_over(key)
            return None
        try:
            if isinstance(reading, DocumentError):
                raise reading
            read = work.Extracted(reading.content, reading.features)
            change = keep(
                model, self._classifier.settings(), reading.extractor, document.type, item, read, key
            )
        except DocumentError as error:
            if document.content and self._archive.is_in_place(document):  # Else it may be read next time.
                model.pass_over(key)
            return Learned(item.path, document.type, None, work.failure(error).reason)
        return Learned(item.path, document.type, change)

    def _recheck_earlier_answer(self, document: Document) -> None:
        """Mark what docsort has filed because of the answer that a document's latest one replaces."""
        earlier, _ = answers.before_answer(self._archive, document)
        if earlier.answer:
            answers.mark_for_recheck(self._archive, earlier.answer, earlier.type)

    def _is_retaught(self, document: Document) -> bool:
        """Return whether the model was taught another type for a document after it had learned its answer."""
        example = self._model.find(document.content)
        is_other = example and document.type and example.type != document.type
        return bool(is_other and document.decision in self._model.learned_decisions())

    def _restore(self, document: Document, earlier: Document, answer: int, is_alone: bool) -> Document:
        """Put a document back as it was before its answer, in the archive and in the audit."""
        archive, type = self._archive, self._model.types().get(earlier.type or "", earlier.type)
        after = replace(
            earlier,
            name=earlier.name if is_variant(document.name, earlier.name) else document.name,
            folder=earlier.folder if type == earlier.type else folder_for(ACCEPTED, type),
            type=type,
            content=document.content,
            size=document.size,
            modified=document.modified,
            gone=document.gone,
            hold=earlier.hold or (Hold.UNDONE if is_alone and earlier.is_waiting else None),
            recheck=earlier.recheck
            or (earlier.is_filed_by_docsort and answers.has_undo_since(archive, answer)),
        )
        if after.folder == document.folder:
            after = replace(after, name=document.name)
        if after.type and after.decision and not document.type:  # The answer had removed its example.
            after = replace(after, decision=answers.next_decision(archive, after))
        after = self._move(document, after, Kind.UNDONE, answer)
        answers.withdraw_rejections(archive, after.content, answer)
        filed = [each for each in archive.with_content(after.content) if each.is_unchecked]
        if filed and self._folder.audit_log.find(after.content) and not self._model.find(after.content):
            self._folder.audit_log.reopen(after.content, archive.path_of(filed[0]))
        return after


def _home(before: Document, after: Document) -> str:
    """Return the folder for a document's new state. One that lies in such a folder already stays."""
    name = folder_for(after.status, after.type)
    is_unchanged = (before.status, before.type, before.decision) == (after.status, after.type, after.decision)
    top, *below = before.folder.split("/")
    is_there = name == top or (name in below and before.type == after.type and not top.startswith("_"))
    return before.folder if is_unchanged or is_there else name
