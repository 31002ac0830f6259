"""The model's types and examples, worked out once for each change to it."""

from collections.abc import Callable
from functools import lru_cache

from docsort.errors import DocumentError, GoneError, UsageError
from docsort.model import Example, ModelFolder
from docsort.reading.sources import as_input
from docsort.results import Advice
from docsort.sorter.sorter import Sorter

THUMBNAILS = 256  # That are kept: one for each type that the queue may offer, in 6 MB.


class Catalogue:
    def __init__(self, sorter: Sorter) -> None:
        self._sorter, self._store = sorter, ModelFolder(sorter.folder)
        self._examples = self._until_changed(sorter.types)
        self.advice: Callable[[], list[Advice]] = self._until_changed(sorter.advice)
        self.thumbnail = lru_cache(THUMBNAILS)(self._thumbnail)

    def types(self) -> dict[str, list[Example]]:
        """Also those that only rules describe."""
        described: dict[str, list[Example]] = {name: [] for name in self._sorter.described_types()}
        return described | self._examples()

    def example(self, id: str) -> Example:
        if example := self._store.find(id):
            return example
        raise GoneError("There is no such example. It may have been forgotten.")

    def move(self, id: str, type: str) -> None:
        [learned] = self._sorter.learn(type, self.example(id).path)
        if learned.error:
            raise UsageError(learned.error)

    def _thumbnail(self, example: Example) -> bytes:
        if picture := self._sorter.studies.thumbnail(as_input(example.path)):
            return picture
        raise DocumentError("is blank.")

    def _until_changed[Value](self, work: Callable[[], Value]) -> Callable[[], Value]:
        cached = lru_cache(1)(lambda revision: work())
        return lambda: cached(self._store.revision())
