import math

import numpy as np
import pytest
from scipy import stats

import simulations as sim


@pytest.mark.parametrize("p", [1, 2, 4])
@pytest.mark.parametrize("weights", ["none", "whole", "real"])
def test_agrees_with_a_linear_programme_despite_ties_and_duplicates(p, weights):
    rng = np.random.default_rng(p)
    for _ in range(8):
        x, y = (rng.integers(3, size=(rng.integers(1, 12), p)) / 3 for _ in range(2))
        a, b = (np.append(rng.integers(4, size=len(z) - 1), 2.0) for z in (x, y))
        if weights == "real":
            a, b = a * rng.random(len(a)), b * rng.random(len(b))
        given = () if weights == "none" else (a, b)
        expected = stats.wasserstein_distance_nd(x, y, *given)
        assert sim.wasserstein(x, y, *given) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("p", [1, 3])
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_a_shift_costs_its_length_at_any_scale(p, scale):
    x = np.random.default_rng(0).random((60, p))
    distance = sim.wasserstein(x * scale, (x + 0.3) * scale)
    assert distance / scale == pytest.approx(0.3 * math.sqrt(p), rel=1e-9)


def test_centre_of_the_square_against_uniform():
    distance = sim.wasserstein([[0.5, 0.5]], sim.Uniform(2).sobol(2**13))
    assert distance == pytest.approx((math.sqrt(2) + math.asinh(1)) / 6, rel=1e-4)


def test_small_gaps_far_from_the_origin_keep_their_digits():
    x = 1e8 + np.arange(10.0)[:, None] * [1, 0]
    assert sim.wasserstein(x, x + np.array([0, 2**-10])) == pytest.approx(2**-10, rel=1e-9)


@pytest.mark.parametrize("far", [1e8, 1e12, 1e100])
@pytest.mark.parametrize("gap", [0, 1])
def test_a_far_point_in_both_sets_does_not_drown_the_rest(far, gap):
    x, y = np.random.default_rng(1).random((2, 99, 2))
    expected = (99 * sim.wasserstein(x, y) + gap) / 100
    distance = sim.wasserstein(np.vstack([x, [far, 0]]), np.vstack([y, [far, gap]]))
    assert distance == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("p", [1, 2])
def test_far_mass_that_balances_between_sets_of_unequal_size(p):
    x, y = np.random.default_rng(2).random((6, p)), np.random.default_rng(3).random((18, p))
    far = np.full((1, p), 1e15)
    distance = sim.wasserstein(np.vstack([x, far]), np.vstack([y, far, far, far]))
    assert distance == pytest.approx(sim.wasserstein(x, y) * 6 / 7, rel=1e-9)


def test_weights_that_differ_by_rounding_or_little_more():
    rng = np.random.default_rng(0)
    for _ in range(20):
        x, weights = rng.random((50, 2)), rng.random(50)
        assert sim.wasserstein(x, x, weights, weights / weights.sum()) < 1e-15
        assert 0 < sim.wasserstein(x, x, weights, weights.astype("f4")) < 1e-7


def test_a_distance_that_rounding_would_decide_is_refused():
    with pytest.raises(ArithmeticError, match="whole numbers"):
        sim.wasserstein([0, 1, 1e16], [0.5, 2, 1e16], [0.1, 0.2, 0.7], [0.25, 0.05, 0.7])


def test_a_shuffled_shift_of_many_points():
    x = np.random.default_rng(0).random((2500, 2))
    shifted = np.random.default_rng(1).permutation(x) + np.array([0.3, 0.4])
    assert sim.wasserstein(x, shifted) == pytest.approx(0.5, rel=1e-9)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[0, np.nan]], [[0, 0]]), "X must be finite"),
        (([0], [np.inf]), "Y must be finite"),
        (([], [1]), "X must not be empty"),
        (([[0, 0]], [[0, 0, 0]]), r"Y must have shape \(n, 2\)"),
        ((np.ones((2, 2, 2)), [1]), "X must have shape"),
        (([1j], [1]), "real numbers"),
        (([0, 1], [1], [2, -1]), "x_weights must be non-negative"),
        (([0, 1], [1], None, [0]), "not all zero"),
        (([0, 1], [1], [1]), "x_weights must have shape"),
        ((np.ones((600_000, 2)), np.ones((600_000, 2))), "at most"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        sim.wasserstein(*arguments)


def test_gaps_that_vanish_beside_a_huge_coordinate_are_refused():
    points = np.array([[0, 0], [1, 0], [1e300, 0]])
    with pytest.raises(ArithmeticError, match="vanish"):
        sim.wasserstein(points, points + np.array([0, 0.1]))


def test_fractional_weights_keep_their_digits_on_the_line():
    rng = np.random.default_rng(0)
    x, weights = rng.integers(8, size=200) + 1e8 * (rng.random(200) < 0.5), rng.random(200)
    assert sim.wasserstein(x, x + 0.25, weights, weights) == pytest.approx(0.25, rel=1e-12)
    with pytest.raises(ArithmeticError, match="whole numbers"):
        sim.wasserstein(
            np.where(x > 9, x + 1e15, x), np.where(x > 9, x + 1e15, x) + 0.25, weights, weights
        )


@pytest.mark.parametrize(("n", "m"), [(1, 7), (7, 2), (6, 4), (12, 3), (100, 99), (37, 1000)])
def test_unequal_sets_on_the_line_agree_with_scipy(n, m):
    x, y = np.random.default_rng(n).normal(size=n), np.random.default_rng(m).exponential(size=m)
    assert sim.wasserstein(x, y) == pytest.approx(stats.wasserstein_distance(x, y), rel=1e-12)


@pytest.mark.parametrize("shift", [0, 1e6])
@pytest.mark.parametrize("least_weight", [0, 1e-20, 0.5])
def test_wide_weighted_sets_agree_with_the_same_points_in_few_columns(shift, least_weight):
    rng = np.random.default_rng(0)
    x, y, weights = rng.normal(size=(9, 3)), rng.normal(size=(14, 3)), rng.random(23)
    weights[0] = least_weight
    into_many = np.linalg.qr(rng.normal(size=(500, 3))).Q.T
    wide = sim.wasserstein(x @ into_many + shift, y @ into_many + shift, weights[:9], weights[9:])
    assert wide == pytest.approx(sim.wasserstein(x, y, weights[:9], weights[9:]), rel=1e-8)
