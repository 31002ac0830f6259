"""Measuring the misfiling rate on a random share of accepted documents."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from docsort import disk
from docsort.errors import DocumentError, ModelError, UsageError
from docsort.model import ModelFolder, Offer
from docsort.model.audit_log import AuditLog
from docsort.reading.sources import Input, Source, as_input
from docsort.results import Result
from docsort.sorter.auditing.rates import clean_checks_needed, lower_bound, read_rate, upper_bound
from docsort.sorter.auditing.tightening import DEFAULT_TOLERANCE, Tightening, replay
from docsort.sorter.jobs import content_id, failure
from docsort.sorter.teaching.learning import Learner

SHARE = 0.03  # Few enough to be checked, and 10,000 filings give the 299 checks that can show 1%.


class Verdict(StrEnum):
    WITHIN = "within"
    EXCEEDED = "exceeded"
    TOO_FEW = "too few"


@dataclass(frozen=True)
class Waiting:
    path: Path
    type: str
    confidence: float


@dataclass(frozen=True, kw_only=True)
class Report:
    """The checks since the last tightening. Each bound is exact, one-sided and 95% sure."""

    verdict: Verdict
    tolerance: float
    checked: int
    wrong: int
    rate: float | None
    lower: float
    upper: float
    needed: int  # Further checks, all clean, that would show the rate to be within the tolerance.
    skipped: int  # Offers that still wait, though later ones were checked.
    tightening: Tightening | None
    waiting: tuple[Waiting, ...]
    missing: int  # Unchecked offers whose files are no longer as they were filed.


class Audit:
    """Offers accepted documents for a check, takes the answers, and reports. Threads may share it."""

    def __init__(self, store: ModelFolder, learn: Learner) -> None:
        self._store, self._ledger, self._learn = store, AuditLog(store.folder), learn

    @property
    def tolerance(self) -> float:
        """The tolerated misfiling rate. Set it as a share, or as text such as "0.5%"."""
        return self._ledger.tolerance() or DEFAULT_TOLERANCE

    @tolerance.setter
    def tolerance(self, rate: float | str) -> None:
        self._ledger.tolerate(read_rate(rate))

    def offer(self, path: str | os.PathLike[str], result: Result) -> bool:
        """Call it for every file that is filed by its result. True if this one now waits for a check.

        Trouble with the file or the model, such as being read-only, only means that it does not.
        """
        with suppress(ModelError, DocumentError, OSError):
            if result.type:
                file, id = Path(path).absolute(), content_id(as_input(path))
                lot = hashlib.sha256((self._ledger.salt() + id).encode()).digest()
                if int.from_bytes(lot) < SHARE * 256 ** len(lot):
                    return self._ledger.offer(id, result.type, result.confidence, file, file.stat().st_size)
        return False

    def confirm(self, document: Source) -> str:
        """Answer that an offered document was filed rightly, and return its type."""
        item = as_input(document)
        type = self._offer(item).type
        self.answer(item, type)
        return type

    def answer(self, document: Source | Input, type: str | None) -> None:
        """Say what an offered document is, which makes it an example; or None, for no known type."""
        item = as_input(document)
        id = self._offer(item).id
        if type is None:
            if self._store.find(id):
                self._store.forget([id])
            self._ledger.disown(id)
        elif error := next(self._learn([(type, item)])).error:
            raise UsageError(f"{item.path or 'The document'}: {error}")

    def waiting(self) -> list[Waiting]:
        """Oldest first, which is the order to check them in."""
        return list(map(_waiting, self._unchecked()))

    def report(self) -> Report:
        offers, unchecked = self._ledger.offers(), self._unchecked()
        period = replay(offers, self.tolerance)
        checked, wrong = len(period.checks), sum(each.wrong for each in period.checks)
        needed = clean_checks_needed(wrong, checked, period.tolerance)
        last = max((each.number for each in period.checks), default=0)
        skipped = sum(each.number < last and each.confidence >= period.least_confidence for each in unchecked)
        # The doubtful ones are what a person skips, so the verdict must hold even if all of those are wrong.
        if upper_bound(wrong + skipped, checked + skipped) > period.tolerance:
            needed = needed or skipped
        return Report(
            verdict=Verdict.EXCEEDED if period.exceeded else Verdict.TOO_FEW if needed else Verdict.WITHIN,
            tolerance=period.tolerance,
            checked=checked,
            wrong=wrong,
            rate=wrong / checked if checked else None,
            lower=lower_bound(wrong, checked),
            upper=upper_bound(wrong, checked),
            needed=needed,
            skipped=skipped,
            tightening=period.tightening,
            waiting=tuple(map(_waiting, unchecked)),
            missing=max(sum(offer.path is not None for offer in offers) - len(unchecked), 0),
        )

    def _unchecked(self) -> list[Offer]:
        return [each for each in self._ledger.unanswered() if each.path and disk.size(each.path) == each.size]

    def _offer(self, item: Input) -> Offer:
        name = item.path or "The document"
        try:
            offer = self._ledger.find(content_id(item))
        except DocumentError as error:
            raise UsageError(f"{name}: {failure(error).reason}") from error
        if not offer:
            raise UsageError(
                f"{name}: was not offered for a check, or has changed since, so it cannot count. "
                "To teach it, use `docsort learn --type`."
            )
        return offer


def _waiting(offer: Offer) -> Waiting:
    return Waiting(Path(offer.path or ""), offer.type, offer.confidence)
