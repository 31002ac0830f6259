"""Poulain d'Andecy et al.: neural gases on a page's shape and on a vocabulary that grows from nothing."""

from docsort.methods.a2ing.method import A2ingMethod

__all__ = ["METHODS", "A2ingMethod"]

METHODS = {
    "a2ing-bsm": A2ingMethod(shape=True),
    "a2ing-text": A2ingMethod(text=True),
    "a2ing": A2ingMethod(shape=True, text=True),
}
