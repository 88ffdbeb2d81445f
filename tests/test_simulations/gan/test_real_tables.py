"""The default estimator on data that are nothing like the unit cube."""

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats

import simulations as sim
from simulations.estimators.momgan.critics import ridge_blocks
from simulations.estimators.momgan.critics.ramps import fans_for_box

LAWS = {
    "uniform": stats.uniform(),
    "normal": stats.norm(),
    "lognormal": stats.lognorm(1),
    "Student": stats.t(3),
    "counts": stats.nbinom(0.5, 0.1),
}


def suspect_rows(points):
    return sim.screen_rows(points).outliers


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("count", [0, 5, 64, 400])
def test_outliers_are_suspect_and_heavy_tails_are_not(law, count):
    points = LAWS[law].rvs((4096, 2), random_state=count).astype(float)
    points[:count] += 1e5
    suspects = suspect_rows(points)
    assert suspects[:count].all()
    # K = 5, the least, withstands that many anyway.
    assert suspects[count:].sum() <= 1


def test_rows_that_are_a_little_odd_in_every_column_are_suspect():
    points = np.random.default_rng(0).normal(size=(2000, 100))
    points[:40] += 2
    assert suspect_rows(points).nonzero()[0].tolist() == list(range(40))


@pytest.mark.parametrize("law", ["normal", "lognormal", "Student"])
def test_tails_are_left_uncut(law):
    points = LAWS[law].rvs((8192, 1), random_state=0)
    gans = [sim.MoMGAN(random_state=seed) for seed in range(4)]
    sim.fit_stack(gans, [points] * len(gans))
    for sample in (gan.sample(200_000) for gan in gans):
        for level in 0.01, 0.002:
            far = LAWS[law].isf(level)
            assert (sample > far).mean() == pytest.approx((points > far).mean(), rel=0.45)
        assert sample.max() > np.sort(points, axis=0)[-3]


def mixed_table(n, seed):
    rng = np.random.default_rng(seed)
    size, group = rng.normal(size=n), rng.random(n) < 0.3
    return pd.DataFrame(
        {
            "income": 1e5 * np.exp(size),
            "mass": 1e-9 * (size + rng.normal(size=n) / 2),
            "year": 2020,
            "member": group,
            "place": 1e4 * group + rng.normal(size=n),
        }
    )


@pytest.fixture(scope="module")
def fitted():
    table = mixed_table(2000, 0)
    table.loc[:9, ["income", "mass"]] = 1e30
    return sim.MoMGAN(random_state=0).fit(table)


def test_a_table_of_mixed_columns(fitted):
    sample, truth = fitted.sample_frame(20_000), mixed_table(20_000, 1)
    assert list(sample) == list(truth)
    assert (set(sample.year), set(sample.member)) == ({2020}, {0, 1})
    assert 0 <= sample.income.min() < sample.income.max() < 1e8
    for name in "income", "mass", "member", "place":
        assert stats.ks_2samp(sample[name], truth[name].astype(float)).statistic < 0.04
    assert stats.spearmanr(sample.income, sample.mass).statistic == pytest.approx(0.885, abs=0.02)
    # The frame alone gives 0.74.
    assert (sample.member == (sample.place > 5000)).mean() > 0.9


@pytest.mark.parametrize(("critic", "steps"), [("ridge", 1000), ("deep", 2500)])
def test_training_finds_clusters_that_the_frame_cannot_see(critic, steps):
    rng = np.random.default_rng(0)
    axis = rng.normal(size=60) / 2
    points = rng.choice([-1, 1], (1500, 1)) * axis + rng.normal(size=(1500, 60))
    points[:15] = 1e3

    def share_between(steps):
        sample = sim.MoMGAN(critic=critic, steps=steps, random_state=0).fit(points).sample(5000)
        assert np.abs(sample).max() < 10
        return (np.abs(sample @ axis) < axis @ axis / 3).mean()

    assert share_between(0) > 0.2 > 0.1 > share_between(steps)


def test_thousands_of_blocks():
    target = sim.BetaMixture(1)
    points = sim.Outliers(fraction=0.02).contaminate(target.sample(40_000, 0), 0)
    gan = sim.MoMGAN(screen=False, random_state=0).fit(points)
    assert gan.settings_.blocks > 2000
    assert sim.W1Error(target)(gan).value < 0.015


@pytest.mark.parametrize("bounded", [False, True])
@pytest.mark.parametrize("aggregator", [sim.Median(), sim.TrimmedMean(), sim.Catoni()], ids=repr)
def test_drawn_and_tabulated_blocks_agree(bounded, aggregator):
    rng = np.random.default_rng(0)
    points = rng.normal(0, 0.6, (90, 3))
    settings, _ = sim.MoMGAN(9, partition="ordered", bounded=bounded, frame="box").plan(points)
    axes = torch.tensor(fans_for_box(3, 96)[1][:, None], dtype=torch.float32)
    slopes = torch.tensor(rng.uniform(-1, 1, (1, 16, 64)), dtype=torch.float32)
    drawn, tabulated = (
        kind([points], [settings], [rng], axes, aggregator).aggregate(2, slopes, 0.1)
        for kind in (ridge_blocks.DrawnBlocks, ridge_blocks.TabulatedBlocks)
    )
    np.testing.assert_allclose(drawn, tabulated, atol=1e-4)


