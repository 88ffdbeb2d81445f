"""The box that holds the bulk of the data. Networks see it as [-1, 1]^p."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simulations.validation import Array, as_finite

_TRIMMED_SHARE = 0.1
_MOST_TRIMMED_SHARE = 0.4
_FENCE = 3.0
# Points further out are as far as single precision can square.
_WORKING_LIMIT = 1e9

Box = tuple[ArrayLike, ArrayLike]


@dataclass(frozen=True)
class Frame:
    low: Array
    high: Array

    @classmethod
    def from_support(cls, support: Box, p: int) -> "Frame":
        try:
            low, high = (np.broadcast_to(as_finite("support", end), p).copy() for end in support)
            if not (low < high).all():
                raise ValueError("empty box")
        except (TypeError, ValueError) as error:
            raise ValueError(
                "support must be None or (low, high) with low < high, each a finite number or one "
                f"per column ({p}), got {support!r}"
            ) from error
        return cls(low, high)

    @classmethod
    def around(cls, points: Array, blocks: int) -> "Frame":
        """The range of each column, far values aside. No point is removed or moved for it."""
        near = ~far_values(points, blocks)
        return cls(
            points.min(axis=0, where=near, initial=np.inf),
            points.max(axis=0, where=near, initial=-np.inf),
        )

    def to_working(self, points: Array) -> Array:
        half_width = self.high / 2 - self.low / 2
        with np.errstate(over="ignore"):
            working = (points - (self.low + half_width)) / np.where(half_width > 0, half_width, 1)
        return working.clip(-_WORKING_LIMIT, _WORKING_LIMIT)

    def from_working(self, working: Array) -> Array:
        half_width = self.high / 2 - self.low / 2
        return self.low + half_width + working * half_width


def far_values(points: Array, blocks: int = 1) -> NDArray[np.bool_]:
    """Values more than three central ranges beyond their column's central range.

    That range leaves out a tenth of the points at each end, or as many as K blocks withstand if
    that is more, up to two fifths.
    """
    n = len(points)
    withstood = min((blocks - 1) // 2, int(_MOST_TRIMMED_SHARE * n))

    def trimmed_range(count: int) -> Array:
        ends = [count, n - 1 - count]
        return np.partition(points, ends, axis=0)[ends]

    central = trimmed_range(max(int(_TRIMMED_SHARE * n), withstood))
    # A column that is constant in its centre, such as a rare indicator, needs a wider look.
    low, high = np.where(central[1] > central[0], central, trimmed_range(withstood))
    with np.errstate(over="ignore"):
        reach = _FENCE * (high - low)
        return np.asarray((points < low - reach) | (points > high + reach))
