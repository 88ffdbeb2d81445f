"""Where the upper end of sorted scores breaks with the rest. A heavy tail is no break."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from simulations.validation import Array

_FALSE_ALARM = 1e-2
_SHORT_TAIL = 64
_TAIL_DRIFT = 2
_TAIL_INDICES = 0.1, 1.0
_FEWEST_INNER_RANKS = 32
_WIDE_GAP = 3
# Thousands of windows are tried, in each of many views.
_FALSE_VALLEY = 1e-6
FAINT = 5e-4
"""A level for valleys that count only if their group then proves to be distant."""
_DENSITY_DRIFT = 1.25
_FLANKS = 1 / 8, 1 / 4, 1 / 2, 1
_MOST_BEYOND = 12
_MOST_VALLEYS = 4


class Valley(NamedTuple):
    """A sparse stretch of scores with a denser one above it."""

    above: int
    """How many scores lie above its widest gap."""
    flank: slice
    peak: slice


def breaks(ordered: Array, most: int, level: float = _FALSE_VALLEY, views: int = 1) -> list[int]:
    """The sizes, up to `most`, of the top groups that a valley or a broken tail cuts off.

    Among many `views`, a lone gap has to be wider.
    """
    sizes = {valley.above for valley in valleys(ordered, most, level)}
    return sorted(size for size in sizes.union(_tail_breaks(ordered, most, views)) if size <= most)


def valleys(ordered: Array, most: int, level: float = _FALSE_VALLEY) -> list[Valley]:
    """Places among the top `most` scores where the density rises again, the clearest first.

    Where a density falls, however slowly, the mean spacing of a stretch over that of the next one
    out is at most F-distributed.
    """
    first, start, last, critical = _windows(len(ordered), most, level)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        evidence = (ordered[start] - ordered[first]) / (ordered[last] - ordered[start]) / critical
    left = np.flatnonzero(evidence > 1)
    found: list[Valley] = []
    while len(left) and len(found) < _MOST_VALLEYS:
        best = left[evidence[left].argmax()]
        flank, peak = slice(first[best], start[best] + 1), slice(start[best], last[best] + 1)
        cut = first[best] + 1 + np.diff(ordered[flank]).argmax()
        found.append(Valley(len(ordered) - int(cut), flank, peak))
        left = left[(last[left] < cut) | (first[left] >= start[best])]
    return found


@functools.lru_cache(maxsize=64)
def _windows(
    n: int, most: int, level: float
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp], Array]:
    """Each flank's first row, its peak's first and last, and their critical ratio of lengths."""
    parts = [np.empty((4, 0))]
    for size in np.unique(np.rint(2 ** np.arange(2, math.log2(max(most, 1)) + 0.01, 0.5))):
        starts = n - np.arange(size, min(most, _MOST_BEYOND * size) + 1, max(size // 8, 1))
        for flank in {max(int(share * size), 1) for share in _FLANKS}:
            ratio = 1 / special.betaincinv(size - 1, flank, level) - 1
            at = starts[starts >= flank]
            parts.append(np.stack([at - flank, at, at + size - 1, 0 * at + _DENSITY_DRIFT * ratio]))
    *rows, critical = np.concatenate(parts, axis=1)
    first, start, last = (row.astype(np.intp) for row in rows)
    return first, start, last, critical


def _tail_breaks(ordered: Array, most: int, views: int) -> list[int]:
    n = len(ordered)
    most = min(most, n // 4)
    heights = ordered[: -max(n // 3, most + 2) - 2 : -1] - ordered[n // 10]
    logs = np.log(heights[heights > 0])
    sizes, apart = [], 0
    while found := _tail_break(logs[apart:], most - apart, views):
        apart += found
        sizes.append(apart)
    return sizes


def _tail_break(logs: Array, most: int, views: int) -> int:
    """How many of the descending log-heights, up to `most`, break with those that follow.

    In a Pareto tail the spacings, times their ranks, are independent exponentials whose mean is
    the tail's index. In lighter tails they shrink outwards. No tail is taken to be heavier than
    Cauchy's, whose index is 1.
    """
    spacings = np.arange(1, len(logs)) * -np.diff(logs)
    sums = np.cumsum(spacings)
    ranks = np.arange(1, min(most + 1, len(sums)))
    ends = np.maximum(3 * ranks, ranks + _FEWEST_INNER_RANKS).clip(max=len(sums))
    index = ((sums[ends - 1] - sums[ranks - 1]) / (ends - ranks)).clip(*_TAIL_INDICES)
    # Wilson and Hilferty's cube is the Gamma quantile to within 0.2%, in a fraction of the time.
    critical = ranks * (1 - 1 / (9 * ranks) - special.ndtri(_FALSE_ALARM) / (3 * ranks**0.5)) ** 3
    excess = sums[ranks - 1] / (_TAIL_DRIFT * index) - critical
    # A tight group has one wide spacing and some tiny ones, which their sum would hide.
    alone = spacings[ranks - 1] / index
    is_wide = spacings[ranks - 1] > ranks * math.log(_WIDE_GAP)
    alone = np.where(is_wide, alone, alone / _TAIL_DRIFT * (len(logs) <= _SHORT_TAIL))
    excess = np.maximum(excess, alone + math.log(_FALSE_ALARM / views))
    # Outliers inflate the ranks below them too, so the break is put at the widest spacing.
    return 1 + int(spacings[: excess.argmax() + 1].argmax()) if (excess > 0).any() else 0
