"""The protocols that every method, model and learner follows."""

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
    """Return the examples type by type, in an order that their content alone sets.

    No name may move a fold, and so a threshold.
    """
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
    """Decides on documents.

    It is a read-only, picklable snapshot, and takes pages only as far as it needs them.
    """

    def decide(self, pages: Iterable[PageFeatures]) -> Opinion:
        """Return the answer for a document, with each type's chance."""

    def explain(self, pages: Iterable[PageFeatures]) -> Explanation:
        """Return the answer for a document, with its grounds."""


@runtime_checkable
class Advising(Model, Protocol):
    """A model that can also give advice on its examples."""

    def advise(self) -> Iterable[Advice]:
        """Return what the examples show about one another."""


class Extractor(Protocol):
    """Reads what is to be kept of a document."""

    @property
    def version(self) -> str:
        """The version of the extracted features.

        It changes whenever `extract` would give something else. Methods that extract alike share it.
        """

    def extract(self, pages: Iterable[PageFeatures]) -> bytes:
        """Return all that a model can ask of a document, in the form that `features.pages.load` reads.

        The document must have a page.
        """


class Method(Extractor, Protocol):
    """Turns examples into a model."""

    def fit(self, examples: Sequence[TrainingExample]) -> Model:
        """Return a model of these examples. The same examples give the same model, in any order."""


class Learner(Protocol):
    """A model that learns from a stream of documents.

    After each, it is either taught or left to its own answer.
    """

    def decide(self, pages: Iterable[PageFeatures]) -> Opinion:
        """Return the answer for a document. This changes nothing in the learner."""

    def learn(self, example: TrainingExample) -> None:
        """Learn from a document whose type a person has named."""

    def let_stand(self, pages: Iterable[PageFeatures]) -> None:
        """Take note of a document that was accepted, and that nobody has checked."""


@runtime_checkable
class Incremental(Method, Protocol):
    """A method that can also learn from one document at a time."""

    def learner(self) -> Learner:
        """Return a learner that knows no type yet."""
