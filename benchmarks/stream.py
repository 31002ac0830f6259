"""The stream protocol of Poulain d'Andecy et al., with their fixed vocabulary and the vocabularies' sizes."""

import argparse
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import fmean

from vocabulary import tf_idf_vocabulary

from docsort.evaluation.corpus import Corpus
from docsort.evaluation.scores import Outcome, score_streams
from docsort.evaluation.trials import Trial, follow
from docsort.methods import Incremental, TrainingExample, method_named
from docsort.methods.a2ing import A2ingMethod
from docsort.ocr import engine
from docsort.workers.pool import Pool

METHODS = {name: method_named(name) for name in ("default", "a2ing-bsm", "a2ing-text", "a2ing")}


def measure(folder: Path, repeats: int, seed: int) -> None:
    corpus = Corpus.read(folder)
    with closing(Pool()) as pool:
        read = Trial(corpus, list(METHODS.values()), engine.DEFAULT, pool).read(corpus.truth)
        stored = dict(zip(corpus.truth, read, strict=True))

    def fixed(order: list[Path]) -> list[str]:
        """From the labelled first two thirds, so that no measured document informs it."""
        known, version = [file for file in order if corpus.truth[file]], METHODS["a2ing-text"].version
        early = known[: 2 * len(known) // 3]
        return tf_idf_vocabulary(
            [TrainingExample(corpus.truth[file], "", stored[file][version]) for file in early]
        )

    def print_row(name: str, method_for: Callable[[list[Path]], Incremental]) -> None:
        streams, sizes, overlaps = [], [], []
        for order in corpus.orders(repeats, seed):
            learner, version = (method := method_for(order)).learner(), method.version
            answers = [follow(learner, corpus.truth[file], stored[file][version]) for file in order]
            streams.append(list(map(Outcome, order, map(corpus.truth.get, order), answers, strict=True)))
            if terms := getattr(learner, "vocabulary", None):
                sizes.append(len(terms))
                overlaps.append(fmean(term in terms for term in fixed(order)))
        scores = score_streams(streams)
        rates = scores.recall, scores.precision, scores.asked, scores.misfiled, scores.unknown_filed
        vocabulary = f"{fmean(sizes):.0f} | {100 * fmean(overlaps):.0f} |" if sizes else "| |"
        print(
            f"| {folder.name} | {name} |", *(f"{100 * rate:.1f} |" for rate in rates), vocabulary, flush=True
        )

    for name, method in METHODS.items():
        print_row(f"`{name}`", lambda _, method=method: method)
    print_row("fixed TF-IDF", lambda order: A2ingMethod(text=True, fixed_vocabulary=fixed(order)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    print(
        "| Corpus | Method | Recall | Precision | Asked | Misfiled | Unknown filed | Terms | Of the fixed |"
    )
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    for folder in asked.corpora:
        measure(folder, asked.repeats, asked.seed)


if __name__ == "__main__":
    main()
