import math
from types import SimpleNamespace

import numpy as np
import pytest

from docsort.features.shape import blurred, shape
from docsort.reading.raster import Raster, Region


def inked(*points):
    view = np.full((64, 64), 255, np.uint8)
    for point in points:
        view[point] = 0
    return view


def test_a_point_votes_for_the_cells_around_it_by_inverse_distance():
    # The point is at (3.5, 3.5) and the corner's four centres at 4 and 12, so squared distances are these.
    votes = 1 / np.sqrt([[0.5, 72.5], [72.5, 144.5]])
    expected = np.zeros((8, 8))
    expected[:2, :2] = votes / votes.sum()
    assert blurred(inked((3, 3))) == pytest.approx(expected.ravel(), abs=1e-6)


def test_a_point_in_a_corner_counts_as_much_as_one_with_eight_neighbours():
    cells = blurred(inked((0, 0), (26, 44))).reshape(8, 8)
    assert np.count_nonzero(cells[2:5, 4:7]) == 9
    assert [cells[:2, :2].sum(), cells[2:5, 4:7].sum()] == pytest.approx([0.5, 0.5])


def test_no_ink_gives_no_votes():
    assert not blurred(inked()).any()


def test_only_the_upright_frame_counts_whatever_its_size_and_paper():
    page = np.full((600, 400), 255, np.uint8)
    for row, length in enumerate(np.random.default_rng(0).integers(20, 340, 18)):
        page[30 + 30 * row : 36 + 30 * row, 30 : 30 + length] = 0

    def measured(pixels, *frame):
        return shape(Raster(np.ascontiguousarray(pixels)), SimpleNamespace(frame=Region(*frame)))

    plain = measured(page, 200, 300, 400, 600)
    faded = np.pad(page.repeat(2, 0).repeat(2, 1) // 3 + 130, 100)
    assert np.abs(measured(faded[::-1, ::-1], 500, 700, 800, 1200, math.pi) - plain).sum() < 0.02
    assert np.abs(measured(page[::-1, ::-1], 200, 300, 400, 600) - plain).sum() > 0.3
