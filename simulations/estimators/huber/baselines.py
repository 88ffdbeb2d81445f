"""What the talk's estimators are set against."""

from dataclasses import dataclass

import numpy as np
from sklearn import covariance

from simulations.estimators.huber.base import GaussianEstimator, LocationEstimator
from simulations.estimators.huber.coordinates import Coordinates, row_medians, scatter_coordinates
from simulations.validation import Array, Seed, check_columns, check_flag, random_generator


@dataclass(eq=False, repr=False, kw_only=True)
class SampleMean(GaussianEstimator):
    """The mean and the covariance (divided by n), which one outlier can move anywhere."""

    assume_centered: bool = False
    random_state: Seed = None

    def _fit(self, points: Array) -> None:
        is_centred = check_flag("assume_centered", self.assume_centered)
        check_columns(points.shape[1])
        with np.errstate(over="ignore", invalid="ignore"):
            centre = np.zeros(points.shape[1]) if is_centred else points.mean(axis=0)
            offsets = points - centre
            scatter = offsets.T @ offsets / len(points)
        if not np.isfinite(scatter).all():
            # Not a ValueError, so that a study counts the fit as diverged.
            raise FloatingPointError(
                "the covariance must be within the range of float64, got values of X up to "
                f"{np.abs(points).max():.3g}; rescale X"
            )
        self._adopt(centre, scatter, random_generator(self.random_state))


class CoordinatewiseMedian(LocationEstimator):
    """The median of each column. Its squared error under contamination grows as p ε²."""

    def _fit(self, points: Array) -> None:
        self.location_ = row_medians(points.T)


@dataclass(eq=False, repr=False, kw_only=True)
class MinCovDet(GaussianEstimator):
    """scikit-learn's minimum covariance determinant, run on standardised rows.

    On raw rows its absolute thresholds would make the result depend on the data's scale.
    """

    assume_centered: bool = False
    support_fraction: float | None = None
    random_state: Seed = None

    def _fit(self, points: Array) -> None:
        rng = random_generator(self.random_state)
        rough = scatter_coordinates(points, check_flag("assume_centered", self.assume_centered))
        frame = Coordinates(rough.centre, np.diag(np.linalg.norm(rough.root, axis=1)))
        fitted = covariance.MinCovDet(
            assume_centered=self.assume_centered,
            support_fraction=self.support_fraction,
            random_state=int(rng.integers(2**32)),
        ).fit(frame.standardise(points))
        self._adopt(
            frame.restore(fitted.location_), frame.restore_covariance(fitted.covariance_), rng
        )
