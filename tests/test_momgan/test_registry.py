"""Shipping a piece takes one file, and one line in the registry."""

import json
import shutil
import subprocess
import sys
import types
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simulations as sim
from momgan.cli import main
from momgan.fit_methods import make_estimator
from simulations import registry

MADE_UP = """
import numpy as np

class Clipped:
    def __init__(self, support=(0, 1), random_state=None):
        self.support, self.random_state = support, random_state

    def fit(self, X):
        self.points = np.clip(np.asarray(X), *self.support)

    def sample(self, count):
        return np.random.default_rng(self.random_state).choice(self.points, count)
"""
LINE = 'Piece("estimator", "estimators.made_up", "Clipped", ("clipped-sample",)),'
PROGRAM = """
import json, sys
from momgan.cli import main
main(["--help"]), main(["fit", "--help"])
fit = ["fit", "d.csv", "--method"]
statuses = [
    main([*fit, "clipped-sample", "--support", "2", "3", "--samples", "50", "--out", "out"]),
    main([*fit, "clipped-sample", "--blocks", "3"]),
    main([*fit, "mean"]),
]
import simulations
print(json.dumps([statuses, "torch" in sys.modules, simulations.Clipped.__name__]))
"""


def test_a_new_estimator_is_a_method_of_the_command_which_needs_no_torch(tmp_path):
    for package in "simulations", "bounds":
        source = Path(sim.__file__).parents[1] / package
        shutil.copytree(source, tmp_path / package, ignore=shutil.ignore_patterns("*.nb?"))
    (tmp_path / "simulations/estimators/made_up.py").write_text(MADE_UP)
    file = tmp_path / "simulations/registry.py"
    file.write_text(file.read_text("utf-8").replace("PIECES = [", f"PIECES = [{LINE}"), "utf-8")
    (tmp_path / "d.csv").write_text("x\n0.5\n2.5\n900.5\n")
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", PROGRAM],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
    )
    assert json.loads(done.stdout.splitlines()[-1]) == [[0, 2, 0], False, "Clipped"], done.stderr
    assert "clipped-sample" in done.stdout
    assert "--blocks does not apply to --method clipped-sample" in done.stderr
    sample = pd.read_csv(tmp_path / "out/sample.csv")["x"]
    assert (len(sample), set(sample)) == (50, {2, 2.5, 3})


@dataclass
class Trim:
    share: float = 0.1


@dataclass
class Centre:
    aggregator: Trim
    critic: object = None

    def fit(self, X):
        self.location_ = np.full(1, self.aggregator.share)


def test_new_pieces_are_types_of_a_study_file_and_may_nest(tmp_path, monkeypatch):
    module = types.SimpleNamespace(Trim=Trim, Centre=Centre)
    monkeypatch.setitem(sys.modules, "simulations.made_up", module)
    new = [
        registry.Piece("estimator", "made_up", "Centre"),
        registry.Piece("aggregator", "made_up", "Trim"),
    ]
    monkeypatch.setattr("simulations.studies.define.study_file.PIECES", registry.PIECES + new)
    (tmp_path / "s.toml").write_text("""
        n = 4
        seeds = 1
        b = []
        targets.normal = { type = "Gaussian", p = 1 }
        metrics.error = { type = "LocationError", squared = false }
        [methods.centre]
        type = "Centre"
        critic = { type = "Trim" }
        sweep.aggregator = [{ type = "Trim" }, { type = "Trim", share = 0.25 }]
    """)
    runs = sim.run_study(sim.read_study(tmp_path / "s.toml")).runs
    assert runs.error.tolist() == [0.1, 0.25]
    assert runs.aggregator.tolist() == ["Trim(share=0.1)", "Trim(share=0.25)"]


GENERATOR = {"critic", "support", "steps", "samples", "device"}
GAME = {"discriminator", "scatter", "steps", "samples", "device"}
APPLYING = {
    "momgan": {"outliers", "screen", "blocks", *GENERATOR},
    "wgan": GENERATOR,
    "jsgan": GAME,
    "tvgan": GAME,
    "fgan": {"divergence", *GAME},
    "matrix-depth": {"steps", "samples"},
    "mcd": {"samples"},
    "mean": {"samples"},
    "tukey": {"steps"},
    "median": set(),
    "deepest-regression": {"response", "steps"},
}


@pytest.mark.parametrize("method", APPLYING)
def test_the_options_that_apply_to_each_method(method):
    for option in set().union(*APPLYING.values()) - APPLYING[method]:
        with pytest.raises(ValueError, match=f"--{option} does not apply to --method {method}"):
            make_estimator(method, {option: 7}, 0)
    given = make_estimator(method, dict.fromkeys(APPLYING[method], 7), 0).get_params()
    assert list(given.values()).count(7) == len(APPLYING[method] - {"samples", "response"})


@pytest.mark.parametrize("blocks", [1, "auto"])
def test_a_wgan_has_one_block(blocks):
    assert make_estimator("wgan", {"blocks": blocks}, 0).blocks == 1


def test_an_unknown_method_is_refused(capsys):
    assert main(["fit", "d.csv", "--method", "tukye"]) == 2
    assert "tukey" in capsys.readouterr().err
