"""A measured distance, with a bracket round it."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

Status = Literal["ok", "unresolved", "diverged"]
WIDEST = 1.5
"""An error is resolved if its bracket's upper end is at most this many times the lower."""


class Bracket(NamedTuple):
    estimate: float
    low: float
    high: float

    @classmethod
    def unknown(cls) -> Bracket:
        """Of a Hölder IPM, which is at most 2."""
        return cls(1.0, 0.0, 2.0)

    def is_within(self, tolerance: float) -> bool:
        return self.high - self.low <= tolerance * self.low


@dataclass(frozen=True)
class Measurement:
    """An error, and a bracket [low, high] around it.

    `status` is "ok"; "unresolved" if the error is too small to measure, so that only the bracket
    counts; or "diverged" if the generator gave NaN or infinity. Unless it is "ok", `value` is NaN.
    """

    value: float
    low: float
    high: float
    status: Status = "ok"

    @classmethod
    def diverged(cls) -> Measurement:
        return cls(math.nan, math.nan, math.nan, "diverged")

    @classmethod
    def bracketed(cls, estimate: float, low: float, high: float, widest: float) -> Measurement:
        """Resolved if the upper end is at most `widest` times the lower."""
        low, high = max(float(min(low, high)), 0.0), float(max(low, high))
        if high <= widest * low:
            return cls(min(max(float(estimate), low), high), low, high)
        return cls(math.nan, low, high, "unresolved")
