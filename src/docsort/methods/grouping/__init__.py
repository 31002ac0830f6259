"""Proposes types for unlabelled documents: features in, named groups out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from docsort.features import pages as page_features
from docsort.features.pages import PageFeatures, load
from docsort.methods.grouping.likeness import BUDGET, PageVectors
from docsort.methods.grouping.merging import merge
from docsort.methods.grouping.naming import suggest_names

__all__ = ["FirstPages", "Proposal", "propose"]


class FirstPages:
    """Extracts no more of a document than grouping compares."""

    version = f"grouping {page_features.VERSION} {BUDGET}"

    def extract(self, pages: Iterable[PageFeatures]) -> bytes:
        """Return the first page's look and leading lines."""
        return page_features.dump([(next(iter(pages)), BUDGET)])


@dataclass(frozen=True)
class Proposal:
    """A group of documents that seem to be of one type, with a suggested name."""

    name: str
    # Each document's places in the input, which are several if it has copies. The most typical comes first.
    documents: tuple[tuple[int, ...], ...]
    likeness: tuple[float, ...]  # Of each document to the others, from 0 to 1. A loner's is 1.


def propose(features: Sequence[bytes], taken: Iterable[str] = ()) -> list[Proposal]:
    """Return named groups, largest first, that hold each document once.

    Neither the documents' order nor their copies play a part. `features` are as a method extracts them. No
    name is one of `taken`, whatever its case.
    """
    places: dict[bytes, list[int]] = {}
    for place, each in enumerate(features):
        places.setdefault(each, []).append(place)
    if not (distinct := sorted(places)):
        return []
    vectors = PageVectors(load(each)[0] for each in distinct)
    groups = sorted(merge(vectors.likeness()), key=len, reverse=True)
    names = suggest_names(((load(distinct[row])[0] for row in rows) for rows in groups), taken)
    proposals = []
    for name, rows in zip(names, groups, strict=True):
        typical = vectors.typicality(rows)
        order = np.argsort(-typical, kind="stable")
        documents = tuple(tuple(places[distinct[row]]) for row in rows[order])
        proposals.append(Proposal(name, documents, tuple(round(float(each), 3) for each in typical[order])))
    return proposals
