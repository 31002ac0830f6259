"""The two published protocols: a few examples of each type, and a stream that starts from nothing."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, tee
from pathlib import Path
from typing import cast

from docsort.errors import DocsortError, DocumentError
from docsort.evaluation.corpus import Corpus
from docsort.evaluation.scores import Outcome
from docsort.features.pages import PageFeatures, load, page_features
from docsort.methods import Incremental, Learner, Method, Model, TrainingExample
from docsort.reading import limits
from docsort.reading.document import opened
from docsort.reading.sources import Input, as_input
from docsort.results import Progress, Result, Status
from docsort.sorter import jobs as work
from docsort.workers.pool import Pool

Stored = Mapping[str, bytes]  # A document's features, by the version of the method that extracted them.
Runs = list[list[Outcome]]  # For each draw or order.


@dataclass(frozen=True)
class Trial:
    """Runs several methods on one corpus. They share each document's reading, which is most of the work."""

    corpus: Corpus
    methods: Sequence[Method]
    ocr: str
    pool: Pool
    progress: Progress = lambda done, total: None
    failures: dict[Path, Result] = field(default_factory=dict)  # Filled as files turn out unreadable.

    def few_shots(self, draws: Sequence[Sequence[Path]]) -> list[Runs]:
        """Return, for each method and draw, the outcomes of all the files that the draw did not teach."""
        truth, examples = self.corpus.truth, sorted({path for draw in draws for path in draw})
        tick = self._ticker(len(examples) + len(draws) + len(truth))
        read = dict(zip(examples, tick(self.read(examples)), strict=True))
        stored = {path: each for path, each in read.items() if not isinstance(each, Result)}
        taught = ([(str(truth[path]), stored[path]) for path in draw if path in stored] for draw in draws)
        models = [
            _unless_failed(each) for each in tick(self.pool.map(_fit, self.methods, taught, seconds=math.inf))
        ]
        testing = {path: [number for number, draw in enumerate(draws) if path not in draw] for path in truth}
        requests = ((stored.get(path) or as_input(path), testing[path]) for path in truth)
        answers = self.pool.map(
            _test, (self.methods, self.ocr, models), requests, seconds=limits.MAX_SECONDS * len(draws)
        )
        runs: list[Runs] = [[[] for _ in draws] for _ in self.methods]
        for path, answer in zip(truth, tick(answers), strict=True):
            if isinstance(answer, DocumentError):
                answer = dict.fromkeys(testing[path], [self._failed(path, answer)] * len(runs))
            for draw, results in answer.items():
                for own, result in zip(runs, results, strict=True):
                    own[draw].append(Outcome.of(path, truth[path], result))
        return runs

    def streams(self, orders: Sequence[Sequence[Path]]) -> list[Runs]:
        """Return, for each method and order, a learner's outcome for each file as it comes."""
        tick = self._ticker(len(self.corpus.truth) + len(self.methods) * len(orders))
        read = dict(zip(self.corpus.truth, tick(self.read(self.corpus.truth)), strict=True))
        requests = [(cast(Incremental, method), order) for method in self.methods for order in orders]
        answers = tick(self.pool.map(_stream, (self.corpus, read), requests, seconds=math.inf))
        return [[_unless_failed(next(answers)) for _ in orders] for _ in self.methods]

    def read(self, paths: Collection[Path]) -> Iterator[Stored | Result]:
        """Yield each file's features for every method.

        A blank or unreadable file gives its result instead.
        """
        state = self.methods, self.ocr
        answers = self.pool.map(_read, state, map(as_input, paths), seconds=limits.MAX_SECONDS)
        for path, answer in zip(paths, answers, strict=True):
            yield self._failed(path, answer) if isinstance(answer, DocumentError) else answer

    def _failed(self, path: Path, error: DocumentError) -> Result:
        return self.failures.setdefault(path, replace(work.failure(error), path=str(path)))

    def _ticker[Answer](self, total: int) -> Callable[[Iterable[Answer]], Iterator[Answer]]:
        steps = count(1)

        def tick(answers: Iterable[Answer]) -> Iterator[Answer]:
            for answer in answers:
                self.progress(next(steps), total)
                yield answer

        return tick


def follow(learner: Learner, truth: str | None, features: bytes) -> Result:
    """Run one step of a stream, and return the learner's result.

    The learner is taught the true type unless it accepted the document. An unknown file leaves no trace.
    """
    pages = load(features)
    result = learner.decide(pages).result
    if truth is not None and result.status is Status.ACCEPTED:
        learner.let_stand(pages)
    elif truth is not None:
        learner.learn(TrainingExample(truth, "", features))
    return result


def _read(state: tuple[Sequence[Method], str], item: Input) -> Stored | Result:
    methods = {method.version: method for method in state[0]}
    with opened(item, state[1]) as document:
        if (pages := work.unless_blank(page_features(document))) is None:
            return work.BLANK
        copies = zip(methods.items(), tee(pages, len(methods)), strict=True)
        return {version: method.extract(copy) for (version, method), copy in copies}


def _fit(methods: Sequence[Method], taught: list[tuple[str, Stored]]) -> list[Model]:
    return [
        method.fit([TrainingExample(type, "", own[method.version]) for type, own in taught])
        for method in methods
    ]


def _test(
    state: tuple[Sequence[Method], str, list[list[Model]]], request: tuple[Stored | Input, list[int]]
) -> dict[int, list[Result]]:
    (methods, ocr, models), (source, draws) = state, request

    def results(pages_for: Callable[[Method], Iterable[PageFeatures]]) -> dict[int, list[Result]]:
        pairs = {draw: zip(methods, models[draw], strict=True) for draw in draws}
        return {
            draw: [model.decide(pages_for(method)).result for method, model in pairs[draw]] for draw in draws
        }

    if not isinstance(source, Input):
        loaded = {version: load(features) for version, features in source.items()}
        return results(lambda method: loaded[method.version])
    with opened(source, ocr) as document:
        if (pages := work.unless_blank(page_features(document))) is None:
            return {draw: [work.BLANK] * len(methods) for draw in draws}
        copies = iter(tee(pages, len(draws) * len(methods)))
        return results(lambda _: next(copies))


def _stream(
    state: tuple[Corpus, Mapping[Path, Stored | Result]], request: tuple[Incremental, Sequence[Path]]
) -> list[Outcome]:
    (corpus, read), (method, order) = state, request
    learner, outcomes, met = method.learner(), [], set[str | None]()
    for path in order:
        truth, own = corpus.truth[path], read[path]
        result = own if isinstance(own, Result) else follow(learner, truth, own[method.version])
        outcomes.append(Outcome.of(path, truth, result)._replace(first=truth not in met))
        met.add(truth)
    return outcomes


def _unless_failed[Answer](answer: Answer | DocumentError) -> Answer:
    if isinstance(answer, DocumentError):
        raise DocsortError(f"The evaluation {answer}")
    return answer
