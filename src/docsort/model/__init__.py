"""The model folder: one SQLite database beside the example files."""

from docsort.model.folder import ModelFolder
from docsort.model.records import Change, Example, Offer

__all__ = ["Change", "Example", "ModelFolder", "Offer"]
