"""What Windows and a GPU do differently, as far as it can be shown without them."""

import errno
import tempfile
from pathlib import Path

import pytest
import torch

import simulations as sim
from simulations.devices import repeatable
from simulations.io import files

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize(("refusals", "content"), [(3, b"new"), (99, b"old")])
def test_a_file_that_a_reader_holds_open_is_waited_for(tmp_path, monkeypatch, refusals, content):
    path, replace, pauses = tmp_path / "runs.csv", Path.replace, []
    path.write_bytes(b"old")

    def as_on_windows(new, old):
        if len(pauses) < refusals:
            error = PermissionError(errno.EACCES, "Access is denied")
            error.winerror = 5
            raise error
        return replace(new, old)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(files.time, "sleep", pauses.append)
    if content == b"new":
        files.write_atomically(path, b"new")
    else:
        with pytest.raises(PermissionError, match=r"close the program.*runs\.csv"):
            files.write_atomically(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [content]


def test_a_folder_without_access_is_refused_at_the_first_try(tmp_path, monkeypatch):
    tries = []

    def denied(path, *_, **__):
        tries.append(path)
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(files.os, "open", denied)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: pytest.fail("it would spin"))
    with pytest.raises(ValueError, match="must be writable"):
        files.prepare_folder(tmp_path, [])
    assert len(tries) == 1


def test_the_settings_for_cuda_hold_only_while_it_trains(monkeypatch):
    def settings():
        cudnn = torch.backends.cudnn
        precisions = cudnn.conv.fp32_precision, torch.backends.cuda.matmul.fp32_precision
        return torch.are_deterministic_algorithms_enabled(), cudnn.benchmark, *precisions

    monkeypatch.setenv("CUBLAS_WORKSPACE_CONFIG", ":16:8")
    monkeypatch.setattr(torch.backends.cudnn, "benchmark", True)
    before = settings()
    with repeatable("cpu"):
        assert settings() == before
    with repeatable("cuda:0"):
        assert settings() == (True, False, "ieee", "ieee")
    assert settings() == before


@needs_gpu
@pytest.mark.parametrize(
    "make",
    [
        lambda **shared: sim.MoMGAN(5, steps=300, **shared),
        lambda **shared: sim.MoMGAN(5, steps=300, critic="deep", **shared),
        lambda **shared: sim.MoMGAN(5, steps=300, critic="clipped", **shared),
        sim.JSGAN,
    ],
    ids=["ridge", "deep", "clipped", "JS-GAN"],
)
def test_a_gpu_repeats_a_fit_to_the_last_bit(make):
    points = sim.BetaMixture(2).sample(2000, 0)
    first, second = (make(device="cuda", random_state=0).fit(points).sample(99) for _ in range(2))
    assert first.tolist() == second.tolist()


@needs_gpu
def test_a_study_seeds_the_gpus_generator_and_restores_it():
    def drawn(*_):
        return torch.rand((), device="cuda").item()

    methods = {"m": sim.CleanSample()}
    study = sim.Study(targets=sim.Uniform(1), methods=methods, n=4, b=(), metrics={"d": drawn})
    first, state = sim.run_study(study).runs.error, torch.cuda.get_rng_state()
    assert first.is_unique
    assert sim.run_study(study).runs.error.equals(first)
    assert torch.cuda.get_rng_state().equal(state)
