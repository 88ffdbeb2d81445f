"""How `momgan fit` and `momgan distance` read and write tables."""

import numpy as np
import pandas as pd
import pytest

import simulations as sim
from momgan.cli import main

POINTS = [[0.5, -1.25], [2.0, 1e-3], [0.1, 4.0]]


def test_distance_matches_columns_by_name(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(POINTS, columns=["x", "y"])
    table.to_csv("a.csv", index=False)
    table.add([3, 4])[["y", "x"]].to_csv("b.csv", index=False)
    np.save("b.npy", table.add([3, 4]))
    for other in "b.csv", "b.npy":
        assert main(["distance", "a.csv", other]) == 0
        assert float(capsys.readouterr().out) == pytest.approx(5)
    assert main(["distance", "a.csv", "b.csv", "--b", "0.1"]) == 0
    assert float(capsys.readouterr().out) == sim.holder_distance(table, table.add([3, 4]), 0.1)
    table.rename(columns={"x": "z"}).to_csv("b.csv", index=False)
    assert main(["distance", "a.csv", "b.csv"]) == 2
    assert main(["distance", "a.csv", "absent.csv"]) == 2
    assert "absent.csv: No such file" in capsys.readouterr().err


def test_fit_writes_a_clean_sample_and_a_model(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    points = np.random.default_rng(0).normal([10, -3], [2, 0.1], (600, 2))
    points[:4] = 1e9
    pd.DataFrame(points, columns=["=1+1", "[b]"]).to_csv("d.csv", sep=";", decimal=",", index=False)
    assert main(["fit", "d.csv", "--samples", "5000", "--steps", "300"]) == 0
    assert "Set aside 4 of 600 rows: rows 1, 2, 3, 4." in capsys.readouterr().out
    assert main(["distance", "d.csv", "results/d/sample.csv"]) == 0
    sample = pd.read_csv("results/d/sample.csv", sep=";", decimal=",")
    assert list(sample) == ["'=1+1", "[b]"]
    np.testing.assert_allclose(sample.agg(["mean", "std"]), [[10, -3], [2, 0.1]], rtol=0.1)
    model = sim.MoMGAN.load("results/d/model.safetensors")
    np.testing.assert_allclose(model.sample(5000), sample)
    assert main(["fit", "results/d/sample.csv", "--out", "results/d"]) == 2
    assert "would replace the data" in capsys.readouterr().err


def test_names_that_differ_never_fall_back_on_position(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(POINTS, columns=["x", "y"])
    table.to_csv("a.csv", sep=";", decimal=",")
    table[["y", "x"]].rename(columns=str.upper).to_excel("b.xlsx", index=False)
    assert main(["distance", "a.csv", "b.xlsx"]) == 0
    printed, said = capsys.readouterr()
    assert float(printed) == 0
    assert said == "a.csv: left out the unnamed first column, which numbers or labels the rows\n"

    table.add([3, 4]).add_prefix("other ").to_parquet("b.parquet")
    assert main(["distance", "a.csv", "b.parquet"]) == 2
    assert "--by-position" in capsys.readouterr().err
    assert main(["distance", "a.csv", "b.parquet", "--by-position"]) == 0
    assert float(capsys.readouterr().out) == pytest.approx(5)


@pytest.mark.parametrize(
    ("method", "file"), [("mean", "rows"), ("deepest-regression", "rows"), ("momgan", "outliers")]
)
def test_rows_keep_their_numbers_when_others_are_left_out(
    tmp_path, monkeypatch, capsys, method, file
):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)), columns=["x", "y"])
    table.loc[3, "x"] = table.loc[9] = np.nan
    table.loc[49, "y"] = 1e6
    (tmp_path / "d.csv").write_text("My data\n" + table.to_csv(index=False))
    arguments = ["fit", "d.csv", "--method", method, "--out", "out"]
    assert main(arguments) == 2
    assert "data row 4" in capsys.readouterr().err
    assert main([*arguments, "--drop-missing", *["--steps", "5"] * (method == "momgan")]) == 0
    rows = pd.read_csv(f"out/{file}.csv", index_col="row")
    if method == "momgan":
        assert rows.index.tolist() == [50]
        assert "Set aside 1 of 98 rows: row 50." in capsys.readouterr().out
    else:
        assert rows.index.tolist() == [n for n in range(1, 101) if n not in (4, 10)]
        assert rows.iloc[:, 0].idxmax() == 50
