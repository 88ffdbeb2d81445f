"""A finished fit as tables, with a row for each column or each row of its data."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

if TYPE_CHECKING:
    from simulations.estimators.momgan.review import FitReview

ELLIPSOID_LEVEL = 0.999
_QUANTILES = {"5%": 0.05, "median": 0.5, "95%": 0.95}


def location_table(estimator: Any, columns: pd.Index) -> pd.DataFrame:
    """The location, and the covariance if there is one."""
    table = pd.DataFrame({"location": estimator.location_}, columns)
    if not hasattr(estimator, "covariance_"):
        return table
    covariance = pd.DataFrame(estimator.covariance_, columns, columns)
    return pd.concat([table, covariance.add_prefix("covariance with ")], axis=1)


def location_summary(estimator: Any, columns: pd.Index) -> pd.DataFrame:
    """The location, and the standard deviations if there is a covariance."""
    table = pd.DataFrame({"location": estimator.location_}, columns)
    if hasattr(estimator, "covariance_"):
        table["standard deviation"] = np.sqrt(np.diag(estimator.covariance_))
    return table


def count_outside_ellipsoid(squared_distances: Any, p: int) -> int:
    """How many rows lie outside the ellipsoid that holds `ELLIPSOID_LEVEL` of a Gaussian fit."""
    return int((squared_distances > special.chdtri(p, 1 - ELLIPSOID_LEVEL)).sum())


def coefficient_table(estimator: Any, x: pd.DataFrame, y: pd.DataFrame) -> pd.DataFrame:
    """A row for the intercept and for each feature, and a column for each response."""
    intercepts = np.broadcast_to(getattr(estimator, "intercept_", 0.0), y.shape[1])
    fitted = np.vstack([intercepts, np.reshape(estimator.coef_, (y.shape[1], -1)).T])
    return pd.DataFrame(fitted, ["(intercept)", *x.columns], y.columns).add_prefix(
        "coefficient for "
    )


def residual_table(estimator: Any, x: pd.DataFrame, y: pd.DataFrame) -> pd.DataFrame:
    fitted = np.reshape(estimator.predict(x), y.shape)
    return pd.DataFrame(y - fitted).add_prefix("residual of ")


def review_table(review: FitReview) -> pd.DataFrame:
    """Quantiles of the data's bulk and of the fit, and the distance between the two."""
    quantiles = {
        f"{source} {level}": points.quantile(share).to_numpy()
        for level, share in _QUANTILES.items()
        for source, points in (("bulk", review.data[review.bulk]), ("fit", review.sample))
    }
    distances = review.columns[["distance", "noise"]].rename(columns={"distance": "W1"})
    return pd.concat([pd.DataFrame(quantiles, distances.index), distances], axis=1)
