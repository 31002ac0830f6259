"""Accuracy with default settings, beside paperless-ngx's recipe on the same draws."""

import argparse
import random
from contextlib import closing
from pathlib import Path

import peers

from docsort.methods import DEFAULT_METHOD, method_named
from docsort.ocr import engine
from docsort.sorter.jobs import Recipe
from docsort.sorter.pool import Pool
from docsort.workflows import evaluation
from docsort.workflows.corpus import Corpus
from docsort.workflows.scores import Scores


def regrouped(corpus: Corpus, groups: int, seed: int) -> Corpus:
    """Each new type holds several unrelated old ones."""
    names = sorted({name for name in corpus.truth.values() if name})
    random.Random(seed).shuffle(names)
    return Corpus(
        {file: name and f"group-{names.index(name) % groups}" for file, name in corpus.truth.items()}
    )


def print_row(corpus: str, system: str, scores: Scores) -> None:
    rates = scores.accuracy, scores.automation, scores.misfiled, scores.misfiled_of_all, scores.unknown_filed
    print(f"| {corpus} | {system} |", *(f"{100 * rate:.2f} |" for rate in rates), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--shots", type=int, default=5)
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--regroup", type=int, metavar="N", help="merge the types into N, after drawing examples"
    )
    parser.add_argument("--no-peer", action="store_true")
    asked = parser.parse_args()
    recipe = Recipe(method_named(DEFAULT_METHOD), engine.DEFAULT)
    print("| Corpus | System | Accuracy | Automation | Misfiled | Misfiled, of all | Unknown filed |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for folder in asked.corpora:
        corpus, name = Corpus.read(folder), folder.name
        draws = corpus.draws(asked.shots, asked.repeats, asked.seed)
        if asked.regroup:
            corpus, name = regrouped(corpus, asked.regroup, asked.seed), f"{name} in {asked.regroup} types"
        with closing(Pool()) as pool:
            print_row(name, "docsort", evaluation.run(corpus, draws, recipe, pool).scores)
        if not asked.no_peer:
            print_row(
                name, "paperless-ngx", peers.paperless(corpus, draws, peers.read_corpus(corpus, pool.jobs))
            )


if __name__ == "__main__":
    main()
