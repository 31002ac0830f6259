"""What every method is before its first example."""

from collections.abc import Iterable

from docsort.features.pages import PageFeatures
from docsort.methods.protocol import Opinion
from docsort.results import Explanation, Result, Status


class Untaught:
    def decide(self, pages: Iterable[PageFeatures]) -> Opinion:
        return Opinion(Result(status=Status.UNKNOWN, reason="The model knows no types yet."), {None: 1.0})

    def explain(self, pages: Iterable[PageFeatures]) -> Explanation:
        return Explanation(self.decide(pages).result)
