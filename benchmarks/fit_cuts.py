"""Fits `WORTH` of the signs of a cut, and checks it on each corpus after fitting on the others only."""

import argparse
import pickle
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import accumulate
from multiprocessing import get_context
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from batches import Document, long_document, runs, score
from scipy.optimize import minimize
from scipy.special import expit

from docsort.evaluation.corpus import Corpus
from docsort.features import cues, pages
from docsort.features.blanks import printed_pages
from docsort.features.page_summary import PageSummary, summarise_page
from docsort.methods import TrainingExample
from docsort.methods.cutting import DOUBT, PageEvidence, Run, Samples, signs
from docsort.methods.default import DefaultMethod
from docsort.reading.document import opened
from docsort.reading.sources import as_input

SEED = 1  # The benchmarks draw with 0.
DRAWS = 8
STRANGER, STRANGERS = "", 40
DRAWN_TYPES, DRAWN_EACH = 30, 10
# The fit starts from what common sense says, and stays near it for the signs that the corpora seldom show.
SENSE = signs.Signs(
    base=1, recognised=3, first_text=2, first_look=1, later_text=-2, later_look=-1, lead=2, page_one=4,
    later_number=-7, sequel=-4, heading=1, prose=-1, midway=-3, dated=0.5, addressed=1, bare=-2,
    more_to_come=-4, was_last=2, same_size=-1, same_size_unrecognised=-2, other_size=2, same_figures=-3,
    ending=0.7, own_text=-3, own_look=-1,
)  # fmt: skip
LEEWAY = 2


class Stack(NamedTuple):
    sorted: bool = False  # Type by type, and not in random order.
    one_size: bool = False  # As from a feeder that does not crop.
    unnumbered: bool = False
    strangers: bool = False  # With single pages of all kinds among the documents.
    weight: float = 1


STACKS = {
    "random order": Stack(),
    "type by type": Stack(sorted=True, weight=0.5),
    "one size": Stack(one_size=True, weight=0.2),
    "one size, with strangers": Stack(one_size=True, strangers=True, weight=0.6),
    "one size, type by type": Stack(sorted=True, one_size=True, weight=0.3),
    "one size, no page numbers": Stack(one_size=True, unnumbered=True, weight=0.2),
}

Read = list[tuple[str, list[tuple[bytes, PageSummary]]]]  # Each document's type and pages.
Trial = tuple[Samples, list[tuple[str, bool, list[PageEvidence]]]]  # Each other document: is its type taught?


def read_one(source: Path | bytes) -> list[tuple[bytes, PageSummary]]:
    with opened(as_input(source), "ppocr") as document:
        both = ((page, pages.features_of_page(page)) for page in printed_pages(document))
        return [(DefaultMethod().extract([each]), summarise_page(page, each)) for page, each in both]


def read(name: str, documents: dict[Path | bytes, str], cache: Path) -> Read:
    if not (file := cache / f"{name}.pickle").exists():
        with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
            found = zip(documents.values(), pool.map(read_one, documents), strict=True)
            file.write_bytes(pickle.dumps([(type, own) for type, own in found if own]))
    return pickle.loads(file.read_bytes())


def is_whole(page: PageSummary) -> bool:
    """Unless it says that it is part of a longer document."""
    continues = any(map(cues.CONTINUATION.search, page.top))
    return not (page.numbering or cues.MIDWAY.search(page.opening) or continues)


