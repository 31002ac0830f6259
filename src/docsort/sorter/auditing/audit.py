"""Measuring the misfiling rate on a random share of accepted documents."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from docsort import disk
from docsort.errors import DocumentError, ModelError
from docsort.model import Offer
from docsort.model.audit_log import AuditLog
from docsort.reading.sources import as_input
from docsort.results import Result
from docsort.sorter.auditing.rates import clean_checks_needed, lower_bound, read_rate, upper_bound
from docsort.sorter.auditing.tightening import DEFAULT_TOLERANCE, Tightening, replay

SHARE = 0.03  # Few enough to be checked, and 10,000 filings give the 299 checks that can show 1%.


class Verdict(StrEnum):
    """What the checks say of the misfiling rate, beside the tolerated one."""

    WITHIN = "within"
    EXCEEDED = "exceeded"
    TOO_FEW = "too few"


@dataclass(frozen=True)
class Waiting:
    """A filed document that waits for a check."""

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
    """Offers accepted documents for a check, and reports on the answers. Thread-safe."""

    def __init__(self, model: Path) -> None:
        self.log = AuditLog(model)

    @property
    def tolerance(self) -> float:
        """The tolerated misfiling rate. Set it as a share, or as text such as "0.5%"."""
        return self.log.tolerance() or DEFAULT_TOLERANCE

    @tolerance.setter
    def tolerance(self, rate: float | str) -> None:
        self.log.tolerate(read_rate(rate))

    def offer(self, path: str | os.PathLike[str], result: Result) -> bool:
        """Draw lots for a file that was filed by its result, and return whether it now waits for a check.

        Trouble with the file or the model, such as being read-only, only means that it does not.
        """
        with suppress(ModelError, DocumentError, OSError):
            if result.type:
                file, id = Path(path).absolute(), as_input(path).content_hash()
                lot = hashlib.sha256((self.log.salt() + id).encode()).digest()
                if int.from_bytes(lot) < SHARE * 256 ** len(lot):
                    return self.log.offer(id, result.type, result.confidence, file, file.stat().st_size)
        return False

    def waiting(self) -> list[Waiting]:
        """Return the documents that wait, oldest first, which is the order to check them in."""
        return list(map(_waiting, self._unchecked()))

    def report(self, with_files: bool = True) -> Report:
        """Return the measured rate. Without `with_files`, no file is looked for and none is listed."""
        offers = self.log.offers()
        unchecked = (
            self._unchecked() if with_files else [each for each in offers if each.path and each.size >= 0]
        )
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
            waiting=tuple(map(_waiting, unchecked)) if with_files else (),
            missing=max(sum(offer.path is not None for offer in offers) - len(unchecked), 0),
        )

    def _unchecked(self) -> list[Offer]:
        return [each for each in self.log.waiting() if disk.size(Path(each.path or "")) == each.size]


def _waiting(offer: Offer) -> Waiting:
    return Waiting(Path(offer.path or ""), offer.type, offer.confidence)
