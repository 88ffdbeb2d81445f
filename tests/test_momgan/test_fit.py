"""What `momgan fit` tells its user about a generator."""

import re

import numpy as np
import pandas as pd
import pytest

import figures
import simulations as sim
from momgan.cli import main


@pytest.fixture
def fit(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(points, *options):
        pd.DataFrame(points).add_prefix("$x^").to_csv("d.csv", index=False)
        status = main(["fit", "d.csv", "--out", "out", "--steps", "400", *options])
        return status, "".join(capsys.readouterr())

    return run


def bell_with(count, shift, p=1):
    points = np.random.default_rng(0).normal(size=(1000, p))
    points[-count:] += shift
    return points


def test_the_summary_tells_a_ruined_fit_from_a_good_one(fit):
    points = bell_with(110, 1000)
    status, good = fit(points)
    assert status == 0
    assert "close to the bulk" in good
    assert "Kept" not in good
    assert pd.read_csv("out/outliers.csv")["row"].tolist() == list(range(891, 1001))

    _, ruined = fit(points, "--method", "wgan")
    assert "FAR FROM THE BULK" in ruined
    assert "with 110 of the rows (11%): rows 891, 892" in ruined
    assert pd.read_csv("out/outliers.csv").empty
    printed = float(re.search(r"\$x\^0 .* (\S+) +\S+ *\n", ruined)[1])
    assert printed == pytest.approx(110, rel=0.1)


@pytest.mark.parametrize(("count", "shift", "p"), [(350, 30, 2), (120, 7, 3), (450, 1e3, 1)])
def test_the_option_that_is_named_drops_the_group(fit, count, shift, p):
    points = bell_with(count, shift, p)
    points[:3] = -1e6
    _, first = fit(points)
    (option,) = re.findall(r"(--outliers \d+) would drop it", first)
    _, second = fit(points, *option.split())
    assert "Kept" not in second
    assert "close to the bulk" in second
    assert sim.wasserstein(pd.read_csv("out/sample.csv")[:500], points[3:503]) < 0.3 * p


def test_a_support_holds_the_sample(fit):
    assert fit(bell_with(5, 99), "--support", "-1", "1.5", "--no-screen")[0] == 0
    assert pd.read_csv("out/sample.csv").iloc[:, 0].between(-1, 1.5).all()
    assert not sim.MoMGAN.load("out/model.safetensors").screen


@pytest.mark.usefixtures("no_training")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--outliers 0.5", "fewer than half"),
        ("--outliers 2.5", "a count, a share below 1"),
        ("--outliers 9 --blocks 9", "twice the number"),
        ("--outliers 9 --method wgan", "--outliers does not apply"),
        ("--no-screen --method mean", "--no-screen does not apply"),
        ("--support 1 0", "low < high"),
        ("--support 1", "--support"),
    ],
)
def test_bad_options(fit, options, message):
    status, said = fit(bell_with(5, 99), *options.split())
    assert status == 2
    assert message in said


def test_the_list_of_outliers_never_replaces_the_data(tmp_path, capsys):
    (tmp_path / "outliers.csv").write_text("x\n1\n2\n4\n")
    assert main(["fit", str(tmp_path / "outliers.csv"), "--out", str(tmp_path)]) == 2
    assert "would replace the data" in capsys.readouterr().err


@pytest.mark.parametrize(
    "points",
    [
        [[1.5]],
        np.full((30, 2), 1e17),
        np.c_[bell_with(3, 1e300), np.arange(1000) == 5],
        bell_with(9, 50, p=7) * 1e-200,
    ],
    ids=["one row", "constant", "huge", "tiny and wide"],
)
@pytest.mark.parametrize("method", ["momgan", "wgan"])
def test_odd_tables_still_get_a_summary_and_a_picture(fit, points, method, tmp_path):
    assert fit(points, "--method", method)[0] == 0
    assert (tmp_path / "out/sample.png").read_bytes().startswith(b"\x89PNG")


def test_the_review_sees_wrong_dependence_behind_right_columns():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(2000, 2))
    points[:, 1] = points[:, 0] + 0.1 * points[:, 1]
    unrelated = sim.MoMGAN(steps=0).fit(rng.permuted(points, axis=0))
    review = sim.review_fit(unrelated, points)
    assert (review.columns["distance"] < review.columns["noise"]).all()
    assert review.is_far
    with pytest.raises(ValueError, match="the 2000 rows that were fitted, got 9"):
        sim.review_fit(unrelated, points[:9])


def test_the_picture_of_a_ruined_fit_reaches_its_outliers():
    points = bell_with(50, 1000)
    good, ruined = (
        figures.sample_figure(sim.review_fit(sim.MoMGAN(K, steps=200).fit(points), points))
        for K in ("auto", 1)
    )
    assert good.axes[0].get_xlim()[1] < 6 < 1000 < ruined.axes[0].get_xlim()[1]
    assert "lie 50 of the rows set aside, 0 of the rows kept" in good.get_supxlabel()
