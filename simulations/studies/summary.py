"""Mean errors and slopes, with bootstrap intervals over seeds."""

import numpy as np
import pandas as pd

from bounds import rate_exponent
from simulations.validation import Array

_RESAMPLES = 4000
_INTERVAL = (0.025, 0.975)
_CURVE = ["method", "p", "b"]


def mean_errors(runs: pd.DataFrame) -> pd.DataFrame:
    """A row per method, p, b and n: the mean of the measured fits, and how many others failed."""
    rows = []
    for key, cell in runs.groupby([*_CURVE, "n"], sort=False):
        errors = _measured(cell)
        low, high = _interval(_resampled_means(errors, np.random.default_rng(0)))
        rows.append(
            dict(zip([*_CURVE, "n"], key, strict=True))
            | {"mean": errors.mean() if len(errors) else np.nan, "mean_low": low, "mean_high": high}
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
            weights = centred / (centred @ centred)
            errors, rng = [_measured(cell) for cell in cells], np.random.default_rng(0)
            slope = weights @ np.log([values.mean() for values in errors])
            # Each size has its own data, so its seeds are resampled on their own.
            resampled = np.log([_resampled_means(values, rng) for values in errors])
            low, high = _interval(weights @ resampled)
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


def _resampled_means(errors: Array, rng: np.random.Generator) -> Array:
    if len(errors) < 2:
        return np.full(_RESAMPLES, np.nan)
    # Drawing one fewer undoes the plain bootstrap's shortfall in variance.
    return np.asarray(rng.choice(errors, (_RESAMPLES, len(errors) - 1)).mean(axis=1))


def _interval(resampled: Array) -> tuple[float, float]:
    low, high = np.quantile(resampled, _INTERVAL)
    return float(low), float(high)
