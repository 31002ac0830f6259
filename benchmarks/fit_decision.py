"""Fits the default method's decision on episodes from several corpora, and writes its `doubts.json`."""

import argparse
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from multiprocessing import get_context
from pathlib import Path
from random import Random

import networks
import numpy as np
from documents import read
from episodes import Episode, Source
from networks import Answers
from scipy.optimize import minimize_scalar
from sklearn.linear_model import LogisticRegression

from docsort.methods.default.deciding import Decider
from docsort.methods.default.doubts import Decision, Doubt, Signals, uncalibrated_log_odds
from docsort.methods.default.page_lines import PageLines
from docsort.methods.default.shortlist import Shortlists
from docsort.methods.default.views import LAST_STAGE, STAGES

SHIPPED = Path(str(files("docsort.methods.default") / "doubts.json"))
DRAWN = 4  # The drawn corpus has so many times the episodes of another, since it has far more types.
BROAD = 0.3  # And a corpus of broad categories so many, since its many doubts would outweigh the rest.
MIXED = 0.35  # The share of episodes in which another corpus's types are taught too.
STEPS = 2  # Of reading, beside the last, that are sampled from each document.
SECOND_DOCUMENT = (Doubt.OTHER_PAGE, Doubt.REST_OF_SHEET)
SITUATION = ("few_examples", "confusion", "far_from_few_examples")  # What calibration knows of the model.
# A young model meets new types all the time. One that it files by mistake is never asked about and never
# taught, so the mistake is made again: a type in the corpora has about so many files.
REPEATS = 20
# Files with two documents are rarer in use than in the episodes. One weighs more where only its cover is
# known, or the examples' later pages are all alike. It weighs most where the examples have no later pages.
DOUBLE_WEIGHT, PLAIN_DOUBLE_WEIGHT, PLAINEST_DOUBLE_WEIGHT = 0.12, 1.2, 3
CALIBRATING = 0.4  # Calibration has few weights, so it takes only this share of the episodes.

SOURCES: dict[str, Source] = {}  # Workers inherit them.


@dataclass(frozen=True)
class Draw:
    """Which episode to draw, and the fitted values that guide its reading."""

    corpus: str
    other: str | None
    number: int
    fitted: dict

    @property
    def chance(self) -> Random:
        return Random(f"{self.corpus} {self.number}")

    def decider(self, episode: Episode) -> Decider:
        return Decider(
            Shortlists([each.example() for each in episode.examples]), Decision.from_json(self.fitted)
        )


def first_pages(draw: Draw) -> Answers:
    """Return each contending type's doubts at a few steps of reading, and whether it is right."""
    chance, answers = draw.chance, []
    episode = SOURCES[draw.corpus].episode(chance, SOURCES.get(draw.other))
    decider = draw.decider(episode)
    for document in episode.tests:
        stages = STAGES if len(document.pages) > 1 else STAGES[:LAST_STAGE]
        *earlier, last = decider.judgements(PageLines(document.pages[0]), document.pages, stages)
        sampled = [last, *earlier[:1], *chance.sample(earlier[1:], min(STEPS - 1, len(earlier[1:])))]
        answers += [
            (judgement.type_of(case) == document.type, 1 / len(sampled), case.signals)
            for judgement in sampled
            for case in judgement.cases
        ]
    return Answers.of(answers)


def whole_files(draw: Draw) -> Answers:
    """Return the doubts about the rest of each file with a known page, and whether it is one document."""
    covers = [cover for source in SOURCES.values() for cover in source.covers]
    episode = SOURCES[draw.corpus].double_episode(draw.chance, SOURCES.get(draw.other), covers)
    decider, answers = draw.decider(episode), []
    for document in [*episode.tests, *episode.doubles]:
        judgement = decider.verdict(document.pages).judgement
        case, is_one = judgement.best, document in episode.tests
        if is_one and judgement.type != document.type:
            if judgement.page.page is document.pages[0]:
                continue
            is_one = False  # A stranger, one of whose later pages passes for a known type.
        if case.penalty() - case.penalty(*SECOND_DOCUMENT) < 1:
            signals = {doubt: case.signals.get(doubt, {}) for doubt in SECOND_DOCUMENT}
            weight = 1 if is_one else double_weight(document.type, signals[Doubt.OTHER_PAGE])
            answers += [(is_one, weight, signals)] * any(signals.values())
    return Answers.of(answers)


def double_weight(type: str | None, pages: Signals) -> float:
    """Return the weight of a file that holds two documents, given the signals of its other pages."""
    if pages and pages["examples_go_on"][0] == 0:
        return PLAINEST_DOUBLE_WEIGHT
    agreement = pages["examples_agree"][0] ** 2 if pages else 0
    return max(DOUBLE_WEIGHT, PLAIN_DOUBLE_WEIGHT * (agreement if type else 1))


