"""Columns on one scale and without ties, so that units and rounding do not look like gaps."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simulations.validation import Array, Mask

Rows = NDArray[np.intp]

# Sums of squares must stay finite, even after whitening.
_FARTHEST = 1e100
_ERROR_CODE_RATIO = 100
_MOST_ERROR_CODES = 0.025


@dataclass(frozen=True)
class Exceptions:
    """The rows that differ, in a column that is mostly one value, and by how much."""

    rows: Rows
    offsets: Array

    def error_codes(self, n: int) -> Mask:
        """A small, tight group a hundred times as far from the mode as all else, or as 1 is.

        So a rare 1 is an indicator, and a rare 9999 is not.
        """
        distances = np.abs(self.offsets)
        group = distances > distances.max() / 2
        nearer = distances.max(where=~group, initial=0) or 0.5
        is_small = group.sum() <= max(math.sqrt(n), _MOST_ERROR_CODES * n)
        return np.asarray(group & is_small & (distances.max() / _ERROR_CODE_RATIO > nearer))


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
    steps = np.diff(np.sort(scores))
    if not steps.all():
        # Rounded values are spread over the step of their rounding.
        step = np.quantile(steps[steps > 0], 0.5, method="lower")
        scores += step * rng.uniform(-0.5, 0.5, n)
    return np.asarray(scores)
