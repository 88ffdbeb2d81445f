import numpy as np
import pandas as pd
import pytest
from scipy import stats

from simulations.studies.summarise.summary import Summary

SIZES = np.repeat([64, 256, 1024, 4096], 16)


def fit_slopes(table):
    return Summary(table).slopes


def mean_errors(table):
    return Summary(table).means


def runs(errors, p=3):
    return pd.DataFrame(
        {"method": "m", "p": p, "b": 1, "n": SIZES, "error": errors, "status": "ok"}
    )


def test_an_exact_power_law_gives_its_exponent():
    row = fit_slopes(runs(7 * SIZES**-0.4)).iloc[0]
    assert [row.slope, row.slope_low, row.slope_high] == pytest.approx([-0.4] * 3)
    assert row.theory_slope == pytest.approx(-1 / 3)


def test_intervals_cover_the_true_slope_and_exclude_a_wrong_one():
    rng = np.random.default_rng(0)
    fits = pd.concat(fit_slopes(runs(rng.gamma(5, size=64) * SIZES**-0.5)) for _ in range(200))
    assert 0.9 <= ((fits.slope_low < -0.5) & (fits.slope_high > -0.5)).mean() <= 0.99
    assert (fits.slope_high < -1 / 3).mean() > 0.95


def test_intervals_keep_their_coverage_with_four_seeds():
    errors = np.random.default_rng(0).gamma(5, 0.2, size=1200)
    table = pd.DataFrame({"n": np.arange(1200) // 4, "error": errors})
    means = mean_errors(table.assign(method="m", p=1, b=1, status="ok"))
    assert 0.91 <= ((means.mean_low < 1) & (means.mean_high > 1)).mean() <= 0.99


@pytest.mark.parametrize(("status", "mean"), [("diverged", 1e-6), ("unresolved", np.nan)])
def test_a_failed_fit_is_counted_and_its_size_leaves_the_slope(status, mean):
    table = runs(np.where(SIZES == 4096, 1e-6, SIZES**-0.5))
    table.loc[63, ["error", "status"]] = np.nan, status
    row = fit_slopes(table).iloc[0]
    assert (row.slope, row.sizes, row.failed, row[status]) == (pytest.approx(-0.5), 3, 1, 1)
    last = mean_errors(table).iloc[-1]
    assert (last["mean"], last.failed, last.fits) == (pytest.approx(mean, nan_ok=True), 1, 16)


def test_one_seed_has_no_interval_and_one_size_no_slope():
    one_seed = fit_slopes(runs(SIZES**-0.5).iloc[::16]).iloc[0]
    assert one_seed.slope == pytest.approx(-0.5)
    assert np.isnan(one_seed.slope_low)
    assert np.isnan(fit_slopes(runs(SIZES**-0.5).iloc[:16]).slope[0])


@pytest.mark.parametrize(
    ("exponent", "p", "shape", "verdict"),
    [
        (-1 / 2, 1, 30, "consistent"),
        (-1 / 3, 3, 30, "consistent"),
        (-1 / 3, 1, 30, "slower"),
        (-1 / 3, 2, 30, "slower"),
        (-1 / 2, 3, 30, "faster"),
        (-1 / 2, 1, 0.3, "too noisy to tell"),
    ],
)
def test_verdicts_tell_a_half_from_a_third(exponent, p, shape, verdict):
    rng = np.random.default_rng(0)
    tables = (runs(rng.gamma(shape, size=64) * SIZES**exponent, p) for _ in range(20))
    assert sum(fit_slopes(table).verdict[0] == verdict for table in tables) >= 18


def test_a_plateau_shows_even_where_the_whole_slope_looks_right():
    errors = np.repeat([16, 5, 1.8, 1.8], 16) * np.random.default_rng(0).gamma(200, size=64)
    summary = Summary(runs(errors, p=1))
    row = summary.slopes.iloc[0]
    assert row.slope == pytest.approx(-0.55, abs=0.02)
    assert (row.plateau, row.verdict) == (True, "slower")
    assert summary.local_slopes.slope.tolist() == pytest.approx([-0.84, -0.74, 0], abs=0.05)


def test_a_curve_with_a_diverged_fit_is_never_called_consistent():
    table = runs(SIZES**-0.5, p=1)
    assert fit_slopes(table).verdict[0] == "consistent"
    table.loc[63, ["error", "status"]] = np.nan, "diverged"
    assert fit_slopes(table).verdict[0] == "too noisy to tell"


@pytest.mark.parametrize("errors", [np.linspace(1, 3, 1000), np.linspace(-1, 1, 9)])
def test_many_seeds_and_signed_metrics_get_student_s_interval(errors):
    table = pd.DataFrame({"method": "m", "p": 1, "b": 1, "n": 9, "error": errors, "status": "ok"})
    row = mean_errors(table).iloc[0]
    expected = stats.t.interval(0.95, len(errors) - 1, errors.mean(), stats.sem(errors))
    assert (row.mean_low, row.mean_high) == pytest.approx(expected, rel=1e-3)
