"""Folders that version 0.1.0 stored open whole. released/write.py wrote them."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import figures
import simulations as sim

RELEASED = Path(__file__).with_name("released")


@pytest.mark.parametrize("name", ["finished", "unfinished"])
@pytest.mark.parametrize("table", ["runs", "means", "slopes", "local_slopes"])
def test_each_table_is_the_one_that_the_release_wrote(name, table, tmp_path):
    sim.StudyResult.load(RELEASED / name).save(tmp_path)
    now, then = (pd.read_csv(folder / f"{table}.csv") for folder in (tmp_path, RELEASED / name))
    if table == "means":  # The release let the interval of a share pass 1.
        then.loc[then["metric"] == "left", "mean_high"] = then["mean_high"].clip(upper=1)
    pd.testing.assert_frame_equal(now, then, rtol=1e-9)


def test_an_unfinished_study_opens_from_its_records_alone(tmp_path):
    folder = shutil.copytree(RELEASED / "unfinished", tmp_path / "study")
    saved = sim.StudyResult.load(folder)
    (folder / "runs.csv").unlink()
    rebuilt = sim.StudyResult.load(folder)
    pd.testing.assert_frame_equal(rebuilt.runs, saved.runs)
    assert (rebuilt.missing, rebuilt.swept) == (6, {"blocks": ("method", "blocks")})
    assert set(figures.study_figures(rebuilt)) == {"rates", "sweep-blocks"}
    rebuilt.save(folder)
    assert not (folder / "earlier").exists()


def test_its_metrics_get_their_roles_from_their_labels():
    result = sim.StudyResult.load(RELEASED / "finished")
    metrics = result.description.pieces["metric"]
    assert [(m.name, m.is_share, m.surrogate_at, m.refined_at) for m in metrics] == [
        ("W1", False, [], [1]),
        ("Hölder IPM (b=2)", False, [3], []),
        ("left", True, [], []),
        ("share in percent", True, [], []),
    ]
    highest = result.means.groupby("metric")["mean_high"].max()
    assert highest["left"] == 1
    assert highest["share in percent"] > 100
    legend = figures.exponent_figure(result).axes[0].get_legend()
    assert "hollow: the spline surrogate, not the Hölder IPM" in [
        text.get_text() for text in legend.get_texts()
    ]
