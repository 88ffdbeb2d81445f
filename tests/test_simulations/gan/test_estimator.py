import pickle

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import simulations as sim
from simulations.estimators.momgan.training import stacking

LINE = sim.BetaMixture(1)
CLEAN = LINE.sample(1024, 0)
SPOILT = sim.Outliers(count=5).contaminate(CLEAN, 0)


@pytest.fixture(scope="module")
def relative_error():
    measure = sim.W1Error(LINE)
    return lambda gan, X: (
        measure(gan.set_params(random_state=0).fit(X)).value / measure(CLEAN).value
    )


@pytest.mark.parametrize(
    ("gan", "limit"),
    [
        (sim.MoMGAN(), 1.5),
        (sim.MoMGAN(screen=False), 1.5),
        (sim.MoMGAN(21, screen=False, partition="fixed"), 2),
        (sim.MoMGAN(1, bounded=True, support=(0, 1)), 1.5),
        (sim.MoMGAN(21, screen=False, critic="deep", steps=2000), 2),
        (sim.MoMGAN.theorem(21, steps=2000), 3),
        (sim.MoMGAN(21, screen=False, critic="clipped", steps=1500), 6),
    ],
    ids=repr,
)
def test_far_outliers_do_little_harm(relative_error, gan, limit):
    assert relative_error(gan, SPOILT) < limit


@pytest.mark.parametrize("blocks", [1, 3])
def test_too_few_blocks_give_no_protection(relative_error, blocks):
    assert relative_error(sim.MoMGAN(blocks), SPOILT) > 100


@pytest.mark.parametrize("screen", [True, False])
def test_outliers_at_the_edge_of_floating_point(relative_error, screen):
    assert relative_error(sim.MoMGAN(screen=screen), np.where(SPOILT > 2, 1e308, SPOILT)) < 1.5


def test_sorted_rows_do_not_mislead_fixed_blocks(relative_error):
    assert relative_error(sim.MoMGAN(5, partition="fixed"), np.sort(CLEAN, axis=0)) < 2


def test_outliers_inside_the_support_are_copied_by_a_wgan_and_not_by_the_default():
    points = np.random.default_rng(0).uniform(0, 0.5, (400, 1))
    points[:20] = 0.75

    def shares_near_outliers(blocks):
        gans = [sim.MoMGAN(blocks, support=(0, 1), random_state=seed) for seed in range(8)]
        sim.fit_stack(gans, [points] * 8)
        return np.array([(gan.sobol(2**14) > 0.625).mean() for gan in gans])

    assert shares_near_outliers(1) == pytest.approx(0.05, rel=0.2)
    assert shares_near_outliers(81).max() < 0.005


def test_learns_a_density_that_oscillates_along_a_diagonal():
    target = sim.HolderTarget(2, smoothness=3, amplitude=0.9, frequency=3, concentration=0)
    measure, points = sim.W1Error(target), target.sample(8192, 0)
    error = measure(sim.MoMGAN(21, random_state=0).fit(points)).value
    assert error < 1.25 * measure(points).value
    assert error < measure(sim.Uniform(2)).value / 2


@pytest.mark.parametrize(("scale", "shift"), [(1e6, 1e9), (1e-6, 0)])
def test_the_fit_moves_with_the_data(scale, shift):
    gan = sim.MoMGAN(random_state=0).fit(SPOILT * scale + shift)
    assert sim.wasserstein((gan.sobol(2**14) - shift) / scale, CLEAN) < 0.006


def test_the_frame_leaves_out_as_many_outliers_as_the_blocks_withstand():
    indicator = np.column_stack([CLEAN, np.arange(1024) % 20 == 0])
    indicator[:3] = 1e6
    assert sim.MoMGAN(13, screen=False, frame="box").plan(indicator)[1].high[1] == 1
    many = sim.Outliers(count=17).contaminate(CLEAN[:64], 0)
    assert sim.MoMGAN(35, screen=False, frame="box").plan(many)[1].high[0] < 1


def test_a_constant_column_stays_constant():
    points = np.column_stack([CLEAN, np.full(1024, 7.0)])
    assert (sim.MoMGAN(steps=50, random_state=0).fit(points).sample(100)[:, 1] == 7).all()


