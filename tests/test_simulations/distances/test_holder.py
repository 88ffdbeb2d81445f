import itertools

import numpy as np
import pytest
from scipy import optimize
from scipy.interpolate import BSpline

import simulations as sim

LINE = (np.arange(4096) + 0.5) / 4096
SQUARE = np.stack(np.meshgrid(LINE[16::32], LINE[16::32]), axis=-1).reshape(-1, 2)


def wave(points):
    return 1 + 0.5 * np.cos(2 * np.pi * points.reshape(len(points), -1)[:, 0])


@pytest.mark.parametrize(
    ("arguments", "truth"),
    [
        ((SQUARE[::9], SQUARE[::9] + np.array([0.3, 0.4]), 1), 0.5),
        (([[0.5, 0.5]], SQUARE, 1), (np.sqrt(2) + np.arcsinh(1)) / 6),
        (((np.arange(8) + 0.5) / 8, LINE, 0.5), 16**-0.5 / 1.5),
        (([0.5], LINE, 1.5), 1 / 15),
        (([0.5], LINE, 2), 1 / 24),
        ((LINE, LINE, 1, wave(LINE)), 0.5 / np.pi**2),
        ((LINE, LINE, 2, wave(LINE)), 0.5 / (4 * np.pi**2)),
        # The slope is 1 for a length of 1, and then falls away so that the function stops at ±1.
        (([0], [2], 2), 1.75),
    ],
)
def test_closed_forms(arguments, truth):
    assert sim.holder_distance(*arguments) == pytest.approx(truth, rel=5e-4)


@pytest.mark.parametrize(
    ("arguments", "truth"),
    [
        ((SQUARE, SQUARE, 2, wave(SQUARE)), 0.5 / (4 * np.pi**2)),
        ((SQUARE, SQUARE + np.array([0.01, 0]), 2), 0.01),
        (([[0, 0]], [[2, 0]], 2), 1.75),
        (([[0, 0]], [[1e-7, 1e-7]], 2), 2e-7),
        (([[-1e-3, 0], [1e-3, 0]], [[0, 0]], 2), 5e-7),
        # Each row of the Hessian has length 1: along the diagonal it reaches √2.
        (([[-0.01, -0.01], [0.01, 0.01]], [[0, 0]], 2), np.sqrt(2) * 1e-4),
    ],
)
def test_closed_forms_in_the_plane(arguments, truth):
    assert sim.holder_distance(*arguments) == pytest.approx(truth, rel=0.015)


@pytest.mark.parametrize(("b", "p"), [(0.3, 1), (1, 1), (0.5, 3), (1.5, 1), (2, 1), (2, 2)])
@pytest.mark.parametrize("far", [50, 1e30])
def test_a_fraction_moved_far_away_costs_twice_itself(b, p, far):
    x = np.random.default_rng(0).random((100, p)) / 100
    moved = np.vstack([x[:95], x[95:] + far])
    assert sim.holder_distance(x, moved, b) == pytest.approx(0.1, rel=1e-9 if b <= 1 else 0.01)


def direct_programme(x, y, b, step):
    """Function values on a grid, with the Hölder condition on every pair of slopes."""
    grid = np.arange(min(x.min(), y.min()) - 1.25, max(x.max(), y.max()) + 1.25, step)
    hats = [np.interp(np.concatenate([x, y]), grid, unit) for unit in np.eye(len(grid))]
    gains = np.array(hats) @ np.repeat([1 / len(x), -1 / len(y)], [len(x), len(y)])
    slopes = np.diff(np.eye(len(grid)), axis=0) / step
    i, j = np.triu_indices(len(slopes), 1)
    limits = np.concatenate([((j - i) * step) ** (b - 1), np.ones(len(slopes))])
    rows = optimize.LinearConstraint(np.vstack([slopes[j] - slopes[i], slopes]), -limits, limits)
    return -optimize.milp(-gains, constraints=rows, bounds=optimize.Bounds(-1, 1)).fun


@pytest.mark.parametrize("b", [1.3, 1.7, 2])
@pytest.mark.parametrize("span", [1, 6])
def test_the_line_agrees_with_a_direct_programme(b, span):
    # On the grid's own nodes, the direct programme is a close bound from above.
    x, y = np.random.default_rng(span).integers(0, 16 * span, (2, 5)) / 16
    measured, direct = sim.holder_bracket(x, y, b), direct_programme(x, y, b, 1 / 16)
    assert measured.low <= direct
    assert measured.value == pytest.approx(direct, rel=0.02)
    assert measured.high <= 1.011 * measured.low


def test_the_plane_agrees_with_the_line_for_points_on_an_axis():
    x, y = np.random.default_rng(0).beta([[2], [5]], 3, (2, 40))
    on_axis = (np.column_stack([z, 0 * z]) for z in (x - x.mean(), y - y.mean()))
    expected = sim.holder_distance(x - x.mean(), y - y.mean(), 2)
    assert sim.holder_distance(*on_axis, 2) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("p", [1, 2])
def test_the_surrogate_is_its_sum_over_b_splines(p):
    x, y = np.random.default_rng(p).random((2, 7, p))
    x[0], x[1], total = 9, -0.1, 0
    for level in range(6):
        splines = [BSpline.basis_element(np.arange(k, k + 5), False) for k in range(-3, 2**level)]
        values = np.nan_to_num([spline(np.vstack([x, y]) * 2**level) for spline in splines])
        for indices in itertools.product(range(len(splines)), repeat=p):
            product = values[indices, :, range(p)].prod(axis=0)
            total += 2 ** (-3 * level) * abs(product[:7].mean() - product[7:].mean())
    assert sim.spline_surrogate(x, y, 3) == pytest.approx(total, rel=1e-3)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (sim.holder_distance, (SQUARE, SQUARE, 1.5), "spline surrogate"),
        (sim.holder_distance, (LINE, LINE, 2.5), "b ≤ 2 at p = 1"),
        (sim.holder_distance, (LINE, LINE, 0), "positive"),
        (sim.holder_distance, ([np.nan], LINE, 2), "finite"),
        (sim.holder_distance, (1e4 * LINE, 1e4 * LINE + 1, 1.5), "length of about 150"),
        (sim.holder_distance, (LINE, sim.Uniform(1), 1, LINE), "weights"),
        (sim.spline_surrogate, (LINE + 1, LINE + 2, 2), "unit cube"),
        (sim.spline_surrogate, (np.eye(6), np.eye(6), 2), "p ≤ 5"),
    ],
)
def test_bad_input(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)


def test_the_plane_s_bracket_holds_where_the_points_lie_on_the_cells_edges():
    x = np.array([[0.1, 0.2], [0.9, 0.7]]).repeat(2, axis=0)
    measured = sim.holder_bracket(x, x + np.array([[-0.003, 0], [0.003, 0]] * 2), 2)
    assert measured.low <= 4.5e-6 * (1 + 1e-4) <= measured.high


@pytest.mark.parametrize(("b", "p"), [(1.5, 1), (2, 2)])
def test_scattered_outliers_cost_what_one_cluster_does(b, p):
    x, y, far = np.random.default_rng(0).random((3, 60, p))
    scattered, gathered = (np.vstack([x, z]) for z in (20 + 1e4 * far, np.full_like(far, 7)))
    expected = sim.holder_distance(gathered, y, b)
    assert sim.holder_distance(scattered, y, b) == pytest.approx(expected, rel=0.01)
