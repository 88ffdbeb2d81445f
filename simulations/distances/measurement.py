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
    """A measured distance, with a bracket for the error of the measurement.

    Attributes
    ----------
    value : float
        The distance. It is NaN unless the status is "ok".
    low, high : float
        The ends of the bracket. Against a target they allow for sampling noise, which is estimated,
        so they are not proved bounds.
    status : {"ok", "unresolved", "diverged"}
        It is "unresolved" if the bracket is too wide for a value, as when the distance is too small
        to measure. Only the bracket then counts. It is "diverged" if the generator gave NaN or
        infinity.
    """

    value: float
    low: float
    high: float
    status: Status = "ok"

    @classmethod
    def diverged(cls) -> Measurement:
        """Make the measurement of a generator that gave NaN or infinity.

        Returns
        -------
        Measurement
            Its status is "diverged", and all its numbers are NaN.
        """
        return cls(math.nan, math.nan, math.nan, "diverged")

    @classmethod
    def bracketed(cls, estimate: float, low: float, high: float, widest: float) -> Measurement:
        """Make a measurement that has a value only if its bracket is narrow enough.

        Parameters
        ----------
        estimate : float
            The best guess. It is moved into the bracket if it lies outside.
        low, high : float
            The ends of the bracket. A negative lower end becomes zero.
        widest : float
            The largest ratio of the upper end to the lower that counts as resolved.

        Returns
        -------
        Measurement
            Its status is "ok" or "unresolved".
        """
        low, high = max(float(min(low, high)), 0.0), float(max(low, high))
        if high <= widest * low:
            return cls(min(max(float(estimate), low), high), low, high)
        return cls(math.nan, low, high, "unresolved")
