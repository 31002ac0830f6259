"""Sorts scanned documents by type, from five examples of each, on your own CPU."""

from importlib import import_module
from typing import TYPE_CHECKING

from docsort.errors import DocsortError
from docsort.results import Explanation, Result, Status

if TYPE_CHECKING:
    from docsort.discovery import discover
    from docsort.evaluation.comparison import compare, evaluate
    from docsort.sorter.sorter import Sorter
    from docsort.workflows.sorting import sort_files
    from docsort.workflows.splitting import split_files

__all__ = [
    "DocsortError",
    "Explanation",
    "Result",
    "Sorter",
    "Status",
    "compare",
    "discover",
    "evaluate",
    "sort_files",
    "split_files",
]

# These bring in NumPy, which `docsort --help` should not wait for.
_HOMES = {
    "Sorter": "sorter.sorter",
    "compare": "evaluation.comparison",
    "discover": "discovery",
    "evaluate": "evaluation.comparison",
    "sort_files": "workflows.sorting",
    "split_files": "workflows.splitting",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'docsort' has no attribute {name!r}")
    return getattr(import_module(f"docsort.{_HOMES[name]}"), name)
