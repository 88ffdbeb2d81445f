"""Rough robust coordinates, in which every search of this package begins."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from simulations.validation import Array, check_columns

_CONCENTRATION_STEPS = 4
_FARTHEST = 1e12
_LEAST_VARIANCE_SHARE = 1e-13


@dataclass(frozen=True)
class Coordinates:
    """A point is `centre + root @ y`. The root is lower triangular."""

    centre: Array
    root: Array

    @classmethod
    def of(cls, centre: Array, covariance: Array) -> Coordinates:
        return cls(centre, np.asarray(np.linalg.cholesky(covariance), np.float64))

    def standardise(self, points: Array) -> Array:
        """Rows beyond 1e12 are drawn in along their rays, so that their squares stay finite."""
        scales = np.diag(self.root)
        offsets = _drawn_in(points - self.centre, scales)
        if np.count_nonzero(self.root) == len(scales):
            return offsets
        inverse = linalg.solve_triangular(
            self.root / scales[:, None], np.eye(len(scales)), lower=True
        )
        return np.asarray(offsets @ inverse.T)

    def restore(self, standard: Array) -> Array:
        return self.centre + standard @ self.root.T

    def restore_covariance(self, standard: Array) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            covariance = self.root @ standard @ self.root.T
        if not (np.isfinite(covariance).all() and np.diag(covariance).all()):
            raise ValueError("the covariance is beyond the range of float64; rescale X")
        return covariance / 2 + covariance.T / 2


def _drawn_in(offsets: Array, scales: Array) -> Array:
    with np.errstate(over="ignore"):
        scaled = np.nan_to_num(offsets / scales, copy=False)
    if max(scaled.max(), -scaled.min()) > _FARTHEST:
        scaled /= np.maximum(np.abs(scaled).max(axis=1, keepdims=True) / _FARTHEST, 1)
    return scaled


def row_medians(rows: Array) -> Array:
    """`np.median` asks for three ranks at once, which takes numpy's slow route."""
    middle, is_odd = divmod(rows.shape[1], 2)
    parted = np.array(rows, order="C")
    parted.partition(middle, axis=1)
    upper = parted[:, middle]
    return upper.copy() if is_odd else parted[:, :middle].max(axis=1) / 2 + upper / 2


def column_coordinates(points: Array, is_centred: bool = False) -> Coordinates:
    """Each column's median, and the median of its deviations that are not zero."""
    check_columns(points.shape[1])
    columns = np.array(points.T, order="C")
    centre = np.zeros(len(columns)) if is_centred else row_medians(columns)
    deviations = (np.abs(column - middle) for column, middle in zip(columns, centre, strict=True))
    scales = [np.median(row[row > 0]) if row.any() else 1.0 for row in deviations]
    return Coordinates(centre, np.diag(scales))


def concentrated_centre(points: Array) -> Coordinates:
    """For a scatter known to be I: the mean of the half nearest to it, from the medians."""
    check_columns(points.shape[1])
    identity = np.eye(points.shape[1])
    rough = Coordinates(row_medians(points.T), identity)
    rows, centre = rough.standardise(points), np.zeros(len(identity))
    lengths = _squared_lengths(rows)
    for _ in range(_CONCENTRATION_STEPS):
        centre = _nearest(rows, lengths - 2 * rows @ centre, len(rows) // 2 + 1).mean(axis=0)
    return Coordinates(rough.restore(centre), identity)


def concentrated_coordinates(points: Array, is_centred: bool = False) -> Coordinates | None:
    """The mean and covariance of the half nearest to them, scaled to suit Gaussian data.

    These are Rousseeuw and Van Driessen's concentration steps, from the column medians. The answer
    is None if that half lies in a hyperplane.
    """
    n, p = points.shape
    if n <= p - is_centred:
        return None
    rough = column_coordinates(points, is_centred)
    rows = rough.standardise(points)
    distances = _squared_lengths(rows)
    for _ in range(_CONCENTRATION_STEPS):
        half = _nearest(rows, distances, min((n + p + 1) // 2, n))
        centre = np.zeros(p) if is_centred else half.mean(axis=0)
        half -= centre
        covariance = half.T @ half / len(half)
        variances = np.linalg.eigvalsh(covariance)
        if variances[0] <= _LEAST_VARIANCE_SHARE * variances[-1]:
            return None
        fine = Coordinates.of(centre, covariance)
        distances = _squared_lengths(fine.standardise(rows))
    spread = np.sqrt(np.median(distances) / special.chdtri(p, 0.5))
    return Coordinates(rough.restore(centre), rough.root @ fine.root * spread) if spread else None


def check_scatter_shape(n: int, p: int) -> None:
    if n <= p:
        raise ValueError(
            f"a scatter needs more rows than columns, got {n} sample(s) of {p} columns"
        )


def scatter_coordinates(points: Array, is_centred: bool) -> Coordinates:
    """`concentrated_coordinates`, for an estimator that cannot do without them."""
    check_scatter_shape(*points.shape)
    found = concentrated_coordinates(points, is_centred)
    if found is None:
        raise ValueError(
            "half of the rows lie in one hyperplane, so their robust scatter is singular; drop "
            "columns that are constant, mostly one value, or combinations of others"
        )
    return found


def _squared_lengths(rows: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def _nearest(rows: Array, distances: Array, count: int) -> Array:
    return rows[np.sort(np.argpartition(distances, count - 1)[:count])]
