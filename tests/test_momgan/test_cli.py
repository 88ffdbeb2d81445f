import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import simulations as sim
from momgan.cli import main
from simulations.experiments.rates import FULL_ROWS


def test_quick_run_in_a_folder_that_shadows_our_packages(tmp_path):
    (tmp_path / "figures").mkdir()
    for name in "bounds.py", "simulations.py", "figures/__init__.py":
        (tmp_path / name).write_text("raise SystemExit('shadowed')")
    command = [Path(sys.executable).with_name("momgan"), "rates", "--quick", "--out", "out"]
    done = subprocess.run(
        [*command, "--workers", "2"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "120/120 fits" in done.stderr

    out = tmp_path / "out"
    runs, slopes = pd.read_csv(out / "runs.csv"), pd.read_csv(out / "slopes.csv")
    assert {"method", "p", "b", "n", "seed", "error", "status"} <= set(runs)
    assert {"method", "p", "b", "slope", "slope_low", "slope_high", "theory_slope"} <= set(slopes)
    assert all(f"{slope:z.2f}" in done.stdout for slope in slopes.slope)
    errors = runs.groupby(["method", "p", "n"]).error.mean()
    assert (errors["MoM-GAN (ridge critic)"] < 1.5 * errors["Clean sample"]).all()
    assert (errors["WGAN"] > 10 * errors["MoM-GAN (ridge critic)"]).all()
    assert (out / "rates.png").read_bytes().startswith(b"\x89PNG")
    assert (out / "rates.pdf").read_bytes().startswith(b"%PDF")


def test_the_full_figure_shows_every_method_and_wgan_differs_only_in_k():
    methods = sim.rates_study("full", n=[64]).methods
    assert {name for row in FULL_ROWS.values() for name in row} == set(methods)
    mom_gan = methods["MoM-GAN (ridge critic)"].get_params()
    assert methods["WGAN"].get_params() == mom_gan | {"blocks": 1}
    assert sim.rates_study(outliers=0).methods["MoM-GAN (ridge critic)"].blocks == 21
    assert (mom_gan["bounded"], mom_gan["support"]) == (False, None)


@pytest.mark.usefixtures("no_training")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--blocks 65", "at most the number of points, 64"),
        ("--p 1 11", "up to p = 10"),
        ("--b 1 0", "b must be a positive"),
        ("--b nan", "b must be a positive"),
        ("--seeds 0", "seeds"),
        ("--n lots", "lots"),
        ("--workers 0", "workers"),
        ("--smoothness -1", "smoothness"),
        ("--quick --full", "at most one"),
        ("--quik", "--quik"),
        ("--out file/results", "must be writable"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(arguments, message, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("file").touch()
    assert main(["rates", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_help_and_bounds_do_not_load_torch():
    script = (
        "import sys, bounds, momgan.cli; momgan.cli.main(['rates', '--help']); "
        "assert not momgan.cli.main('bound sharp n=99 p=2 b=1 K=1 n_o=0 t=3'.split()); "
        "sys.exit(bool({'torch', 'matplotlib', 'duckdb'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0
    assert "--quick" in done.stdout


def test_claims_are_listed_as_json(capsys):
    assert main(["check", "E18", "--list", "--json"]) == 0
    assert [claim["id"] for claim in json.loads(capsys.readouterr().out)] == ["holder-is-w1"]
