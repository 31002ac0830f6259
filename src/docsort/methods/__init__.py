"""Ways to turn a document into a decision, all behind one protocol."""

from docsort.errors import UsageError
from docsort.methods.protocol import Lesson, Method, Model

__all__ = ["DEFAULT_METHOD", "Lesson", "Method", "Model", "method_named"]

DEFAULT_METHOD = "default"


def method_named(name: str) -> Method:
    if name != DEFAULT_METHOD:
        raise UsageError(f"There is no method {name!r}. Use {DEFAULT_METHOD!r}.")
    from docsort.methods.default import DefaultMethod

    return DefaultMethod()
