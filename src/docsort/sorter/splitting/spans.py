"""From a batch's pages to its documents: every page is in one of them, or is listed as dropped."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from docsort.errors import DocumentError
from docsort.methods.cutting import DOUBT, Run, Samples, Sight
from docsort.results import Dropped, Part, Result, Status
from docsort.sorter.splitting.leaves import Leaf, Mute


@dataclass
class Span:
    pages: list[int] = field(default_factory=list)
    doubts: list[int] = field(default_factory=list)
    damage: str = ""  # A sentence.
    first: Result | None = None  # What its first page with anything on it gives alone.
    filled: int = 0  # How many of its pages are not blank.

    def part(self, result: Result, path: str | None) -> Part:
        """A doubt about where it starts or ends is for a person, however clear its type."""
        part = Part(**vars(result), page_numbers=tuple(self.pages), doubts=tuple(self.doubts))
        part, doubt = replace(part, path=path, pages=len(self.pages)), self.damage or self._doubt()
        if doubt and part.status is Status.UNKNOWN:
            return replace(part, reason=f"{part.reason} {doubt}")
        return replace(part, status=Status.REVIEW, type=None, reason=doubt) if doubt else part

    def _doubt(self) -> str:
        if not self.doubts:
            return ""
        if (page := self.doubts[0]) > self.pages[-1]:
            return f"Page {page}, which follows it, may belong to it."
        if page == self.pages[0]:
            return f"Page {page} may belong to the document before it."
        return f"Page {page} may start a document of its own."


def spans(leaves: Iterable[Leaf], samples: Samples, drop_blank: bool) -> tuple[list[Span], list[Dropped]]:
    run, pages, separated = Run(samples), list[Result | Mute | DocumentError | None](), set[int]()
    for leaf in leaves:
        if isinstance(leaf, Sight):
            run.add(leaf)
        elif leaf is Mute.SEPARATOR:
            separated.add(len(run.types))
        pages.append(leaf.result if isinstance(leaf, Sight) else leaf)
    chances = enumerate(run.chances(separated - {0, len(run.types)}))
    found, dropped, span, seen = list[Span](), list[Dropped](), Span(), False
    for number, page in enumerate(pages, 1):
        is_back = number > 1 and pages[number - 2] is Mute.SEPARATOR
        if page is Mute.SEPARATOR or (page is Mute.BLANK and (drop_blank or is_back)):
            dropped.append(Dropped(number, "separator" if page is Mute.SEPARATOR else "blank"))
            if page is Mute.SEPARATOR:
                found.append(span)
                span, seen = Span(), False
            continue
        if isinstance(page, DocumentError):
            span.doubts.append(number)
            span.damage = span.damage or f"Page {number} {page}"
        elif not isinstance(page, Mute):
            index, chance = next(chances)
            misnumbered = run.preceded.get(index, 0) > len(span.pages)
            doubts = [number] if seen and (DOUBT < chance < 1 - DOUBT or misnumbered) else []
            span.doubts += doubts
            if seen and chance > 0.5:
                found.append(span)
                span = Span(doubts=doubts)
            span.first, seen = span.first if span.filled else page, True
        span.pages.append(number)
        span.filled += page is not Mute.BLANK
    found.append(span)
    if dropped:  # Blank pages between two separator sheets are no document.
        dropped += [Dropped(number, "blank") for each in found if not each.filled for number in each.pages]
        found = [each for each in found if each.filled]
    return found, sorted(dropped, key=lambda each: each.page)
