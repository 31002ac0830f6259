"""The three A2ING methods, which differ only in their classifiers."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from docsort.features import pages as page_features
from docsort.features.pages import PageFeatures
from docsort.methods.a2ing.classifiers import Classifier, ShapeClassifier, TextClassifier
from docsort.methods.a2ing.learner import A2ingLearner, A2ingModel
from docsort.methods.protocol import Model, TrainingExample
from docsort.methods.untaught import Untaught

# The furthest that a neuron reaches, between vectors of length 1. Each is about the largest that kept
# strangers and look-alikes out on shops, expenses and forms, drawn with other seeds than the benchmarks'.
TEXT_REACH = 0.76
SHAPE_REACH = 0.1
TEACHING_SHAPE_REACH = 0.08  # Beside the text classifier, which would learn its mistakes and repeat them.


@dataclass(frozen=True)
class A2ingMethod:
    """The A2ING method with a shape classifier, a text classifier, or both."""

    shape: bool = False
    text: bool = False
    fixed_vocabulary: Sequence[str] | None = None  # For the paper's comparison. It never grows.

    @property
    def version(self) -> str:
        """The version of the features that `extract` returns."""
        return f"a2ing {page_features.VERSION}{' shape' * self.shape}{' text' * self.text}"

    def extract(self, pages: Iterable[PageFeatures]) -> bytes:
        """Return the serialised first page, with the text and the shape that the classifiers need."""
        budget = math.inf if self.text else 0
        return page_features.dump([(next(iter(pages)), budget)], ["shape"] if self.shape else [])

    def learner(self) -> A2ingLearner:
        """Return a learner that knows no type yet."""
        return A2ingLearner(self._classifiers())

    def fit(self, examples: Sequence[TrainingExample]) -> Model:
        """Return a model of these examples. Their order does not matter."""
        if not examples:
            return Untaught()
        ordered = sorted(examples, key=lambda example: (example.features, example.type))
        pages = [(example.type, page_features.load(example.features)[0]) for example in ordered]
        classifiers = self._classifiers()
        for each in classifiers:
            each.fit(pages)
        return A2ingModel(classifiers)

    def _classifiers(self) -> list[Classifier]:
        if not self.text:
            return [ShapeClassifier(SHAPE_REACH)]
        text = TextClassifier(TEXT_REACH, self.fixed_vocabulary)
        return [ShapeClassifier(TEACHING_SHAPE_REACH), text] if self.shape else [text]
