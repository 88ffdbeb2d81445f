"""A user's modules, critics and callbacks in a fit, and what the fit shows of itself."""

import copy
import functools
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

import figures
import simulations as sim

TARGET = sim.HolderTarget(1)
CLEAN = TARGET.sample(1024, 101)
SPOILT = sim.Outliers(sim.FarCluster(distance=1000), count=5).contaminate(CLEAN, 0)
PLANE = sim.BetaMixture(2).sample(100, 0)
IMAGES = np.random.default_rng(0).uniform(-1, 1, (16, 784))


def network(inputs, outputs, *last, width=32, activation=nn.ReLU):
    first = nn.Linear(inputs, width), activation(), nn.Linear(width, width), activation()
    return nn.Sequential(*first, nn.Linear(width, outputs), *last)


def generator(p):
    return network(p, p, nn.Dropout(0.01))


def critic(p):
    return network(p, 1, nn.Flatten(0))


def steep_sigmoid():
    """It spreads its points from the start."""
    layer = nn.Linear(2, 2)
    layer.load_state_dict({"weight": 5 * torch.eye(2), "bias": torch.zeros(2)})
    return nn.Sequential(layer, nn.Sigmoid())


def deep_and_smooth():
    """Its first output is all but one point."""
    hidden = [part for _ in range(2) for part in (nn.Linear(64, 64), nn.SiLU())]
    return nn.Sequential(nn.Linear(4, 64), nn.SiLU(), *hidden, nn.Linear(64, 1))


@pytest.mark.parametrize(
    "modules",
    [{"generator": deep_and_smooth}, {"critic": critic, "steps": 1500}],
    ids=["generator", "critic"],
)
def test_a_users_module_comes_near_the_clean_sample(modules):
    gan = sim.MoMGAN(21, screen=False, random_state=101, **modules).fit(SPOILT)
    truth = TARGET.sobol(2**14)
    assert sim.wasserstein(gan.sobol(2**14), truth) < 2 * sim.wasserstein(CLEAN, truth)


@pytest.mark.parametrize("frame", ["box", "quantile"])
@pytest.mark.parametrize("aggregator", ["median", "catoni"])
def test_modules_repeat_with_the_seed_and_leave_torch_and_the_originals_alone(frame, aggregator):
    given = {"generator": generator(2), "critic": critic}
    before, state = copy.deepcopy(given["generator"].state_dict()), torch.get_rng_state()
    options = {"frame": frame, "aggregator": aggregator, "steps": 5, **given}
    first, second, other = (sim.MoMGAN(random_state=s, **options).fit(PLANE) for s in (0, 0, 1))
    assert first.sample(9).tolist() == second.sample(9).tolist() != other.sample(9, 0).tolist()
    assert torch.get_rng_state().equal(state)
    torch.testing.assert_close(given["generator"].state_dict(), before)
    assert first.generator_layers_ is None
    assert not first.generator_[0].weight.equal(before["0.weight"])
    assert first.critic_(torch.zeros(3, 2)).shape == (3,)


def test_a_generator_that_already_spreads_its_points_keeps_its_start():
    flipped = nn.Linear(1, 1)
    flipped.load_state_dict({"weight": -torch.ones(1, 1), "bias": torch.zeros(1)})
    gan = sim.MoMGAN(generator=flipped, steps=5, random_state=0).fit(CLEAN)
    assert gan.generator_.weight.item() == pytest.approx(-1, abs=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"generator": network(2, 3)}, "must give the data's 2 column"),
        ({"generator": network(5, 2), "latent_dim": 3}, r"shape \(rows, 3\)"),
        ({"generator": network(2, 2, nn.Sigmoid())}, "no negative value"),
        ({"generator": steep_sigmoid()}, "no negative value"),
        ({"aggregator": lambda s: (-(s - s.median()).abs()).softmax(-1)}, "by themselves"),
        ({"generator": "pieces:Net"}, "function = "),
        ({"generator": nn.Identity()}, "parameters to train"),
        ({"generator": "mlp"}, "torch.nn.Module"),
        ({"generator": generator, "generator_width": 8}, "no use for generator_width"),
        ({"critic": network(2, 2)}, "one number for each row"),
        ({"critic": network(3, 1)}, r"shape \(rows, 2\)"),
        ({"critic": network(2, 1, nn.BatchNorm1d(1))}, "batch normalisation"),
        ({"critic": critic, "radius": 3.0}, "no use for radius"),
        ({"critic": lambda p: p}, "torch.nn.Module"),
        ({"callback": "print"}, "callback must be"),
        ({"callback": lambda step: {"objective": 1}}, "new names"),
        ({"progress": "yes"}, "progress"),
    ],
    ids=range(17),
)
def test_bad_plugins_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        sim.MoMGAN(steps=2, **options).fit(PLANE)


