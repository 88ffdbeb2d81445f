import copy
import sys

import numpy as np
import pandas as pd
import pytest
import torch

import simulations as sim
from momgan import images as command
from momgan.cli import main
from simulations.devices import one_torch_thread
from simulations.estimators.dcgan.training import Trainer
from simulations.experiments.image_report import read_grids
from simulations.metrics import inception
from simulations.studies.identify.fingerprint import Fingerprint


@pytest.fixture(autouse=True)
def _one_thread():
    with one_torch_thread():
        yield


def bars(n, seed=0):
    """A bright bar on the left, of random height."""
    images = np.zeros((n, 28, 28), np.uint8)
    for image, top in zip(images, np.random.default_rng(seed).integers(4, 14, n), strict=True):
        image[top:24, 4:12] = 255
    return images


def tiny(blocks=4, **options):
    return sim.ImageGAN(
        blocks, **{"width": 2, "steps": 6, "batch_size": 16, "random_state": 0} | options
    )


def test_a_tiny_gan_learns_where_the_bar_is():
    images = tiny(width=6, steps=200, critic_steps=1).fit(bars(256)).sample(50).reshape(-1, 28, 28)
    assert images[:, 14:24, 5:11].mean() > 0.5
    assert images[:, :, 16:].mean() < -0.5


def test_the_median_block_is_the_median_of_means_and_ignores_a_wild_image():
    rows = torch.tensor(bars(18).reshape(18, 784) / 127.5 - 1).float()
    rows[5] = 1e6
    trainer = Trainer(tiny(4, batch_size=18).plan(18), rows, 0, "cpu", sim.Median())
    with torch.no_grad():
        images = rows.view(-1, 1, 28, 28)
        block, _ = trainer.weighted_rows(images)
        assert float(trainer.critic(block).mean()) == pytest.approx(
            sim.median_of_means(trainer.critic(images), 4).item(), rel=1e-4
        )
    assert block.max() == 1


@pytest.mark.parametrize(("aggregator", "kept"), [(sim.Median(), [1]), (sim.TrimmedMean(), [1, 2])])
def test_a_critic_step_ascends_on_the_central_blocks_and_is_clipped(aggregator, kept):
    rows = torch.tensor(bars(16).reshape(16, 784) / 127.5 - 1).float()
    rows[:3] = 50 * torch.randn(3, 784, generator=torch.Generator().manual_seed(0))
    gan = tiny(partition="ordered", batches="consecutive", critic_steps=1, clip=0.03)
    trainer = Trainer(gan.plan(16), rows, 0, "cpu", aggregator)
    critic, generator = copy.deepcopy((trainer.critic, trainer.generator))
    latents = np.random.default_rng([0, 0, 0]).standard_normal((16, 100), np.float32)
    means = critic(rows.view(-1, 1, 28, 28)).view(4, 4).mean(1).sort().values
    (means[kept].mean() - critic(generator(torch.tensor(latents)).detach()).mean()).backward()
    trainer.step()
    for before, after in zip(critic.parameters(), trainer.critic.parameters(), strict=True):
        # RMSProp's first step divides by a tenth of the gradient's size.
        move = 1e-3 * before.grad / (0.1 * before.grad.abs() + 1e-8)
        assert torch.allclose(after, (before + move).clamp(-0.03, 0.03), atol=2e-4)


@pytest.mark.parametrize(
    ("wgan", "verdict"),
    [
        ([30, 31, 32], "MoM-GAN better"),
        ([10, 11, 12], "WGAN better"),
        ([21, 19, 40], "not resolved"),
        ([30], "too few seeds"),
        ([30, 31, np.nan], "fits failed or are missing"),
    ],
)
def test_verdicts(wgan, verdict):
    values = {"clean": ([20] * 3, [24] * 3), "2%": ([20] * 3, wgan)}
    runs = pd.DataFrame(
        {
            "metric": "FID",
            "contamination": pollution,
            "method": method,
            "seed": seed,
            "error": errors[seed],
        }
        for pollution, pair in values.items()
        for method, errors in zip(
            ("MoM-GAN", "WGAN", "Training images"), (*pair, [5] * 3), strict=True
        )
        for seed in range(len(wgan))
    )
    row = sim.image_table("table-1", sim.StudyResult(runs, None)).iloc[1]
    assert row.verdict == verdict
    if verdict == "MoM-GAN better":
        assert (row.gain_high, row.net_gain, row.wins) == pytest.approx(
            (11 + 4.303 / 3**0.5, 7, 3), rel=1e-3
        )


def test_an_interrupted_fit_resumes_to_the_same_generator(tmp_path, monkeypatch):
    X, step, taken = bars(40), Trainer.step, []
    whole = tiny().fit(X).sample(5)

    def interrupted(trainer):
        taken.append(trainer.steps_done)
        if len(taken) == 5:
            raise KeyboardInterrupt
        return step(trainer)

    monkeypatch.setattr(Trainer, "step", interrupted)
    gan = tiny(checkpoints=tmp_path, checkpoint_seconds=1e-9)
    with pytest.raises(KeyboardInterrupt):
        gan.fit(X)
    assert not gan.recover(X)
    assert np.array_equal(gan.fit(X).sample(5), whole)
    assert taken == [0, 1, 2, 3, 4, 4, 5]
    assert not gan.recover(X[::-1])

    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-3] + b"bad")
    assert np.array_equal(gan.fit(X).sample(5), whole)


