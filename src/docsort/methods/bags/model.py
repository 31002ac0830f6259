"""The bag methods and their model. The methods differ in their bags and in how they join them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from docsort.features import pages as page_features
from docsort.features.pages import PageFeatures
from docsort.methods.bags.acceptance import AcceptanceRule
from docsort.methods.bags.fusion import BagClassifier, Fusion
from docsort.methods.bags.histograms import Bag, VisualWords, Words, words_in
from docsort.methods.bags.svm import Numbers
from docsort.methods.protocol import NEAREST, Model, Opinion, TrainingExample, by_content
from docsort.methods.telling_words import with_words
from docsort.methods.untaught import Untaught
from docsort.ocr.runtime import Floats
from docsort.results import Evidence, Explanation, Neighbour


@dataclass(frozen=True)
class BagsMethod:
    """A method that classifies a first page by one or two bags, and fuses their answers."""

    bags: tuple[type[Bag], ...]
    fusion: type[Fusion] = Fusion

    @property
    def version(self) -> str:
        """The version of the features that `extract` returns."""
        return f"bags {page_features.VERSION} {', '.join(bag.source for bag in self.bags)}"

    def extract(self, pages: Iterable[PageFeatures]) -> bytes:
        """Return the serialised first page, with the text and the keypoints that the bags need."""
        budget = math.inf if Words in self.bags else 0
        descriptors = ["keypoints"] if VisualWords in self.bags else []
        return page_features.dump([(next(iter(pages)), budget)], descriptors)

    def fit(self, examples: Sequence[TrainingExample]) -> Model:
        """Return a model of these examples. Their order does not matter."""
        return BagsModel(self, examples) if examples else Untaught()


class BagsModel:
    """A trained classifier for each bag, with their fusion and the rule for accepting an answer."""

    def __init__(self, method: BagsMethod, examples: Sequence[TrainingExample]) -> None:
        ordered = by_content(examples)
        pages = [page_features.load(example.features)[0] for example in ordered]
        self._types = list(dict.fromkeys(example.type for example in ordered))
        self._names = [example.name for example in ordered]
        self._labels = np.array([self._types.index(example.type) for example in ordered])
        self._classifiers = [BagClassifier(bag(pages), pages, self._labels) for bag in method.bags]
        self._fusion = method.fusion(self._classifiers, self._labels)
        self._acceptance = AcceptanceRule(self._types, self._classifiers, self._labels)

    def decide(self, pages: Iterable[PageFeatures]) -> Opinion:
        """Return the answer for a document, with each type's chance."""
        votes, likeness = self._compare(next(iter(pages)))
        return self._acceptance.opinion(self._fusion(votes)[0], likeness)

    def explain(self, pages: Iterable[PageFeatures]) -> Explanation:
        """Return the answer for a document, with each bag's vote, the nearest examples and telling words."""
        page = next(iter(pages))
        votes, likeness = self._compare(page)
        result = self._acceptance.opinion(self._fusion(votes)[0], likeness).result
        mean = likeness.mean(axis=0)
        ranked = [self._types.index(each.type) for each in result.candidates]
        explanation = Explanation(
            result,
            evidence=tuple(
                Evidence(
                    classifier.bag.source, self._types[k], round(math.log(vote[0, k] * len(self._types)), 2)
                )
                for k in ranked
                for classifier, vote in zip(self._classifiers, votes, strict=True)
            ),
            nearest=tuple(
                Neighbour(self._names[index], self._types[self._labels[index]], round(float(mean[index]), 2))
                for index in np.argsort(-mean, kind="stable")[:NEAREST]
            ),
        )
        for classifier in self._classifiers:
            if isinstance(classifier.bag, Words):
                telling = classifier.bag.telling(classifier.examples, self._labels == ranked[0])
                return with_words(explanation, page, telling, words_in)
        return explanation

    def _compare(self, page: PageFeatures) -> tuple[list[Numbers], Floats]:
        """Return, for each bag, the chance of each type and the page's likeness to each example."""
        seen = [(classifier, classifier.bag.histogram(page)) for classifier in self._classifiers]
        votes = [classifier.chances(histogram[None]) for classifier, histogram in seen]
        return votes, np.array([classifier.examples @ histogram for classifier, histogram in seen])
