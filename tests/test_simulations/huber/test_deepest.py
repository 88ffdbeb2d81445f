import itertools

import numpy as np
import pytest
from scipy import stats
from statsmodels.datasets import stackloss

import simulations as sim
from simulations.estimators.depth import climbing


def crossings(X):
    """Where lines through two rows meet. The deepest region has its corners among these."""
    lines = [np.cross([*a, 1], [*b, 1]) for a, b in itertools.combinations(X, 2)]
    points = np.array([np.cross(f, g) for f, g in itertools.combinations(lines, 2)], dtype=float)
    points = points[np.abs(points[:, 2]) > 1e-9]
    return points[:, :2] / points[:, 2:]


@pytest.mark.parametrize("seed", range(8))
def test_tukeys_median_is_as_deep_as_any_crossing(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(-3, 4, (9, 2)) if seed % 2 else rng.standard_normal((9, 2))
    median = sim.TukeyMedian().fit(X)
    assert median.is_exact_
    assert median.depth_ == sim.halfspace_depth(median.location_, X)[0]
    assert median.depth_ == sim.halfspace_depth(crossings(X), X).max()


@pytest.mark.parametrize(
    ("X", "expected"),
    [
        ([1, 2, 10, 50], [6]),
        ([[0, 0], [6, 0], [0, 3]], [2, 1]),
        ([[0, 0], [4, 0], [3, 3], [0, 4]], [2, 2]),
        ([[0, 0], [1, 2], [3, 6], [50, 100]], [2, 4]),
        ([[0, 0, 0], [4, 0, 0], [0, 8, 0], [0, 0, 12]], [1, 2, 3]),
        ([[5, 5, 5]], [5, 5, 5]),
    ],
)
def test_tukeys_median_is_the_centroid_of_the_deepest_region(X, expected):
    assert sim.TukeyMedian().fit(X).location_ == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("p", [2, 3])
def test_the_exact_median_is_affine_equivariant_and_the_search_comes_near_it(p):
    rng = np.random.default_rng(p)
    X, A = rng.standard_normal((200, p)), rng.standard_normal((p, p))
    exact, searched = (sim.TukeyMedian(method=m).fit(X) for m in ("exact", "directions"))
    assert sim.TukeyMedian().fit(X @ A + 7).location_ == pytest.approx(
        exact.location_ @ A + 7, abs=1e-4
    )
    assert exact.depth_ - 0.011 <= searched.depth_ <= exact.depth_
    assert not searched.is_exact_


def test_tukeys_bias_does_not_grow_with_p_and_the_coordinatewise_medians_does():
    X = sim.Gaussian(16).sample(6000, 0)
    X[:600] += 50
    shift = stats.norm.ppf(0.5 / 0.9)
    assert np.linalg.norm(sim.CoordinatewiseMedian().fit(X).location_) == pytest.approx(
        4 * shift, rel=0.1
    )
    # No outliers can move it further than this, with infinite data.
    assert (
        np.linalg.norm(sim.TukeyMedian().fit(X).location_) < stats.norm.ppf(0.5 + 0.1 / 0.9) + 0.06
    )


@pytest.mark.parametrize(("seed", "features"), [(0, 1), (1, 1), (2, 1), (3, 1), (4, 2), (5, 2)])
def test_deepest_regression_is_the_average_of_the_deepest_fits_through_rows(seed, features):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(0, 7, (11, features)), rng.integers(0, 7, 11)
    design, depths = np.column_stack([X, np.ones(11)]), {}
    for rows in map(list, itertools.combinations(range(11), features + 1)):
        if abs(np.linalg.det(design[rows])) > 0.5:
            fit = np.linalg.solve(design[rows], y[rows])
            depths[tuple(fit.round(9))] = float(sim.regression_depth(fit[:-1], X, y, fit[-1]))
    best = max(depths.values())
    fitted = sim.DeepestRegression().fit(X, y)
    assert fitted.max_depth_ == best
    average = np.mean([fit for fit, depth in depths.items() if depth == best], axis=0)
    assert [*fitted.coef_, fitted.intercept_] == pytest.approx(average, abs=1e-7)


def test_stackloss_outliers_have_the_largest_residuals():
    data = stackloss.load_pandas()
    fitted = sim.DeepestRegression().fit(data.exog, data.endog)
    residuals = (data.endog - fitted.predict(data.exog)).abs()
    assert set(residuals.nlargest(4).index + 1) == {1, 3, 4, 21}
    assert fitted.is_exact_


def test_many_responses_survive_wild_ones():
    coef = np.array([[1, 2, 3], [-1, 0, 1]])
    X, Y = np.hsplit(sim.LinearModel(3, 2, coef).sample(2000, 0), [3])
    Y += [10, -10]
    Y[:100] = 1e9
    fitted = sim.DeepestRegression().fit(X, Y)
    assert np.abs(fitted.coef_ - coef).max() < 0.12
    assert fitted.intercept_ == pytest.approx([10, -10], abs=0.15)
    assert fitted.predict(X).shape == Y.shape


def test_matrix_depth_is_consistent_through_beta():
    covariance = np.array([[4, 1, 0], [1, 1, 0], [0, 0, 0.01]])
    X = sim.Gaussian(3, 5, covariance).sample(8000, 0)
    fitted = sim.MatrixDepthCovariance().fit(X)
    assert np.linalg.eigvals(np.linalg.solve(covariance, fitted.covariance_)).real == pytest.approx(
        1, abs=0.12
    )
    assert fitted.deepest_matrix_ == pytest.approx(stats.chi2.median(1) * fitted.covariance_)
    line = sim.MatrixDepthCovariance().fit(X[:101, 0])
    assert line.covariance_.item() == pytest.approx(
        stats.median_abs_deviation(X[:101, 0], scale="normal") ** 2
    )


def test_a_search_that_is_still_rising_raises():
    class Slow(climbing.RegressionClimb):
        def step(self, directions, shares):
            super().step(directions, shares / 30)

    rows = sim.Gaussian(2, location=1).sample(500, 0)
    with pytest.raises(sim.ConvergenceError, match="raise max_steps"):
        climbing.climb(Slow(np.ones((500, 1)), rows), 500, 200, np.random.default_rng(0))


def test_the_search_stays_in_the_rows_subspace_and_finds_a_repeated_row():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((300, 4))
    flat = sim.TukeyMedian().fit(np.column_stack([X, np.full(300, 7)]))
    assert (flat.location_[-1], flat.depth_) == pytest.approx((7, 0.44), abs=0.02)
    assert flat.location_[-1] == pytest.approx(7, abs=1e-12)
    assert not sim.TukeyMedian().fit((X + 1) * (rng.random((300, 1)) < 0.55)).location_.any()


def test_the_deepest_variance_allows_for_ties():
    fitted = sim.MatrixDepthCovariance(assume_centered=True).fit([-2, -2, -1, -1, 1, 1, 1, 2, 2])
    assert fitted.depth_ == 4 / 9
    assert 1 < fitted.deepest_matrix_.item() <= 4


def test_many_rows_on_one_line_are_one_fit():
    x = np.arange(1500.0)
    fitted = sim.DeepestRegression().fit(x, np.where(x % 5, 2 * x + 1, -x))
    assert (fitted.coef_[0], fitted.intercept_) == pytest.approx((2, 1))


@pytest.mark.parametrize("n", [1, 2, 7, 100])
def test_the_coordinatewise_median_is_numpy_s_and_leaves_the_data_alone(n):
    X = np.asfortranarray(np.random.default_rng(n).normal(size=(n, 3)).round(1))
    before = X.copy()
    assert sim.CoordinatewiseMedian().fit(X).location_.tolist() == np.median(X, axis=0).tolist()
    assert (before == X).all()
