"""What reaches the sample: outliers at moderate distances, signs and whole numbers."""

import math
from pathlib import Path

import numpy as np
import pytest

import simulations as sim

RELEASED = Path(__file__).with_name("format_1")


def bell_with(count, place, p=1, n=2000):
    rng = np.random.default_rng(4)
    points = rng.normal(size=(n, p))
    points[:count] = (place + 0.2 * rng.normal(size=(count, p))) / math.sqrt(p)
    return points


@pytest.mark.parametrize("frame", ["auto", "box", "quantile"])
@pytest.mark.parametrize(("p", "count"), [(1, 40), (1, 200), (2, 40)])
def test_with_enough_blocks_no_frame_carries_the_outliers(frame, p, count):
    points = bell_with(count, 7, p)
    counts = 2 * count + 1, 4 * count + 1
    gans = [sim.MoMGAN(K, screen=False, frame=frame, steps=600, random_state=0) for K in counts]
    sim.fit_stack(gans, [points] * 2)
    for gan in gans:
        assert not gan.outliers_.any()
        assert (gan.sobol(2**14).sum(axis=1) > 5 * math.sqrt(p)).mean() < count / 2000 / 10


@pytest.mark.parametrize("frame", ["box", "quantile"])
def test_a_frame_withstands_nearly_half(frame):
    _, found = sim.MoMGAN(1901, screen=False, frame=frame).plan(bell_with(950, 1e4))
    assert 2 < found.from_working(np.ones((1, 1))).item() < 10


def test_a_small_k_leaves_the_frame_its_tails():
    points = np.random.default_rng(0).lognormal(size=(20_000, 1))
    knots = sim.MoMGAN(5, screen=False).plan(points)[1].knots
    assert knots.max() > np.sort(points, axis=0)[-3]


@pytest.mark.parametrize("options", [{}, {"outliers": 0.02}, {"blocks": 161}], ids=str)
def test_screening_marks_the_rows_and_the_sample_lacks_them(options):
    gan = sim.MoMGAN(**options, steps=300, random_state=0).fit(bell_with(40, 9, p=10))
    assert gan.outliers_[:40].all()
    assert gan.outliers_.sum() <= 44
    assert gan.sample(20_000).sum(axis=1).max() < 6 * math.sqrt(10)


@pytest.mark.parametrize(
    ("options", "blocks", "set_aside"),
    [
        ({}, 5, 20),
        ({"screen": False}, 81, 0),
        ({"outliers": 20}, 41, 20),
        ({"outliers": 0.01, "screen": False}, 81, 0),
        ({"outliers": lambda n: n / 100, "blocks": 99}, 99, 20),
        ({"outliers": 0}, 5, 0),
        ({"blocks": 1}, 1, 0),
        ({"blocks": math.sqrt}, 44, 20),
    ],
)
def test_how_the_options_set_k_and_the_screen(options, blocks, set_aside):
    points = np.random.default_rng(0).random((2000, 1))
    points[:20] += 50
    gan = sim.MoMGAN(**options, steps=0).fit(points)
    assert (gan.settings_.blocks, gan.outliers_.sum()) == (blocks, set_aside)


def test_a_large_share_does_not_cut_the_rest_into_single_rows():
    gan = sim.MoMGAN(outliers=0.4, random_state=0).fit(bell_with(800, 30))
    assert (gan.settings_.blocks, gan.outliers_[:800].sum()) == (400, 800)
    assert sim.wasserstein(gan.sobol(2**14), bell_with(0, 0)[800:]) < 0.06


def test_a_large_k_does_not_screen_a_real_mode_away():
    points = sim.BetaMixture(1, (2, 1, 1), (2, 12, 6), (9, 4, 14)).sample(3000, 0)
    assert sim.MoMGAN(1201, steps=0).fit(points).outliers_.mean() < 0.01


def test_the_frame_keeps_a_near_mode_that_is_larger_than_k_withstands():
    _, frame = sim.MoMGAN(21, screen=False, frame="box").plan(bell_with(13, 8, n=64))
    assert frame.high[0] > 8


