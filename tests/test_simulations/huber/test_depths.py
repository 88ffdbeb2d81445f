import itertools
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import simulations as sim
from simulations.estimators.depth.counting import halfspace_counts


def fewest_in_halfspace(vectors):
    """By brute force, in integers."""
    vectors = [tuple(int(x) for x in row) for row in vectors]
    zeros = sum(not any(row) for row in vectors)
    return zeros + _fewest([row for row in vectors if any(row)])


def _fewest(vectors):
    """Every cell of the arrangement has a corner, round which the rest is a smaller problem."""
    if not vectors:
        return 0
    array = np.array(vectors)
    rank = np.linalg.matrix_rank(array)
    axes = next(
        chosen
        for chosen in itertools.combinations(range(array.shape[1]), rank)
        if np.linalg.matrix_rank(array[:, chosen]) == rank
    )
    array = array[:, axes]
    if rank == 1:
        return int(min((array > 0).sum(), (array < 0).sum()))
    best = len(array)
    for rows in itertools.combinations(array, rank - 1):
        minors = [np.linalg.det(np.delete(rows, j, axis=1)) * (-1) ** j for j in range(rank)]
        heights = array @ np.rint(minors).astype(int)
        if heights.any():
            off = min((heights > 0).sum(), (heights < 0).sum())
            if off < best:
                best = min(best, off + _fewest(array[heights == 0].tolist()))
    return int(best)


