"""From a batch's pages to its documents: every page is in one of them, or is listed as dropped."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from docsort.errors import DocumentError
from docsort.methods.cutting import DOUBT, PageEvidence, Run, Samples
from docsort.methods.cutting.order import Cuts, cuts_in_either_order
from docsort.reading import limits
from docsort.results import Dropped, Part, Result, Status
from docsort.splitting.page_jobs import EarlyBack, PageFinding, Unprinted

REVERSED_REASON = "The batch seems to have been fed back to front. Check its cuts, or scan it again in order."

_Kept = Result | Unprinted | EarlyBack | DocumentError | None  # Of a finding, until the whole batch is seen.


@dataclass
class Span:
    """The pages of one document of a batch, and what is in doubt about them."""

    pages: list[int] = field(default_factory=list)
    doubts: list[int] = field(default_factory=list)
    damage: str = ""  # A sentence.
    first: Result | None = None  # What its first page with anything on it gives alone.
    filled: int = 0  # How many of its pages are not blank.
    printed: list[int] = field(default_factory=list)  # The places of its printed pages among the batch's.
    may_be_reversed: bool = False

    def add(self, number: int, is_blank: bool = False) -> None:
        """Add a page at the end."""
        self.pages.append(number)
        self.filled += not is_blank

    def part(self, result: Result, path: str | None) -> Part:
        """Return the span as a part with this result. One with a doubtful cut is never accepted."""
        part = Part(**vars(result), page_numbers=tuple(self.pages), doubts=tuple(self.doubts))
        part, doubt = replace(part, path=path, pages=len(self.pages)), self.damage or self._doubt()
        if doubt and part.status is Status.UNKNOWN:
            return replace(part, reason=f"{part.reason} {doubt}")
        return replace(part, status=Status.REVIEW, type=None, reason=doubt) if doubt else part

    def _doubt(self) -> str:
        if not self.doubts:
            return ""
        if self.may_be_reversed:
            return REVERSED_REASON
        if (page := self.doubts[0]) > self.pages[-1]:
            return f"Page {page}, which follows it, may belong to it."
        if page == self.pages[0]:
            return f"Page {page} may belong to the document before it."
        return f"Page {page} may start a document of its own."


def spans(
    findings: Iterable[PageFinding], samples: Samples, drop_blank: bool
) -> tuple[list[Span], list[Dropped]]:
    """Return a batch's documents in order, and the pages that are in none."""
    run, pages, separated = Run(samples), list[_Kept](), set[int]()
    for finding in findings:
        if isinstance(finding, PageEvidence):
            run.add(finding)
        elif finding is Unprinted.SEPARATOR:
            separated.add(len(run.types))
        pages.append(finding.result if isinstance(finding, PageEvidence) else finding)
    cuts = cuts_in_either_order(run, separated - {0, len(run.types)})
    collector, dropped = _Collector(run, cuts, samples), list[Dropped]()
    for number, page in enumerate(pages, 1):
        kind = page.kind if isinstance(page, EarlyBack) else page
        is_separators_back = number > 1 and pages[number - 2] is Unprinted.SEPARATOR
        if kind is Unprinted.SEPARATOR:
            dropped.append(Dropped(number, "separator"))
            collector.add_separator()
        elif kind is Unprinted.BLANK and (drop_blank or is_separators_back):
            dropped.append(Dropped(number, "blank"))
        elif isinstance(kind, Unprinted):
            collector.add_unprinted(number, kind is Unprinted.BLANK, isinstance(page, EarlyBack))
        elif isinstance(kind, DocumentError):
            collector.add_damaged(number, kind)
        else:
            collector.add_printed(number, kind)
    found = collector.finished()
    if dropped:  # Blank pages between two separator sheets are no document.
        dropped += [Dropped(number, "blank") for each in found if not each.filled for number in each.pages]
        found = [each for each in found if each.filled]
    return found, sorted(dropped, key=lambda each: each.page)


class _Collector:
    """Gathers a batch's pages into documents, given one at a time and in order."""

    def __init__(self, run: Run, cuts: Cuts, samples: Samples) -> None:
        self._run, self._cuts, self._samples = run, cuts, samples
        self._is_reversed = cuts.reversed > 0.5
        self._spans = [Span()]
        self._next = 0  # The place in the run of the next printed page.
        self._waiting: list[
            tuple[int, bool]
        ] = []  # Backs whose front is still to come, and if each is blank.

    def add_separator(self) -> None:
        self._place_waiting()
        self._spans.append(Span())

    def add_unprinted(self, number: int, is_blank: bool, front_follows: bool) -> None:
        """Add a page that starts no document. It stays with the page that it followed in the paper stack."""
        self._waiting.append((number, is_blank))
        if not (front_follows or self._is_reversed):
            self._place_waiting()

    def add_damaged(self, number: int, error: DocumentError) -> None:
        """Add a page as a part of its own. The document before it is in doubt, unless it is surely whole."""
        self._place_waiting()
        if self._spans[-1].filled:
            self._cut(number, is_doubtful=not self._is_whole(self._spans[-1]))
        span = self._spans[-1]
        span.add(number)
        span.doubts, span.damage = [number], limits.reason_for_page(number, str(error))

    def add_printed(self, number: int, result: Result | None) -> None:
        span, chance = self._spans[-1], self._cuts.chances[self._next]
        start = self._waiting[0][0] if self._waiting else number
        if span.damage:
            self._cut(start, is_doubtful=chance < 1 - DOUBT)
        elif span.printed:
            misnumbered = not self._is_reversed and self._run.preceded.get(self._next, 0) > len(span.pages)
            is_doubtful = DOUBT < chance < 1 - DOUBT or misnumbered
            if chance > 0.5:
                self._cut(start, is_doubtful)
            elif is_doubtful or self._is_reversed:  # Its first page is then not the one that shows its type.
                span.doubts.append(start)
        self._place_waiting()
        span = self._spans[-1]
        span.first = span.first if span.filled else result
        span.printed.append(self._next)
        span.add(number)
        self._next += 1

    def finished(self) -> list[Span]:
        self._place_waiting()
        return [replace(span, may_be_reversed=self._cuts.reversed > DOUBT) for span in self._spans]

    def _cut(self, number: int, is_doubtful: bool) -> None:
        doubts = [number] if is_doubtful else []
        self._spans[-1].doubts += doubts
        self._spans.append(Span(doubts=doubts))

    def _place_waiting(self) -> None:
        for number, is_blank in self._waiting:
            if self._spans[-1].damage and not is_blank:
                self._cut(number, is_doubtful=True)
            self._spans[-1].add(number, is_blank)
        self._waiting = []

    def _is_whole(self, span: Span) -> bool:
        """Return whether its type's examples hardly ever have more pages."""
        type = self._run.types[span.printed[0]] if span.printed else None
        return self._samples.ending(type, len(span.printed)) > math.log((1 - DOUBT) / DOUBT)
