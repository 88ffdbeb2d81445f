"""What the estimators of location and scatter share."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from simulations.column_names import column_names, in_column_order
from simulations.estimators.huber.saving import Saving
from simulations.estimators.sampling import Sampling
from simulations.validation import (
    Array,
    Seed,
    as_finite,
    as_points,
    check_memory,
    draw_seed,
    note_columns,
    whole_fit,
    whole_number,
)


class TableEstimator(Saving, BaseEstimator):  # type: ignore[misc]
    def _like_fitted(self, X: Any) -> Array:
        """New rows, with their columns in the order that `fit` saw."""
        check_is_fitted(self)
        given, p = as_finite("X", in_column_order(self._names, X)), self.n_features_in_
        # The wording is scikit-learn's, which its checks look for.
        if given.ndim == 1 and p > 1:
            raise ValueError(
                f"X must have shape (n, {p}), got {given.shape}. Reshape your data with "
                "X.reshape(1, -1) if it is one row"
            )
        if given.ndim == 2 and given.shape[1] != p:
            raise ValueError(
                f"X has {given.shape[1]} features, but {type(self).__name__} is expecting {p} "
                "features as input"
            )
        return as_points("X", given, p)

    def _note_columns(self, X: object, p: int) -> None:
        # `feature_names_in_` is text, which would make names of columns that are only numbered.
        self._names = column_names(X)
        note_columns(self, p, self._names)


class LocationEstimator(TableEstimator):
    location_: Array

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Fit to the rows of a table.

        A fit that is refused keeps any earlier fit, and one that diverges leaves none.

        Parameters
        ----------
        X : array or data frame, shape (n, p)
            The data. A flat array is one column.
        y : None
            Not used.

        Returns
        -------
        object
            This estimator.
        """
        points = as_points("X", X)
        with whole_fit(self):
            self._note_columns(X, points.shape[1])
            self._fit(points)
        return self

    def estimated_attributes(self) -> tuple[str, ...]:
        """Name what `fit` estimates from the data. A study refuses a metric of anything else.

        Returns
        -------
        tuple of str
            Names of fitted attributes, such as "location_". What the estimator is told is left out.
        """
        return ("location_",)

    def _fit(self, points: Array) -> None:
        raise NotImplementedError


class GaussianEstimator(Sampling, LocationEstimator):
    """Its fit is the law N(location_, covariance_)."""

    covariance_: Array
    assume_centered: bool

    def estimated_attributes(self) -> tuple[str, ...]:
        """Name what `fit` estimates from the data. A study refuses a metric of anything else.

        Returns
        -------
        tuple of str
            Names of fitted attributes, such as "location_". What the estimator is told is left out.
        """
        return ("covariance_",) if self.assume_centered else ("location_", "covariance_")

    def sample(self, n_samples: int = 1, random_state: Seed = None) -> Array:
        """Draw independent points from the fitted Gaussian.

        Parameters
        ----------
        n_samples : int
            The number of points.
        random_state : int, numpy.random.Generator or None
            The source of the draws. By default they go on from the estimator's own.

        Returns
        -------
        ndarray, shape (n_samples, p)
            The points.
        """
        rng = self._rng_for(random_state)
        shape = whole_number("n_samples", n_samples), self.n_features_in_
        check_memory(f"a sample of {n_samples} points", 24 * shape[0] * shape[1])
        scales, variances, axes = self._principal_axes()
        return self.location_ + (rng.standard_normal(shape) * np.sqrt(variances)) @ axes.T * scales

    def mahalanobis(self, X: ArrayLike) -> Array:
        """Give each row's squared Mahalanobis distance from the fit.

        Parameters
        ----------
        X : array or data frame, shape (n, p)
            The rows. A data frame's columns are matched by name.

        Returns
        -------
        ndarray, shape (n,)
            The squared distances. For an inlier, each is about χ² with p degrees of freedom.
        """
        offsets = self._like_fitted(X) - self.location_
        scales, variances, axes = self._principal_axes()
        if variances[0] <= 1e-14 * variances[-1]:
            raise ValueError("the fitted covariance is singular, so it defines no distances")
        return np.asarray(((offsets / scales @ axes) ** 2 / variances).sum(axis=1))

    def score(self, X: ArrayLike, y: None = None) -> float:
        """Give the mean log-likelihood of the rows. Outliers among them will dominate it.

        Parameters
        ----------
        X : array or data frame, shape (n, p)
            The rows. A data frame's columns are matched by name.
        y : None
            Not used.

        Returns
        -------
        float
            The mean over the rows of the log density of the fitted Gaussian.
        """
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
        self._seed_sampling(draw_seed(rng))