def test_a_few_more_outliers_than_were_allowed_are_left_to_the_median():
    gan = sim.MoMGAN(outliers=30, random_state=0).fit(bell_with(36, 1e3))
    assert gan.outliers_.sum() == 30
    assert sim.wasserstein(gan.sobol(2**14), bell_with(0, 0)) < 0.05


@pytest.mark.parametrize("frame", ["box", "quantile"])
@pytest.mark.parametrize("screen", [True, False])
def test_samples_keep_signs_and_whole_numbers(frame, screen):
    rng = np.random.default_rng(0)
    shares, days = rng.uniform(0, 100, (2, 400)), rng.integers(1, 32, 400)
    points = np.c_[shares[0], -shares[1], days, rng.integers(0, 900, 400), shares[0] - 50]
    points[9, 3], points[:2] = 0, [-1e5, 1e5, -0.5, -1e5, 0]
    options = {"screen": screen, "frame": frame, "steps": 300, "random_state": 0}
    sample = sim.MoMGAN(9, **options).fit(points).sample(20_000)
    assert sample[:, 0].min() > 0 > sample[:, 1].max()
    assert (sample[:, 2].min(), sample[:, 3].min()) == (1, 0)
    assert not np.signbit(sample[:, 3]).any()
    assert (sample == sample.round()).all(axis=0).tolist() == [False, False, True, True, False]
    assert sample[:, 2].mean() == pytest.approx(days.mean(), abs=0.5)
    free = sim.MoMGAN(9, snap=False, **options).fit(points).sample(20_000)
    assert (free[:, 3] != free[:, 3].round()).any()


def test_rounding_does_not_leave_a_support():
    gan = sim.MoMGAN(support=(0.3, 7.7), steps=0).fit(np.arange(100) % 9)
    assert set(gan.sample(2000).flat) == set(range(1, 8))


def test_a_saved_model_keeps_its_outliers_and_its_whole_numbers(tmp_path):
    gan = sim.MoMGAN(lambda n: n // 9, outliers=math.sqrt, steps=9, random_state=0)
    gan.fit(np.rint(100 * bell_with(20, 99, n=400))).save(tmp_path / "model")
    loaded = sim.MoMGAN.load(tmp_path / "model")
    assert (loaded.blocks, loaded.outliers) == (44, 20)
    assert loaded.outliers_.nonzero()[0].tolist() == list(range(20))
    np.testing.assert_array_equal(loaded.sample(99), gan.sample(99))


@pytest.mark.parametrize("name", ["box", "quantile"])
def test_models_saved_before_screening_existed_give_the_samples_that_they_gave(name, tmp_path):
    gan = sim.MoMGAN.load(RELEASED / f"{name}.safetensors")
    gan.save(tmp_path / "again")
    for own in gan, sim.MoMGAN.load(tmp_path / "again"):
        expected = np.loadtxt(RELEASED / f"{name}.csv", delimiter=",", ndmin=2)
        np.testing.assert_allclose(own.sample(len(expected)), expected, atol=1e-3)
        assert (own.screen, own.outliers_.size) == (False, 0)


def test_a_study_says_what_protects_each_curve_and_does_not_snap():
    methods = {
        "a": sim.MoMGAN(outliers=math.sqrt),
        "b": sim.MoMGAN(9, screen=False),
        "c": sim.MoMGAN(1),
    }
    methods = {name: gan.set_params(steps=1) for name, gan in methods.items()}
    study = sim.Study(targets=sim.Uniform(1), methods=methods, n=64, seeds=1)
    assert not any(variant.piece.snap for variant in study.pieces()["method"])
    result = sim.run_study(study)
    a, b, c = (piece.summary for piece in result.description.pieces["method"])
    assert "told outliers = sqrt(n), screening and the median" in a
    assert "the median alone" in b
    assert "no median, no screening" in c
    assert result.runs["blocks"].tolist() == [17, 9, 1]
    assert not any(getattr(m, "screen", False) for m in sim.rates_study("full").methods.values())
