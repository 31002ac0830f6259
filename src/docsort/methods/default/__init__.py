"""The default method: look first, read only until the decision is safe, and weigh all as evidence."""

from docsort.methods.default.model import DefaultMethod

METHODS = {"default": DefaultMethod()}
