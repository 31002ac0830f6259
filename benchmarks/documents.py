"""Corpora as stored features, and the ways in which fitting makes further documents out of them."""

import pickle
import string
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np

from docsort.evaluation.corpus import Corpus
from docsort.features.pages import UNREAD, PageFeatures, load
from docsort.features.text import plain
from docsort.methods import TrainingExample
from docsort.methods.default import DefaultMethod
from docsort.ocr import engine
from docsort.ocr.engine import LineText
from docsort.reading.sources import as_input
from docsort.sorter import jobs
from docsort.workers.pool import Pool

_CIPHER = str.maketrans(string.ascii_lowercase, "".join(Random(0).sample(string.ascii_lowercase, 26)))


@dataclass(frozen=True)
class Document:
    """A file's features. `type` is None where it is never taught, and `group` is the name of its folder."""

    path: Path
    type: str | None
    features: bytes

    @property
    def group(self) -> str:
        return self.path.parent.name

    @property
    def family(self) -> str:
        """The sender or agency of a drawn document."""
        return self.group.partition(".")[0]

    @cached_property
    def pages(self) -> list[PageFeatures]:
        return load(self.features)

    def example(self) -> TrainingExample:
        return TrainingExample(self.type, "", self.features, str(self.path))

    def with_pages(self, pages: Sequence[PageFeatures]) -> Document:
        """Return the document with other pages. The ink maps, which are of the old file, are dropped."""
        numbered = [replace(page, number=k, descriptors={}) for k, page in enumerate(pages, 1)]
        return replace(self, features=DefaultMethod().extract(numbered))


def read(folder: Path, cache: Path | None = None) -> list[Document]:
    """Return a corpus's documents. They are kept in the cache folder, since reading takes minutes."""
    corpus, recipe = Corpus.read(folder), jobs.ReadSettings(DefaultMethod(), engine.DEFAULT)
    kept = cache and cache / f"{folder.name}.pickle"
    version, features = pickle.loads(kept.read_bytes()) if kept and kept.exists() else (None, {})
    features = features if version == recipe.extractor else {}
    new = [file for file in corpus.truth if file not in features]
    if new:
        with closing(Pool()) as pool:
            answers = zip(new, jobs.extract_all(pool, recipe, map(as_input, new)), strict=True)
            features |= {file: getattr(answer, "features", None) for file, answer in answers}
        if kept:
            kept.parent.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(pickle.dumps((recipe.extractor, features)))
    return [Document(file, type, features[file]) for file, type in corpus.truth.items() if features[file]]


def by_type(documents: Sequence[Document]) -> dict[str, list[Document]]:
    types: dict[str, list[Document]] = {}
    for document in documents:
        if document.type:
            types.setdefault(document.type, []).append(document)
    return types


def lines_of(page: PageFeatures) -> list[str]:
    return page.read(len(page.costs))


def rewritten(document: Document, rewrite: Callable[[str], str]) -> Document:
    """Return the document with other text. Each line's box grows or shrinks with it."""

    def page_with(page: PageFeatures) -> PageFeatures:
        old = page.readings(range(len(page.costs)))
        new = [LineText(rewrite(text), confidence) for text, confidence in old]
        boxes = page.boxes.copy()
        boxes[:, 2] *= [(len(a.text) + 1) / (len(b.text) + 1) for a, b in zip(new, old, strict=True)]
        return replace(page, boxes=boxes, readings=lambda indices: [new[index] for index in indices])

    return document.with_pages([page_with(page) for page in document.pages])


def enciphered(document: Document) -> Document:
    """Return the document with its letters swapped for others, as if in a language that docsort lacks."""
    return rewritten(document, lambda line: plain(line).translate(_CIPHER))


def wordless(document: Document, scraps: int) -> Document:
    """Return the first page with only so many lines, none of which can be read, as a drawing has."""
    page = document.pages[0]
    costs, boxes = page.costs[:scraps], page.boxes[:scraps]
    blanked = replace(page, costs=costs, boxes=boxes, readings=lambda indices: [UNREAD] * len(indices))
    return document.with_pages([blanked])


def on_one_sheet(first: Document, second: Document, beside: bool, chance: Random) -> Document:
    """Return the first pages of two documents as one page, with print of the same size."""
    one, other = first.pages[0], second.pages[0]
    boxes = other.boxes * np.median(one.boxes[:, 3]) / np.median(other.boxes[:, 3])
    gap = chance.uniform(0, 0.25)
    boxes[:, :2] += (1 + gap, chance.uniform(0, 0.3)) if beside else (0, one.boxes[:, 1].max() + 0.1 + gap)
    boxes = np.concatenate([one.boxes, boxes])
    costs = [*one.costs, *other.costs]
    readings = [*one.readings(range(len(one.costs))), *other.readings(range(len(other.costs)))]
    ranks = np.concatenate([np.arange(len(one.costs)), np.arange(len(other.costs))])
    order = np.argsort(ranks if beside else np.arange(len(ranks)), kind="stable").tolist()
    sheet = PageFeatures(
        1,
        (one.look + other.look) / 2,
        [costs[k] for k in order],
        boxes[order] / (boxes[:, 0] + boxes[:, 2] / 2).max(),
        lambda indices: [readings[order[index]] for index in indices],
    )
    return first.with_pages([sheet])
