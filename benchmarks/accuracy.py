"""Every method's accuracy with default settings, beside paperless-ngx's recipe on the same draws."""

import argparse
import random
from contextlib import closing
from pathlib import Path

import peers

from docsort.evaluation.corpus import Corpus
from docsort.evaluation.scores import Scores, score
from docsort.evaluation.trials import Trial
from docsort.methods import METHODS, method_named
from docsort.ocr import engine
from docsort.workers.pool import Pool


def regrouped(corpus: Corpus, groups: int, seed: int) -> Corpus:
    """Each new type holds several unrelated old ones."""
    names = sorted({name for name in corpus.truth.values() if name})
    random.Random(seed).shuffle(names)
    return Corpus(
        {file: name and f"group-{names.index(name) % groups}" for file, name in corpus.truth.items()}
    )


def print_row(corpus: str, system: str, scores: Scores) -> None:
    rates = scores.accuracy, scores.precision, scores.automation, scores.misfiled, scores.unknown_filed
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
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--no-peer", action="store_true")
    asked = parser.parse_args()
    print("| Corpus | System | Accuracy | Precision | Automation | Misfiled | Unknown filed |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for folder in asked.corpora:
        corpus, name = Corpus.read(folder), folder.name
        draws = corpus.draws(asked.shots, asked.repeats, asked.seed)
        if asked.regroup:
            corpus, name = regrouped(corpus, asked.regroup, asked.seed), f"{name} in {asked.regroup} types"
        with closing(Pool()) as pool:
            trial = Trial(corpus, [method_named(method) for method in asked.methods], engine.DEFAULT, pool)
            for method, runs in zip(asked.methods, trial.few_shots(draws), strict=True):
                print_row(name, f"`{method}`", score([outcome for run in runs for outcome in run]))
        if not asked.no_peer:
            print_row(
                name, "paperless-ngx", peers.paperless(corpus, draws, peers.read_corpus(corpus, pool.jobs))
            )


if __name__ == "__main__":
    main()
