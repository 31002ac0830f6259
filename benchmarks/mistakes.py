"""The default method with one of five examples wrong in every type."""

import argparse
import random
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from documents import read

from docsort.evaluation.corpus import Corpus
from docsort.evaluation.scores import Outcome, score
from docsort.features.pages import load
from docsort.methods import Model, TrainingExample
from docsort.methods.default.model import DefaultModel
from docsort.results import Concern

Examples = dict[Path, TrainingExample]  # With the type "" for an unknown file.


def tested(model: Model, examples: Examples, files: Iterable[Path]) -> list[Outcome]:
    return [
        Outcome(file, examples[file].type or None, model.decide(load(examples[file].features)).result)
        for file in files
    ]


def with_wrong_examples(corpus: Corpus, examples: Examples, source: str, repeats: int) -> str:
    chance, outcomes, counts = random.Random(0), [], Counter[str]()
    for draw in corpus.draws(5, repeats, 0):
        taught, wrong = {file: examples[file].type for file in draw}, set()
        for type, dropped in (
            {type: file for file, type in taught.items()}.items() if source != "none" else ()
        ):
            others = (file for file, each in examples.items() if file not in taught and each.type != type)
            file = chance.choice(
                [file for file in others if bool(examples[file].type) == (source == "known")]
            )
            taught[file] = taught.pop(dropped)
            wrong.add(str(file))
        model = DefaultModel(
            [TrainingExample(type, "", examples[file].features, str(file)) for file, type in taught.items()]
        )
        outcomes += tested(model, examples, examples.keys() - taught.keys())
        named = {each.example for each in model.advise() if each.concern is Concern.MISLABELLED}
        counts.update(
            wrong=len(wrong),
            found=len(named & wrong),
            right=len(taught) - len(wrong),
            false=len(named - wrong),
        )
    scores = score(outcomes)
    rates = " | ".join(f"{100 * rate:.2f}" for rate in (scores.accuracy, scores.automation, scores.misfiled))
    return f"{rates} | {counts['found']} of {counts['wrong']} | {counts['false']} of {counts['right']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="each with unknown files")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the features between runs")
    parser.add_argument("--repeats", type=int, default=10)
    asked = parser.parse_args()
    print(
        "| Corpus | Wrong examples | Accuracy | Automation | Misfiled | Wrong ones named | Right ones named |"
    )
    print("|---|---|--:|--:|--:|--:|--:|")
    for folder in asked.corpora:
        corpus = Corpus.read(folder)
        examples = {
            each.path: TrainingExample(each.type or "", "", each.features)
            for each in read(folder, asked.cache)
        }
        for source in ("none", "known", "unknown"):
            cells = with_wrong_examples(corpus, examples, source, asked.repeats)
            print(f"| {folder.name} | {source} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
