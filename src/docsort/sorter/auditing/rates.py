"""Exact (Clopper-Pearson) one-sided bounds on a rate, and how a person writes one."""

import re
from bisect import bisect_left

from docsort.errors import UsageError

SURE = 0.95
# A bare 0.5 or 1 may be meant as a share or as a percentage. Nobody tolerates a tenth of all files misfiled.
_BARE_BELOW = 0.1


def upper_bound(wrong: int, checked: int) -> float:
    """Return the most that the rate can be, with 95% confidence."""
    if wrong == checked:
        return 1.0
    from scipy.special import betaincinv

    return float(betaincinv(wrong + 1, checked - wrong, SURE))


def lower_bound(wrong: int, checked: int) -> float:
    """Return the least that the rate can be, with 95% confidence."""
    return 1 - upper_bound(checked - wrong, checked) if wrong else 0.0


def clean_checks_needed(wrong: int, checked: int, rate: float) -> int:
    """Return how many more clean checks would bring the upper bound down to `rate`."""
    most = int(10 * (wrong + 1) / rate)  # The bound never exceeds 3 * (wrong + 1) / checked.
    return bisect_left(range(most), True, key=lambda more: upper_bound(wrong, checked + more) <= rate)


def read_rate(given: str | float) -> float:
    """Return a rate from a share, or from text such as `0.5%`, `0,5 %` or `0.005`."""
    if isinstance(given, str):
        match = re.fullmatch(r"\s*([0-9]*[.,]?[0-9]+)\s*(%?)\s*", given)
        if not match:
            raise UsageError(f"{given!r} is not a rate. Write it as a percentage, such as 0.5%.")
        rate = float(match[1].replace(",", ".") + ("e-2" if match[2] else ""))
    else:
        rate = float(given)
    if "%" not in str(given) and rate >= _BARE_BELOW:
        raise UsageError(f"{given} could be a share or a percentage. Write it with a % sign, such as 0.5%.")
    if not 1e-6 <= rate <= 1:
        raise UsageError(f"No sample can show a rate of {given}. Choose one from 0.0001% to 100%.")
    return rate