def test_a_saved_model_takes_the_users_module_back(tmp_path):
    file = tmp_path / "model"
    (gan := sim.MoMGAN(generator=generator, critic=critic, steps=3).fit(PLANE)).save(file)
    loaded = sim.MoMGAN.load(file, generator=generator, critic=critic)
    assert loaded.sample(9).tolist() == gan.sample(9).tolist()
    torch.testing.assert_close(loaded.critic_.state_dict(), gan.critic_.state_dict())
    pd.testing.assert_frame_equal(loaded.history_, gan.history_)
    with pytest.raises(ValueError, match="your own critic"):
        sim.MoMGAN.load(file, generator=generator).fit(PLANE)
    with pytest.raises(ValueError, match="give the module"):
        sim.MoMGAN.load(file)
    with pytest.raises(ValueError, match="the module that was saved"):
        sim.MoMGAN.load(file, generator=network(2, 2, width=8))
    with pytest.raises(ValueError, match="gives other points"):
        sim.MoMGAN.load(file, generator=network(2, 2, activation=nn.Tanh))


def test_a_critic_owns_its_recipe_and_latents():
    @dataclass(frozen=True)
    class Brief(sim.RidgeCritic):
        latents = "gaussian"

        def recipe(self, p, blocks, frame):
            return super().recipe(p, blocks, frame) | {"steps": 0}

    gan = sim.MoMGAN(critic=Brief(), frame="box", snap=False).fit(CLEAN)
    assert (gan.settings_.steps, gan.settings_.critic) == (0, "own Brief")
    assert gan.sobol(2**12).std() == pytest.approx(np.ptp(CLEAN) / 2, rel=0.05)


@pytest.mark.parametrize("word", ["ridge", "deep", "clipped"])
def test_a_callback_sees_the_fit_and_does_not_change_it(word):
    def measure(step):
        torch.rand(1, requires_grad=True).sum().backward()
        return {"mean": step.sample(500).mean(), "again": step.values["objective"]}

    options = {"critic": word, "steps": 205, "random_state": 0}
    plain, watched = (sim.MoMGAN(callback=f, **options).fit(CLEAN) for f in (None, measure))
    assert watched.sample(9).tolist() == plain.sample(9).tolist()
    history = watched.history_
    pd.testing.assert_frame_equal(history[plain.history_.columns], plain.history_)
    assert history.step.tolist() == [1, *range(10, 205, 10), 205]
    assert history.again.equals(history.objective)
    assert history["mean"].iloc[-1] == pytest.approx(plain.sample(5000).mean(), abs=0.05)


def test_a_callback_can_stop_a_fit_with_the_generator_that_it_saw():
    seen = []

    def stop(step):
        seen.append(step.sample(4000))
        return step.step >= 150

    gan = sim.MoMGAN(callback=stop, random_state=0).fit(CLEAN**3)
    assert gan.history_.step.iloc[-1] == 150
    assert sim.wasserstein(gan.sobol(4096), seen[-1]) < 0.01


def test_the_ridge_objective_starts_at_the_gap_between_the_means():
    """Against far outliers and at K = 1 the best critic is a line of slope 1."""
    gan = sim.MoMGAN(1, frame="box", steps=1, random_state=0).fit(SPOILT)
    gap = gan.frame_.to_working(SPOILT).mean()
    assert gan.history_.objective[0] == pytest.approx(gap, rel=0.05)