def test_the_theorem_preset_has_the_theorem_s_properties():
    gan = sim.MoMGAN.theorem(5, radius=4, spectral_bound=1.5, steps=60, random_state=0)
    settings = gan.fit(sim.BetaMixture(2).sample(90, 0)).settings_
    assert (settings.partition, settings.fixed_latents, settings.latent_dim) == ("fixed", 90, 1)
    assert (settings.skip, settings.bounded, settings.confined) == (False, True, True)
    for layers in gan.generator_layers_, gan.critic_layers_:
        assert np.sqrt(sum((w**2).sum() + (b**2).sum() for w, b in layers)) <= 4 * (1 + 1e-5)
        assert max(np.linalg.norm(w, 2) for w, _ in layers) <= 1.5 * (1 + 1e-5)


def test_a_support_holds_the_generator_against_outliers():
    points = sim.MoMGAN(1, support=(0.1, 0.7), steps=300, random_state=0).fit(SPOILT).sample(5000)
    assert points.min() >= 0.1
    assert points.max() == 0.7


@pytest.mark.parametrize("critic", ["ridge", "deep", "clipped"])
def test_sizes_are_honoured(critic):
    gan = sim.MoMGAN(2, critic=critic, generator_width=7, generator_depth=1, latent_dim=5, steps=3)
    gan.fit(sim.Uniform(3).sample(9, 0))
    assert [weight.shape for weight, _ in gan.generator_layers_] == [(7, 5), (3, 7)]
    assert gan.sample(11).shape == (11, 3)


def test_randomness_comes_from_random_state_alone():
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    gan = sim.MoMGAN(np.int64(5), steps=20, random_state=3)
    first, second = clone(gan).fit(CLEAN), pickle.loads(pickle.dumps(gan.fit(CLEAN)))
    sample = first.sample(5)
    np.testing.assert_array_equal(sample, second.sample(5))
    assert not np.array_equal(sample, first.sample(5))
    assert not np.array_equal(sample, gan.set_params(random_state=4).fit(CLEAN).sample(5))
    assert torch.equal(state, torch.get_rng_state())
    assert threads == torch.get_num_threads()


@pytest.mark.parametrize("critic", ["ridge", "deep", "clipped"])
@pytest.mark.parametrize("screen", [True, False])
@pytest.mark.parametrize("counts", [(0, 5, 200), (40, 0, 41), (200, 0, 170)])
def test_a_replica_does_not_depend_on_its_neighbours(critic, screen, counts):
    own, *others = (
        sim.Outliers(count=count).contaminate(LINE.sample(2048, 0), 0) for count in counts
    )

    def second_of(neighbour, seed):
        gans = [
            sim.MoMGAN(screen=screen, critic=critic, steps=40, random_state=s) for s in (seed, 0)
        ]
        assert sim.fit_stack(gans, [neighbour, own]) == [True, True]
        return gans[1].sample(50)

    for seed, other in enumerate(others):
        np.testing.assert_array_equal(second_of(own, 5), second_of(other, seed))


@pytest.mark.parametrize("critic", ["ridge", "deep", "clipped"])
def test_members_that_differ_in_k_share_one_stack(critic, monkeypatch):
    stacks, train = [], stacking.train
    monkeypatch.setattr(stacking, "train", lambda *given: stacks.append(1) or train(*given))
    gans = [sim.MoMGAN(K, critic=critic, frame="box", steps=2) for K in (21, 1, 600, 77, "auto")]
    assert all(sim.fit_stack(gans, [SPOILT] * len(gans)))
    assert len(stacks) == 1


@pytest.mark.parametrize("critic", ["ridge", "deep", "clipped"])
@pytest.mark.parametrize("support", [None, (0, 1)])
def test_divergence_raises_and_leaves_no_earlier_fit(critic, support):
    gan = sim.MoMGAN(critic=critic, support=support, steps=1, random_state=0).fit(CLEAN)
    with pytest.raises(ValueError, match="finite"):
        gan.fit([np.nan, 1.0])
    assert np.isfinite(gan.sample(1)).all(), "bad input must not cost the earlier fit"
    gan.set_params(learning_rate=1e30, steps=30)
    with pytest.raises(sim.DivergenceError):
        gan.fit(CLEAN)
    with pytest.raises(NotFittedError):
        gan.sample(1)


