"""Mean errors and slopes, with bootstrap intervals over seeds."""

import numpy as np
import pandas as pd
from scipy import stats

from bounds import rate_exponent
from simulations.validation import Array

_RESAMPLES = 4000
_CURVE = ["method", "p", "b"]


def mean_errors(runs: pd.DataFrame) -> pd.DataFrame:
    """A row per method, p, b and n: the mean of the measured fits, and how many others failed."""
    rows = []
    for key, cell in runs.groupby([*_CURVE, "n"], sort=False):
        errors = _measured(cell)
        mean, low, high = np.exp(_combine_log_means([errors], np.ones(1)))
        rows.append(
            dict(zip([*_CURVE, "n"], key, strict=True))
            | {"mean": mean, "mean_low": low, "mean_high": high}
            | _counts(cell)
        )
    return pd.DataFrame(rows)


def fit_slopes(runs: pd.DataFrame) -> pd.DataFrame:
    """A row per method, p and b: the least-squares slope of log mean error against log n.

    A size at which any fit failed is left out, since the mean of the survivors would flatter.
    `sizes` counts those that remain; with fewer than two there is no slope.
    """
    rows = []
    for key, curve in runs.groupby(_CURVE, sort=False):
        cells = [cell for _, cell in curve.groupby("n") if (cell["status"] == "ok").all()]
        slope = low = high = np.nan
        if len(cells) >= 2:
            centred = np.log([float(cell["n"].iloc[0]) for cell in cells])
            centred -= centred.mean()
            errors = [_measured(cell) for cell in cells]
            slope, low, high = _combine_log_means(errors, centred / (centred @ centred))
        rows.append(
            dict(zip(_CURVE, key, strict=True))
            | {"slope": slope, "slope_low": low, "slope_high": high}
            | {"theory_slope": rate_exponent(b=curve["b"].iloc[0], p=curve["p"].iloc[0])}
            | {"sizes": len(cells)}
            | _counts(curve)
        )
    return pd.DataFrame(rows)


def _measured(runs: pd.DataFrame) -> Array:
    return runs.loc[runs["status"] == "ok", "error"].to_numpy(dtype=np.float64)


def _counts(runs: pd.DataFrame) -> dict[str, int]:
    failures = {name: int((runs["status"] == name).sum()) for name in ("diverged", "unresolved")}
    return {"fits": len(runs), "failed": sum(failures.values()), **failures}


def _combine_log_means(samples: list[Array], weights: Array) -> tuple[float, float, float]:
    """Σ weight · log(mean), and its interval: Student's t times the bootstrap standard error.

    Percentiles of the resamples would cover far less than 95% with few seeds.
    """
    sizes = np.array([len(sample) for sample in samples])
    if sizes.min() == 0:
        return np.nan, np.nan, np.nan
    estimate = float(weights @ np.log([sample.mean() for sample in samples]))
    if sizes.min() == 1:
        return estimate, np.nan, np.nan
    # Each size has its own data, so its seeds are resampled on their own. Drawing one fewer undoes
    # the plain bootstrap's shortfall in variance.
    rng = np.random.default_rng(0)
    resampled = [rng.choice(x, (_RESAMPLES, len(x) - 1)).mean(axis=1) for x in samples]
    variances = weights**2 * np.log(resampled).var(axis=1)
    if variances.sum() == 0:
        return estimate, estimate, estimate
    shares = variances / variances.sum()
    freedom = 1 / (shares**2 / (sizes - 1)).sum()  # Welch and Satterthwaite's.
    margin = float(stats.t.ppf(0.975, freedom) * np.sqrt(variances.sum()))
    return estimate, estimate - margin, estimate + margin
