"""Works out what a rule file decides by itself, on a document or on supplied values."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from docsort.errors import DocumentError, UsageError
from docsort.evidence import Base, Ruling
from docsort.features.blanks import printed_pages
from docsort.methods.untaught import Untaught
from docsort.model import ModelFolder
from docsort.names import listed
from docsort.ocr import engine
from docsort.reading import limits
from docsort.reading.document import opened
from docsort.reading.sources import Input, as_input
from docsort.results import Measurement, Result
from docsort.rules.combining import CombinedEvidence
from docsort.rules.document import DocumentMeasurer
from docsort.rules.file import RuleFile
from docsort.rules.findings import Findings, used_characteristics
from docsort.rules.joining import join
from docsort.rules.permission import with_permission
from docsort.sorter import jobs as work
from docsort.workers.pool import Pool

Seen = dict[str, tuple[float, str]]  # Each characteristic's value and note.


@dataclass(frozen=True)
class TrialResult:
    """The values of a rule file's characteristics, and what the rules decide from them."""

    measurements: tuple[Measurement, ...]
    ruling: Ruling  # Of the published fusion.
    result: Result  # Of a model that has these rules and no examples.


def try_rules(
    rules: RuleFile, file: Path | None, scores: Mapping[str, float], ocr: str | None = None
) -> TrialResult:
    """Measure a file by the rules, and return what they decide without examples.

    A score takes the place of measuring. Text is read as the model beside the rules reads it.
    """
    if not rules.has:
        raise UsageError(f"{rules.path}: describes no type. Add one under [types].")
    for name in scores.keys() - rules.characteristics.keys():
        [close] = get_close_matches(name, rules.characteristics, n=1, cutoff=0) or [""]
        raise UsageError(f"{rules.path}: has no characteristic {name!r}. Did you mean {close!r}?")
    seen: Seen = {name: (value, "supplied") for name, value in scores.items()}
    wanted = [
        name
        for name in (rules.characteristics if file else used_characteristics(rules))
        if name not in scores
    ]
    if wanted and not file:
        raise UsageError(f"Name a file to measure, or give a --score for {listed(wanted)}.")
    without_rules = Untaught().decide([])
    if wanted and file:
        ocr = engine.canonical(ocr or ModelFolder(rules.path.parent).settings().get("ocr", engine.DEFAULT))
        with closing(Pool(1)) as pool:
            state = with_permission(rules.prepared(wanted), wanted), wanted, ocr
            [answer] = pool.map(_measure, state, [as_input(file)], seconds=limits.MAX_SECONDS)
        if isinstance(answer, DocumentError):
            raise DocumentError(f"{file}: {answer}")
        seen |= answer[0]
        without_rules = replace(without_rules, result=work.BLANK) if answer[1] else without_rules
    findings = Findings(rules, Base(rules.has, rules.may), {name: value for name, (value, _) in seen.items()})
    return TrialResult(
        tuple(
            Measurement(name, *seen[name], findings.effect(name))
            for name in rules.characteristics
            if name in seen
        ),
        findings.published,
        join(CombinedEvidence(findings, without_rules, (), lambda type, names: False)),
    )


def _measure(state: tuple[RuleFile, list[str], str], item: Input) -> tuple[Seen, bool]:
    """Return a document's values, and whether every page is blank."""
    rules, names, ocr = state
    with opened(item, ocr) as document:
        subject = DocumentMeasurer(document)
        measured = {name: subject.measure(name, rules.characteristics[name]) for name in names}
        blank = not any(printed_pages(subject.pages()))
    return {name: (each.value, each.note) for name, each in measured.items()}, blank
