"""Column generation against POT's dense solver, at sizes where it is used."""

import numpy as np
import ot
import pytest
from scipy.spatial.distance import cdist

import simulations as sim
from simulations.distances.transport import column_generation as transport
from simulations.distances.transport import pricing


def dense(x, y, a, b, power=1, cap=np.inf):
    costs = np.minimum(cdist(x, y) ** power, cap)
    return ot.emd2(a / a.sum(), b / b.sum(), costs, numItermax=10**9)


def problem(kind, p, rng):
    x, y = rng.random((rng.integers(300, 700), p)), rng.random((rng.integers(300, 700), p))
    if kind == "two laws":
        y = 3 * rng.normal(size=y.shape)
    elif kind == "ties":
        x, y = x.round(1), (y + 0.05).round(2)
    elif kind == "outliers":
        x[:3], y[:2] = 1000 + x[:3], -50 * y[:2]
    elif kind == "few against many":
        x, y = x[:5], rng.random((3000, p))
    elif kind == "collinear":
        x, y = x[:, :1] * np.ones(p), y[:, :1] ** 2 * np.ones(p)
    weights = rng.choice([np.ones, rng.random, lambda n: rng.integers(4, size=n) + 0.0])
    return x, y, weights(len(x)) + np.eye(len(x))[0], weights(len(y))


KINDS = ["one law", "two laws", "ties", "outliers", "few against many", "collinear"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("p", [1, 2, 3, 5, 30])
def test_agrees_with_the_dense_solver(kind, p):
    rng = np.random.default_rng([p, KINDS.index(kind)])
    for b in 1, 0.5, rng.uniform(0.05, 1):
        x, y, *weights = problem(kind, p, rng)
        assert sim.wasserstein(x, y, *weights) == pytest.approx(dense(x, y, *weights), rel=1e-9)
        expected = dense(x, y, *weights, b, 2)
        assert sim.holder_distance(x, y, b, *weights) == pytest.approx(expected, rel=1e-9)


def test_wide_points_too_many_to_keep_their_distances(monkeypatch):
    monkeypatch.setattr(pricing, "_MOST_KEPT_PAIRS", 0)
    monkeypatch.setattr(pricing, "_CHUNK_PAIRS", 0)
    x, y, *weights = problem("outliers", 40, np.random.default_rng(0))
    expected = dense(x, y, *weights)
    assert sim.wasserstein(x + 1e3, y + 1e3, *weights) == pytest.approx(expected, rel=1e-9)


def test_a_far_point_among_few_and_among_many():
    x = np.array([[0, 0], [1, 0], [2, 0], [1e8, 0]])
    assert sim.wasserstein(x, x + np.array([0, 1])) == 1
    x = np.vstack([np.random.default_rng(0).random((1500, 2)), [1e8, 0]])
    assert sim.wasserstein(x, x + np.array([0, 1])) == pytest.approx(1, rel=1e-9)


@pytest.mark.parametrize("fault", ["stops early", "loses mass"])
def test_a_faulty_solve_raises(monkeypatch, fault):
    solve = transport._solve

    def faulty(*problem):
        tree, prices = solve(*problem[:-1], 100 if fault == "stops early" else 0)
        tree.flow[0] += fault == "loses mass"
        return tree, prices

    monkeypatch.setattr(transport, "_solve", faulty)
    with pytest.raises(ArithmeticError):
        sim.wasserstein(*np.random.default_rng(0).random((2, 900, 2)))


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1, 1e6), (2.0**600, 0), (2.0**-600, 0)])
def test_more_columns_than_points(scale, shift):
    x, y = np.random.default_rng(0).normal(size=(2, 40, 900)) + shift
    x[:5] = y[:5]
    expected = dense(x, y[:30], np.ones(40), np.ones(30))
    assert sim.wasserstein(x * scale, y[:30] * scale) / scale == pytest.approx(expected, rel=1e-9)
    assert sim.wasserstein(x, x[::-1]) == 0