@pytest.mark.usefixtures("no_training")
@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({"blocks": 21}, np.ones((20, 1)), "at most the number of points, 20, got 21"),
        ({}, [[0.0], [np.nan]], r"finite.*\[1, 0\]"),
        ({}, np.empty((0, 2)), "empty"),
        ({}, np.ones((4, 2, 2)), "shape"),
        ({}, [["a"]], "real numbers"),
        ({}, np.ones((2, 5000)), "at most 1024 columns"),
        ({}, pd.DataFrame({"x": [1.0], "city": ["Oslo"]}), "column 'city'"),
        ({}, pd.DataFrame({"x": [1, None]}, dtype="Int64"), "finite"),
        ({"frame": "cube"}, CLEAN, "frame"),
        ({"frame": "quantile", "support": (0, 1)}, CLEAN, "no support"),
        ({"generator_width": 4096, "generator_depth": 64}, CLEAN, r"about 5\d\.\d GiB"),
        ({"blocks": 0}, CLEAN, "blocks"),
        ({"blocks": lambda n: n / 2000}, CLEAN, r"blocks\(1024\)"),
        ({"blocks": lambda: 5}, CLEAN, "blocks"),
        ({"outliers": 0.5}, CLEAN, "fewer than half of the 1024 rows.*got 512"),
        ({"outliers": lambda n: n}, CLEAN, "fewer than half"),
        ({"outliers": 5, "blocks": 10}, CLEAN, "got K = 10 and 5 outliers"),
        *(({"outliers": bad}, CLEAN, "outliers must be") for bad in (-1, 2.5, "2%", True, np.nan)),
        ({"outliers": np.inf}, CLEAN, "outliers must be"),
        ({"screen": "no"}, CLEAN, "screen"),
        ({"snap": "no"}, CLEAN, "snap"),
        ({"blocks": "many"}, CLEAN, "blocks"),
        ({"critic": "rigde"}, CLEAN, "ridge, deep, clipped"),
        ({"partition": "sorted"}, CLEAN, "partition"),
        ({"bounded": "no"}, CLEAN, "bounded"),
        ({"clip": 0.1}, CLEAN, "no use for clip"),
        ({"learning_rate": np.nan}, CLEAN, "learning_rate"),
        ({"generator_width": 10**6}, CLEAN, "generator_width"),
        ({"support": (1, 0)}, CLEAN, "low < high"),
        ({"support": (5, 6)}, CLEAN, "some of the data"),
        ({"skip": True, "latent_dim": 1}, np.eye(3), "skip connection"),
        ({"critic": "deep", "blocks": 9, "batch_size": 8}, CLEAN, "batch_size"),
        ({"device": "abacus"}, CLEAN, "device"),
        ({"device": "cuda:99"}, CLEAN, "device"),
        ({"random_state": -1}, CLEAN, "random_state"),
    ],
)
def test_bad_input_is_refused_before_training(options, X, message):
    with pytest.raises(ValueError, match=message):
        sim.MoMGAN(**options).fit(X)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("critic", ["ridge", "deep", "clipped"])
def test_a_gpu_takes_the_steps_of_the_cpu(critic):
    cpu, gpu = (
        sim.MoMGAN(1, critic=critic, steps=5, device=device, random_state=0).fit(CLEAN).sample(99)
        for device in ("cpu", "cuda")
    )
    np.testing.assert_allclose(gpu, cpu, atol=1e-3)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("critic", ["ridge", "deep", "clipped"])
def test_a_gpu_trains_a_stack_whose_members_differ_in_k(critic):
    counts = 21, 1, 520, 77
    gans = [sim.MoMGAN(K, screen=False, critic=critic, device="cuda", steps=900) for K in counts]
    assert all(sim.fit_stack([gan.set_params(random_state=0) for gan in gans], [SPOILT] * 4))
    errors = [sim.wasserstein(gan.sobol(2**12), CLEAN) for gan in gans]
    assert max(errors[0], errors[3]) < 0.06 < errors[1]
