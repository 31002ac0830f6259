"""Fits `SCALES` of the default method, and checks them on each corpus after fitting on the others only."""

import argparse
import random
from contextlib import closing
from pathlib import Path

import numpy as np
from accuracy import print_row
from sklearn.linear_model import LogisticRegression

from docsort.features import pages
from docsort.methods import Lesson
from docsort.methods.default import DefaultMethod, judging
from docsort.methods.default.matching import Matcher
from docsort.methods.default.specimens import Specimen
from docsort.methods.default.views import JOINED, view
from docsort.ocr import engine
from docsort.sorter import jobs
from docsort.sorter.sources import as_input
from docsort.sorter.workers.pool import Pool
from docsort.workflows.corpus import Corpus
from docsort.workflows.scores import Outcome, score

SEED = 1  # The benchmarks draw with 0.
MISTAKE = 8  # Mistakes weigh this much more, so that the fit is best where documents are accepted.
# The models that users make, each as: the share of types taught, examples of each, and weight in the fit.
SITUATIONS = ((1, 5, 1), (0.75, 5, 1), (0.25, 5, 0.3), (0, 5, 0.3), (1, 2, 0.2), (1, 1, 0.2))


def read(corpus: Corpus) -> dict[Path, Lesson]:
    with closing(Pool()) as pool:
        answers = jobs.extract_all(
            pool, jobs.Recipe(DefaultMethod(), engine.DEFAULT), map(as_input, corpus.truth)
        )
        return {
            file: Lesson(name or "", "", answer.features)
            for (file, name), answer in zip(corpus.truth.items(), answers, strict=True)
            if isinstance(answer, jobs.Extracted)
        }


def measurements(corpus: Corpus, lessons: dict[Path, Lesson]) -> np.ndarray:
    """For each test document and stage: what `Scales` weighs, whether the best type is right, a weight."""
    specimens = {file: Specimen(lesson) for file, lesson in lessons.items()}
    views = {file: [view(each.pages, stage) for stage in range(JOINED)] for file, each in specimens.items()}
    names, chance, rows = sorted({lesson.type for lesson in lessons.values()} - {""}), random.Random(SEED), []
    for share, shots, weight in SITUATIONS:
        for draw in corpus.draws(shots, 6, SEED):
            taught = chance.sample(names, max(1, round(share * len(names))))
            matcher = Matcher([specimens[file] for file in draw if corpus.truth[file] in taught])
            for file in (file for file in specimens if file not in draw):
                for stage, seen in enumerate(views[file]):
                    match = matcher.match(specimens[file].pages[0].look, seen, stage)
                    fit, right = match.fit, match.type == lessons[file].type
                    values = (
                        (match.text + match.look)[match.best],
                        fit.found,
                        fit.missing,
                        fit.look,
                        fit.sparse,
                    )
                    rows.append(
                        [*values, seen.unread, right, weight * (1 if right else MISTAKE) / len(lessons)]
                    )
    return np.array(rows)


def fit(tables: list[np.ndarray]) -> judging.Scales:
    rows = np.concatenate(tables)
    found = LogisticRegression(C=100, max_iter=1000).fit(rows[:, :-2], rows[:, -2], rows[:, -1])
    return judging.Scales(*np.round([found.intercept_[0] + np.log(MISTAKE), *found.coef_[0]], 1).tolist())


def check(corpus: Corpus, lessons: dict[Path, Lesson]) -> list[Outcome]:
    outcomes = []
    for draw in corpus.draws(5, 10, 0):
        model = DefaultMethod().fit([lessons[file] for file in draw])
        for file in lessons.keys() - draw:
            result = model.decide(pages.load(lessons[file].features)).result
            outcomes.append(Outcome(file, corpus.truth[file], result))
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="two or more, which share no document")
    corpora = {folder.name: Corpus.read(folder) for folder in parser.parse_args().corpora}
    lessons = {name: read(corpus) for name, corpus in corpora.items()}
    tables = {name: measurements(corpus, lessons[name]) for name, corpus in corpora.items()}
    print("On all:", fit(list(tables.values())))
    for name, corpus in corpora.items():
        judging.SCALES = fit([table for other, table in tables.items() if other != name])
        print_row(name, f"fitted without it: {judging.SCALES}", score(check(corpus, lessons[name])))


if __name__ == "__main__":
    main()
