"""What the estimators of location and scatter share."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from simulations.validation import (
    Array,
    Seed,
    as_points,
    check_memory,
    forget_fit,
    note_columns,
    random_generator,
    whole_number,
)


class TableEstimator(BaseEstimator):  # type: ignore[misc]
    def _like_fitted(self, X: Any) -> Array:
        """New rows, which must have the columns that `fit` saw."""
        check_is_fitted(self)
        if hasattr(X, "columns") and hasattr(self, "feature_names_in_"):
            given, fitted = [str(name) for name in X.columns], list(self.feature_names_in_)
            if given != fitted:
                raise ValueError(f"X must have the columns {fitted} in that order, got {given}")
        return as_points("X", X, self.n_features_in_)


class LocationEstimator(TableEstimator):
    location_: Array

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Fit to the rows of an array or data frame (n, p). A flat array is one column."""
        forget_fit(self)
        points = as_points("X", X)
        self._fit(points)
        note_columns(self, points.shape[1], getattr(X, "columns", None))
        return self

    def _fit(self, points: Array) -> None:
        raise NotImplementedError


class GaussianEstimator(LocationEstimator):
    """Its fit is the law N(location_, covariance_)."""

    covariance_: Array

    def sample(self, n_samples: int = 1, random_state: Seed = None) -> Array:
        """Independent points of the fitted Gaussian, shape (n_samples, p)."""
        check_is_fitted(self)
        shape = whole_number("n_samples", n_samples), self.n_features_in_
        check_memory(f"a sample of {n_samples} points", 24 * shape[0] * shape[1])
        rng = self._sampling_rng if random_state is None else random_generator(random_state)
        scales, variances, axes = self._principal_axes()
        return self.location_ + (rng.standard_normal(shape) * np.sqrt(variances)) @ axes.T * scales

    def mahalanobis(self, X: ArrayLike) -> Array:
        """Each row's squared distance from the fit, which is χ² with p degrees for an inlier."""
        offsets = self._like_fitted(X) - self.location_
        scales, variances, axes = self._principal_axes()
        if variances[0] <= 1e-14 * variances[-1]:
            raise ValueError("the fitted covariance is singular, so it defines no distances")
        return np.asarray(((offsets / scales @ axes) ** 2 / variances).sum(axis=1))

    def score(self, X: ArrayLike, y: None = None) -> float:
        """The mean log-likelihood of the rows. Outliers among them will dominate it."""
        distances, (scales, variances, _) = self.mahalanobis(X), self._principal_axes()
        return float(
            -(distances.mean() + np.log(2 * np.pi * variances).sum()) / 2 - np.log(scales).sum()
        )

    def _principal_axes(self) -> tuple[Array, Array, Array]:
        """Of the correlations, since columns may differ in scale by more than float64 resolves."""
        scales = np.sqrt(np.diag(self.covariance_))
        scales = np.where(scales > 0, scales, 1.0)
        variances, axes = np.linalg.eigh(self.covariance_ / scales / scales[:, None])
        return scales, variances.clip(0), axes

    def _adopt(self, location: Array, covariance: Array, rng: np.random.Generator) -> None:
        self.location_, self.covariance_ = location, covariance
        self._sampling_rng = np.random.default_rng(rng.integers(2**63))
