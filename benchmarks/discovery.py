"""How well `discover` groups the known files of each corpus and of all together, and how it scales."""

import argparse
import os
import random
import resource
import string
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

from docsort.evaluation.corpus import Corpus
from docsort.features.pages import load
from docsort.methods.grouping import FirstPages, propose
from docsort.ocr import engine
from docsort.ocr.engine import LineText
from docsort.reading.sources import as_input
from docsort.sorter import jobs
from docsort.workers.pool import Pool

Labelled = list[tuple[str, bytes]]

DOCUMENTS = 10_000
MISREAD = 0.02  # Of the letters of a derived document.


def read(folder: Path) -> tuple[Labelled, Labelled]:
    """The known files, and the unknown ones with their folder as their type."""
    truth, recipe = Corpus.read(folder).truth, jobs.ReadSettings(FirstPages(), engine.DEFAULT)
    known, unknown = [], []
    with closing(Pool()) as pool:
        for path, answer in zip(truth, jobs.extract_all(pool, recipe, map(as_input, truth)), strict=True):
            if isinstance(answer, jobs.Extracted):
                (known if truth[path] else unknown).append((truth[path] or path.parent.name, answer.features))
    return known, unknown


def cells(pile: Labelled) -> str:
    proposals = propose([features for _, features in pile])
    groups = [Counter(pile[place][0] for copies in each.documents for place in copies) for each in proposals]
    large = [group for group in groups if group.total() >= 3]
    held, right = sum(group.total() for group in large), sum(max(group.values()) for group in large)
    purity = f"{100 * right / held:.1f}" if held else ""
    sizes = f"{len(pile)} | {len(dict(pile))}"
    return f"{sizes} | {100 * held / len(pile):.1f} | {purity} | {len(large)} | {len(groups)}"


def derived(pile: Labelled, alphabets: int, count: int) -> Labelled:
    """Real documents, drawn again and again with some letters misread. Each new alphabet makes new types."""
    chance, letters = random.Random(0), string.ascii_lowercase
    tables = [str.maketrans(letters, "".join(chance.sample(letters, 26))) for _ in range(alphabets)]
    made = []
    for number in range(count):
        type, features = chance.choice(pile)
        page = load(features)[0]
        lines = [
            "".join(chance.choice(letters) if chance.random() < MISREAD else each for each in line.lower())
            for line in page.read(len(page.costs))
        ]
        read = [LineText(line.translate(tables[number % alphabets]), 1.0) for line in lines]
        page = replace(page, readings=lambda indices, read=read: [read[index] for index in indices])
        made.append((f"{type} {number % alphabets}", FirstPages().extract([page])))
    return made


def timed(pile: Labelled, alphabets: int) -> str:
    """The peak is that of the whole process, with the documents' features."""
    made, start = derived(pile, alphabets, DOCUMENTS), time.perf_counter()
    row, peak = cells(made), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return (
        f"{row} | {time.perf_counter() - start:.0f} | {peak / (1e9 if sys.platform == 'darwin' else 1e6):.2f}"
    )


def report(corpora: dict[str, tuple[Labelled, Labelled]]) -> None:
    together = [(f"{name}/{type}", each) for name, (known, _) in corpora.items() for type, each in known]
    heading = "| Pile | Files | Types | In groups of 3+, % | Purity, % | Groups of 3+ | All groups |"
    print(heading, "|---|" + "--:|" * 6, sep="\n")
    piles = {name: known for name, (known, _) in corpora.items()} | {"All together": together}
    piles |= {f"{name}, unknown files": unknown for name, (_, unknown) in corpora.items() if unknown}
    for name, pile in piles.items():
        print(f"| {name} | {cells(pile)} |", flush=True)

    types = Counter(type for type, _ in together)
    [(commonest, _)] = types.most_common(1)
    scaled = {
        "The same types": (together, 1),
        "One type": ([each for each in together if each[0] == commonest], 1),
        "Many types": (together, round(1000 / len(types))),
    }
    print(f"\n{heading} Seconds | Peak, GB |", "|---|" + "--:|" * 8, sep="\n")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # As in the command.
    for name, request in scaled.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            print(f"| {name} | {fresh.submit(timed, *request).result()} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    report({folder.name: read(folder) for folder in parser.parse_args().corpora})


if __name__ == "__main__":
    main()
