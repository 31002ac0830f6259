import math

import numpy as np

from docsort.features.pages import PageFeatures


def test_only_an_endless_budget_pays_for_the_scraps_at_the_end():
    page = PageFeatures(1, np.zeros(1), [2, 9] * 5 + [2] * 6, np.ones((16, 4)), lambda indices: [])
    assert [page.affordable(budget) for budget in (3, 12, 1000, math.inf)] == [1, 3, 10, 16]
