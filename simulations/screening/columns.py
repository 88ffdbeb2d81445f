"""Columns on one scale and without ties, so that units and rounding do not look like gaps."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simulations.validation import Array, Mask

Rows = NDArray[np.intp]

# Sums of squares must stay finite, even after whitening.
_FARTHEST = 1e100
_CODE_RATIO, _FEWEST_FOR_A_RANGE = 6, 5
_LONE_CODE_RATIO, _LONE_CODE_SPREAD, _MOST_LONE_CODES = 100, 12, 0.025
_STEP_GROWTH = 2.5


def mask_of(rows: Rows, n: int) -> Mask:
    mask = np.zeros(n, dtype=bool)
    mask[rows] = True
    return mask


@dataclass(frozen=True)
class Exceptions:
    """The rows that differ, in a column that is mostly one value, and by how much."""

    rows: Rows
    offsets: Array

    def codes(self, n: int) -> Iterator[tuple[Rows, float]]:
        """The groups, such as 99 beside 0 and 1, that lie five ranges past all nearer values."""
        order = np.argsort(np.abs(self.offsets))
        distances = np.abs(self.offsets)[order]
        nearer = np.r_[0.5, distances[:-1]]  # Offsets are halved, so this is 1.
        with np.errstate(over="ignore"):
            ratios = distances / nearer
        for cut in np.flatnonzero(ratios >= _CODE_RATIO):
            # With too few nearer values for a range, a rare 1 is data and a rare 9999 is not.
            is_lone_code = (
                ratios[cut] > _LONE_CODE_RATIO
                and len(order) - cut <= max(math.sqrt(n), _MOST_LONE_CODES * n)
                and distances[-1] / _LONE_CODE_SPREAD < distances[cut]
            )
            if cut >= _FEWEST_FOR_A_RANGE or is_lone_code:
                yield self.rows[order[cut:]], float(ratios[cut] - 1)

    def as_column(self, n: int) -> Array:
        """With a usual exception two units from the mode, as if the column were standardised."""
        column = np.zeros(n)
        usual = np.quantile(np.abs(self.offsets), 0.5, method="lower")
        column[self.rows] = 2 * self.offsets.clip(-usual, usual) / usual
        return column


def standardise(points: Array) -> tuple[Array, list[Exceptions]]:
    """The columns that vary, standardised; and the exceptions of those that mostly do not."""
    n, rng = len(points), np.random.default_rng(0)
    columns, exceptions = [], []
    for values in points.T:
        halves = values / 2  # Their differences cannot overflow.
        offsets = halves - np.partition(halves, n // 2)[n // 2]
        differing = np.flatnonzero(offsets)
        if 2 * len(differing) >= n:
            columns.append(_standardised(offsets, rng))
        elif len(differing):
            exceptions.append(Exceptions(differing, offsets[differing]))
    return np.array(columns).reshape(-1, n).T, exceptions


def _standardised(offsets: Array, rng: np.random.Generator) -> Array:
    n = len(offsets)
    scale = np.partition(np.abs(offsets), n // 2)[n // 2] or np.abs(offsets[offsets != 0]).min()
    with np.errstate(over="ignore"):
        scores = (offsets / scale).clip(-_FARTHEST, _FARTHEST)
    levels = np.unique(scores)
    if len(levels) < n:
        # Rounded values are spread over the step of their rounding.
        scores += _steps(scores, levels) * rng.uniform(-0.5, 0.5, n)
    return np.asarray(scores)


def _steps(scores: Array, levels: Array) -> Array:
    gaps = np.diff(levels)
    usual = np.quantile(gaps, 0.25, method="lower")
    if len(levels) > math.sqrt(len(scores)):
        return np.asarray(usual)
    # A few levels may grow steadily apart, as dilutions do. The median is at 0.
    below, above = np.split(gaps, [int(np.searchsorted(levels, 0))])
    down, up = (np.minimum(g, _STEP_GROWTH * np.r_[usual, g][:-1]) for g in (below[::-1], above))
    return np.asarray(np.r_[down[::-1], usual, up].clip(usual)[np.searchsorted(levels, scores)])
