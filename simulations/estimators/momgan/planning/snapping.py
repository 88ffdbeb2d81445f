"""What every row of a column obeys, and so every generated row should: a sign, whole numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from simulations.validation import Array, Mask


@dataclass(frozen=True)
class Snapping:
    """For each column, what replaces a value of the wrong sign (NaN if either will do)."""

    positive: Array
    negative: Array
    whole: Mask

    @classmethod
    def of(cls, points: Array) -> Self:
        whole = (points == np.rint(points)).all(axis=0)

        def stand_in(least: Array) -> Array:
            # Zero only where the data have it, so that a logarithm of the sample stays finite.
            return np.where(least >= 0, np.where(whole, np.ceil(least / 2), least / 2), np.nan)

        return cls(stand_in(points.min(axis=0)), -stand_in(-points.max(axis=0)), whole)

    @classmethod
    def none(cls, p: int) -> Self:
        return cls(np.full(p, np.nan), np.full(p, np.nan), np.zeros(p, dtype=bool))

    def apply(self, points: Array) -> Array:
        """Changes `points` in place."""
        for column, positive, negative, whole in zip(
            points.T, self.positive, self.negative, self.whole, strict=True
        ):
            if whole:
                np.rint(column, out=column)
                column += 0.0  # Not -0.
            if positive >= 0:
                column[column <= 0] = positive
            if negative <= 0:
                column[column >= 0] = negative + 0.0
        return points

    def inside(self, low: Array, high: Array) -> tuple[Array, Array]:
        """The part of a box that rounding does not leave."""
        return np.where(self.whole, np.ceil(low), low), np.where(self.whole, np.floor(high), high)
