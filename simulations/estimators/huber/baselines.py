"""What the talk's estimators are set against."""

from dataclasses import dataclass

import numpy as np
from sklearn import covariance

from simulations.estimators.huber.base import GaussianEstimator, LocationEstimator
from simulations.estimators.huber.coordinates import Coordinates, row_medians, scatter_coordinates
from simulations.validation import Array, Seed, check_columns, check_flag, random_generator


@dataclass(eq=False, repr=False, kw_only=True)
class SampleMean(GaussianEstimator):
    """The mean and the covariance (divided by n), which one outlier can move anywhere.

    Parameters
    ----------
    assume_centered : bool
        Whether the location is known to be 0.
    random_state : int, numpy.random.Generator or None
        Makes the calls to `sample` repeatable.

    Attributes
    ----------
    location_ : ndarray, shape (p,)
        The estimate of the centre.
    covariance_ : ndarray, shape (p, p)
        The estimate of the covariance.

    Examples
    --------
    >>> SampleMean().fit([1, 2, 3, 994]).location_
    array([250.])
    """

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
    """The median of each column.

    With a share ε of outliers in p columns, its squared error grows as p ε².

    Attributes
    ----------
    location_ : ndarray, shape (p,)
        The estimate of the centre.

    Examples
    --------
    >>> CoordinatewiseMedian().fit([1, 2, 3, 994]).location_
    array([2.5])
    """

    def _fit(self, points: Array) -> None:
        self.location_ = row_medians(points.T)


@dataclass(eq=False, repr=False, kw_only=True)
class MinCovDet(GaussianEstimator):
    """The minimum covariance determinant of scikit-learn, run on standardised rows.

    On raw rows its absolute thresholds would make the result depend on the data's scale.

    Parameters
    ----------
    assume_centered : bool
        Whether the location is known to be 0.
    support_fraction : float, optional
        The share of the rows that the first estimate rests on. By default it is just over half.
    random_state : int, numpy.random.Generator or None
        Makes `fit`, and the calls to `sample` after it, repeatable.

    Attributes
    ----------
    location_ : ndarray, shape (p,)
        The estimate of the centre.
    covariance_ : ndarray, shape (p, p)
        The estimate of the covariance.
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