def last_answers(draw: Draw) -> list[list[float]]:
    """Return for each answer of an ordinary episode whether it is right, its log odds and `SITUATION`."""
    episode = SOURCES[draw.corpus].episode(draw.chance, SOURCES.get(draw.other), ordinary=True)
    decider, rows = draw.decider(episode), []
    for document in episode.tests:
        judgement = decider.verdict(document.pages).judgement
        situation = (judgement.best.contender.signals[name] for name in SITUATION)
        rows.append(
            [judgement.type == document.type, uncalibrated_log_odds(judgement.penalties[0]), *situation]
        )
    return rows


def calibration(rows: list[list[float]]) -> dict[str, float]:
    """Return the weights under which confidence is the share of right answers.

    The last weight is fitted after the others, and counts each mistake `REPEATS` times.
    """
    table = np.array([row for row in rows if abs(row[1]) < 5])  # The rest are sure under any weights.
    is_right, signals, far = table[:, 0] == 1, table[:, 1:-1], table[:, -1]
    found = LogisticRegression(alpha=0.1).fit(signals, is_right)
    distance = distance_weight(found.decision_function(signals), far, is_right)
    weights = np.round([*found.intercept_, *found.coef_[0], distance], 3).tolist()
    return dict(zip(["base", "log_odds", *SITUATION], weights, strict=True))


def distance_weight(log_odds: np.ndarray, far: np.ndarray, is_right: np.ndarray) -> float:
    """Return what the distance from a type with few examples adds to the log odds."""

    def loss(weight: float) -> float:
        shifted = log_odds + weight * far
        return np.where(is_right, np.logaddexp(0, -shifted), REPEATS * np.logaddexp(0, shifted)).sum()

    return minimize_scalar(loss, bounds=(-20, 0)).x


class Fitter:
    """Draws episodes from groups of corpora. The corpora of one group may share documents."""

    def __init__(self, groups: list[list[str]], episodes: dict[str, int]) -> None:
        self.groups, self._episodes = groups, episodes

    def gather(
        self, collect: Callable, fitted: dict, share: float = 1, first: int = 0
    ) -> list[tuple[Draw, object]]:
        draws = [*self._draws(fitted, share, first)]
        with get_context("fork").Pool() as pool:
            return list(zip(draws, pool.map(collect, draws, 2), strict=True))

    def _draws(self, fitted: dict, share: float, first: int) -> Iterator[Draw]:
        for group in self.groups:
            others = [name for each in self.groups if each is not group for name in each]
            for name in group:
                for number in range(round(share * self._episodes[name])):
                    chance = Random(f"other {name} {number}")
                    yield Draw(
                        name,
                        chance.choice(others) if chance.random() < MIXED else None,
                        first + number,
                        fitted,
                    )


def without(group: list[str], gathered: list[tuple[Draw, object]]) -> list:
    return [found for draw, found in gathered if draw.corpus not in group and draw.other not in group]


def write(fitted: dict, file: Path) -> None:
    """Write the values with each signal's weights on a line of their own."""
    rows = re.compile(r"\[[-\d\s.,e[\]]*]")
    file.write_text(rows.sub(lambda row: json.dumps(json.loads(row[0])), json.dumps(fitted, indent=1)) + "\n")


def load_sources(groups: list[str], cache: Path | None) -> list[list[str]]:
    folders = [[Path(folder) for folder in group.split(",")] for group in groups]
    SOURCES.update({folder.name: Source(read(folder, cache)) for group in folders for folder in group})
    return [[folder.name for folder in group] for group in folders]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", help="folders; join those that share documents with commas")
    parser.add_argument("--broad", nargs="*", default=[], help="names of corpora whose types share no layout")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the features between runs")
    parser.add_argument("--episodes", type=int, default=100, help="for each corpus")
    parser.add_argument("--held-out", type=Path, help="fit without each corpus in turn, into this folder")
    asked = parser.parse_args()
    groups = load_sources(asked.corpora, asked.cache)
    shares = {
        name: DRAWN if own.families else BROAD if name in asked.broad else 1 for name, own in SOURCES.items()
    }
    episodes = {name: round(share * asked.episodes) for name, share in shares.items()}
    fitter = Fitter(groups, episodes)
    shipped = json.loads(SHIPPED.read_bytes())
    pages = fitter.gather(first_pages, shipped)
    on_all = shipped | networks.fit(Answers.joined(without([], pages)))
    whole = fitter.gather(whole_files, on_all, first=10_000)
    targets = [([], SHIPPED)]
    if asked.held_out:
        asked.held_out.mkdir(parents=True, exist_ok=True)
        targets = [(group, asked.held_out / f"{','.join(group)}.json") for group in fitter.groups]
    for left_out, file in targets:
        by_page = shipped | networks.fit(Answers.joined(without(left_out, pages))) if left_out else on_all
        fitted = by_page | networks.fit(Answers.joined(without(left_out, whole)))
        rest = Fitter([group for group in fitter.groups if group is not left_out], episodes)
        answers = rest.gather(last_answers, fitted, CALIBRATING, first=20_000)
        write(fitted | {"calibration": calibration([row for _, rows in answers for row in rows])}, file)
        print(f"Wrote {file}.", flush=True)


if __name__ == "__main__":
    main()
