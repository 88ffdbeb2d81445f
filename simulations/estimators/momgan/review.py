"""How a fit compares with the table that it was trained on, where there is no truth to hand."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from simulations.column_names import in_column_order
from simulations.distances.transport.point_sets import wasserstein
from simulations.estimators.momgan.estimator import MoMGAN
from simulations.screening.groups import DistantGroup, widths
from simulations.screening.rows import kept_groups, rows_set_aside
from simulations.screening.views import some_rows
from simulations.validation import Array, Mask, as_points

_MOST_VALUES = 2**21
_MOST_POINTS = 2**16
_AXES = 4
_SPLITS = 4
_FARTHEST = 1e150
# Short blocks alone can move a fit by this many widths, however many rows there are.
_NOISES, _BIAS = 2, 0.02


@dataclass(frozen=True, eq=False)
class FitReview:
    """What `review_fit` found.

    A width is the distance from the 1% point to the 99% point of the bulk of the data.

    Attributes
    ----------
    data, sample : DataFrame
        The table, with its own index, and evenly spread points of the fit.
    outliers : ndarray of bool
        The rows that the fit set aside.
    kept_groups : list of DistantGroup
        The distant groups that it kept, the farthest first.
    bulk : ndarray of bool
        The kept rows, less any group that screening with no arguments would set aside.
    columns : DataFrame
        For each column, in its own units: the W1 `distance` from the fit to the bulk, the `noise`,
        which is that between two random halves of the bulk, and the bulk's `width`.
    distance, noise : float
        The same in widths, along the column or principal axis where the fit is worst.
    is_far : bool
        Whether the distance exceeds twice the noise by over a fiftieth of a width.
    """

    data: pd.DataFrame
    sample: pd.DataFrame
    outliers: Mask
    kept_groups: list[DistantGroup]
    bulk: Mask
    columns: pd.DataFrame
    distance: float
    noise: float

    @property
    def is_far(self) -> bool:
        """Whether the distance exceeds twice the noise by over a fiftieth of a width."""
        return self.distance > _NOISES * self.noise + _BIAS

    def outliers_to_drop(self, group: int) -> int | None:
        """Suggest a value of `outliers` with which screening sets a kept group aside.

        Parameters
        ----------
        group : int
            The group's position in `kept_groups`.

        Returns
        -------
        int or None
            A count that sets aside at least nine in ten of the group's rows. Two counts are tried,
            and the answer is None if neither does.
        """
        points, rows = self.data.to_numpy(), self.kept_groups[group].rows
        least = self.outliers.sum() + sum(len(own.rows) for own in self.kept_groups[: group + 1])
        for count in int(least), 2 * int(least):
            if 2 * count < len(points) and rows_set_aside(points, count)[rows].mean() >= 0.9:
                return count
        return None


def review_fit(gan: MoMGAN, X: ArrayLike) -> FitReview:
    """Compare a fitted `MoMGAN` with the bulk of its data, and list the distant groups it kept.

    This shows a fit that outliers have ruined, or that has not converged. It is no guarantee: it
    looks along a few lines only, and takes the bulk to be clean.

    Parameters
    ----------
    gan : MoMGAN
        A fitted estimator.
    X : array_like or DataFrame of shape (n, p)
        The table that it was fitted to. Named columns may come in any order.

    Returns
    -------
    FitReview
        The distances, their noise, and the rows that were set aside or kept.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(500, 1))
    >>> X[:10] = 1000
    >>> [review_fit(MoMGAN(K, random_state=0).fit(X), X).is_far for K in ("auto", 1)]
    [False, True]
    """
    check_is_fitted(gan)
    p = gan.n_features_in_
    names = getattr(gan, "feature_names_in_", range(1, p + 1))
    count = min(_MOST_POINTS, _MOST_VALUES >> p.bit_length())
    sample = pd.DataFrame(gan.sobol(count), columns=names)
    points = as_points("X", in_column_order(getattr(gan, "feature_names_in_", None), X), p)
    if len(gan.outliers_) not in (0, len(points)):
        raise ValueError(
            f"X must be the {len(gan.outliers_)} rows that were fitted, got {len(points)}"
        )
    outliers = gan.outliers_ if len(gan.outliers_) else np.zeros(len(points), dtype=bool)
    groups, bulk = kept_groups(points, outliers)

    rows = some_rows(points[bulk], _MOST_VALUES // p)
    # A column that is nearly always one value has no width, but it has a range.
    spans = [widths(rows), np.ptp(rows, axis=0)]
    units = np.select([span > 0 for span in spans], spans, default=1)
    with np.errstate(over="ignore"):
        real, fake = (
            ((own - np.median(rows, axis=0)) / units).clip(-_FARTHEST, _FARTHEST)
            for own in (rows, sample.to_numpy())
        )
    axes = _end_axes(real)
    distances, noises = _along_lines(np.hstack([real, real @ axes]), np.hstack([fake, fake @ axes]))
    worst = np.argmax(distances - _NOISES * noises)
    columns = pd.DataFrame(
        {"distance": distances[:p] * units, "noise": noises[:p] * units, "width": units}, names
    )
    return FitReview(
        pd.DataFrame(points, X.index if isinstance(X, pd.DataFrame | pd.Series) else None, names),
        sample,
        outliers,
        groups,
        bulk,
        columns,
        float(distances[worst]),
        float(noises[worst]),
    )


def _end_axes(points: Array) -> Array:
    """The longest and the shortest principal axes, along which wrong dependence shows most."""
    p, rows = points.shape[1], some_rows(points)
    axes = np.linalg.eigh(np.atleast_2d(np.cov(rows.T, bias=True)))[1]
    return np.asarray(np.delete(axes, np.arange(_AXES, p - _AXES), axis=1))


def _along_lines(real: Array, fake: Array) -> tuple[Array, Array]:
    """For each column, W1 from `fake` to `real`, and between halves of `real`."""
    distances = [wasserstein(*pair) for pair in zip(real.T, fake.T, strict=True)]
    rng, half = np.random.default_rng(0), max(len(real) // 2, 1)
    splits = (rng.permutation(real) for _ in range(_SPLITS))
    gaps = [np.abs(np.sort(rows[:half], 0) - np.sort(rows[-half:], 0)).mean(0) for rows in splits]
    return np.array(distances), np.mean(gaps, axis=0)
