"""What a user can choose: how values are fused, which rule picks a type, and when to refuse."""

import math
from dataclasses import dataclass
from enum import StrEnum


class Fusion(StrEnum):
    """A way to fuse the values of characteristics into a score for each type."""

    BOOLEAN = "boolean"
    FUZZY_MIN = "fuzzy-min"
    FUZZY_MEAN = "fuzzy-mean"
    EVIDENCE = "evidence"
    EVIDENCE_STRICT = "evidence-strict"


class Decision(StrEnum):
    """A rule that picks a type by its belief and its plausibility."""

    BELIEF = "belief"
    PLAUSIBILITY = "plausibility"
    ABSOLUTE = "absolute"
    COMPROMISE = "compromise"


@dataclass(frozen=True)
class Thresholds:
    """The least that the best score must reach: by itself, less the next one, and over the next one."""

    min_score: float = 0.0
    min_margin: float = 0.0
    min_ratio: float = 1.0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 <= value < math.inf:
                raise ValueError(f"{name} is {value}. Give a number of 0 or more.")
