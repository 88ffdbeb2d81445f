import itertools

import numpy as np
import pytest
from scipy import linalg
from sklearn.metrics.pairwise import polynomial_kernel

import simulations as sim


def with_moments(mean, covariance, n=50):
    rows = np.random.default_rng(n).standard_normal((n, len(mean)))
    rows = np.linalg.qr(rows - rows.mean(axis=0)).Q * np.sqrt(n - 1)
    return mean + rows @ linalg.sqrtm(covariance)


def test_frechet_distance_is_the_closed_form():
    a, b = np.array([[2, 1], [1, 3.0]]), np.array([[1, -0.5], [-0.5, 4]])
    cross = np.sqrt(np.trace(a @ b) + 2 * np.sqrt(np.linalg.det(a @ b)))
    distance = sim.frechet_distance(with_moments([0, 0], a), with_moments([3, 4], b, 70))
    assert distance == pytest.approx(25 + np.trace(a + b) - 2 * cross, rel=1e-12)


def test_frechet_distance_agrees_with_the_matrix_square_root():
    F, G = np.random.default_rng(0).gamma(2, size=(2, 200, 12))
    a, b = np.cov(F.T), np.cov(G.T)
    expected = ((F.mean(0) - G.mean(0)) ** 2).sum() + np.trace(a + b - 2 * linalg.sqrtm(a @ b)).real
    assert sim.frechet_distance(F, G) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("n", [2, 10, 300])
def test_singular_covariances(n):
    rng = np.random.default_rng(n)
    F = np.zeros((n, 40))
    F[:, :20] = rng.standard_normal((n, 3)) @ rng.standard_normal((3, 20))
    spread = np.trace(np.cov(F.T))
    F -= F.mean(axis=0)
    assert sim.frechet_distance(F, F) == 0
    assert sim.frechet_distance(F, 3 * F) == pytest.approx(4 * spread)
    assert sim.frechet_distance(F, F[:, ::-1]) == pytest.approx(2 * spread)
    assert sim.frechet_distance(F, np.zeros((50, 40))) == pytest.approx(spread)


def test_kernel_distance_is_the_sum_over_pairs():
    rng = np.random.default_rng(0)
    F, G = rng.random((6, 3)), rng.random((9, 3)) + 1

    def mean(pairs):
        return np.mean([(x @ y / 3 + 1) ** 3 for x, y in pairs])

    within = mean(itertools.combinations(F, 2)) + mean(itertools.combinations(G, 2))
    assert sim.kernel_distance(F, G) == pytest.approx(within - 2 * mean(itertools.product(F, G)))


@pytest.mark.parametrize("distance", [sim.frechet_distance, sim.kernel_distance])
@pytest.mark.parametrize(
    ("G", "message"),
    [([[1, 2]], "2 rows"), (np.eye(3), "shape"), ([[1, 2], [np.nan, 0]], "finite")],
)
def test_bad_features(distance, G, message):
    with pytest.raises(ValueError, match=message):
        distance(np.eye(2), G)


@pytest.mark.parametrize("stretch", [1.001, 2])
def test_nearly_singular_covariances_keep_their_digits(stretch):
    rng = np.random.default_rng(0)
    F = rng.normal(size=(400, 60)) * np.geomspace(1, 1e-7, 60) @ rng.normal(size=(60, 60))
    F -= F.mean(axis=0)
    expected = (stretch - 1) ** 2 * np.trace(np.cov(F.T))
    assert sim.frechet_distance(F, stretch * F) == pytest.approx(expected, rel=3e-8)


def test_kernel_distance_over_several_runs_of_rows():
    F, G = np.random.default_rng(0).random((600, 4)), np.random.default_rng(1).random((300, 4)) + 1
    within = [polynomial_kernel(X)[~np.eye(len(X), dtype=bool)].mean() for X in (F, G)]
    expected = sum(within) - 2 * polynomial_kernel(F, G).mean()
    assert sim.kernel_distance(F, G) == pytest.approx(expected, rel=1e-10)
