import numpy as np
import pytest
from scipy import stats

import simulations as sim


class Listed:
    """Gives one of two values, by the sign of the sample."""

    def __init__(self, values):
        self.values = values

    def __call__(self, fitted, target, rng):
        return self.values[int(np.asarray(fitted).sum() > 0)]


class ListedShare(Listed):
    is_share = True


def means(metrics, out=None):
    parts = {"targets": sim.Gaussian(1), "methods": {"clean": sim.CleanSample()}, "b": ()}
    result = sim.run_study(sim.Study(metrics=metrics, n=1, seeds=4, **parts), out)
    return result, result.means.set_index("metric")[["mean_low", "mean_high"]]


@pytest.mark.parametrize("values", [(0, 0.9), (0.1, 1)])
def test_the_interval_of_a_share_is_the_usual_one_within_0_and_1(values, tmp_path):
    metrics = {"share of the blame": Listed(values), "far": ListedShare(values)}
    result, ends = means(metrics, tmp_path)
    usual = ends.loc["share of the blame"].to_numpy()
    assert usual[0] < 0 or usual[1] > 1
    assert ends.loc["far"].tolist() == usual.clip(0, 1).tolist()
    assert sim.StudyResult.load(tmp_path).means["mean_high"].tolist() == pytest.approx(
        ends["mean_high"].tolist()
    )
    if values[0] == 0:
        errors = result.runs["error"][:4]
        assert usual == pytest.approx(stats.t.interval(0.95, 3, errors.mean(), errors.sem()))


def test_a_percentage_is_not_cut_off_at_1():
    assert means({"percent": ListedShare((10, 90))})[1]["mean_high"].item() > 50