def test_the_history_tells_a_dragged_fit_from_a_good_one():
    fits = {
        name: sim.MoMGAN(K, screen=False, frame="box", steps=400, random_state=0).fit(SPOILT)
        for name, K in (("MoM-GAN $", 21), ("WGAN", 1))
    }
    good, dragged = (fit.history_.iloc[-1] for fit in fits.values())
    assert good.outside_frame < 0.05 < 0.2 < dragged.outside_frame
    assert abs(good.objective) < 0.1 * fits["MoM-GAN $"].history_.objective.max()
    figure = figures.training_figure(fits)
    figure.draw_without_rendering()
    assert [len(ax.lines) for ax in figure.axes] == [2] * 4
    assert figure.axes[0].lines[1].get_ydata().tolist() == fits["WGAN"].history_.objective.tolist()
    with pytest.raises(ValueError, match="history_"):
        figures.training_figure(sim.MoMGAN())


def test_a_diverged_fit_hands_over_its_history():
    with pytest.raises(sim.DivergenceError) as caught:
        sim.MoMGAN(learning_rate=1e30, steps=30).fit(CLEAN)
    assert caught.value.history_.spread.notna().tolist()[::29] == [True, False]
    figures.training_figure(caught.value).draw_without_rendering()


@pytest.mark.parametrize(
    ("progress", "is_terminal", "quiet_seconds", "is_shown"),
    [
        (True, False, 99, True),
        ("auto", True, 0, True),
        ("auto", True, 99, False),
        ("auto", False, 0, False),
        (False, True, 0, False),
    ],
)
def test_the_progress_bar(capsys, monkeypatch, progress, is_terminal, quiet_seconds, is_shown):
    monkeypatch.setattr("simulations.estimators.history._QUIET_SECONDS", quiet_seconds)
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    sim.MoMGAN(steps=3, progress=progress).fit(PLANE)
    assert ("Training" in capsys.readouterr().err) == is_shown


def test_an_image_fit_has_a_history_that_survives_checkpoints_and_files(tmp_path):
    def fit(aggregator="trimmed", **options):
        shared = {"width": 1, "steps": 4, "batch_size": 8, "random_state": 0}
        return sim.ImageGAN(aggregator=aggregator, **shared | options).fit(IMAGES)

    whole, stored = fit(), {"checkpoints": tmp_path, "checkpoint_seconds": 1e-9}
    stopped = fit(callback=lambda step: step.sample(2).any() and step.step == 3, **stored)
    assert stopped.history_.step.tolist() == [1, 2, 3]
    seen = []
    resumed = fit(callback=lambda step: seen.append(step.step), **stored)
    assert seen == [3, 4]
    resumed.save(tmp_path / "model")
    loaded = sim.ImageGAN.load(tmp_path / "model")
    pd.testing.assert_frame_equal(loaded.history_, whole.history_)
    assert loaded.sample(2, 0).tolist() == whole.sample(2, 0).tolist()
    assert fit("mean", **stored).sample(2, 0).tolist() != whole.sample(2, 0).tolist()


def test_plugins_in_a_study_give_the_same_runs_on_workers_and_keep_their_models(tmp_path):
    def lowest(scores):
        return torch.zeros_like(scores).scatter(-1, scores.argmin(-1, keepdim=True), 1)

    methods = {
        "modules": sim.MoMGAN(critic=critic, generator=generator, steps=3),
        "function": sim.MoMGAN(aggregator=lowest, steps=3),
    }
    metrics = {"mean": lambda gan, *_: gan.sample(9).mean()}
    study = sim.Study(targets=TARGET, methods=methods, n=32, seeds=2, b=(), metrics=metrics)
    alone, spread = sim.run_study(study), sim.run_study(study, tmp_path, 2, keep_models=True)
    assert alone.runs.equals(spread.runs)
    assert alone.runs.error.is_unique
    first, second = (piece.summary for piece in alone.description.pieces["method"])
    assert "own critic (unbounded), free generator, own generator" in first
    assert "screening and own lowest aggregator" in second
    opener = functools.partial(sim.MoMGAN.load, generator=generator)
    kept = sim.load_model(tmp_path, opener, method="modules", seed=1)
    assert kept.sample(9).mean() == alone.runs.error[1]


def test_a_generator_with_dropout_is_sampled_as_it_was_trained():
    def dropping(p):
        return nn.Sequential(nn.Linear(p, 32), nn.ReLU(), nn.Dropout(0.5), nn.Linear(32, p))

    gan = sim.MoMGAN(generator=dropping, steps=600, random_state=0).fit(CLEAN)
    assert sim.wasserstein(gan.sobol(4096), CLEAN) < 0.02


