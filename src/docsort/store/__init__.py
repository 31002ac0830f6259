"""The model folder: one SQLite database beside the example files."""

from docsort.store.records import Change, Example, Offer, Study
from docsort.store.store import Store

__all__ = ["Change", "Example", "Offer", "Store", "Study"]
