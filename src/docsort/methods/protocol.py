"""What every method must do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, runtime_checkable

from docsort.features.pages import PageFeatures
from docsort.results import Advice, Explanation, Result

CANDIDATES = 5  # How many types a result lists.
NEAREST = 3  # How many examples an explanation lists.


class TrainingExample(NamedTuple):
    """An example as a method gets it. The name and id are for people, and never inform a prediction."""

    type: str
    name: str
    features: bytes
    id: str = ""


def by_content(examples: Iterable[TrainingExample]) -> list[TrainingExample]:
    """Type by type, in an order that content alone sets: no name may move a fold, and so a threshold."""
    ordered = sorted(examples, key=lambda example: (example.features, example.type, example.name))
    places = {name: place for place, name in enumerate(dict.fromkeys(each.type for each in ordered))}
    return sorted(ordered, key=lambda example: places[example.type])


@dataclass(frozen=True)
class Opinion:
    """A result, with what another source of evidence needs in order to join it."""

    result: Result
    # They total 1. None is "new to me". A large model leaves out the types that are far off.
    chances: Mapping[str | None, float] = field(default_factory=dict)
    held: bool = False  # It would not be filed however like the examples it were, so no rule can lift it.


class Model(Protocol):
    """A read-only, picklable snapshot. It takes pages only as far as it needs them."""

    def decide(self, pages: Iterable[PageFeatures]) -> Opinion: ...

    def explain(self, pages: Iterable[PageFeatures]) -> Explanation: ...


@runtime_checkable
class Advising(Model, Protocol):
    def advise(self) -> Iterable[Advice]:
        """What its examples show about one another."""


class Extractor(Protocol):
    """Reads what is to be kept of a document."""

    @property
    def version(self) -> str:
        """Changes whenever `extract` would give something else. Methods that extract alike share it."""

    def extract(self, pages: Iterable[PageFeatures]) -> bytes:
        """All that a model can ask of a document, which has a page, for `features.pages.load` to read."""


class Method(Extractor, Protocol):
    """Turns examples into a model."""

    def fit(self, examples: Sequence[TrainingExample]) -> Model:
        """The same examples give the same model, in any order."""


class Learner(Protocol):
    """A model in a stream of documents. After each, it is either taught or left to its own answer."""

    def decide(self, pages: Iterable[PageFeatures]) -> Opinion:
        """Changes nothing."""

    def learn(self, example: TrainingExample) -> None:
        """A person has named the type."""

    def let_stand(self, pages: Iterable[PageFeatures]) -> None:
        """The document was accepted, and nobody has checked it."""


@runtime_checkable
class Incremental(Method, Protocol):
    def learner(self) -> Learner:
        """One that knows nothing yet."""
