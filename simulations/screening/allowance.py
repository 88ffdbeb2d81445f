"""What else is set aside once the user has said how many outliers there may be."""

import itertools
import math

import numpy as np

from simulations.screening.breaks import Valley, valleys
from simulations.screening.columns import Rows
from simulations.screening.groups import ENDS, widths
from simulations.screening.views import (
    THINNEST,
    lengths,
    neighbour_distances,
    projections,
    radii,
    some_rows,
    whitened_by_core,
)
from simulations.validation import Array

_FENCE_RATIO = 5
_OUTER_SHARE = 0.1
_CLUMP_DENSITY = 1.5
_TIGHT = 0.08
_OUTER_MULTIPLE, _SEEDS = 5, 48
_FEWEST_WALLED, _LEAST_WALL, _WALL_EVIDENCE = 4, math.log(2), 12.0


def fits(size: float, allowance: int) -> bool:
    """A group takes in a few clean rows with it, and so may be a little larger than allowed."""
    return allowance > 0 and size <= 1.25 * allowance + 2


def isolated_rows(
    points: Array, indicators: list[Array], allowance: int, fence: float
) -> tuple[Rows, Array]:
    """The rows that are far more isolated than any clean row need be, and every row's isolation.

    The `allowance` most isolated rows are left out of the yardstick, so no gap is needed.
    `fence` is the margin, in widths. `indicators` are further columns, which are not whitened.
    """
    n = len(points)
    whitened = whitened_by_core(points, n - max(allowance, n // 4))
    scores = neighbour_distances(np.column_stack([whitened, *indicators]), allowance)
    rest, suspects = np.split(np.argpartition(scores, n - allowance - 1), [n - allowance])
    usual = np.quantile(scores[rest], ENDS[1])
    width = np.median(widths(some_rows(whitened[rest])))
    reach = lengths(whitened)
    # In a hole, or beside a curve, a row can be isolated at a fraction of a width.
    is_inside = reach <= np.quantile(reach[rest], ENDS[1])
    in_hole = is_inside & (scores > _FENCE_RATIO * usual)
    is_isolated = in_hole | (scores > np.hypot(usual, fence * width))
    return suspects[is_isolated[suspects]], scores


def clumped_rows(points: Array, allowance: int) -> Rows:
    """The excess rows of the largest tight clump in the outer tenth of any view, if it fits."""
    if len(walled := _walled_rows(points, allowance)):
        return walled
    n = len(points)
    most = min(allowance + int(_OUTER_SHARE * n), n // 2)
    largest, members = 0, points[:0]
    for scores in itertools.chain(points.T, -points.T, radii(points), projections(points, most)):
        ordered = np.sort(scores)
        for valley in valleys(ordered, most):
            excess, low, high = _clump(ordered, valley)
            if excess > largest and fits(excess, allowance):
                inside = (low <= scores) & (scores <= high)
                # A broad bump in the bulk is a mode.
                if np.ptp(np.quantile(scores[inside], [0.25, 0.75])) < _TIGHT * widths(ordered):
                    largest, members = excess, points[inside]
    if not largest:
        return np.empty(0, np.intp)
    distances = lengths(points - np.median(members, axis=0))
    return np.argsort(distances, kind="stable")[: min(largest, allowance)]


def _walled_rows(points: Array, allowance: int) -> Rows:
    """The clearest ball of outer rows with empty space round it, which no one view need show.

    Where the density is even, the (c + 1)-th neighbour is r times as far as the c-th with a
    probability of at most r^-c.
    """
    outer = np.argsort(-lengths(points))[: _OUTER_MULTIPLE * allowance]
    clearest, rows = _WALL_EVIDENCE, outer[:0]
    for seed in outer[:: -(-len(outer) // _SEEDS)]:
        distances = lengths(points - points[seed])
        nearest = np.sort(np.partition(distances, allowance)[: allowance + 1])[1:].clip(THINNEST)
        steps = np.diff(np.log(nearest))
        evidence = np.arange(1, allowance) * steps * (steps > _LEAST_WALL)
        if evidence[_FEWEST_WALLED - 2 :].max(initial=0) > clearest:
            last = _FEWEST_WALLED - 2 + evidence[_FEWEST_WALLED - 2 :].argmax()
            clearest, rows = evidence[last], np.flatnonzero(distances <= nearest[last])
    return rows


def _clump(ordered: Array, valley: Valley) -> tuple[int, float, float]:
    """The stretch with the most rows beyond what the valley's density explains, and how many."""
    flank = ordered[valley.flank]
    density = (len(flank) - 1) / (flank[-1] - flank[0])
    scores = ordered[valley.flank.start :]
    gain = np.arange(len(scores)) - _CLUMP_DENSITY * density * (scores - flank[-1])
    peak = (valley.peak.start + valley.peak.stop) // 2 - valley.flank.start
    first, last = gain[: peak + 1].argmin(), peak + gain[peak:].argmax()
    length = scores[last] - scores[first]
    beyond = np.searchsorted(scores, scores[last] + length, "right") - last - 1
    # In a tail the density falls about geometrically from one side of the clump to the other.
    return round(last - first + 1 - np.sqrt(density * length * beyond)), scores[first], scores[last]