def test_a_saved_model_gives_the_same_images_and_fitting_leaves_torchs_seed_alone(tmp_path):
    state = torch.get_rng_state()
    gan = tiny().fit(bars(32))
    gan.save(tmp_path / "model")
    assert np.array_equal(sim.ImageGAN.load(tmp_path / "model").sample(3, 1), gan.sample(3, 1))
    assert torch.equal(state, torch.get_rng_state())
    with pytest.raises(ValueError, match="must be a saved MoMGAN"):
        sim.MoMGAN.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({"blocks": 17}, bars(32), "at most the number"),
        ({"clip": 0}, bars(32), "clip"),
        ({}, bars(8), "a batch needs 16"),
        ({}, bars(32) * 1.0, r"in \[-1, 1\]"),
        ({}, np.zeros((32, 32, 32)), "shape"),
        ({"checkpoints": "anywhere", "random_state": None}, bars(32), "need a random_state"),
    ],
)
def test_bad_input(options, X, message):
    with pytest.raises(ValueError, match=message):
        tiny(**options).fit(X)


@pytest.mark.parametrize(
    "noise", [sim.GaussianNoise(0, 1), sim.ParetoNoise(), sim.ImageNoise(bars(20)[:, :, ::-1])]
)
def test_the_share_counts_planted_images(noise):
    target = sim.ImageSet.from_arrays(bars(300))

    class Planted:
        def sample(self, count):
            return sim.Outliers(noise, count=14).contaminate(target.sample(count, 0), 0)

    assert sim.PollutionShare(noise, 200)(Planted(), target) == 0.07


class RowSums:
    def __init__(self, *settings):
        pass

    def load(self):
        pass

    def __call__(self, images):
        return images.reshape(-1, 28, 28).mean(axis=2) / 255


@pytest.fixture
def arguments(tmp_path):
    np.savez(tmp_path / "bars.npz", images=bars(200), labels=np.arange(200) % 10)
    data = str(tmp_path / "bars.npz")
    return ["--profile", "quick", "--workers", "1", "--mnist", data, "--fashion", data]


def test_the_command_runs_end_to_end_and_finds_its_results_in_a_moved_folder(
    arguments, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(command, "InceptionFeatures", RowSums)
    assert main(["images", "table-6", *arguments, "--out", str(tmp_path / "first")]) == 0
    out = (tmp_path / "first").rename(tmp_path / "moved")
    table, runs = pd.read_csv(out / "table-6.csv"), pd.read_csv(out / "table-6/runs.csv")
    fid = runs[runs.metric == "FID"].groupby(["contamination", "method"]).error.mean().unstack()
    shown = table[table.metric == "FID"].set_index("pollution")
    assert shown.gain.to_dict() == pytest.approx((fid["WGAN"] - fid["MoM-GAN"]).to_dict())
    assert shown.paper_wgan.tolist() == pytest.approx([np.nan, 118.09, 118.09], nan_ok=True)
    assert (fid["Training images"] < fid["WGAN"] / 10).all()

    (out / "table-6.png").unlink()
    assert main(["images", "table-6", *arguments, "--out", str(out), "--collect"]) == 0
    assert (out / "table-6.png").exists()
    assert "missing" not in capsys.readouterr().out
    grids = read_grids(out / "table-6.safetensors")
    assert [(grid.method, grid.images.shape) for grid in grids[:2]] == [
        (method, (100, 28, 28)) for method in ("MoM-GAN", "WGAN")
    ]


def test_a_missing_extra_is_reported_before_any_training(arguments, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "timm", None)
    inception._network.cache_clear()
    assert main(["images", *arguments, "--out", str(tmp_path / "out")]) == 2
    assert "pip install '.[images]'" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_the_papers_profile_has_its_epochs_and_the_wgan_differs_only_in_k():
    images = sim.ImageSet.from_arrays(bars(800))
    methods = sim.image_study("table-1", lambda name: images, "paper").methods
    options = methods["MoM-GAN"].get_params()
    assert methods["WGAN"].get_params() == options | {"blocks": 1}
    assert options["steps"] * options["critic_steps"] * 64 == 200 * 640


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_agrees_with_the_cpu():
    cpu, gpu = (tiny(device=device).fit(bars(32)).sample(4) for device in ("cpu", "cuda"))
    assert gpu == pytest.approx(cpu, abs=0.05)


def test_stored_features_follow_the_content_of_the_weights(tmp_path):
    file, digests = tmp_path / "weights.safetensors", []
    for content in b"one", b"one", b"other":
        file.write_bytes(content)
        digests.append(Fingerprint(sim.InceptionFeatures(75, str(file))).digest)
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_repeats_a_fit_to_the_last_bit():
    first, second = (
        sim.ImageGAN(steps=30, device="cuda", random_state=0).fit(bars(256)).sample(4)
        for _ in range(2)
    )
    assert first.tolist() == second.tolist()
