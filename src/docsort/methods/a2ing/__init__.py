"""The A2ING methods of Poulain d'Andecy et al., which run neural gases on a page's shape and words.

The vocabulary starts empty and grows.
"""

from docsort.methods.a2ing.method import A2ingMethod

__all__ = ["METHODS", "A2ingMethod"]

METHODS = {
    "a2ing-bsm": A2ingMethod(shape=True),
    "a2ing-text": A2ingMethod(text=True),
    "a2ing": A2ingMethod(shape=True, text=True),
}