@pytest.mark.parametrize("n", [1, 2, 3, 7])
def test_tiny_tables_give_finite_samples(n):
    gan = sim.MoMGAN(steps=20, random_state=0).fit(np.random.default_rng(0).normal(size=(n, 8)))
    assert np.isfinite(gan.sample(100)).all()


def test_a_saved_model_goes_on_where_it_was(fitted, tmp_path):
    boxed = sim.MoMGAN.theorem(np.int64(3), support=(0, np.ones(2)), steps=5)
    for gan in fitted, boxed.fit(sim.Uniform(2).sample(30, 0)):
        gan.save(tmp_path / "model")
        loaded = sim.MoMGAN.load(tmp_path / "model")
        pd.testing.assert_frame_equal(loaded.sample_frame(9), gan.sample_frame(9), check_exact=True)
        assert loaded.settings_ == gan.settings_
    np.testing.assert_equal(loaded.get_params(), boxed.get_params())
    np.testing.assert_equal(loaded.critic_layers_, boxed.critic_layers_)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: content[:-9], "must be a saved MoMGAN"),
        (lambda content: content[:-9] + b"123456789", "checksum"),
        (lambda content: content.replace(rb"version\":1", rb"version\":2"), "format_version"),
    ],
)
def test_a_damaged_model_is_refused(fitted, tmp_path, damage, message):
    fitted.save(tmp_path / "model")
    (tmp_path / "model").write_bytes(damage((tmp_path / "model").read_bytes()))
    with pytest.raises(ValueError, match=message):
        sim.MoMGAN.load(tmp_path / "model")


def test_an_impossible_sample_is_refused_with_its_size(fitted):
    with pytest.raises(ValueError, match="GiB"):
        fitted.sample(10**11)


def test_the_search_finds_a_minimum_that_bisection_would_miss():
    curve = {1: 5, 2: 1, 3: 6, 4: 5, 5: 4, 6: 3, 7: 2.5, 8: 2, 9: np.nan, 10: 1.01}

    def score(gan):
        return curve[gan.blocks] + gan.sample().item() / 10

    points = sim.Uniform(1).sample(30, 0)
    found = sim.search_blocks(sim.MoMGAN(steps=0), points, score, random_state=0)
    table = found.table.set_index("blocks")
    assert found.blocks == found.estimator.blocks == table.score.idxmin()
    assert (table.index[table.tied].tolist(), table.failed[9], table.fits[2]) == ([2, 10], 4, 8)


def test_the_search_against_clean_points_outvotes_the_outliers():
    target = sim.BetaMixture(1)
    points = sim.Outliers(count=8).contaminate(target.sample(600, 0), 0)
    gan, clean = sim.MoMGAN(steps=500), target.sample(2000, 1)
    assert sim.search_blocks(gan, points, clean, [1, 5, 33, 600], 2, 0).blocks == 33


@pytest.mark.parametrize("count", [100, 200, 202, 210, 300, 900])
def test_a_column_that_is_mostly_zero_keeps_the_rest(count):
    column = np.zeros((2000, 1))
    column[:count, 0] = np.random.default_rng(count).exponential(1e4, count)
    assert not suspect_rows(column).any()


@pytest.mark.parametrize(
    ("ones", "code", "blocks"), [(0, 1e30, "auto"), (10, 1e6, "auto"), (0, 3, 81)]
)
def test_outliers_in_a_column_that_is_otherwise_constant(ones, code, blocks):
    points = np.column_stack([np.random.default_rng(0).normal(size=2000), np.zeros(2000)])
    points[:ones, 1], points[-20:, 1] = 1, code
    assert sim.MoMGAN(blocks, steps=100, random_state=0).fit(points).sample(5000)[:, 1].max() <= 1


def test_a_table_with_bad_cells_in_most_rows_is_refused():
    rng = np.random.default_rng(0)
    points = np.where(rng.random((2000, 100)) < 0.01, 1e6, rng.normal(size=(2000, 100)))
    with pytest.raises(ValueError, match="rows have an outlying value"):
        sim.MoMGAN().fit(points)


def test_months_stay_months_and_one_block_keeps_their_outliers():
    months = pd.Series(np.random.default_rng(0).integers(1, 13, 2000), name="month")
    months[:40] = 1000
    for blocks, kept in ("auto", set()), (1, {1000}):
        sample = sim.MoMGAN(blocks, steps=100, random_state=0).fit(months).sample_frame(3000)
        assert set(sample.month) == set(range(1, 13)) | kept


@pytest.mark.parametrize("count", [5, 8])
def test_a_tight_group_is_seen_in_a_small_sample(count):
    outliers = sim.Outliers(sim.FarCluster(10), count=count)
    for seed in range(16):
        points = outliers.contaminate(sim.BetaMixture(2).sample(64, seed), seed)
        assert suspect_rows(points).sum() == count
