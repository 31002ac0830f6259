"""The model folder: one SQLite database beside the example files."""

from docsort.store.records import Change, Example, type_name
from docsort.store.store import Store

__all__ = ["Change", "Example", "Store", "type_name"]
