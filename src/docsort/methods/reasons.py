"""The reasons that every method gives in the same words."""


def new(nearest: str) -> str:
    """Return the reason for a document that is like no known type."""
    return f"It is like no known type; the nearest is {nearest}."


def ambiguous(best: str, rival: str) -> str:
    """Return the reason for a document that could be either of two types."""
    return f"It could be {best} or {rival}."


def unsure(best: str) -> str:
    """Return the reason for a document that is not close enough to its best type."""
    return f"It resembles {best}, but not closely enough to be sure."
