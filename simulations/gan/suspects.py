"""Which rows look like outliers, and the number of blocks that withstands them.

A far value is not suspect if it merely continues a heavy tail. The count sets K and the frame; no
row is ever removed from training.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from simulations.validation import Array

Mask = NDArray[np.bool_]

_FEWEST_BLOCKS = 5
_CENTRAL_TRIM = 0.1
_MOST_TRIM = 0.4
_FENCE = 3.0
_FALSE_ALARM = 1e-2
_SHORT_TAIL = 64
_TAIL_DRIFT = 2
_TAIL_INDICES = 0.1, 1.0
_FEWEST_INNER_RANKS = 32
_ERROR_CODE_RATIO = 100
_MOST_ERROR_CODES = 0.025


def auto_blocks(suspects: int, n: int) -> int:
    """Three to four times n_o, on a ladder of powers of √2 so that like samples share one K."""
    blocks = 4 * suspects + 1
    if suspects > 6:
        blocks = 3 * math.ceil(2 ** (math.ceil(2 * math.log2(suspects)) / 2)) + 1
    return max(min(_FEWEST_BLOCKS, n // 3), min(blocks, max(2 * suspects + 1, n // 2), n))


def suspect_rows(points: Array, blocks: int = 1) -> Mask:
    """Rows that stand apart in some column, or that are unusual in many columns at once.

    A group of up to a tenth of the rows can be suspect, or √n, or as many as K blocks withstand.
    """
    n, p = points.shape
    trim = max(int(_CENTRAL_TRIM * n), _withstood(n, blocks), min(math.isqrt(n), n // 4))
    suspects = np.zeros(n, dtype=bool)
    for column in points.T:
        suspects |= _stands_apart(column, trim)
    if p > 1:
        scores = special.ndtri((stats.rankdata(points, axis=0) - 0.5) / n)
        suspects |= _stands_apart(np.linalg.norm(scores, axis=1), trim)
    if 2 * suspects.sum() >= n:
        raise ValueError(
            f"{suspects.sum()} of the {n} rows have an outlying value in some column, and a median "
            "withstands fewer than half; mend those cells, or fit fewer columns"
        )
    return suspects


def far_values(points: Array, blocks: int = 1) -> Mask:
    """Values more than three central ranges beyond their column's central range.

    That range leaves out a tenth of the points at each end, or as many as K blocks withstand if
    that is more, up to two fifths.
    """
    n = len(points)

    def trimmed_range(count: int) -> Array:
        ends = [count, n - 1 - count]
        return np.partition(points, ends, axis=0)[ends]

    central = trimmed_range(max(int(_CENTRAL_TRIM * n), _withstood(n, blocks)))
    # A column that is constant in its centre, such as a rare indicator, needs a wider look.
    low, high = np.where(central[1] > central[0], central, trimmed_range(_withstood(n, blocks)))
    with np.errstate(over="ignore"):
        reach = _FENCE * (high - low)
        return np.asarray((points < low - reach) | (points > high + reach))


def _withstood(n: int, blocks: int) -> int:
    return min((blocks - 1) // 2, int(_MOST_TRIM * n), max(n - 2, 0) // 2)


def _stands_apart(values: Array, trim: int) -> Mask:
    halves = values / 2  # Their differences cannot overflow.
    ordered = np.sort(halves)
    middle, apart = ordered[len(values) // 2], np.zeros(len(values), dtype=bool)
    if 2 * (halves == middle).sum() > len(values):
        # A column that is mostly one value, such as a rare indicator, has a scale in the rest.
        trim = min(trim, max((halves < middle).sum(), (halves > middle).sum()) // 2)
        apart = _is_error_code(np.abs(halves - middle))
    low, high = -_upper_fence(-ordered[::-1], trim), _upper_fence(ordered, trim)
    return apart | (halves < low) | (halves > high)


def _is_error_code(distances: Array) -> Mask:
    """A small, tight group that is a hundred times as far from the mode as all else, or as 1 is."""
    group = distances > distances.max() / 2
    nearer = distances.max(where=~group, initial=0) or 0.5
    is_small = group.sum() <= max(math.sqrt(len(distances)), _MOST_ERROR_CODES * len(distances))
    return np.asarray(group & is_small & (distances.max() / _ERROR_CODE_RATIO > nearer))


def _upper_fence(ordered: Array, trim: int) -> float:
    """The value above which a sorted column is both far and out of keeping with its own tail."""
    heights = (ordered[trim:] - ordered[trim])[::-1]
    near = float(ordered[-1 - trim]) + _FENCE * float(heights[trim])
    if ordered[-1] <= near:
        return math.inf
    heights = heights[heights > 0][: max(len(ordered) // 3, trim + 2) + 1]
    logs, apart = np.log(_spread_ties(heights)), 0
    while found := _tail_break(logs[apart:], trim - apart):
        apart += found
    return max(near, float(ordered[-1 - apart]))


def _spread_ties(heights: Array) -> Array:
    """Descending heights, with rounded ones spread evenly over the step of their rounding."""
    values, first, counts = np.unique(-heights, return_index=True, return_counts=True)
    step = np.diff(values, append=0).min()
    places = (np.arange(len(heights)) - np.repeat(first, counts) + 0.5) / np.repeat(counts, counts)
    return np.asarray(heights + step * (0.5 - places))


def _tail_break(logs: Array, most: int) -> int:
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
    excess = sums[ranks - 1] / (_TAIL_DRIFT * index) - special.gammainccinv(ranks, _FALSE_ALARM)
    if len(logs) <= _SHORT_TAIL:
        # A tight group has one wide spacing and some tiny ones, which a sum of so few would hide.
        alone = spacings[ranks - 1] / (_TAIL_DRIFT * index) + math.log(_FALSE_ALARM)
        excess = np.maximum(excess, alone)
    # Outliers inflate the ranks below them too, so the break is put at the widest spacing.
    return 1 + int(spacings[: excess.argmax() + 1].argmax()) if (excess > 0).any() else 0
