"""Teach a few examples of each type, test on the rest, and repeat."""

import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from docsort.errors import DocumentError
from docsort.methods import DEFAULT_METHOD, Lesson, method_named
from docsort.ocr import engine
from docsort.results import Result, Status
from docsort.sorter import jobs as work
from docsort.sorter.pool import Pool
from docsort.sorter.sources import as_input
from docsort.workflows.corpus import Corpus
from docsort.workflows.scores import Outcome, Scores, score


@dataclass(frozen=True)
class Evaluation:
    scores: Scores
    failures: tuple[Result, ...]  # Files that could not be read. They count as wrong.


def evaluate(
    corpus: str | os.PathLike[str],
    *,
    shots: int = 5,
    repeats: int = 10,
    seed: int = 0,
    method: str | None = None,
    ocr: str | None = None,
    jobs: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Evaluation:
    """`corpus` holds a folder for each type, or `known/` and `unknown/`. No model folder is touched."""
    recipe = work.Recipe(method_named(method or DEFAULT_METHOD), engine.canonical(ocr or engine.DEFAULT))
    files = Corpus.read(Path(corpus))
    with closing(Pool(jobs)) as pool:
        return run(files, files.draws(shots, repeats, seed), recipe, pool, progress)


def run(
    corpus: Corpus,
    draws: list[list[Path]],
    recipe: work.Recipe,
    pool: Pool,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Evaluation:
    """Each test document goes through the code that `classify` runs, once for each draw's model."""
    examples = sorted({path for draw in draws for path in draw})
    steps, total = count(1), len(examples) + len(corpus.truth)
    lessons = {}
    for path, answer in zip(examples, work.extract_all(pool, recipe, map(as_input, examples)), strict=True):
        if not isinstance(answer, DocumentError) and answer.features:
            lessons[path] = Lesson(str(corpus.truth[path]), path.name, answer.features)
        progress(next(steps), total)
    models = [recipe.method.fit([lessons[path] for path in draw if path in lessons]) for draw in draws]
    answers = work.classify_all(pool, work.Snapshot(recipe.ocr, models), map(as_input, corpus.truth))
    taught, outcomes, failures = [set(draw) for draw in draws], [], []
    for (path, truth), results in zip(corpus.truth.items(), answers, strict=True):
        for result, draw in zip(results, taught, strict=True):
            if path not in draw:
                outcomes.append(Outcome(truth, result.best, result.status is Status.ACCEPTED))
        if results[0].status is Status.ERROR:
            failures.append(results[0])
        progress(next(steps), total)
    return Evaluation(score(outcomes), tuple(failures))
