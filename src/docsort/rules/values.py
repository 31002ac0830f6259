"""Defines the kinds of value in a rule file, and turns each into one standard form."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, StrictInt

from docsort.features.paper import PAPERS
from docsort.rules import patterns
from docsort.rules.messages import quoted, suggestion

Box = tuple[float, float, float, float]
Value = TypeVar("Value")

REGIONS: dict[str, Box] = {
    "top": (0, 0, 1, 0.5),
    "bottom": (0, 0.5, 1, 1),
    "left": (0, 0, 0.5, 1),
    "right": (0.5, 0, 1, 1),
    "top-left": (0, 0, 0.5, 0.5),
    "top-right": (0.5, 0, 1, 0.5),
    "bottom-left": (0, 0.5, 0.5, 1),
    "bottom-right": (0.5, 0.5, 1, 1),
    "centre": (0.2, 0.2, 0.8, 0.8),
    "center": (0.2, 0.2, 0.8, 0.8),
}
WHOLE: Box = (0, 0, 1, 1)


def named(what: str, choices: Mapping[str, object]) -> BeforeValidator:
    """Return a validator that looks a text up, ignoring case, spaces and hyphens. Other values pass."""
    known = {_normalised(name): value for name, value in choices.items()}

    def look_up(given: object) -> object:
        if not isinstance(given, str):
            return given
        if _normalised(given) not in known:
            raise ValueError(f"{quoted(given)} is not {what}. {suggestion(given, choices)}")
        return known[_normalised(given)]

    return BeforeValidator(look_up)


def _normalised(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def _box(box: Box) -> Box:
    if box[0] >= box[2] or box[1] >= box[3]:
        raise ValueError("is empty. Give [left, top, right, bottom]: the top third is [0, 0, 1, 0.33].")
    return box


def _ordered(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError(f"runs backwards. Did you mean [{span[1]:g}, {span[0]:g}]?")
    return span


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


def _as_range(given: Any) -> Any:
    return given if isinstance(given, list) else [given, given]


Share = Annotated[float, Field(strict=True, ge=0, le=1)]
Length = Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False)]
Count = Annotated[StrictInt, Field(ge=1, lt=10**9)]
Range = Annotated[tuple[Value, Value], BeforeValidator(_as_range), AfterValidator(_ordered)]
OneOrMore = Annotated[tuple[Value, ...], BeforeValidator(_as_list)]
Pattern = Annotated[str, AfterValidator(patterns.checked)]
PaperSize = Annotated[tuple[Length, Length], named("a page size", PAPERS)]
RegionBox = Annotated[tuple[Share, Share, Share, Share], named("a region", REGIONS), AfterValidator(_box)]
PageChoice = Annotated[
    Count | Literal["first", "last", "any"],
    named("a page's number or name", {name: name for name in ("first", "last", "any")}),
]
