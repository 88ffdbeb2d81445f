import math

import numpy as np
import pytest
from scipy import stats
from sklearn import datasets

import simulations as sim
from simulations.screening import breaks, views
from simulations.screening.rows import odd_rows

N = 2000
BULKS = {
    "Gaussian": lambda rng, shape: rng.normal(size=shape),
    "uniform": lambda rng, shape: rng.random(shape),
    "lognormal": lambda rng, shape: rng.lognormal(0, 0.7, shape),
    "Student": lambda rng, shape: rng.standard_t(3, shape),
    "correlated": lambda rng, shape: rng.normal(size=shape) / 2 + rng.normal(size=(shape[0], 1)),
}


def with_cluster(bulk, p, share, distance, spread=0.02, seed=11):
    """The first rows lie `distance` widths past the 99% point along the diagonal."""
    rng, way, count = np.random.default_rng(seed), np.ones(p) / math.sqrt(p), int(share * N)
    points = BULKS[bulk](rng, (N, p))
    points -= np.median(points, axis=0)
    low, high = np.quantile(points @ way, [0.01, 0.99])
    centre = (high + distance * (high - low)) * way
    points[:count] = centre + spread * (high - low) * rng.normal(size=(count, p))
    return points, count


@pytest.mark.parametrize("bulk", BULKS)
@pytest.mark.parametrize("p", [1, 2, 10])
def test_a_quarter_at_five_widths_is_set_aside_and_a_third_is_named(bulk, p):
    for share, distance, spread in (0.25, 5, 0.02), (0.25, 5, 0.2), (0.11, 1e6, 1), (0.02, 1, 0.02):
        points, count = with_cluster(bulk, p, share, distance, spread)
        outliers = sim.screen_rows(points).outliers
        assert outliers[:count].all()
        assert outliers[count:].sum() <= 8
    points, count = with_cluster(bulk, p, 0.33, 7)
    found = sim.screen_rows(points)
    assert found.outliers.sum() <= 2
    assert found.kept_groups[0].rows[:count].tolist() == list(range(count))
    assert len(found.kept_groups[0].rows) <= count + 3
    assert found.kept_groups[0].distance == pytest.approx(7, rel=0.25)


@pytest.mark.parametrize("bulk", BULKS)
@pytest.mark.parametrize("p", [1, 2, 10])
@pytest.mark.parametrize("share", [0.005, 0.1, 0.4])
def test_told_the_count_it_finds_a_cluster_one_width_out(bulk, p, share):
    points, count = with_cluster(bulk, p, share, 1)
    outliers = sim.screen_rows(points, share).outliers
    assert outliers.sum() <= count
    # A heavy tail's rows that are as far out can take their places. The frame ignores them all.
    reach = np.linalg.norm(points, axis=1)
    as_far = outliers[count:] & (reach[count:] > 0.8 * reach[:count].min())
    assert outliers[:count].sum() + as_far.sum() == count
    assert np.isin(range(count), odd_rows(points, count, hedges=True)).mean() >= 0.95


@pytest.mark.parametrize("bulk", ["Gaussian", "uniform", "lognormal"])
@pytest.mark.parametrize("distance", [-0.3, 0, 0.25, 0.5])
def test_near_clusters_do_less_harm_than_trimming_both_ends_can(bulk, distance):
    def errors(distance):
        points, count = with_cluster(bulk, 1, 0.1, distance)
        kept = points[~sim.screen_rows(points, count).outliers]
        ends_cut = np.sort(points, axis=0)[count:-count]
        return [sim.wasserstein(own, points[count:]) for own in (kept, ends_cut)]

    assert errors(distance)[0] < max(errors(own)[1] for own in (-0.3, 100))


@pytest.mark.parametrize("bulk", BULKS)
@pytest.mark.parametrize("shape", [(40, 1), (150, 4), (300, 60), (3000, 1), (3000, 10)])
def test_clean_rows_stay(bulk, shape):
    tables = (BULKS[bulk](np.random.default_rng(seed), shape) for seed in range(100, 106))
    assert np.mean([sim.screen_rows(points).outliers.mean() for points in tables]) < 0.005


