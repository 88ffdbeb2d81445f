"""The spline surrogate: Σ_j 2^(-jb) Σ_k |∫ B_jk d(μ - ν)| over cubic B-splines on the unit cube."""

from collections.abc import Callable

import numpy as np

from simulations.compiled import compiled
from simulations.validation import Array

_MOST_SPLINES = 2**22
_MOST_LEVELS = 16
_NEGLIGIBLE = 1e-3


def _level_count(p: int) -> int:
    return sum((2**level + 3) ** p <= _MOST_SPLINES for level in range(_MOST_LEVELS))


def surrogate_sum(gaps: Callable[[int], Array], b: float, p: int) -> Array:
    """`gaps(level)` gives the sums over k, for the distance and for any others taken with it."""
    totals = gaps(0)
    for level in range(1, _level_count(p)):
        # No level's sum exceeds 2.
        if 2 * 2.0 ** (-level * b) / (1 - 2.0**-b) < _NEGLIGIBLE * totals[0]:
            break
        totals = totals + 2.0 ** (-level * b) * gaps(level)
    return totals


@compiled
def spline_moments(points: Array, masses: Array, level: int) -> Array:
    """Σ mass · B(point) for each of the (2^level + 3)^p splines that meet the cube."""
    p, size = points.shape[1], 2**level + 3
    moments, heights = np.zeros(size**p), np.empty(4)
    products, places = np.empty(4 ** (p - 1)), np.empty(4 ** (p - 1), np.int64)
    for row in range(len(points)):
        products[0], places[0], count = masses[row], 0, 1
        for k in range(p):
            # Past the cube the splines run out, and the points are lost to them.
            position = min(max(points[row, k] * 2**level, -3.0), float(size))
            cell = int(np.floor(position))
            first, t = min(max(cell, 0), size - 4), position - cell
            for step in range(4):
                heights[step] = _cubic(t + 3 + cell - first - step)
            if k < p - 1:
                for step in range(3, -1, -1):
                    for old in range(count):
                        products[step * count + old] = products[old] * heights[step]
                        places[step * count + old] = (places[old] + first + step) * size
                count *= 4
        for old in range(count):
            start, product = np.uint64(places[old] + first), products[old]
            for step in range(4):
                moments[start + np.uint64(step)] += product * heights[step]
    return moments


@compiled
def _cubic(t: float) -> float:
    """The cardinal cubic B-spline, which lives on [0, 4]."""
    distance = abs(t - 2)
    return (max(2 - distance, 0.0) ** 3 - 4 * max(1 - distance, 0.0) ** 3) / 6
