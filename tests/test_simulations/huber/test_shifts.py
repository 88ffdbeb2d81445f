"""Exact depths of decimals far from zero, against brute force in whole numbers and fractions."""

import itertools
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import simulations as sim
from simulations.estimators.depth.decimals import DecimalGrid

# Each column's offset and step.
PLACES = {
    "UTM": [("500000", "0.01"), ("5400000", "0.01"), ("1234.5", "0.001")],
    "degrees": [("-122.4194155", "1e-7"), ("37.7749295", "1e-7"), ("8848", "0.1")],
    "milliseconds": [("1700000000.123", "0.001"), ("101325", "0.1"), ("1700000555", "0.001")],
    "microseconds": [("1700000000.123456", "1e-6"), ("0", "1"), ("20", "0.5")],
    "nanoseconds": [("1700000000123000000", "1000000"), ("1e15", "1"), ("0", "1")],
}
every_place = pytest.mark.parametrize("place", PLACES)


def columns_of(place):
    return [(Fraction(Decimal(a)), Fraction(Decimal(b))) for a, b in PLACES[place]]


def written(steps, place):
    """What a file of these decimals reads as."""
    columns = columns_of(place)
    return np.array(
        [
            [
                float(start + Fraction(k) * step)
                for k, (start, step) in zip(row, columns, strict=False)
            ]
            for row in np.asarray(steps).tolist()
        ]
    )


def fewest(vectors):
    """In a closed halfspace. Some best normal is a tilt of one across d - 1 of the vectors."""
    vectors = np.asarray(vectors).astype(object)
    axes = np.eye(vectors.shape[1], dtype=int).astype(object)
    tilts, large = [*vectors, *axes], 10**12
    if vectors.shape[1] == 1:
        normals = [axes[0]]
    elif vectors.shape[1] == 2:
        normals = [large * v[::-1] * (1, -1) + s * v for v in tilts for s in (1, -1)]
    else:
        normals = [
            large**2 * (w := np.cross(u, v)) + s * large * np.cross(w, u) + t * u
            for u, v in itertools.permutations(tilts, 2)
            for s, t in itertools.product((1, -1), repeat=2)
        ]
    heights = np.array(normals) @ vectors.T
    return min((heights >= 0).sum(axis=1).min(), (heights <= 0).sum(axis=1).min())


@every_place
@pytest.mark.parametrize(("p", "n", "reach"), [(1, 20, 5), (2, 40, 6), (3, 12, 3)])
def test_halfspace_depth(place, p, n, reach):
    steps = np.random.default_rng(p).integers(0, reach, (n, p))
    expected = [fewest(steps - row) / n for row in steps]
    depths = sim.halfspace_depth(written(steps, place), written(steps, place))
    assert (depths.tolist(), depths.is_exact) == (expected, True)


@pytest.mark.parametrize(
    "move",
    [
        lambda steps: steps * 0.01 + [500000.37, 5400000.91],
        lambda steps: steps / 100 + np.pi * 1e6,
        lambda steps: written(steps, "UTM") - [500000, 5400000],
        lambda steps: (X := written(steps, "UTM")) - X.mean(axis=0),
    ],
    ids=["added", "by an irrational", "taken away", "centred"],
)
def test_a_shift_made_in_floating_point(move):
    steps = np.random.default_rng(0).integers(0, 10, (60, 2))
    expected = [fewest(steps - row) / 60 for row in steps]
    assert sim.halfspace_depth(move(steps), move(steps)).tolist() == expected


def test_rows_that_are_far_off_or_no_decimals_do_not_spoil_the_rest():
    rng = np.random.default_rng(0)
    steps = rng.integers(0, 6, (40, 2))
    others = np.vstack([[0, 0], [500000, 5400000] + rng.random((8, 2)) / 20])
    exact = [
        [
            (Fraction(x) - start) / step
            for x, (start, step) in zip(row, columns_of("UTM"), strict=False)
        ]
        for row in others
    ]
    rows = np.array([*steps.tolist(), *exact], dtype=object)
    X = np.vstack([written(steps, "UTM"), others])
    assert sim.halfspace_depth(X[:12], X).tolist() == [fewest(rows - r) / 49 for r in rows[:12]]


def test_a_point_that_is_off_a_line_by_more_than_rounding_stays_off_it():
    X = np.array([[0, 0], [1, 1], [2, 2 + 2.0**-24]])
    for shift in 0, 5400000:
        assert sim.halfspace_depth(X[1] + shift, X + shift).tolist() == [1 / 3]


def test_columns_that_are_no_decimals_are_left_alone():
    X = np.random.default_rng(0).standard_normal((500, 40)) + np.geomspace(1e-3, 1e12, 40)
    assert np.array_equal(DecimalGrid.of(X[:, :35]).offsets(X[:, :35]), X[:, :35])
    assert np.abs(DecimalGrid.of(X).restore(DecimalGrid.of(X).offsets(X)) / X - 1).max() < 1e-15