@pytest.mark.parametrize("p", [1, 2, 10])
@pytest.mark.parametrize("weights", [(0.65, 0.35), (0.4, 0.4, 0.2), (0.2,) * 5])
def test_real_modes_stay(p, weights):
    rng = np.random.default_rng(3)
    # In ten columns each mode lies far off the plane of the others.
    angles = 2 * np.pi * np.arange(len(weights))[:, None] / len(weights) * np.arange(1, p + 1) + 1
    centres = np.cos(angles + np.arange(p)) * 15 + 5 * rng.normal(size=(len(weights), p))
    points = centres[rng.choice(len(weights), N, p=weights)] + rng.normal(size=(N, p))
    assert not sim.screen_rows(points).outliers.any()


def test_modes_that_are_each_far_from_all_the_others_stay():
    rng = np.random.default_rng(0)
    points = 100 * np.eye(5)[rng.integers(5, size=N)] + rng.normal(size=(N, 5))
    points[:9] = -1e5
    assert sim.screen_rows(points).outliers.nonzero()[0].tolist() == list(range(9))


@pytest.mark.parametrize("name", ["iris", "wine", "diabetes", "digits"])
def test_real_tables_stay_whole(name):
    assert not sim.screen_rows(getattr(datasets, f"load_{name}")().data).outliers.any()


@pytest.mark.parametrize("places", [(1e3, -1e3), (1e2, 2e2), (50, 1e9)])
def test_one_group_does_not_hide_another(places):
    points = np.random.default_rng(0).normal(size=(N, 1))
    points[:400, 0] += np.repeat(places, 200)
    assert sim.screen_rows(points).outliers.nonzero()[0].tolist() == list(range(400))


@pytest.mark.parametrize("share", [0.005, 0.05, 0.2])
@pytest.mark.parametrize("offset", [2.5, 4])
def test_rows_off_a_plane_are_odd_though_no_cell_is(share, offset):
    rng, count = np.random.default_rng(0), int(share * N)
    points = rng.normal(size=(N, 4))
    points[:count] = 0.1 * points[:count]
    points[:, 3] = points[:, :3].sum(axis=1) + 0.01 * rng.normal(size=N)
    points[:count, 3] += offset
    assert sim.screen_rows(points).outliers.nonzero()[0].tolist() == list(range(count))


COLUMNS = {
    "indicator": lambda rng: rng.random(N) < 0.3,
    "even indicator": lambda rng: np.arange(N) % 2,
    "rainfall": lambda rng: (rng.random(N) < 0.25) * rng.exponential(3, N),
    "counts": lambda rng: rng.poisson(0.5, N),
    "ratings": lambda rng: rng.integers(1, 6, N),
}


@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize("codes", [[-999], [199], [9999, -999]])
@pytest.mark.parametrize("count", [5, 100, 400])
def test_codes_for_missing_values_are_set_aside(column, codes, count):
    rng = np.random.default_rng(0)
    points = np.c_[COLUMNS[column](rng), rng.normal(size=N)]
    points[:count, 0] = np.resize(codes, count)
    for outliers in None, count:
        assert sim.screen_rows(points, outliers).outliers.nonzero()[0].tolist() == [*range(count)]


def test_codes_in_most_rows_are_refused_however_common_each_is():
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="rows have an outlying value"):
        sim.screen_rows(np.where(rng.random((N, 10)) < 0.08, -999, rng.normal(size=(N, 10))))


@pytest.mark.parametrize(
    "second",
    [
        lambda x, rng: np.minimum(x, 1.3),
        lambda x, rng: x + np.maximum(x - 1, 0) / 2,
        lambda x, rng: x + (rng.random(N) < 0.2) * rng.exponential(0.2, N),
        lambda x, rng: x + (rng.random(N) < 0.15) / 20,
        lambda x, rng: rng.choice([0, 1, 10, 100, 1000], N),
        lambda x, rng: 2.0 ** rng.binomial(10, 0.4, N),
    ],
    ids=["capped", "overtime", "surcharge", "fee", "doses", "titres"],
)
def test_formulas_with_exceptions_and_spaced_levels_are_data(second):
    rng = np.random.default_rng(0)
    first = rng.normal(size=N)
    assert sim.screen_rows(np.c_[first, second(first, rng)]).outliers.mean() < 0.005