@pytest.mark.parametrize(
    ("p", "n", "reach"), [(1, 9, 2), (2, 40, 3), (2, 25, 500), (3, 14, 1), (3, 14, 200), (4, 9, 1)]
)
def test_exact_depth_is_brute_force_with_ties_and_collinear_points(p, n, reach):
    rng = np.random.default_rng([p, n, reach])
    for trial in range(6):
        X = rng.integers(-reach, reach + 1, (n, p))
        if trial == 0:
            X = X[:, :1] * rng.integers(1, 3, p)
        points = np.vstack([X[:2], np.zeros(p, int), rng.integers(-reach, reach + 1, (2, p)) // 2])
        expected = [fewest_in_halfspace(X - point) / n for point in points]
        for scale, shift in (1, 0), (0.1, 0.7), (1e-9, 0), (np.logspace(9, -9, p), 0):
            depths = sim.halfspace_depth(points * scale + shift, X * scale + shift, method="exact")
            assert depths.tolist() == expected
            assert depths.is_exact


def test_the_square_and_its_centre():
    X = [[1, 1], [1, -1], [-1, 1], [-1, -1], [0, 0]]
    depths = sim.halfspace_depth([[0, 0], [1, 1], [1, 0], [2, 0]], X)
    assert [Fraction(d).limit_denominator(5) * 5 for d in depths] == [3, 1, 1, 0]


@pytest.mark.parametrize("p", [1, 2, 3])
def test_each_depth_comes_with_a_halfspace_that_has_it(p):
    rng = np.random.default_rng(p)
    for X in rng.standard_normal((300, p)), rng.integers(-2, 3, (60, p)).astype(float):
        points = np.vstack([X[:10], rng.standard_normal((10, p))])
        counts, normals = halfspace_counts(points, X)
        assert [
            ((X - z) @ u >= 0).sum() for z, u in zip(points, normals, strict=True)
        ] == counts.tolist()


def test_directions_never_undercut_the_exact_depth_and_come_close():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((400, 3)) @ rng.standard_normal((3, 3))
    exact, searched = (sim.halfspace_depth(X[:20], X, method=m) for m in ("auto", "directions"))
    assert (searched >= exact).all()
    assert (searched - exact).mean() < 0.003


def test_depth_in_many_dimensions_is_near_the_gaussian_tail_and_is_marked():
    X = np.random.default_rng(0).standard_normal((20_000, 6))
    depths = sim.halfspace_depth([np.eye(6)[0], np.full(6, 9)], X)
    assert depths.tolist() == pytest.approx([stats.norm.sf(1), 0], abs=0.012)
    for kept in depths, depths[:1], pickle.loads(pickle.dumps(depths)):
        assert not kept.is_exact
        assert "upper estimate" in str(kept)
        assert "upper estimate" in repr(kept)
    assert type(depths.max()) is np.float64


def test_simple_regression_depth_is_the_fewest_rows_passed_on_the_way_to_vertical():
    rng = np.random.default_rng(0)
    for _ in range(30):
        x, y = rng.integers(0, 6, (2, 15))
        slope, intercept = rng.integers(-1, 2), rng.integers(0, 5)
        r = y - slope * x - intercept
        passed = [
            ((x < v) & (s * r >= 0)).sum() + ((x > v) & (s * r <= 0)).sum()
            for v in np.arange(7) - 0.5
            for s in (1, -1)
        ]
        depth = sim.regression_depth([slope], x / 10, y / 10, intercept / 10)
        assert (float(depth), depth.is_exact) == (min(passed) / 15, True)


def test_multitask_depth_with_a_constant_design_is_halfspace_depth():
    Y = np.random.default_rng(0).standard_normal((80, 3))
    point = np.array([0.2, -0.1, 0.3])
    assert sim.regression_depth(point[:, None], np.ones(80), Y) == sim.halfspace_depth(point, Y)[0]


def test_multitask_depth_is_brute_force():
    rng = np.random.default_rng(1)
    X, Y, B = rng.integers(-3, 4, (11, 2)), rng.integers(-4, 5, (11, 2)), np.array([[1, 0], [0, 0]])
    expected = (
        fewest_in_halfspace([np.kron(x, r) for x, r in zip(X, Y - X @ B.T, strict=True)]) / 11
    )
    assert sim.regression_depth(B, X, Y, method="exact") == expected
    assert sim.regression_depth(B, X, Y) >= expected


def test_matrix_depth_in_the_plane_is_a_fine_sweep():
    rng = np.random.default_rng(0)
    X, matrix = rng.standard_normal((60, 2)) + 3, np.array([[0.5, 0.1], [0.1, 0.4]])
    angles = np.linspace(0, np.pi, 50_000)
    U = np.column_stack([np.cos(angles), np.sin(angles)])
    outside = (((U @ matrix) * U).sum(axis=1) <= ((X - 3) @ U.T) ** 2).sum(axis=0)
    expected = min(outside.min(), 60 - outside.max()) / 60
    assert sim.matrix_depth(matrix, X, 3) == expected
    assert expected <= sim.matrix_depth(matrix, X, 3, method="directions") <= expected + 1 / 60


@pytest.mark.parametrize("variance", [0.2, stats.chi2.median(1), 2])
def test_matrix_depth_of_a_gaussian(variance):
    X = np.random.default_rng(0).standard_normal((20_000, 4))
    matrix = np.diag([variance, *[stats.chi2.median(1)] * 3])
    inside = stats.chi2.cdf(variance, 1)
    assert float(sim.matrix_depth(matrix, X)) == pytest.approx(min(inside, 1 - inside), abs=0.015)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sim.halfspace_depth([[0, 0, 0]], np.eye(2)), r"shape \(n, 2\)"),
        (lambda: sim.halfspace_depth([0, np.nan], np.eye(2)), "finite"),
        (lambda: sim.halfspace_depth(np.zeros(9), np.eye(9), method="exact"), "out of reach"),
        (lambda: sim.halfspace_depth([0], [1], method="fast"), "method must be"),
        (
            lambda: sim.halfspace_depth(pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]})),
            "same column names",
        ),
        (
            lambda: sim.regression_depth([1, 2], [1, 2, 3], [1, 2, 3]),
            r"coef must have shape \(1,\)",
        ),
        (lambda: sim.regression_depth([1], [1, 2, 3], [1, 2]), "as many rows"),
        (lambda: sim.matrix_depth([[1, 2], [2, 1]], np.eye(2)), "positive definite"),
        (lambda: sim.matrix_depth(1, np.eye(3), method="exact"), "up to p = 2"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
