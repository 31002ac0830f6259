"""The theory of evidence: pure maths, with no notion of a document."""

from importlib import import_module
from typing import TYPE_CHECKING

from docsort.evidence.choices import Decision, Fusion, Thresholds
from docsort.evidence.dempster import TotalConflictError
from docsort.evidence.ruling import Focal, Ranked, Ruling

if TYPE_CHECKING:
    from docsort.evidence.base import Base
    from docsort.evidence.beliefs import Beliefs
    from docsort.evidence.mass import Mass
    from docsort.evidence.weights import Weights

__all__ = [
    "Base",
    "Beliefs",
    "Decision",
    "Focal",
    "Fusion",
    "Mass",
    "Ranked",
    "Ruling",
    "Thresholds",
    "TotalConflictError",
    "Weights",
]


def __getattr__(name: str) -> object:
    """Import a name on first use. These bring in NumPy, which `docsort --help` should not wait for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{name.lower()}"), name)