def test_noise_in_the_users_code_follows_the_seed():
    class Noisy(nn.Linear):
        def forward(self, latents):
            return super().forward(latents + 0.1 * torch.randn_like(latents))

    def shaky(scores):
        return (scores + torch.rand_like(scores)).softmax(-1)

    for options in {"generator": lambda p: Noisy(p, p)}, {"aggregator": shaky}:
        first, second = (sim.MoMGAN(steps=5, random_state=0, **options).fit(PLANE) for _ in "12")
        assert first.sample(5, 0).tolist() == second.sample(5, 0).tolist()


@pytest.mark.filterwarnings("ignore:.*weight_norm:FutureWarning")
@pytest.mark.parametrize("role", ["critic", "generator"])
@pytest.mark.parametrize(
    "wrap",
    [
        nn.utils.weight_norm,
        nn.utils.spectral_norm,
        nn.utils.parametrizations.spectral_norm,
        lambda layer: nn.LazyLinear(8),
    ],
    ids=["weight", "spectral", "parametrised", "lazy"],
)
def test_normalised_and_lazy_layers_work_in_a_study(role, wrap):
    module = nn.Sequential(wrap(nn.Linear(1, 8)), nn.Tanh(), nn.Linear(8, 1))
    methods = {"m": sim.MoMGAN(steps=2, **{role: module})}
    study = sim.Study(targets=TARGET, methods=methods, n=32, seeds=1)
    assert sim.run_study(study).runs.status.tolist() == ["ok"]


def test_freezing_a_layer_redoes_the_stored_runs(tmp_path):
    module = generator(1)
    study = sim.Study(
        targets=TARGET, methods={"m": sim.MoMGAN(generator=module, steps=2)}, n=32, seeds=1
    )
    sim.run_study(study, tmp_path)
    assert sim.collect_study(study, tmp_path).missing == 0
    module[0].requires_grad_(False)
    assert sim.collect_study(study, tmp_path).missing == 1


def test_a_subclass_of_an_aggregator_is_asked_for_its_own_weights():
    class Level(sim.Median):
        def __call__(self, scores):
            return sim.Mean()(scores)

    own, mean = (
        sim.MoMGAN(aggregator=rule, steps=9, random_state=0).fit(PLANE)
        for rule in (Level(), "mean")
    )
    assert own.sample(5).tolist() == mean.sample(5).tolist()


def test_a_subclass_keeps_its_own_arguments_in_a_study_and_in_its_file(tmp_path):
    class Scaled(sim.MoMGAN):
        def __init__(self, scale=1.0):
            super().__init__(7, steps=3)
            self.scale = scale

        def sample(self, n_samples=1, random_state=None):
            return self.scale * super().sample(n_samples, random_state)

    metrics = {"mean": lambda gan, *_: gan.sample(9).mean()}
    study = sim.Study(
        targets=TARGET, methods={"m": Scaled(0.5)}, n=32, seeds=1, b=(), metrics=metrics
    )
    runs = sim.run_study(study, tmp_path, keep_models=True).runs
    loaded = sim.load_model(tmp_path, Scaled)
    assert (loaded.scale, loaded.frame, runs.blocks[0]) == (0.5, "box", 7)
    assert loaded.sample(9).mean() == runs.error[0]
    loaded.shift_ = 1.0
    with pytest.raises(ValueError, match="no place for shift_"):
        loaded.save(tmp_path / "model")


def test_a_subclass_of_the_clean_sample_is_measured_by_its_own_sample():
    class Shifted(sim.CleanSample):
        def sample(self, count):
            return super().sample(count) + 1

    methods = {"clean": sim.CleanSample(), "shifted": Shifted()}
    errors = sim.run_study(sim.Study(targets=TARGET, methods=methods, n=256, seeds=1)).runs.error
    assert errors.tolist() == pytest.approx([0, 1], abs=0.06)


def test_steps_that_a_callback_keeps_hold_their_own_generators():
    steps = []
    sim.MoMGAN(steps=60, frame="box", callback=steps.append, random_state=0).fit(CLEAN**3)
    assert abs(steps[0].sample(500).mean() - steps[-1].sample(500).mean()) > 0.05
