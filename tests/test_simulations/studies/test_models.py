"""A study keeps its fitted models if asked."""

import errno
import pickle
from dataclasses import dataclass, replace

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import simulations as sim
from momgan.cli import main
from simulations.studies.store import models


class Unsaved:
    def fit(self, X):
        self.centre = X.mean()

    def sample(self, count):
        return np.full((count, 1), self.centre)


@dataclass
class Centre(Unsaved):
    shift: float = 0

    def fit(self, X):
        if self.shift < 0:
            raise FloatingPointError
        super().fit(X + self.shift)

    def save(self, path):
        save_file({"centre": np.array([self.centre])}, path)

    @classmethod
    def load(cls, path):
        loaded = cls()
        loaded.centre = load_file(path)["centre"].item()
        return loaded


def first_draw(fitted, target, rng):
    return fitted.sample(1).item()


def study_of(**methods):
    metrics = {"draw": first_draw}
    return sim.Study(targets=sim.Uniform(1), methods=methods, metrics=metrics, n=32, seeds=3, b=())


def new_fits(study, folder, **options):
    seen = []
    sim.run_study(study, folder, progress=lambda done, _: seen.append(done), **options)
    return seen[-1] - seen[0]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_kept_model_is_the_one_that_was_measured(tmp_path, workers):
    gans = sim.Sweep(sim.MoMGAN(steps=3), blocks=[1, 5])
    study = study_of(GAN=gans, own=Centre(), clean=sim.CleanSample())
    runs = sim.run_study(study, tmp_path, workers, keep_models=True).runs
    assert runs.equals(sim.run_study(study).runs)
    assert len(list(tmp_path.glob("models/*.safetensors"))) == 9
    for row in runs.query("method != 'clean'").itertuples():
        kind = Centre if row.method == "own" else None
        model = sim.load_model(tmp_path, kind, method=row.method, seed=row.seed)
        assert model.sample(1).item() == row.error
    assert sim.load_model(tmp_path, blocks=5, seed=0).settings_.blocks == 5


def test_asking_later_refits_only_what_lacks_a_model(tmp_path):
    study = study_of(own=Centre(), diverges=Centre(-1), clean=sim.CleanSample())
    assert new_fits(replace(study, seeds=1), tmp_path, keep_models=True) == 3
    assert new_fits(study, tmp_path) == 6
    table = (tmp_path / "runs.csv").read_bytes()
    assert sim.forecast_study(study, tmp_path, keep_models=True).finished == 7
    assert new_fits(study, tmp_path, keep_models=True) == 2
    assert new_fits(study, tmp_path, keep_models=True) == 0
    first, second, _ = (tmp_path / "models").iterdir()
    first.unlink()
    second.write_bytes(second.read_bytes()[:-1] + b"!")
    assert new_fits(study, tmp_path, keep_models=True) == 2
    assert (tmp_path / "runs.csv").read_bytes() == table
    assert new_fits(replace(study, metrics={"other": lambda *_: 0}), tmp_path) == 9
    earlier = next(
        p for p in (tmp_path / "earlier").iterdir() if (p / "runs.csv").read_bytes() == table
    )
    assert 0 < sim.load_model(earlier, Centre, method="own", seed=2).centre < 1


def test_a_model_follows_the_file_that_its_fit_read(tmp_path):
    class Reads(Centre):
        def fit(self, X):
            self.centre = float((tmp_path / "centre").read_text())

    for centre in 1, 20, 1:
        (tmp_path / "centre").write_text(str(centre))
        sim.run_study(study_of(own=Reads()), tmp_path / "out", keep_models=True)
        assert sim.load_model(tmp_path / "out", Reads, seed=0).centre == centre


def test_a_method_that_cannot_save_is_named_and_still_measured(tmp_path):
    with pytest.warns(UserWarning, match="no model of 'plain' is kept"):
        result = sim.run_study(study_of(plain=Unsaved(), own=Centre()), tmp_path, keep_models=True)
    assert (result.missing, len(list(tmp_path.glob("models/*")))) == (0, 3)
    with pytest.raises(ValueError, match="needs a folder"):
        sim.run_study(study_of(own=Centre()), keep_models=True)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: path.write_bytes(pickle.dumps(0.5)), "got another format"),
        (lambda path: np.save(path, 0.5), r"got \['model.safetensors.npy'\]"),
    ],
)
def test_only_safetensors_are_kept(tmp_path, write, message):
    class Other(Centre):
        def save(self, path):
            write(path)

    with pytest.raises(ValueError, match=f"must write one safetensors file.*{message}"):
        sim.run_study(study_of(own=Other()), tmp_path, keep_models=True)
    assert not (tmp_path / "models").exists()
    assert sim.StudyResult.load(tmp_path).missing == 2


def test_a_full_disk_costs_the_model_and_not_the_run(tmp_path, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(models, "write_atomically", no_room)
    with pytest.raises(OSError, match="No space"):
        sim.run_study(study_of(own=Centre()), tmp_path, keep_models=True)
    assert sim.StudyResult.load(tmp_path).missing == 2


@pytest.mark.parametrize(
    ("kind", "choices", "message"),
    [
        (Centre, {"method": "own"}, "must leave one fit; give seed=, one of 0, 1, 2"),
        (Centre, {"method": "Own"}, "method must be one of 'own', 'diverges', 'clean', got 'Own'"),
        (Centre, {"sed": 0}, "did you mean 'seed'"),
        (Centre, {"method": "own", "seed": 0}, "run the study with keep_models=True"),
        (Centre, {"method": "diverges", "seed": 0}, "diverged"),
        (None, {"method": "own", "seed": 0}, "give its class"),
        (None, {"method": "clean", "seed": 0}, "needs `save` and `load`"),
    ],
)
def test_a_model_that_cannot_be_opened_is_explained(tmp_path, kind, choices, message):
    sim.run_study(study_of(own=Centre(), diverges=Centre(-1), clean=sim.CleanSample()), tmp_path)
    with pytest.raises(ValueError, match=message):
        sim.load_model(tmp_path, kind, **choices)


def test_the_command_keeps_models(tmp_path):
    (tmp_path / "s.toml").write_text(
        'n = 32\nseeds = 1\ntargets.u = {type = "Uniform", p = 1}\n'
        'methods.gan = {type = "MoMGAN", steps = 2}\nmethods.mean.type = "SampleMean"'
    )
    command = ["study", str(tmp_path / "s.toml"), "--out", str(tmp_path), "--workers", "1"]
    assert main([*command, "--keep-models"]) == 0
    assert sim.load_model(tmp_path, method="mean").location_ == pytest.approx(0.5, abs=0.2)
    assert sim.load_model(tmp_path, method="gan").settings_.steps == 2
    assert main([*command, "--keep-models", "--collect"]) == 2