@every_place
@pytest.mark.parametrize("p", [2, 3])
def test_tukeys_median(place, p):
    for seed in range(4):
        steps = np.random.default_rng(seed).integers(0, 5, (9, p))
        X = written(steps, place)
        near, far = sim.TukeyMedian().fit(steps), sim.TukeyMedian().fit(X)
        point = [Fraction(x).limit_denominator(10**5) for x in near.location_]
        assert far.depth_ == near.depth_ == fewest(steps - np.array(point)) / 9
        assert far.location_ == pytest.approx(written([point], place)[0], rel=1e-12, abs=1e-6)


def test_the_median_has_its_depth_where_two_lines_cross():
    X = written([[0, 0], [2, 1], [0, 1], [1, 0]], "UTM")  # They cross at (2/3, 1/3).
    median = sim.TukeyMedian().fit(X)
    assert sim.halfspace_depth(median.location_, X)[0] == median.depth_ == 1 / 2


def line_depth(steps, slope, intercept):
    residuals = steps[:, 1].astype(object) - slope * steps[:, 0].astype(object) - intercept
    return fewest([[x * r, r] for x, r in zip(steps[:, 0].tolist(), residuals, strict=True)]) / len(
        steps
    )


@pytest.mark.parametrize("place", ["UTM", "degrees", "milliseconds", "microseconds"])
def test_regression_depth(place):
    (x_start, x_step), (y_start, y_step) = columns_of(place)[:2]
    rng = np.random.default_rng(0)
    for slope, intercept in itertools.product([-1, 0, 1], [0, 2, 5]):
        steps = rng.integers(0, 6, (20, 2))
        x, y = written(steps, place).T
        coef = slope * y_step / x_step
        level = float(y_start + intercept * y_step - coef * x_start)
        expected = line_depth(steps, slope, intercept)
        assert sim.regression_depth([float(coef)], x, y, level) == expected
        assert sim.regression_depth([level, float(coef)], np.c_[np.ones(20), x], y) == expected


def test_regression_depth_with_two_features_or_two_responses():
    steps = np.random.default_rng(0).integers(0, 4, (12, 3))
    X = written(steps, "UTM")
    residuals = steps[:, 2] - steps[:, 0] + steps[:, 1] - 1
    expected = fewest(np.c_[steps[:, :2], np.ones(12, int)] * residuals[:, None]) / 12
    assert sim.regression_depth([0.1, -0.1], X[:, :2], X[:, 2], 491234.501) == expected
    assert sim.regression_depth(X[0, :2, None], np.ones(12), X[:, :2]) == (
        fewest(steps[:, :2] - steps[0, :2]) / 12
    )


@every_place
def test_deepest_regression(place):
    (_, x_step), (_, y_step) = columns_of(place)[:2]
    steps = np.random.default_rng(0).integers(0, 6, (14, 2))
    depths = {}
    for (a, b), (c, d) in itertools.combinations(steps.tolist(), 2):
        if a != c:
            fit = (slope := Fraction(d - b, c - a)), b - slope * a
            depths[fit] = line_depth(steps, *fit)
    best = max(depths.values())
    slopes = [slope for (slope, _), depth in depths.items() if depth == best]
    expected = pytest.approx(float(sum(slopes) / len(slopes) * y_step / x_step), rel=1e-9)
    x, y = written(steps, place).T
    fitted = sim.DeepestRegression().fit(x, y)
    assert (fitted.max_depth_, fitted.coef_[0]) == (best, expected)
    own = sim.DeepestRegression(fit_intercept=False).fit(np.c_[x, np.full(14, 2)], y)
    assert (own.max_depth_, own.coef_[0], 2 * own.coef_[1]) == (best, expected, fitted.intercept_)


@every_place
def test_matrix_depth_and_its_maximiser(place):
    steps = np.random.default_rng(0).integers(-3, 4, (41, 2))
    X, centre = written(steps, place), written([[0, 0]], place)[0]
    sizes = np.array([float(step) for _, step in columns_of(place)[:2]])
    # Every arc of directions ends at a small whole direction or is wide enough to hold one.
    directions = np.array([*itertools.product(range(-60, 61), range(1, 61)), (1, 0)])
    outside = ((directions @ steps.T) ** 2 >= 4 * (directions**2).sum(1)[:, None]).sum(axis=1)
    expected = min(outside.min(), 41 - outside.max()) / 41
    assert sim.matrix_depth(np.diag(4 * sizes**2), X, centre) == expected

    squares = (steps[:, 0] - np.median(steps[:, 0])) ** 2
    counts = [min((squares >= v).sum(), (squares < v).sum()) for v in np.arange(1, 80) / 2]
    fitted = sim.MatrixDepthCovariance().fit(X[:, 0])
    assert fitted.depth_ == max(counts) / 41
    assert sim.matrix_depth(fitted.deepest_matrix_, X[:, 0], fitted.location_) == fitted.depth_
