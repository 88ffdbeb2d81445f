"""Groups of rows that a gap parts from the rest, and how many widths away they lie."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from simulations.screening.breaks import FAINT, breaks, valleys
from simulations.screening.columns import Rows, mask_of
from simulations.screening.views import (
    THINNEST,
    Whitening,
    can_whiten,
    lengths,
    principal_scores,
    projections,
    radii,
    some_rows,
)
from simulations.validation import Array, Mask

NEAREST = 0.5
"""A group is distant if nine in ten of its rows lie at least this many widths out."""
ENDS = 0.01, 0.99
"""A width runs between these quantiles."""
_NEAR_EDGE = 0.1
# Where most rows obey a formula exactly, the others are not endlessly many widths away.
_THINNEST_AXIS, _LEAST_WIDTH = 0.05, 3
_LIKE_SIZES = 3
_SAME_GROUP = 0.99


@dataclass(frozen=True, eq=False)
class DistantGroup:
    """Rows that a gap parts from the rest of a table.

    Attributes
    ----------
    rows : ndarray of int
        Their positions in the table, from 0.
    distance : float
        How far the median one lies past the rest's 99% point, in widths. A width runs from the
        rest's 1% point to its 99% point.
    """

    rows: Rows
    distance: float


def column_groups(points: Array) -> Iterator[DistantGroup]:
    for column in points.T:
        for scores in column, -column:
            yield from _groups_along(scores, views=points.shape[1])


def joint_groups(points: Array) -> Iterator[DistantGroup]:
    judged: list[Mask] = []
    for rows in _proposals(points):
        inside = mask_of(rows, len(points))
        if all((inside & old).sum() < _SAME_GROUP * (inside | old).sum() for old in judged):
            judged.append(inside)
            yield from _if_distant(rows, *_distances(points[rows], points[~inside]))


def _proposals(points: Array) -> Iterator[Rows]:
    most = (len(points) - 1) // 2
    for scores in projections(points, most):
        yield from (group.rows for group in _groups_along(scores))
    for scores in radii(points):
        ordered = np.sort(scores)
        yield from (np.flatnonzero(scores >= ordered[-size]) for size in breaks(ordered, most))


def _groups_along(scores: Array, views: int = 1) -> Iterator[DistantGroup]:
    """The distant groups at the upper end of a line."""
    n, ordered = len(scores), np.sort(scores)
    for size in breaks(ordered, (n - 1) // 2, FAINT / views, views):
        low, high = ordered[np.rint(np.multiply(ENDS, n - size - 1)).astype(int)]
        if high > low:
            rows = np.flatnonzero(scores >= ordered[-size])
            yield from _if_distant(rows, (scores[rows] - high) / (high - low))


def _if_distant(rows: Rows, *measures: Array) -> Iterator[DistantGroup]:
    """The rows as a group, by the measure of their distances that puts them furthest."""
    edges = np.quantile(measures, _NEAR_EDGE, axis=1, method="lower")
    if (edge := edges.max()) >= NEAREST:
        distances = measures[edges.argmax()]
        # A cut that fell inside the bulk has taken in some of its rows.
        yield DistantGroup(rows[distances >= min(edge / 4, 1)], float(np.median(distances)))


def _distances(group: Array, rest: Array) -> tuple[Array, Array]:
    """Each row's, in coordinates that make the rest round: from the centre, and towards the group.

    One of several clusters can lie far off the plane of the others, in widths across that plane.
    So where the rest has modes of about the group's size, its greatest width counts.
    """
    share, p = len(group) / len(rest), group.shape[1]
    rest = some_rows(rest, max(2048, 8 * p))
    leading = principal_scores(Whitening.of(rest, jointly=False)(rest))
    has_modes = p > 1 and _has_modes(leading, share)
    jointly = can_whiten(rest) and not has_modes
    whitening = Whitening.of(rest, jointly, _THINNEST_AXIS)
    # Any new row looks long to a covariance from few rows.
    group, rest = whitening(group) * np.sqrt(1 - jointly * p / len(rest)), whitening(rest)
    least = widths(leading)[0] if has_modes else _LEAST_WIDTH
    low, high = np.quantile(lengths(rest), ENDS)
    around = (lengths(group) - high) / max(np.median(widths(rest)), high - low, least)

    total = group.sum(axis=0)
    # A row has no say in the direction that it is measured along.
    others = total - group
    reach = np.einsum("ij,ij->i", group, others) / lengths(others).clip(THINNEST)
    low, high = np.quantile(rest @ total / max(np.linalg.norm(total), THINNEST), ENDS)
    return around, (reach - high) / max(high - low, least)


def widths(points: Array) -> Array:
    """Of each column."""
    return np.asarray(np.ptp(np.quantile(points, ENDS, axis=0), axis=0))


def _has_modes(axes: Array, share: float) -> bool:
    """Whether some axis has a valley from both sides, which a skewed law has from one only."""
    n = len(axes)
    for ordered in np.sort(axes, axis=0).T:
        mirrored = valleys(-ordered[::-1], n)
        for valley in valleys(ordered, n):
            smaller = min(valley.above, n - valley.above) / n
            if 1 / _LIKE_SIZES <= smaller / share <= _LIKE_SIZES and any(
                n - other.flank.stop < valley.flank.stop
                and valley.flank.start < n - other.flank.start
                for other in mirrored
            ):
                return True
    return False
