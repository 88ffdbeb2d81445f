import numpy as np
import pandas as pd
import pytest

import simulations as sim
from momgan.cli import main


@pytest.fixture
def table(tmp_path):
    X = sim.Gaussian(2, [10, -3]).sample(400, 0)
    X[:, 1] += 2 * (X[:, 0] - 10)
    X[:20, 1] = 1e6
    pd.DataFrame(X, columns=["=x", "y"]).to_csv(tmp_path / "data.csv", index=False)
    return str(tmp_path / "data.csv")


@pytest.mark.parametrize(
    "method", ["jsgan", "tvgan", "fgan", "matrix-depth", "mcd", "tukey", "median"]
)
def test_fit_finds_the_location(table, tmp_path, method):
    assert main(["fit", table, "--method", method, "--out", str(tmp_path / "out")]) == 0
    estimate = pd.read_csv(tmp_path / "out/estimate.csv")
    assert estimate["column"].tolist() == ["'=x", "y"]
    assert estimate["location"].tolist() == pytest.approx([10, -3], abs=0.4)
    if method not in ("tukey", "median"):
        assert estimate["covariance with y"].tolist() == pytest.approx([2, 5], rel=0.35)
        distances = pd.read_csv(tmp_path / "out/rows.csv")["squared distance"]
        assert set(distances.nlargest(20).index) == set(range(20))


def test_fit_regresses_the_last_column(table, tmp_path):
    assert main(["fit", table, "--method", "deepest-regression", "--out", str(tmp_path)]) == 0
    assert pd.read_csv(tmp_path / "estimate.csv").iloc[1, 1] == pytest.approx(2, abs=0.2)
    assert (pd.read_csv(tmp_path / "rows.csv")["residual of y"][:20] > 9e5).all()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--method", "tukey", "--blocks", "3"], 2, "--blocks does not apply"),
        (["--method", "deepest-regression", "--response", "z"], 2, "no column 'z'"),
        (
            ["--method", "jsgan", "--scatter", "identity", "--columns", "y", "--steps", "5"],
            2,
            "at least 2000",
        ),
    ],
)
def test_fit_refuses(table, tmp_path, capsys, arguments, status, message):
    assert main(["fit", table, "--out", str(tmp_path / "out"), *arguments]) == status
    assert message in capsys.readouterr().err


def test_fit_that_does_not_settle_fails_and_writes_nothing(tmp_path, capsys):
    np.save(tmp_path / "wide.npy", sim.Gaussian(3, covariance=1e6).sample(200, 0))
    arguments = ["--method", "jsgan", "--scatter", "identity", "--out", str(tmp_path / "out")]
    assert main(["fit", str(tmp_path / "wide.npy"), *arguments]) == 1
    assert "stalled" in capsys.readouterr().err
    assert not list((tmp_path / "out").iterdir())


def test_huber_draws_each_kind_of_figure(tmp_path):
    names = ["regression", "hidden-layers", "tv-landscape"]
    assert main(["huber", *names, "--quick", "--workers", "1", "--out", str(tmp_path)]) == 0
    assert all((tmp_path / f"{name}.png").stat().st_size for name in names)
    table = pd.read_csv(tmp_path / "regression.csv")
    assert table["regression-depth"].tolist() == pytest.approx(
        np.maximum(2 * table["p"] / table["n"], table["fraction"] ** 2).tolist()
    )


@pytest.mark.parametrize("name", sim.HUBER_STUDIES)
def test_every_study_is_well_formed(name):
    assert "Clean sample" in sim.huber_study(name, quick=True).methods


@pytest.mark.parametrize("name", ["x.npy", "x.csv"])
def test_fit_takes_tables_without_names(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    x = np.random.default_rng(0).normal(size=200)
    points = np.column_stack([3 * x + 1, x])
    np.save("x.npy", points)
    np.savetxt("x.csv", points, delimiter=",")
    assert main(["fit", name, "--method", "mean"]) == 0
    assert pd.read_csv("results/x-mean/estimate.csv")["location"].tolist() == pytest.approx(
        points.mean(axis=0)
    )
    assert main(["fit", name, "--method", "deepest-regression", "--response", "1"]) == 0
    fitted = pd.read_csv("results/x-deepest-regression/estimate.csv")
    assert fitted["coefficient for 1"].tolist() == pytest.approx([1, 3])


def test_fit_never_mixes_the_files_of_two_methods(table, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["fit", table, "--method", "mean", "--out", "out"]) == 0
    before = (tmp_path / "out/estimate.csv").read_bytes()
    assert main(["fit", table, "--method", "median", "--out", "out"]) == 2
    assert "another method's sample.csv" in capsys.readouterr().err
    assert (tmp_path / "out/estimate.csv").read_bytes() == before
    for method in "momgan", "wgan":
        assert main(["fit", table, "--method", method, "--steps", "2"]) == 0
    models = (sim.MoMGAN.load(f"results/{n}/model.safetensors") for n in ("data", "data-wgan"))
    assert [model.blocks for model in models] == ["auto", 1]
