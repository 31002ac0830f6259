"""The public object, and the worker processes that read for it."""
