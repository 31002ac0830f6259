import numpy as np
import pytest

from docsort.features.look import likeness, packed, sketch, unpacked


@pytest.mark.parametrize("seed", range(5))
def test_packing_and_sketching_keep_the_likeness(seed):
    chance = np.random.default_rng(seed)
    looks = (chance.normal(0, 0.02, 3844) + chance.normal(0, 0.008, (20, 3844))).astype(np.float32)
    stored, exact = np.array([unpacked(packed(each)) for each in looks]), likeness(looks, looks)
    assert np.abs(likeness(stored, stored) - exact).max() < 0.005
    assert all(np.array_equal(unpacked(packed(each)), each) for each in stored)
    short = np.array([sketch(each) for each in stored])
    assert np.abs(likeness(short, short) - exact).mean() < 0.06
