"""How alike documents are, in text and look, with each term weighted by what these examples show."""

from collections.abc import Sequence

import numpy as np

from docsort.evidence.beliefs import Vector
from docsort.features.look import likeness
from docsort.methods.default.example_features import ExampleFeatures
from docsort.methods.default.terms import Cosines, Vocabulary
from docsort.methods.default.views import STAGE_WEIGHTS, View
from docsort.ocr.runtime import Floats

# Telling grams find a brand in a layout never seen; common words and look sort genres.
GRAM_SHARE, WORD_SHARE, LOOK_SHARE = 0.5, 0.5, 0.29
TOTAL = GRAM_SHARE + WORD_SHARE + LOOK_SHARE
# A type's telling text is what its so many nearest examples share. So a type may hold many layouts, and
# one with hundreds of examples is judged like one with five.
NEIGHBOURS = 5


class Kernel:
    """Measures the likeness among the examples, and of a document to each.

    The examples must come type by type. A stage is worked out when it is first asked for.
    """

    def __init__(self, examples: Sequence[ExampleFeatures]) -> None:
        self.examples = examples
        self.types = list(dict.fromkeys(each.type for each in examples))
        numbers = {name: number for number, name in enumerate(self.types)}
        self.labels = np.array([numbers[each.type] for each in examples], np.intp)
        self.grams = Vocabulary([each.grams for each in examples])
        self._words = words = Vocabulary([each.words for each in examples])
        # A gram counts by how many examples of one type have it, and how few others.
        top = self.grams.most_in_one_type(self.labels)
        self._telling = top / self.grams.total * top.clip(1, NEIGHBOURS)
        # A word counts by its rarity, and half if seen once, since it may be misread or a one-off.
        self._rarity = (np.log((len(examples) + 1) / words.total) + 0.1) * np.where(words.total > 1, 1, 0.5)
        self._new_word = (np.log(len(examples) + 1) + 0.1) / 2
        self._looks = np.array([each.pages[0].look for each in examples])
        self._looks_among = LOOK_SHARE * likeness(self._looks, self._looks)
        self._stages: dict[int, tuple[Cosines, Cosines]] = {}

    def among(self, stage: int) -> Vector:
        """Return the weighted likeness in text and look of each two examples, as read by a stage."""
        by_gram, by_word = self._cosines(stage)
        return GRAM_SHARE * by_gram.among + WORD_SHARE * by_word.among + self._looks_among

    def to_text(self, view: View, stage: int) -> Vector:
        """Return the weighted likeness of a document's text to each example's, as read by a stage."""
        by_gram, by_word = self._cosines(stage)
        words = by_word.to(view.words, np.ones(len(view.words)))
        return GRAM_SHARE * by_gram.to(view.grams, view.gram_weights) + WORD_SHARE * words

    def to_look(self, look: Floats) -> Vector:
        """Return the likeness of a look to each example's, from 0 to 1.

        It is not yet weighted by its share.
        """
        return np.asarray(likeness(look[None], self._looks)[0], np.float64)

    def _cosines(self, stage: int) -> tuple[Cosines, Cosines]:
        if stage not in self._stages:
            self._stages[stage] = (
                Cosines(self.grams, stage, self._telling, STAGE_WEIGHTS, 1.0),
                Cosines(self._words, stage, self._rarity, np.ones(len(STAGE_WEIGHTS)), self._new_word),
            )
        return self._stages[stage]
