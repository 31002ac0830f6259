"""Measuring methods on a folder of labelled documents."""

import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from docsort.errors import UsageError
from docsort.evaluation.corpus import Corpus
from docsort.evaluation.scores import Outcome, Scores, score, score_streams
from docsort.evaluation.trials import Trial
from docsort.methods import DEFAULT_METHOD, METHODS, Incremental, method_named
from docsort.ocr import engine
from docsort.results import Progress, Result
from docsort.workers.pool import Pool


@dataclass(frozen=True)
class Evaluation:
    """One method's scores on a corpus, with the outcomes and the failures behind them."""

    scores: Scores
    failures: tuple[Result, ...]  # Files that could not be read. They count as wrong.
    outcomes: tuple[Outcome, ...] = field(repr=False)  # Of every draw or order.
    notes: tuple[str, ...] = ()  # On what the corpus leaves out of the figures.


def evaluate(
    corpus: str | os.PathLike[str],
    *,
    shots: int = 5,
    repeats: int = 10,
    seed: int = 0,
    method: str | None = None,
    stream: bool = False,
    ocr: str | None = None,
    jobs: int | None = None,
    progress: Progress = lambda done, total: None,
) -> Evaluation:
    """Measure one method on a folder of labelled documents.

    `corpus` holds a folder for each type, or `known/` and `unknown/`. No model folder is touched.
    """
    [done] = compare(
        corpus,
        [method or DEFAULT_METHOD],
        shots=shots,
        repeats=repeats,
        seed=seed,
        stream=stream,
        ocr=ocr,
        jobs=jobs,
        progress=progress,
    ).values()
    return done


def compare(
    corpus: str | os.PathLike[str],
    methods: Iterable[str],
    *,
    shots: int = 5,
    repeats: int = 10,
    seed: int = 0,
    stream: bool = False,
    ocr: str | None = None,
    jobs: int | None = None,
    progress: Progress = lambda done, total: None,
) -> dict[str, Evaluation]:
    """Return each method's evaluation, as `evaluate` gives it, on the same draws or orders.

    The name `all` stands for every method that can run.
    """
    asked = [methods] if isinstance(methods, str) else methods
    chosen = {
        name: method_named(name)
        for each in asked
        for name in (_runnable_methods(stream) if each == "all" else [each])
    }
    if not chosen:
        raise UsageError(f"Name a method: {', '.join(METHODS)}, or all.")
    for name, method in chosen.items():
        if stream and not isinstance(method, Incremental):
            raise UsageError(
                f"{name} learns all its examples at once. "
                f"A stream needs {', '.join(_runnable_methods(True))}."
            )
    files = Corpus.read(Path(corpus))
    with closing(Pool(jobs)) as pool:
        trial = Trial(files, list(chosen.values()), engine.canonical(ocr or engine.DEFAULT), pool, progress)
        if stream:
            runs = trial.streams(files.orders(repeats, seed))
        else:
            runs = trial.few_shots(files.draws(shots, repeats, seed))
    done = {}
    for name, own in zip(chosen, runs, strict=True):
        outcomes = tuple(chain.from_iterable(own))
        scores = score_streams(own) if stream else score(outcomes)
        untested = set(filter(None, files.truth.values())) - {each.truth for each in outcomes}
        notes = [f"{file}: is the same file as {kept}, and is left out." for file, kept in files.disputed]
        notes += [f"{type}: has one file, which is taught and not tested." for type in sorted(untested)]
        done[name] = Evaluation(scores, tuple(trial.failures.values()), outcomes, tuple(notes))
    return done


def _runnable_methods(stream: bool) -> list[str]:
    return [name for name in METHODS if not stream or isinstance(method_named(name), Incremental)]
