"""One bag's classifier, and the two ways in which the paper joins a pair of them."""

from collections.abc import Sequence

import numpy as np

from docsort.features.pages import PageFeatures
from docsort.methods.bags.histograms import Bag, Words
from docsort.methods.bags.svm import LINEAR, Labels, Numbers, Platt, Svm, held_out, tuned
from docsort.ocr.runtime import Floats


class BagClassifier:
    """An SVM on the histograms of one bag, whose scores Platt's scaling turns into chances."""

    def __init__(self, bag: Bag, pages: Sequence[PageFeatures], labels: Labels) -> None:
        self.bag = bag
        self.examples = np.array([bag.histogram(page) for page in pages])
        setting = LINEAR if isinstance(bag, Words) else tuned(self.examples, labels)
        scores = held_out(setting, self.examples, labels)
        self._svm = Svm.train(setting, self.examples, labels)
        self._platt = Platt.fit(scores, labels)
        self.held_out = self._platt(scores)

    def chances(self, histograms: Floats) -> Numbers:
        """Return each type's chance for each row of histograms."""
        return self._platt(self._svm.scores(histograms))


class Fusion:
    """Joins the chances of several classifiers into one set. This base passes on those of a lone one."""

    def __init__(self, classifiers: Sequence[BagClassifier], labels: Labels) -> None:
        pass

    def __call__(self, chances: Sequence[Numbers]) -> Numbers:
        """Return the first classifier's chances."""
        return chances[0]


class Borda(Fusion):
    """Fuses by Borda count: a type gets a point for each rival that a classifier ranks below it."""

    def __call__(self, chances: Sequence[Numbers]) -> Numbers:
        """Return the mean chances, dealt out in the order of the points."""
        points = np.sum([(each[:, :, None] > each[:, None, :]).sum(axis=2) for each in chances], axis=0)
        mean = np.mean(chances, axis=0)
        # Two voters often tie, and the mean settles that. Points are no probabilities, so the mean's values
        # are dealt out in Borda's order.
        places = np.lexsort((-mean, -points)).argsort(axis=1)
        return np.asarray(np.take_along_axis(-np.sort(-mean), places, axis=1))


class Stacked(Fusion):
    """Fuses with a third SVM, which is taught by the same examples as the two classifiers."""

    def __init__(self, classifiers: Sequence[BagClassifier], labels: Labels) -> None:
        # Held-out chances teach it about as well on receipts, and far worse on genres.
        self._svm = Svm.train(
            LINEAR, _joined([classifier.chances(classifier.examples) for classifier in classifiers]), labels
        )
        self._platt = Platt.fit(
            self._svm.scores(_joined([classifier.held_out for classifier in classifiers])), labels
        )

    def __call__(self, chances: Sequence[Numbers]) -> Numbers:
        """Return the third SVM's chances."""
        return self._platt(self._svm.scores(_joined(chances)))


def _joined(chances: Sequence[Numbers]) -> Floats:
    joined = np.hstack(chances)
    return np.asarray(joined / np.linalg.norm(joined, axis=1, keepdims=True), np.float32)
