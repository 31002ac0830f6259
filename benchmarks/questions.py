"""One stream of the known files of several corpora, from an empty model: how often is a person asked?"""

import argparse
import random
from contextlib import closing
from itertools import accumulate
from pathlib import Path

import numpy as np

from docsort.evaluation.corpus import Corpus
from docsort.evaluation.scores import Outcome, score_streams
from docsort.evaluation.trials import Trial
from docsort.methods import method_named
from docsort.ocr import engine
from docsort.workers.pool import Pool

COLOURS = {"default": "#0b62c4", "a2ing": "#c2410c"}
WIDTH, HEIGHT, LEFT, TOP = 330, 240, 50, 40  # Of one panel's plot, and its margins.


def together(folders: list[Path]) -> Corpus:
    corpora = {folder.name: Corpus.read(folder) for folder in folders}
    return Corpus(
        {
            file: f"{name}/{type}"
            for name, each in corpora.items()
            for file, type in each.truth.items()
            if type
        }
    )


def with_late_types(corpus: Corpus, order: list[Path], chance: random.Random) -> list[Path]:
    """Half of the types first appear after half of the files, or after all the others if those are fewer."""
    types = sorted({str(type) for type in corpus.truth.values()})
    late = chance.sample(types, len(types) // 2)
    early = [file for file in order if corpus.truth[file] not in late][: len(order) // 2]
    rest = [file for file in order if file not in early]
    return early + chance.sample(rest, len(rest))


def panel(title: str, runs: dict[str, list[list[Outcome]]], most: int) -> str:
    def mean(streams: list[list[Outcome]], counts: str) -> np.ndarray:
        flags = (
            [each.first if counts == "types" else not each.accepted for each in stream] for stream in streams
        )
        return np.mean([[0, *accumulate(each)] for each in flags], axis=0)

    curves = {name: (COLOURS[name], mean(streams, "questions")) for name, streams in runs.items()}
    curves["one a type"] = "#6b7280", mean(runs["default"], "types")
    files = len(runs["default"][0])
    across, up = WIDTH / files, HEIGHT / most
    marks = [f'<text y="-16" font-weight="bold">{title}</text>']
    for count in range(0, most + 1, 25):
        marks.append(f'<path d="M0 {HEIGHT - count * up:.1f}h{WIDTH}" stroke="#e5e7eb"/>')
        marks.append(f'<text x="-6" y="{HEIGHT - count * up + 4:.1f}" text-anchor="end">{count}</text>')
    for count in range(0, files + 1, 100):
        marks.append(f'<text x="{count * across:.1f}" y="{HEIGHT + 17}" text-anchor="middle">{count}</text>')
    marks.append(f'<text x="{WIDTH / 2}" y="{HEIGHT + 36}" text-anchor="middle">Documents seen</text>')
    for name, (colour, counts) in curves.items():
        points = " ".join(
            f"{x * across:.1f},{HEIGHT - counts[x] * up:.1f}" for x in (*range(0, files, 4), files)
        )
        marks.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>')
        marks.append(
            f'<text x="{WIDTH + 6}" y="{HEIGHT - counts[-1] * up + 4:.1f}" fill="{colour}">{name}</text>'
        )
    return "\n".join(marks)


def plot(runs: dict[str, dict[str, list[list[Outcome]]]]) -> str:
    asked = (
        score_streams(streams).asked * len(streams[0]) for each in runs.values() for streams in each.values()
    )
    most, step = 25 * (int(max(asked)) // 25 + 1), WIDTH + LEFT + 70
    panels = "\n".join(
        f'<g transform="translate({LEFT + step * number} {TOP})">\n{panel(title, each, most)}\n</g>'
        for number, (title, each) in enumerate(runs.items())
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {step * len(runs)} {HEIGHT + TOP + 46}" '
        'font-family="sans-serif" font-size="12" fill="#1f2937">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n'
        f'<text transform="translate(14 {TOP + HEIGHT / 2}) rotate(-90)" text-anchor="middle">'
        "Questions asked</text>\n"
        f"{panels}\n</svg>\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", type=Path, default=Path(__file__).with_suffix(".svg"))
    asked = parser.parse_args()
    corpus, chance, repeats = together(asked.corpora), random.Random(asked.seed), asked.repeats
    orders = corpus.orders(repeats, asked.seed)
    orders += [with_late_types(corpus, order, chance) for order in orders]
    with closing(Pool()) as pool:
        streams = Trial(corpus, [*map(method_named, COLOURS)], engine.DEFAULT, pool).streams(orders)
    runs = {
        title: {name: own[start : start + repeats] for name, own in zip(COLOURS, streams, strict=True)}
        for title, start in (("Random order", 0), ("Half of the types from midway", repeats))
    }
    print("| Order | Method | Asked | Misfiled | Recall | Precision |", "|---|---|--:|--:|--:|--:|", sep="\n")
    for title, each in runs.items():
        for name, own in each.items():
            scores = score_streams(own)
            rates = scores.asked, scores.misfiled, scores.recall, scores.precision
            print(f"| {title} | `{name}` |", *(f"{100 * rate:.2f} |" for rate in rates))
    asked.plot.write_text(plot(runs))


if __name__ == "__main__":
    main()
