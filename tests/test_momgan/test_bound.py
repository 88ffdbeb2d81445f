import json
import subprocess
import sys

import pytest

import bounds
from momgan.bound import FORMS
from momgan.cli import main

BASE = "n=1e5 p=2 b=1 K=200 n_o=10 r=1 M=1 L_D=2 L_G=2 C_p=1 z_norm=1 sigma2=0.25 delta=0.04"
REST = "a=1 B=1 N_D=64 responses=2 rank=1 sparsity=1 kappa=1 eigengap=1 noise_variance=1 C=1"


@pytest.fixture
def run(capsys):
    def output(arguments):
        assert main(["bound", *arguments.split()]) == 0
        return capsys.readouterr().out

    return output


def test_three_forms_side_by_side(run):
    lines = [line.split() for line in run(f"theorem-3.1 {BASE}").splitlines()]
    assert ["value", "12.2912", "19.8104", "0.126851"] in lines
    assert ["guarantee", "no", "no", "yes"] in lines


@pytest.mark.parametrize("name", FORMS)
def test_every_result_gives_json_and_latex(run, name):
    for record in json.loads(run(f"{name} {BASE} {REST} --json --latex")).values():
        assert record["value"] == pytest.approx(sum(record["terms"].values()))
        assert record["latex"] in run(f"{name} --latex")


def test_json_beyond_float64_and_without_a_bound(run):
    huge = json.loads(run("lemma-3.2 n=1e30 r=1 M=1e4 a=1 L_D=100 p=784 --json"))
    assert huge["printed"]["value"] == "5.6e+387"
    printed = json.loads(run(f"theorem-3.1 {BASE} eta=0.5 --json"))["printed"]
    assert (printed["value"], printed["conditions"]["η > 1/2"]) == (None, "broken")


def test_a_form_that_lacks_constants_names_them(run):
    records = json.loads(run("theorem-3.1 n=1e5 p=2 b=1 K=1 n_o=10 delta=0.05 --json"))
    assert "z_norm" in records["printed"]["problem"]
    assert records["sharp"]["value"] == pytest.approx(0.0262, abs=1e-4)


def test_questions(run):
    def answer(arguments):
        return json.loads(run(f"sharp p=2 b=1 {arguments} --json"))["w1"]["answer"]

    assert answer("n=1e5 n_o=10 --solve K") == {"K": 39}
    n = answer("K=39 n_o=10 --solve n --error 0.1 --confidence 0.99")["n"]
    setting = bounds.Setting(n=[n - 39, n], p=2, K=39, n_o=10, delta=0.01)
    assert (bounds.sharp_bound(setting, distance="w1").value <= 0.1).tolist() == [False, True]
    assert answer(f"n={n} K=39 --solve outliers --error 0.1 --confidence 0.99") == {"outliers": 10}


def test_plot_does_not_load_torch(tmp_path):
    script = "import sys, momgan.cli; sys.exit(momgan.cli.main() or 'torch' in sys.modules)"
    arguments = ["bound", "theorem-3.1", *BASE.split(), "--plot", tmp_path]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    assert {path.stem for path in tmp_path.iterdir()} == {
        "terms",
        "bounds",
        "probability",
        "dominance",
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("theorem-9", "must be one of"),
        ("theorem-3.1 n=1e4 p=2 K=200", "z_norm"),
        ("sharp n=10 K=11", "K must be at most n"),
        ("sharp n=1,000", "like n=1e4"),
        ("sharp n", "like n=1e4"),
        ("sharp n=nan", "n must be"),
        ("sharp n=1e999999999", "4000 digits"),
        ("sharp n=1 n=2", "twice"),
        ("sharp epsilon=0.1", "did you mean eps"),
        ("sharp self=1", "no parameter"),
        ("proposition-3.1 n=99 K=3 n_o=0 rademacher=1 --confidence 0.9", "no t gives"),
        ("sharp --solve n", "--error"),
        ("sharp --plot here", "theorem-3.1"),
    ],
)
def test_bad_input(arguments, message, capsys):
    assert main(["bound", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_latex_does_not_hide_a_plot_that_cannot_be_drawn(tmp_path, capsys):
    assert main(["bound", "theorem-3.1", "--latex", "--plot", str(tmp_path)]) == 2
    assert "needs" in capsys.readouterr().err


def test_a_question_without_an_answer_names_the_broken_hypothesis(run):
    printed = run("sharp p=2 b=1 n_o=10 K=1 --solve n --error 0.05 --json")
    assert (
        "so that most blocks are free of outliers; got n_o = "
        in json.loads(printed)["w1"]["problem"]
    )
