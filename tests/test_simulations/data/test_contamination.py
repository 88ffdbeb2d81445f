import itertools
import math

import numpy as np
import pytest
from scipy import stats

import simulations as sim


def changed_rows(contamination, points, seed=0):
    before = points.copy()
    result = contamination.contaminate(points, seed)
    np.testing.assert_array_equal(points, before)
    return np.flatnonzero((result != points).any(axis=1))


@pytest.mark.parametrize("kind", [sim.Outliers, sim.Adversary])
@pytest.mark.parametrize(
    ("amount", "n", "expected"),
    [
        ({"count": 0}, 10, 0),
        ({"count": 5}, 64, 5),
        ({"fraction": 0.29}, 100, 29),
        ({"fraction": 0.04}, 64, 2),
        ({"rule": math.sqrt}, 99, 9),
        ({"rule": lambda n: n ** (1 / 3)}, 1000, 10),
    ],
)
def test_amounts(kind, amount, n, expected):
    assert len(changed_rows(kind(**amount), sim.Uniform(2).sample(n, 1))) == expected


@pytest.mark.parametrize(
    ("noise", "law"),
    [
        (sim.FarCluster(10, 0.1), stats.norm(0.5 + 10 / math.sqrt(2), 0.1)),
        (sim.Corner(0.1), stats.uniform(0.9, 0.1)),
        (sim.GaussianNoise(2, 3), stats.norm(2, 3)),
        (sim.CauchyNoise(2, 3), stats.cauchy(2, 3)),
        (sim.ParetoNoise(1.5, 2), stats.pareto(1.5, scale=2)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_noise_laws(noise, law):
    assert stats.kstest(noise(2000, 2, np.random.default_rng(0)).ravel(), law.cdf).pvalue > 1e-3


def test_huber_counts_are_binomial():
    mixture, points = sim.HuberMixture(sim.CauchyNoise(), 0.2), sim.Uniform(1).sample(100, 0)
    counts = [len(changed_rows(mixture, points, seed)) for seed in range(500)]
    assert np.mean(counts) == pytest.approx(20, abs=0.6)
    assert np.var(counts) == pytest.approx(16, rel=0.2)


def test_meets_a1_tells_whether_the_inliers_keep_their_law():
    points = sim.Uniform(1).sample(4000, 1)
    for contamination in (
        sim.Outliers(fraction=0.2),
        sim.HuberMixture(sim.Corner(), 0.2),
        sim.Adversary(fraction=0.2),
    ):
        inliers = np.delete(points[:, 0], changed_rows(contamination, points))
        assert (stats.kstest(inliers, "uniform").pvalue > 1e-3) == contamination.meets_a1


def test_no_choice_of_rows_and_corner_hurts_more_than_the_adversary():
    points = sim.BetaMixture(2).sample(7, 3)
    harms = []
    for rows in itertools.combinations(range(7), 2):
        for corner in itertools.product((0, 1), repeat=2):
            moved = points.copy()
            moved[list(rows)] = corner
            harms.append(sim.wasserstein(points, moved))
    attacked = sim.Adversary(count=2).contaminate(points)
    assert sim.wasserstein(points, attacked) == pytest.approx(max(harms))


@pytest.mark.parametrize("blocks", [6, 7])
def test_an_adversary_who_sees_the_blocks_breaks_the_median(blocks):
    points = np.sort(sim.Uniform(1).sample(70, 0), axis=0)

    def shift(**knowledge):
        attacked = sim.Adversary(count=4, distance=1000, **knowledge).contaminate(points)
        return abs(sim.median_of_means(attacked[:, 0], blocks) - 0.5)

    assert shift() < 0.3
    assert shift(blocks=blocks) > 50


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sim.Outliers(), "exactly one"),
        (lambda: sim.Outliers(count=1, fraction=0.1), "exactly one"),
        (lambda: sim.Outliers(fraction=4), "fraction must"),
        (lambda: sim.Outliers(rule="sqrt"), "rule must"),
        (lambda: sim.Outliers(sim.Corner, count=1), "noise must"),
        (lambda: sim.Outliers(count=4).contaminate(np.ones(3)), "cannot replace 4"),
        (lambda: sim.Outliers(lambda *_: [[1]], count=2).contaminate(np.ones(3)), "asked for 2"),
        (lambda: sim.Adversary(count=1, blocks=9).contaminate(np.ones(3)), "blocks must"),
        (lambda: sim.Adversary(count=1).contaminate(np.ones((3, 40))), "at most 12"),
    ],
)
def test_bad_arguments(make, message):
    with pytest.raises(ValueError, match=message):
        make()