def trials(documents: Read, teachable: list[str], strangers: Read) -> Iterator[Trial]:
    """Every other model lacks a third of the types."""
    method, count = DefaultMethod(), len(documents)
    for draw in range(DRAWS):
        chance = Random(f"{SEED} {draw}")
        documents = documents[:count] + chance.sample(strangers, STRANGERS)
        stored = [[pages.load(data)[0] for data, _ in own] for _, own in documents]
        taught = chance.sample(teachable, len(teachable) * (2 if draw % 2 else 3) // 3)
        own = ([k for k, (type, _) in enumerate(documents) if type == name] for name in taught)
        examples = [k for each in own for k in chance.sample(each, 5)]
        model = method.fit(
            [TrainingExample(documents[k][0], "", method.extract(stored[k])) for k in examples]
        )
        samples, rest = Samples((documents[k][0], stored[k]) for k in examples), []
        for k, (type, glances) in enumerate(documents):
            sights = []
            for features, (_, seen) in zip(stored[k], glances, strict=True) if k not in examples else ():
                asks = signs.is_worth_asking(seen, near := samples.resemblance(seen))
                sights.append(PageEvidence(seen, near, model.decide([features]).result if asks else None))
            rest += [(type, type in taught, sights)] if sights else []
        yield samples, rest


def stacked(trial: Trial, stack: Stack, seed: int) -> tuple[Run, list[PageEvidence], list[Document]]:
    samples, documents = trial[0], [each for each in trial[1] if stack.strangers or each[0] != STRANGER]
    order = Random(seed).sample(documents, len(documents))
    if stack.sorted:
        order.sort(key=lambda document: document[0])
    run, sights = Run(samples), [sight for *_, own in order for sight in own]
    for sight in sights:
        seen = replace(sight.summary, size=(210, 297)) if stack.one_size else sight.summary
        if stack.unnumbered:
            head, foot = (
                [line for line in own if not cues.numbering([line])] for own in (seen.head, seen.foot)
            )
            seen = replace(seen, numbering=None, head=head, foot=foot)
        run.add(replace(sight, summary=seen))
    *starts, end = accumulate((len(own) for *_, own in order), initial=0)
    types = (type if taught else None for type, taught, _ in order)
    return run, sights, [*map(Document, runs(starts, end), types, strict=True)]


def rows(found: list[Trial]) -> np.ndarray:
    """For each page: its signs given the true document so far, whether it starts one, and a weight."""
    table = []
    for seed, trial in enumerate(found):
        for stack in STACKS.values():
            run, sights, true = stacked(trial, stack, seed)
            at = run.signs()
            for each in true:
                for length, page in enumerate(each.pages, 1):
                    if page + 1 < len(sights):
                        seen = at(page + 1, (run.types[each.pages[0]], length))
                        table.append([*seen, page == each.pages[-1], stack.weight / DRAWS / 2])
    return np.array(table, float)


def fit(tables: list[np.ndarray]) -> signs.Signs:
    table = np.concatenate(tables)
    seen, cut, weights = table[:, :-2], table[:, -2], table[:, -1]

    def loss(worth: np.ndarray) -> tuple[float, np.ndarray]:
        odds, off = seen @ worth, (worth - SENSE) / LEEWAY
        value = weights @ (np.logaddexp(0, odds) - cut * odds) + off @ off / 2
        return value, seen.T @ (weights * (expit(odds) - cut)) + off / LEEWAY

    return signs.Signs(*minimize(loss, SENSE, jac=True).x.round(1).tolist())


def check(trial: Trial, stack: Stack, seed: int) -> tuple[float, ...]:
    """Only the cuts are judged here, and not the types."""
    run, sights, true = stacked(trial, stack, seed)
    chances, types = np.array(run.chances()), {each.pages[0]: each.best for each in true}
    doubts, found = (chances > DOUBT) & (chances < 1 - DOUBT), []
    for own in runs(np.flatnonzero(chances > 0.5).tolist(), len(sights)):
        first, doubted = sights[own[0]].result, bool(doubts[own[0] : own[-1] + 2].any())
        found.append(Document(own, types.get(own[0]), bool(first and first.type and not doubted), doubted))
    return score(true, found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="which share no document")
    parser.add_argument("--cache", type=Path, required=True, help="a folder of your own, for what is read")
    parser.add_argument("--strangers", type=Path, required=True, help="a corpus of unrelated single pages")
    asked, found = parser.parse_args(), {}
    strangers = read("strangers", dict.fromkeys(Corpus.read(asked.strangers).truth, STRANGER), asked.cache)
    strangers = [each for each in strangers if is_whole(each[1][0][1])]
    for folder in asked.corpora:
        truth = Corpus.read(folder).truth
        documents = read(folder.name, {file: file.parent.name for file in truth}, asked.cache)
        found[folder.name] = list(trials(documents, sorted(set(filter(None, truth.values()))), strangers))
    drawn = {long_document(type, k): str(type) for type in range(DRAWN_TYPES) for k in range(DRAWN_EACH)}
    teachable = [str(type) for type in range(DRAWN_TYPES * 5 // 6)]
    found["drawn"] = list(trials(read("drawn", drawn, asked.cache), teachable, strangers))
    tables = {name: rows(own) for name, own in found.items()}
    print("On all:", on_all := fit(list(tables.values())))
    print("| Corpus | Stack | F1 | Whole | Doubted | Miscut | F1, fitted without it | Whole |")
    for name, own in found.items():
        without = fit([table for other, table in tables.items() if other != name])
        for label, stack in STACKS.items():
            means = []
            for signs.WORTH in (on_all, without):
                means += [
                    *np.mean([check(trial, stack, 100 + k) for k, trial in enumerate(own[::2])], axis=0)
                ]
            print(f"| {name} | {label} | {' | '.join(f'{value:.3f}' for value in means[:6])} |")


if __name__ == "__main__":
    main()
