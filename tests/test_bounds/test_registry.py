"""Shipping a bound takes one new file, and one line in the registry."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bounds
from bounds import catalogue
from bounds.engine.parameters import parameter

PACKAGE = Path(bounds.__file__).parent
NEW_FILE = '''
from sympy import exp, sqrt

from bounds.engine.entry import Entry
from bounds.engine.parameters import positive_parameter
from bounds.engine.result import Result
from bounds.engine.setting import Setting
from bounds.engine.statement import Hypothesis, Statement
from bounds.symbols import n, t

spread = positive_parameter("spread", "the length of the range", r"\\varrho")


def made_up(setting: Setting | None = None) -> Result:
    """A bound on the mean of bounded draws."""
    terms = {"deviation": spread * sqrt(t / (2 * n))}
    short = Hypothesis("spread ≤ 1", "the range is short", (spread <= 1,))
    return Result(Statement("Made up", "plain", "error", terms, 1 - exp(-t), (short,)), setting)


ENTRIES = [Entry("made-up", {"plain": made_up})]
'''
NEW_LINE = "from bounds.results.made_up import made_up as made_up\n"
USES = """
import json, runpy, sys
import bounds
from momgan.cli import main

status = main(["bound", "made-up", "n=100", "t=2", "spread=3", "--json", "--latex"])
seen = {"status": status, "torch": "torch" in sys.modules, "exported": "made_up" in bounds.__all__}
for name in "formulas", "api":
    seen[name] = runpy.run_path(f"{sys.argv[1]}/docs/write_{name}.py")["page"]()
print("NEXT", json.dumps(seen))
"""


def test_one_file_and_one_line_ship_a_bound(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "bounds")
    (tmp_path / "bounds/results/made_up.py").write_text(NEW_FILE, "utf-8")
    with (tmp_path / "bounds/registry.py").open("a", encoding="utf-8") as registry:
        registry.write(NEW_LINE)
    output = subprocess.check_output(
        [sys.executable, "-c", USES, PACKAGE.parent],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(PACKAGE.parent)},
    )
    printed, seen = map(json.loads, output.split(b"NEXT"))
    assert printed["plain"]["value"] == pytest.approx(0.3)
    assert printed["plain"]["caveats"] == [
        "Needs spread ≤ 1, so that the range is short; got spread = 3."
    ]
    assert r"\varrho" in printed["plain"]["latex"]
    assert (seen["status"], seen["torch"], seen["exported"]) == (0, False, True)
    assert "## Made up, plain" in seen["formulas"]
    assert "| `spread` | the length of the range |" in seen["formulas"]
    assert "bounds.made_up(setting=None)" in seen["api"]


def test_two_results_cannot_share_a_name(monkeypatch):
    module = sys.modules[bounds.lemma_6_1.__module__]
    monkeypatch.setattr(module, "ENTRIES", 2 * module.ENTRIES)
    with pytest.raises(ValueError, match=r"'lemma-6\.1' more than once"):
        catalogue._entries()


@pytest.mark.parametrize(
    ("name", "low", "problem"), [("n", 0, "n is the sample size"), ("shift", -1, "at least 0")]
)
def test_a_parameter_needs_a_new_name_and_a_range_from_zero(name, low, problem):
    before = dict(bounds.PARAMETERS)
    with pytest.raises(ValueError, match=problem):
        parameter(name, "something else", low=low)
    assert before == bounds.PARAMETERS


def test_no_folder_has_more_than_twelve_modules():
    folders = {file.parent for file in PACKAGE.rglob("*.py")}
    assert [folder for folder in folders if len(list(folder.glob("*.py"))) > 12] == []
