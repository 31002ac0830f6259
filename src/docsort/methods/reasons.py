"""The reasons that every method gives in the same words."""


def new(nearest: str) -> str:
    return f"It is like no known type; the nearest is {nearest}."


def torn(best: str, rival: str) -> str:
    return f"It could be {best} or {rival}."


def unsure(best: str) -> str:
    return f"It resembles {best}, but not closely enough to be sure."
