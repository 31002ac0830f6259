"""The model that every method has before its first example."""

from collections.abc import Iterable

from docsort.features.pages import PageFeatures
from docsort.methods.protocol import Opinion
from docsort.results import Explanation, Result, Status


class Untaught:
    """A model with no types, which calls every document unknown."""

    def decide(self, pages: Iterable[PageFeatures]) -> Opinion:
        """Return the answer "unknown", without reading any page."""
        return Opinion(Result(status=Status.UNKNOWN, reason="The model knows no types yet."), {None: 1.0})

    def explain(self, pages: Iterable[PageFeatures]) -> Explanation:
        """Return the answer "unknown", with no evidence."""
        return Explanation(self.decide(pages).result)
