"""What every method must do."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from docsort.features.pages import PageFeatures
from docsort.results import Explanation, Result


class Lesson(NamedTuple):
    """An example as a method gets it. The name is for explanations, and never informs a prediction."""

    type: str
    name: str
    features: bytes


class Model(Protocol):
    """A read-only, picklable snapshot. It takes pages only as far as it needs them."""

    def decide(self, pages: Iterable[PageFeatures]) -> Result: ...

    def explain(self, pages: Iterable[PageFeatures]) -> Explanation: ...


class Method(Protocol):
    version: str  # Changes whenever `extract` would give something else.

    def extract(self, pages: Iterable[PageFeatures]) -> bytes:
        """What is kept of an example, which has at least one page."""

    def fit(self, lessons: Sequence[Lesson]) -> Model: ...
