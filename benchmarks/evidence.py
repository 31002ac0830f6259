"""How fast a rule base decides, and how far its estimates are from the exact answers."""

import time
from itertools import product
from unittest.mock import patch

import numpy as np

from docsort.evidence import Base, Decision, Ruling, sources

CASES = ("clean", "noisy", "stranger", "few", "random")
DENSITIES = (0.02, 0.1, 0.5, 0.9)  # The share of the characteristics that a type has.


def draw(types: int, size: int, density: float, case: str, seed: int) -> tuple[Base, dict[str, float]]:
    """A base and one document's values. In the cases "clean" and "noisy", its type is "t0"."""
    rng = np.random.default_rng(seed)
    names, table = np.array([f"c{index}" for index in range(size)]), rng.random((types, size)) < density
    table[0, rng.integers(size)] = True
    high, low = rng.uniform(0.7, 1, size), rng.uniform(0, 0.3, size)
    values = {
        "clean": np.where(table[0], high, low * (rng.random(size) < 0.05)),
        "noisy": np.where(table[0], high, low),
        "stranger": low / 3,
        "few": high * (rng.permutation(size) < 8 + seed),  # Near the limit of the exact answer.
        "random": rng.random(size),
    }[case]
    base = Base({f"t{index}": names[row].tolist() for index, row in enumerate(table)})
    return base, dict(zip(names.tolist(), values.tolist(), strict=True))


def milliseconds(base: Base, values: dict[str, float], fusion: str) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        base.decide(values, fusion)
        times.append(time.process_time() - start)
    return 1000 * min(times)


def speed() -> None:
    print("CPU ms a decision with 200 characteristics: median and slowest base, over all densities\n")
    print(f"{'types':>5} {'values':9} {'evidence':>13} {'strict':>13} {'fuzzy-mean':>13}  t0 chosen")
    for types, case in product((100, 1000), CASES):
        drawn = [draw(types, 200, density, case, seed) for density, seed in product(DENSITIES, range(5))]
        print(f"{types:5} {case:9}", end="")
        for fusion in ("evidence", "evidence-strict", "fuzzy-mean"):
            times = [milliseconds(base, values, fusion) for base, values in drawn]
            print(f" {np.median(times):6.1f} {max(times):6.1f}", end="")
        right = sum(base.decide(values).type == "t0" for base, values in drawn)
        print(f"  {right}/{len(drawn)}" if case in ("clean", "noisy") else "")


def gap(estimate: Ruling, truth: Ruling, field: str) -> float:
    exact = {candidate.type: getattr(candidate, field) for candidate in truth.candidates}
    return max(abs(getattr(candidate, field) - exact[candidate.type]) for candidate in estimate.candidates)


def error() -> None:
    print("\nEstimates against exact answers, 30 types and 30 characteristics: median and largest error\n")
    print(f"{'values':9} {'belief':>13} {'plausibility':>13} {'conflict':>13}  rulings  withheld  wrong")
    for case in CASES:
        gaps, pairs = [], []
        for density, seed in product((0.1, 0.3, 0.5), range(10)):
            base, values = draw(30, 30, density, case, seed)
            with patch.multiple(sources, MAX_SETS=np.inf, MAX_STEPS=np.inf):
                truths = [base.decide(values, decision=decision) for decision in Decision]
            with patch.object(sources, "MAX_SETS", 0):
                estimates = [base.decide(values, decision=decision) for decision in Decision]
            pairs += [(ours.type, exact.type) for ours, exact in zip(estimates, truths, strict=True)]
            ours, exact = estimates[0], truths[0]
            gaps.append(
                [gap(ours, exact, "belief"), gap(ours, exact, "plausibility"), ours.conflict - exact.conflict]
            )
        errors = "".join(f" {np.median(column):6.3f} {column.max():6.3f}" for column in np.abs(gaps).T)
        withheld = sum(ours is None and exact is not None for ours, exact in pairs)
        wrong = sum(ours not in (None, exact) for ours, exact in pairs)
        print(f"{case:9}{errors} {len(pairs):8} {withheld:9} {wrong:6}")


if __name__ == "__main__":
    speed()
    error()
