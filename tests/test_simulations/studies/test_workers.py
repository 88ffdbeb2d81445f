"""Every way of running a study writes the same runs.csv."""

import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import simulations as sim
from momgan.cli import main

STUDY = """
n = [32, 64]
p = [1, 2]
seeds = 3
stack_width = 2
targets.beta.type = "BetaMixture"
contamination.far = { type = "Outliers", count = 1 }
methods.gan = { type = "MoMGAN", steps = 20 }
methods.own = { type = "own_gated:Gated", gate = "GATE" }
metrics.gap.function = "own_gated:gap"
"""
PIECES = """
import os, time
import numpy as np

class Gated:
    def __init__(self, gate):
        self.gate = gate

    def fit(self, X):
        while X.shape == (32, 1) and os.path.exists(self.gate):
            time.sleep(0.05)
        self.points = X.clip(0, 1)

    def sample(self, count):
        return np.resize(self.points, (count, self.points.shape[1]))

def gap(generator, target, rng):
    return abs(generator.sample(99).mean() - target.sample(99, rng).mean())
"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "own_gated.py").write_text(PIECES)
    (folder / "study.toml").write_text(STUDY.replace("GATE", (folder / "gate").as_posix()))
    return folder / "study.toml"


@pytest.fixture(scope="module")
def expected(file):
    sim.run_study(sim.read_study(file), file.parent / "alone")
    return (file.parent / "alone/runs.csv").read_bytes()


def start(file, out, *options):
    command = [Path(sys.executable).with_name("momgan"), "study", file, "--out", out, *options]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def test_two_workers(file, expected, tmp_path):
    sim.run_study(sim.read_study(file), tmp_path, workers=2)
    assert (tmp_path / "runs.csv").read_bytes() == expected


def test_a_dask_cluster_by_client_and_by_address(file, expected, tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 2}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        sim.run_study(sim.read_study(file), tmp_path, cluster=client, shard="1/2")
        address = cluster.scheduler_address
        assert main(["study", str(file), "--out", str(tmp_path), "--scheduler", address]) == 0
        assert client.status == "running"
        counts = client.run(lambda dask_worker: dask_worker.state.executed_count)
        assert sum(counts.values()) == 20
        gans = replace(study := sim.read_study(file), methods={"gan": study.methods["gan"]}, n=32)
        sim.run_study(gans, tmp_path / "kept", cluster=client, keep_models=True)
    assert sim.load_model(tmp_path / "kept", p=2, seed=2).sample(4).shape == (4, 2)
    assert (tmp_path / "runs.csv").read_bytes() == expected


@pytest.mark.parametrize("first", [0, 1])
def test_shards_cover_the_study_once(file, expected, tmp_path, first):
    study, totals = sim.read_study(file), set()
    for index in range(first, first + 3):
        seen = []
        sim.run_study(study, tmp_path, shard=(index, 3), progress=lambda *n, s=seen: s.append(n))
        assert seen[0][0] == 0
        totals.add((index, seen[0][1]))
    assert sum(total for _, total in totals) == 24
    assert (tmp_path / "runs.csv").read_bytes() == expected


def test_two_processes_in_one_folder(file, expected, tmp_path):
    runs = [start(file, tmp_path, "--workers", "1", *more) for more in ([], ["--shard", "2/2"])]
    for run in runs:
        output = run.communicate()[0]
        assert run.returncode == 0, output
    assert (tmp_path / "runs.csv").read_bytes() == expected


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_killed_run_can_be_drawn_and_then_resumes(file, expected, tmp_path, capsys):
    gate = file.parent / "gate"
    gate.touch()
    try:
        run = start(file, tmp_path, "--workers", "2")
        while len(list(tmp_path.glob("records/*.json"))) < 20 and run.poll() is None:
            time.sleep(0.05)
        run.send_signal(signal.SIGKILL)
        run.communicate(timeout=60)  # The pipe closes only when the workers have gone too.
    finally:
        gate.unlink()
    stored = {path: path.stat().st_mtime_ns for path in tmp_path.glob("records/*.json")}
    assert sim.StudyResult.load(tmp_path).missing == 48 - len(stored) > 0
    command = ["study", str(file), "--out", str(tmp_path), "--workers", "1"]
    assert main([*command, "--collect"]) == 0
    assert "Incomplete" in capsys.readouterr().out
    assert (tmp_path / "rates.png").exists()
    assert main(command) == 0
    assert (tmp_path / "runs.csv").read_bytes() == expected
    assert stored == {path: path.stat().st_mtime_ns for path in stored}
