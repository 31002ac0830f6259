"""Average linkage, in which two groups merge only if they are nearly as alike as each is within itself."""

import numpy as np

from docsort.methods.grouping.likeness import Rows
from docsort.ocr.runtime import Floats

# Both were set on the benchmark's corpora.
# Below this, receipts of different shops begin to meet on what every till prints.
MIN_LIKENESS = 0.35
# Likeness between two groups, over the geometric mean of that within each. Look-alike forms come near 0.7,
# and higher values split more types by branch or revision.
MIN_RELATIVE_LIKENESS = 0.75


def merge(likeness: Floats) -> list[Rows]:
    """Cluster the rows of a symmetric matrix of likenesses, and return the rows of each group.

    It overwrites the matrix, which is too large to copy.
    """
    count = len(likeness)
    np.fill_diagonal(likeness, 0)
    members = {row: [row] for row in range(count)}
    within = np.zeros(count, np.float32)  # The mean over each group's pairs. 0 for a single document.

    def partner(row: int) -> tuple[int, float]:
        between = likeness[row]
        # A single document is taken to be as like itself as it is like the other side.
        expected = np.maximum(within, between) * np.maximum(within[row], between)
        allowed = between * ((between >= MIN_LIKENESS) & (between**2 >= MIN_RELATIVE_LIKENESS**2 * expected))
        return int(allowed.argmax()), float(allowed.max())

    # Upper bounds on each group's best merge, made exact only when they lead.
    upper_bounds = likeness.max(axis=1)
    while upper_bounds[one := int(upper_bounds.argmax())]:
        other, between = partner(one)
        if between < upper_bounds[one]:
            upper_bounds[one] = between
            continue
        a, b = len(members[one]), len(members[other])
        total = within[one] * a * (a - 1) + within[other] * b * (b - 1) + 2 * between * a * b
        within[one] = total / ((a + b) * (a + b - 1))
        likeness[one] = likeness[:, one] = (a * likeness[one] + b * likeness[other]) / (a + b)
        likeness[:, other] = likeness[one, one] = upper_bounds[other] = 0
        upper_bounds[one] = likeness[one].max()
        members[one] += members.pop(other)
    return [np.array(rows) for rows in sorted(map(sorted, members.values()))]
