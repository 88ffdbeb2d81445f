import numpy as np
import pandas as pd
import pytest

import simulations as sim
from momgan.cli import main

POINTS = [[0.5, -1.25], [2.0, 1e-3], [0.1, 4.0]]
CLEAN = "x,y\n0.5,-1.25\n2,1e-3\n0.1,4\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def read(tmp_path, text, **options):
    (tmp_path / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return sim.read_table(tmp_path / "t.csv", **options)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN, {}),
        (CLEAN[4:], {}),
        ("\ufeff" + CLEAN, {}),
        ("\ufeff" + CLEAN[4:], {}),
        (CLEAN.replace("\n", "\r\n\r\n"), {}),
        ("\n,\n" + CLEAN.replace("\n", "\n,\n  \n"), {}),
        (CLEAN.replace("\n", ",\n"), {}),
        (CLEAN.replace(",", " , "), {}),
        (",x,y\r,0.5,-1.25\r\r,2,1e-3\r,0.1,4\r", {}),
        ('"x","y"\n"0.5","-1.25"\n2,1e-3\n0.1,4', {}),
        (CLEAN.replace(",", ";"), {"sep": ";"}),
        (CLEAN.replace(",", "\t"), {"sep": "tab"}),
        (CLEAN.replace(",", "   "), {"sep": "space"}),
        (GERMAN, {"decimal": ","}),
        (GERMAN[4:], {"sep": ";", "decimal": ","}),
        (CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
        (CLEAN.replace("x,y", "0,1"), {"header": True}),
        (",y,x,id\n0,-1.25,0.5,a\n1,1e-3,2,b\n2,4,0.1,c\n", {"columns": ["x", "y"]}),
    ],
)
def test_files_as_people_save_them(tmp_path, text, options):
    assert read(tmp_path, text, **options).to_numpy().tolist() == POINTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace(",", ";"), "semicolons"),
        (GERMAN, "--decimal ,"),
        (GERMAN[4:], "semicolons"),
        (CLEAN.replace(",", "\t"), "tabs"),
        ("x\n0,5\n1,25\n", "decimal comma"),
        ("0,5\n1,25\n", "decimal comma"),
        ('x\n"0,5"\n"1,25"\n', "--decimal ,"),
        (CLEAN.replace("x,y", "0,1"), "--header or --no-header"),
        (CLEAN.replace("x,y", "x,2020"), "--header or --no-header"),
        (",x\n0,0.5\n1,0.7\n", "row numbers"),
        ("My data\n" + CLEAN, "title"),
        (CLEAN + "1,2,3\n", "differ in length"),
        (CLEAN + "1\n", "column 'y' must hold finite numbers, got an empty cell in data row 4"),
        (CLEAN.replace("1e-3", "n/a"), "'n/a' in data row 2"),
        (CLEAN.replace("1e-3", "inf"), "'inf' in data row 2"),
        ("NA,1.5\n0.5,2\n0.7,3\n", "--header or --no-header"),
        (CLEAN.encode("utf-16"), "--encoding"),
        ("+0,5\n3,5e-05\n", "decimal comma"),
        ("Weight, kg\n1,25\n2,50\n", "decimal comma"),
        ("0,1,2\n5,7,9\n", "--header or --no-header"),
        ("2019,2020\n" + "0.5,1.5\n" * 5 + "9,0.5\n", "--header or --no-header"),
        ("nan\n1.5\n2.5\n", "--header or --no-header"),
        ("1.0 2.0\n3.0 4.0\n", "--sep space"),
        ("x,y\n", "no rows"),
        ("", "no rows"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)


def test_npy_is_read_and_never_unpickled(tmp_path):
    np.save(tmp_path / "a.npy", POINTS)
    assert sim.read_table(tmp_path / "a.npy").to_numpy().tolist() == POINTS
    np.save(tmp_path / "a.npy", np.array([{}], dtype=object))
    with pytest.raises(ValueError, match="Python objects"):
        sim.read_table(tmp_path / "a.npy")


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
    assert main(["fit", "d.csv", "--decimal", ",", "--samples", "5000", "--steps", "300"]) == 0
    assert "Set aside 4 of 600 rows: rows 1, 2, 3, 4." in capsys.readouterr().out
    assert main(["distance", "d.csv", "results/d/sample.csv", "--decimal", ","]) == 0
    sample = pd.read_csv("results/d/sample.csv", sep=";", decimal=",")
    assert list(sample) == ["'=1+1", "[b]"]
    np.testing.assert_allclose(sample.agg(["mean", "std"]), [[10, -3], [2, 0.1]], rtol=0.1)
    model = sim.MoMGAN.load("results/d/model.safetensors")
    np.testing.assert_allclose(model.sample(5000), sample)
    assert main(["fit", "results/d/sample.csv", "--out", "results/d", "--decimal", ","]) == 2
    assert "would replace the data" in capsys.readouterr().err


def test_booleans_are_data(tmp_path):
    assert read(tmp_path, "True,False\n,\nFalse,True\n").to_numpy().tolist() == [[1, 0], [0, 1]]
