"""The A2ING model and learner, whose classifiers answer side by side and teach each other."""

from collections.abc import Iterable, Sequence

from docsort.features.pages import PageFeatures, load
from docsort.methods.a2ing import explaining
from docsort.methods.a2ing.classifiers import Classifier, TextClassifier
from docsort.methods.a2ing.vote import Vote, joined
from docsort.methods.chances import opinion
from docsort.methods.protocol import Opinion, TrainingExample
from docsort.methods.untaught import Untaught
from docsort.results import Explanation


class A2ingModel:
    """Decides on a document's first page by joining the votes of its classifiers. It learns nothing."""

    def __init__(self, classifiers: Sequence[Classifier]) -> None:
        self._classifiers = classifiers

    @property
    def vocabulary(self) -> list[str]:
        """The text vector's terms, in the order in which they came."""
        return [term for text in self._texts() for term in text.vocabulary.terms]

    def decide(self, pages: Iterable[PageFeatures]) -> Opinion:
        """Return the answer for a document, with each type's chance."""
        if not self._classifiers[0].gases:
            return Untaught().decide(pages)
        votes = self._votes(next(iter(pages)))
        status, chances = joined(list(votes.values()))
        return opinion(status, chances, explaining.reason(status, chances, votes))

    def explain(self, pages: Iterable[PageFeatures]) -> Explanation:
        """Return the answer for a document, with each classifier's vote and the telling words."""
        page = next(iter(pages))
        result = self.decide([page]).result
        return explaining.explain(result, self._votes(page), page, next(iter(self._texts()), None))

    def _votes(self, page: PageFeatures) -> dict[str, Vote]:
        return {each.source: each.vote(page) for each in self._classifiers}

    def _texts(self) -> list[TextClassifier]:
        return [each for each in self._classifiers if isinstance(each, TextClassifier)]


class A2ingLearner(A2ingModel):
    """An A2ING model that goes on learning from a stream of documents."""

    def learn(self, example: TrainingExample) -> None:
        """Train every classifier on an example whose type a person has named."""
        page = load(example.features)[0]
        for each in self._classifiers:
            each.note(example.type, page)
            each.learn(example.type, page)

    def let_stand(self, pages: Iterable[PageFeatures]) -> None:
        """Teach an accepted document's type to each classifier that did not accept it by itself."""
        page = next(iter(pages))
        if (name := self.decide([page]).result.type) is None:
            return
        for each in self._classifiers:
            each.note(name, page)
            # One that learned from its own answers would drift, and in the end swallow a look-alike type.
            if each.vote(page).accepted != name:
                each.learn(name, page)