@pytest.mark.parametrize("count", [200, 400])
def test_a_scatter_that_is_mostly_far_is_set_aside(count):
    for rng in np.random.default_rng(0).spawn(4):
        points = np.r_[rng.uniform(-100, 100, count), rng.normal(size=N - count)]
        outliers = sim.screen_rows(points).outliers
        assert outliers[np.abs(points) > 25].all()
        assert not outliers[count:].any()


def test_one_gross_error_among_a_handful():
    assert sim.screen_rows([9.8, 10.1, 1000, 9.9, 10.2]).outliers.nonzero()[0].tolist() == [2]


def test_told_the_count_it_finds_rows_with_the_wrong_label():
    rng = np.random.default_rng(0)
    label = rng.random(N) < 0.4
    points = np.c_[label ^ (np.arange(N) < 20), rng.normal(50 * label)]
    assert sim.screen_rows(points, 20).outliers[:20].all()


def test_told_the_count_it_finds_scattered_rows_in_a_hole_or_all_around():
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 2 * np.pi, N)
    ring = np.c_[np.cos(angles), np.sin(angles)] + 0.02 * rng.normal(size=(N, 2))
    ring[:20] = rng.uniform(-0.3, 0.3, (20, 2))
    assert sim.screen_rows(ring, 20).outliers[:20].all()
    cloud = rng.normal(size=(N, 2))
    cloud[:200] = rng.uniform(-25, 25, (200, 2))
    assert np.abs(cloud[~sim.screen_rows(cloud, 200).outliers]).max() < 6


def test_units_make_no_difference():
    points, _ = with_cluster("lognormal", 3, 0.02, 1)
    for outliers in None, 40:
        moved = points * [1e-200, 1, 1e200] + [0, 1e6, 0]
        np.testing.assert_array_equal(
            sim.screen_rows(moved, outliers).outliers, sim.screen_rows(points, outliers).outliers
        )


@pytest.mark.parametrize("outliers", [0, 7, 0.07, np.float32(0.25), math.sqrt, 49.0])
def test_a_limit_is_half_used_on_clean_rows_and_never_passed(outliers):
    count = 10 if callable(outliers) else round(100 * outliers) if outliers < 1 else outliers
    points = np.random.default_rng(0).random((100, 2))
    assert sim.screen_rows(points, outliers).outliers.sum() == count // 2
    points[: int(count) + 1] += 1e4
    assert sim.screen_rows(points, outliers).outliers.sum() <= count


def test_a_group_far_too_large_for_the_limit_is_kept_whole():
    points, count = with_cluster("Gaussian", 2, 0.2, 50, spread=0.2)
    points[-5:] = -1e9
    found = sim.screen_rows(points, 5)
    assert found.outliers.nonzero()[0].tolist() == list(range(N - 5, N))
    assert [len(group.rows) for group in found.kept_groups] == [count]


@pytest.mark.parametrize("n", range(1, 12))
def test_tiny_and_degenerate_tables(n):
    rng = np.random.default_rng(n)
    for points in np.ones((n, 2)), rng.normal(size=(n, 3)), rng.integers(2, size=(n, 2)), np.eye(n):
        for outliers in None, (n - 1) // 2:
            assert 2 * sim.screen_rows(points, outliers).outliers.sum() < n


def test_neighbour_distances_match_a_brute_force():
    points = np.random.default_rng(0).normal(size=(700, 3))
    squares = np.sort(((points[:, None] - points) ** 2).sum(axis=2), axis=1)
    expected = np.sqrt(squares[:, :30].mean(axis=1))
    np.testing.assert_allclose(views.neighbour_distances(points, 10), expected)


def test_a_valley_s_critical_ratio_is_the_f_quantile():
    first, start, last, critical = breaks._windows(500, 100, 1e-3)
    inner, outer = start - first, last - start
    expected = 1.25 * stats.f.isf(1e-3, 2 * inner, 2 * outer) * inner / outer
    np.testing.assert_allclose(critical, expected, rtol=1e-6)
