import numpy as np
import pytest
from scipy import integrate, special, stats

import simulations as sim

TARGETS = [
    sim.Uniform(2),
    sim.BetaMixture(1),
    sim.BetaMixture(2, (1, 3), [[2, 5], [7, 2]], [[4, 2], [3, 6]]),
    sim.HolderTarget(1, smoothness=0.3, amplitude=0.95, levels=6),
    sim.HolderTarget(2),
    sim.HolderTarget(2, smoothness=2, frequency=3, concentration=0),
    sim.HolderTarget(3, smoothness=1, levels=3),
]


def cell_masses(target, cells=4):
    """By the midpoint rule on the density, which shares nothing with the sampler's inversion."""
    side = {1: 40_000, 2: 600, 3: 80}[target.p]
    axes = np.meshgrid(*[(np.arange(side) + 0.5) / side] * target.p)
    points = np.stack(axes, axis=-1).reshape(-1, target.p)
    return histogram(points, cells, target.density(points))


def histogram(points, cells=4, weights=None):
    ranges = [(0, 1)] * points.shape[1]
    return np.histogramdd(points, cells, ranges, weights=weights)[0].ravel() / len(points)


def fit_p_value(points, masses):
    counts = histogram(points) * len(points)
    return stats.chisquare(counts, masses / masses.sum() * counts.sum()).pvalue


@pytest.mark.parametrize("target", TARGETS, ids=repr)
def test_samples_and_sobol_points_follow_the_density(target):
    masses = cell_masses(target)
    assert masses.sum() == pytest.approx(1, abs=2e-3)
    assert fit_p_value(target.sample(40_000, 0), masses) > 1e-3
    assert np.abs(histogram(target.sobol(2**16)) - masses).max() < 8e-4


def test_that_check_rejects_independent_coordinates():
    target = sim.HolderTarget(2)
    points = np.random.default_rng(0).permuted(target.sample(40_000, 0), axis=0)
    assert fit_p_value(points, cell_masses(target)) < 1e-9


def test_holder_quantiles_invert_the_integral_of_the_density():
    target = sim.HolderTarget(1, smoothness=0.2, amplitude=0.95, levels=6)
    levels = np.array([0, 1e-9, 0.1, 0.5, 0.77, 1 - 1e-9])
    for level, x in zip(levels, target.transform(levels[:, None])[:, 0], strict=True):
        mass = integrate.quad(lambda t: target.density([t])[0], 0, x, limit=500, epsabs=1e-12)[0]
        assert mass == pytest.approx(level, abs=1e-10)


@pytest.mark.parametrize("smoothness", [0.3, 0.7, 1.5, 2.4])
def test_differences_of_the_density_shrink_at_its_smoothness(smoothness):
    target = sim.HolderTarget(1, smoothness, concentration=0)
    density = target.density(np.arange(2**16) / 2**16)
    strides = 2 ** np.arange(4, 11)
    sizes = [np.abs(np.diff(density[::stride], 4)).max() for stride in strides]
    assert np.polyfit(np.log(strides), np.log(sizes), 1)[0] == pytest.approx(smoothness, abs=0.08)
    assert target.finest_scale < 2e-5


def test_whole_smoothness_keeps_the_derivative_bounded():
    def steepest(levels):
        target = sim.HolderTarget(1, 1, levels=levels, concentration=0)
        return np.abs(np.diff(target.density(np.arange(2**17) / 2**17))).max()

    assert steepest(14) < 1.1 * steepest(7)


@pytest.mark.parametrize("p", [1, 2, 5])
@pytest.mark.parametrize("family", [sim.BetaMixture, sim.HolderTarget])
def test_default_targets_are_far_from_uniform(family, p):
    # W1 is at least the distance between the means.
    assert np.linalg.norm(family(p).sobol(2**12).mean(axis=0) - 0.5) > 0.1


def test_density_is_zero_outside_the_cube():
    assert sim.HolderTarget(2).density([[0.5, 1.01], [-3, 0.2]]).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: sim.Uniform(0), "p"),
        (lambda: sim.Uniform(2).sample(0), "n"),
        (lambda: sim.Uniform(2).sample(3, -1), "random_state"),
        (lambda: sim.Uniform(2).density([0.1, 0.2, 0.3]), "points"),
        (lambda: sim.HolderTarget(1, smoothness=0), "smoothness"),
        (lambda: sim.HolderTarget(1, amplitude=1), "amplitude"),
        (lambda: sim.HolderTarget(1, levels=40), "frequency"),
        (lambda: sim.BetaMixture(1, weights=(1, -1)), "weights"),
        (lambda: sim.BetaMixture(2, alphas=(1, 2, 3)), "alphas"),
    ],
)
def test_bad_arguments_are_named(make, name):
    with pytest.raises(ValueError, match=f"^{name} "):
        make()


@pytest.mark.parametrize(
    ("alpha", "beta"), [(3, 10), (0.5, 0.5), (0.02, 300), (2000, 0.01), (1e6, 1e6), (1e-8, 5)]
)
def test_many_beta_quantiles_are_scipy_s_in_both_tails(alpha, beta):
    levels = special.expit(np.random.default_rng(0).uniform(-20, 20, (20_000, 2)))
    levels[:2] = [[0], [1]]
    target = sim.BetaMixture(2, [1], [[alpha, 2]], [[beta, 7]])
    expected = special.betaincinv([alpha, 2], [beta, 7], levels)
    np.testing.assert_allclose(target.transform(levels), expected, rtol=1e-10, atol=1e-300)
