"""A new critic or aggregator takes one file and one line, and then works wherever ours do."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import simulations as sim

ROOT = Path(sim.__file__).parents[1]
NEW_FILES = {
    "aggregators/lowest.py": """
import torch
from dataclasses import dataclass

@dataclass(frozen=True)
class Lowest:
    def __call__(self, scores):
        return torch.zeros_like(scores).scatter(-1, scores.argmin(-1, keepdim=True), 1)
""",
    "estimators/momgan/critics/brief.py": """
from simulations.estimators.momgan.critics.ridge import RidgeCritic

class BriefCritic(RidgeCritic):
    def recipe(self, p, blocks, frame):
        return super().recipe(p, blocks, frame) | {"steps": 3}
""",
}
NEW_LINES = """PIECES = [
    Piece("aggregator", "aggregators.lowest", "Lowest", ("lowest",)),
    Piece("critic", "estimators.momgan.critics.brief", "BriefCritic", ("brief",)),
"""
STUDY = """
n = 32
seeds = 1
targets.u = {type = "Uniform", p = 1}
methods.words = {type = "MoMGAN", critic = "brief", aggregator = "lowest"}
methods.tables = {type = "MoMGAN", critic = {type = "BriefCritic"}, aggregator = {type = "Lowest"}}
"""
PROGRAM = """
import simulations as sim
from momgan.cli import main
assert main("fit x.csv --critic brief --aggregator lowest --out fit".split()) == 0
settings = sim.MoMGAN.load("fit/model.safetensors").settings_
assert (settings.steps, settings.aggregator) == (3, "lowest")
result = sim.run_study(sim.read_study("study.toml"))
assert result.runs.error.nunique() == 1
for piece in result.description.pieces["method"]:
    assert "lowest aggregator, brief critic" in piece.summary, piece.summary
"""


def test_a_critic_and_an_aggregator_ship_with_one_line_each(tmp_path):
    for package in "simulations", "bounds":
        shutil.copytree(ROOT / package, tmp_path / package)
    for name, source in NEW_FILES.items():
        (tmp_path / "simulations" / name).write_text(source)
    registry = tmp_path / "simulations/registry.py"
    registry.write_text(registry.read_text("utf-8").replace("PIECES = [\n", NEW_LINES), "utf-8")
    (tmp_path / "study.toml").write_text(STUDY)
    np.savetxt(tmp_path / "x.csv", sim.Uniform(1).sample(50, 0))
    run = subprocess.run([sys.executable, "-c", PROGRAM], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()


@pytest.mark.parametrize("package", ["simulations", "bounds"])
def test_no_folder_has_more_than_twelve_modules(package):
    folders = {file.parent for file in (ROOT / package).rglob("*.py")}
    assert [folder for folder in folders if len(list(folder.glob("*.py"))) > 12] == []
