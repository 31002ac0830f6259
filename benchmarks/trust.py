"""How far the default method's decision can be trusted: on untaught types, and by its own confidence."""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from multiprocessing import get_context
from pathlib import Path
from random import Random

from calibration import bands, plot
from documents import Document, read
from episodes import Episode, Source

from docsort.evaluation.corpus import Corpus
from docsort.evaluation.scores import Outcome, score
from docsort.methods.default.doubts import Decision
from docsort.methods.default.model import DefaultModel

SHOTS = (1, 2, 5, 20, 40)
DRAWS = 10
UNTAUGHT_FILES = 300  # A type is left out again, with other examples, until a cell has tested about so many.
MOST_TESTS = 12  # Files of the untaught type that each model decides on.
THRESHOLDS = (0.5, 0.7, 0.8, 0.85, 0.9, 0.95)
MIXED_EPISODES = 40  # Of each corpus, for the plot.


@dataclass(frozen=True)
class Run:
    """An episode, and the fitted values that decide in it. None stands for the shipped ones."""

    episode: Episode
    decision: Decision | None = None


_RUNS: list[Run] = []  # Workers inherit them, which spares a copy of the features.


def outcomes(runs: Sequence[Run]) -> list[Outcome]:
    _RUNS[:] = runs
    with get_context("fork").Pool() as pool:
        return [each for found in pool.map(_outcomes, range(len(runs)), 1) for each in found]


def _outcomes(number: int) -> list[Outcome]:
    run = _RUNS[number]
    model = DefaultModel([each.example() for each in run.episode.examples], run.decision)
    return [Outcome.of(each.path, each.type, model.decide(each.pages).result) for each in run.episode.tests]


def five_examples(source: Source) -> Iterator[Episode]:
    """Yield the draws of `docsort evaluate`. Each drawn family is a model of its own, drawn once."""
    for documents in _families(source):
        by_path = {each.path: each for each in documents}
        corpus = Corpus({path: each.type for path, each in by_path.items()})
        for draw in corpus.draws(5, 1 if source.families else DRAWS, 0):
            yield Episode([by_path[path] for path in draw], [e for e in documents if e.path not in draw])


def one_untaught(source: Source, shots: int, siblings: bool, others: Source | None) -> Iterator[Episode]:
    """Yield for each type of a family a model of its siblings, of another corpus's types, or of both."""
    chance = Random(f"untaught {shots}")
    families = [[name for name in source.types if name.startswith(each)] for each in source.families or [""]]
    families = [names for names in families if all(len(source.types[name]) >= shots for name in names)]
    files = sum(min(MOST_TESTS, len(source.types[name])) for names in families for name in names)
    for names in families * max(1, round(UNTAUGHT_FILES / max(files, 1))):
        for untaught in names:
            taught = [source.types[name] for name in names if siblings and name != untaught]
            taught += others.types.values() if others else []
            examples = [each for own in taught for each in chance.sample(own, min(shots, len(own)))]
            tests = chance.sample(source.types[untaught], min(MOST_TESTS, len(source.types[untaught])))
            yield Episode(examples, [replace(each, type=None) for each in tests])


def _families(source: Source) -> list[list[Document]]:
    return [[e for e in source.documents if e.family == name] for name in source.families] or [
        source.documents
    ]


def held_out(folder: Path | None, corpus: str) -> Decision | None:
    """Return the values that `fit_decision.py --held-out` fitted without a corpus."""
    files = [file for file in folder.glob("*.json") if corpus in file.stem.split(",")] if folder else []
    return Decision.from_json(json.loads(files[0].read_bytes())) if files else None


def print_scores(name: str, weights: str, found: list[Outcome]) -> None:
    scores = score(found)
    rates = scores.accuracy, scores.automation, scores.misfiled, scores.unknown_filed
    print(f"| {name} | {weights} |", *(f"{100 * rate:.2f} |" for rate in rates), flush=True)


def print_thresholds(found: dict[str, list[Outcome]]) -> None:
    """Print for each threshold the automation, and the count of files that it would misfile."""
    print("\n| Accepting from |", *(f"{each} |" for each in THRESHOLDS), "\n|---|" + "--:|" * len(THRESHOLDS))
    for name, own in found.items():
        known, cells = sum(each.truth is not None for each in own), []
        for least in THRESHOLDS:
            right = [each.best == each.truth for each in own if each.result.confidence >= least]
            cells.append(f"{100 * sum(right) / known:.1f} ({len(right) - sum(right)}) |")
        print(f"| {name} |", *cells)


def print_untaught(name: str, source: Source, others: Source, without: Decision | None) -> None:
    """Print the share of an untaught type's files that are filed, and that of the worst type."""
    rows = [("siblings", True, None, None), ("others", False, others, None), ("both", True, others, None)]
    rows += [("siblings, fitted without", True, None, without)] if without else []
    for taught, siblings, other, decision in rows:
        cells = []
        for shots in SHOTS:
            filed: dict[str, list[bool]] = {}
            for each in outcomes([Run(e, decision) for e in one_untaught(source, shots, siblings, other)]):
                filed.setdefault(each.file.parent.name.rpartition(".")[2], []).append(each.accepted)
            shares = [100 * sum(own) / len(own) for own in filed.values()]
            mean = 100 * sum(map(sum, filed.values())) / max(1, sum(map(len, filed.values())))
            cells.append(f"{mean:.1f} ({max(shares):.1f}) |" if shares else "|")
        print(f"| {name} | {taught} |", *cells, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="the first also supplies the other types")
    parser.add_argument("--look-alikes", nargs="*", default=[], help="names of corpora to leave types out of")
    parser.add_argument("--held-out", type=Path, help="the folder that fit_decision.py has filled")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the features between runs")
    parser.add_argument("--plot", type=Path, default=Path(__file__).with_name("calibration.svg"))
    asked = parser.parse_args()
    sources = {folder.name: Source(read(folder, asked.cache)) for folder in asked.corpora}
    without = {name: held_out(asked.held_out, name) for name in sources}

    print("| Corpus | Fitted | Accuracy | Automation | Misfiled | Unknown filed |\n|---|---|--:|--:|--:|--:|")
    found = {}
    for name, source in sources.items():
        for weights, decision in {"as shipped": None, "without it": without[name]}.items():
            if decision or name not in found:
                found[name] = outcomes([Run(episode, decision) for episode in five_examples(source)])
                print_scores(name, weights, found[name])
    print_thresholds(found)

    print("\n| Corpus | Taught |", *(f"{each} |" for each in SHOTS), "\n|---|---|" + "--:|" * len(SHOTS))
    for name in asked.look_alikes:
        print_untaught(name, sources[name], next(iter(sources.values())), without[name])

    episodes = [
        (name, source.episode(Random(f"calibration {name} {number}"), None, ordinary=True))
        for name, source in sources.items()
        for number in range(MIXED_EPISODES)
    ]
    curves = {"As shipped": outcomes([Run(episode) for _, episode in episodes])}
    if asked.held_out:
        curves["Fitted without the corpus"] = outcomes([Run(each, without[name]) for name, each in episodes])
    asked.plot.write_text(plot(curves))
    for name, own in curves.items():
        print(f"\n{name}:", *(f"{right:.1%} of {count} at {mean:.3f};" for mean, right, count in bands(own)))


if __name__ == "__main__":
    main()
