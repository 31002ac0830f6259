"""Ways to turn a document into a decision, all behind one protocol."""

from importlib import import_module

from docsort.errors import UsageError
from docsort.methods.protocol import Extractor, Incremental, Learner, Method, Model, Opinion, TrainingExample

__all__ = [
    "DEFAULT_METHOD",
    "METHODS",
    "Extractor",
    "Incremental",
    "Learner",
    "Method",
    "Model",
    "Opinion",
    "TrainingExample",
    "method_named",
]

DEFAULT_METHOD = "default"
# Each name's package, which has a `METHODS` of its own. Only the chosen one is imported.
METHODS = {
    DEFAULT_METHOD: "default",
    **dict.fromkeys(["bow", "bovw", "borda", "stacked"], "bags"),
    **dict.fromkeys(["a2ing-bsm", "a2ing-text", "a2ing"], "a2ing"),
}


def method_named(name: str) -> Method:
    """Return the method with this name, or raise `UsageError`. Only its own package is imported."""
    if name not in METHODS:
        raise UsageError(f"There is no method {name!r}. Use one of: {', '.join(METHODS)}.")
    method: Method = import_module(f"{__name__}.{METHODS[name]}").METHODS[name]
    return method
