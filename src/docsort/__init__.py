"""Sorts scanned documents by type, from five examples of each, on your own CPU."""

from importlib import import_module
from typing import TYPE_CHECKING

from docsort.errors import DocsortError
from docsort.results import Explanation, Result, Status

if TYPE_CHECKING:
    from docsort.api import Sorter, adopt, find, refile, sort_files, split_files, undo
    from docsort.discovery import discover
    from docsort.evaluation.comparison import compare, evaluate

__all__ = [
    "DocsortError",
    "Explanation",
    "Result",
    "Sorter",
    "Status",
    "adopt",
    "compare",
    "discover",
    "evaluate",
    "find",
    "refile",
    "sort_files",
    "split_files",
    "undo",
]

# These bring in NumPy, which `docsort --help` should not wait for.
_HOMES = {
    **dict.fromkeys(["Sorter", "adopt", "find", "refile", "sort_files", "split_files", "undo"], "api"),
    "compare": "evaluation.comparison",
    "discover": "discovery",
    "evaluate": "evaluation.comparison",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'docsort' has no attribute {name!r}")
    return getattr(import_module(f"docsort.{_HOMES[name]}"), name)
