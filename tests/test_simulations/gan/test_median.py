import statistics

import numpy as np
import pytest

import simulations as sim


def test_agrees_with_the_definition():
    rng = np.random.default_rng(0)
    for _ in range(200):
        values = rng.integers(-5, 5, rng.integers(1, 30)).tolist()
        blocks = int(rng.integers(1, len(values) + 1))
        size = len(values) // blocks
        means = [statistics.mean(values[k * size : (k + 1) * size]) for k in range(blocks)]
        expected = max(mean for mean in means if mean <= statistics.median(means))
        assert sim.median_of_means(values, blocks) == pytest.approx(expected, abs=1e-12)


def test_it_is_not_odd_for_even_k():
    values = np.array([-10, -10, 0, 0])
    assert (sim.median_of_means(values, 4), sim.median_of_means(-values, 4)) == (-10, 0)


def test_huge_values_do_not_overflow():
    assert sim.median_of_means([1e308] * 4, 2) == 1e308


@pytest.mark.parametrize(
    ("values", "blocks", "message"),
    [
        ([1, 2], 3, "at most the number of points, 2"),
        ([1, 2], 0, "at least 1"),
        ([1, 2], 1.5, "whole number"),
        ([], 1, "empty"),
        ([1, np.nan], 1, "finite"),
        ([[1, 2]], 1, "shape"),
    ],
)
def test_bad_input(values, blocks, message):
    with pytest.raises(ValueError, match=message):
        sim.median_of_means(values, blocks)
