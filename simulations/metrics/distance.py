"""The distance that the theorem is about, as a metric. `protocol` explains its hooks."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from simulations.distances.against_target.errors import (
    MAX_TRANSPORTED_SAMPLE,
    HolderError,
    SurrogateError,
    W1Error,
    check_resolution,
)
from simulations.distances.against_target.sampling import checked_target_points
from simulations.distances.holder.point_sets import has_holder_distance
from simulations.distances.measurement import Measurement
from simulations.validation import Array, positive_number


@dataclass(frozen=True)
class Distance:
    """The distance that the rate for `b` is about: W1 for b = 1, and else the Hölder IPM.

    Where that cannot be computed it is the spline surrogate, and says so in its name.
    """

    b: float = 1.0
    resolution: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "b", positive_number("b", self.b))
        object.__setattr__(self, "resolution", check_resolution(self.resolution))

    def __str__(self) -> str:
        return self.label_at(1)

    def label_at(self, p: int) -> str:
        kind = "Spline surrogate" if self.is_surrogate_at(p) else "Hölder IPM"
        return "W1" if self.b == 1 else f"{kind} (b={self.b:g})"

    def is_surrogate_at(self, p: int) -> bool:
        return self.b != 1 and not has_holder_distance(self.b, p)

    def is_refined_at(self, p: int) -> bool:
        return self.b == 1 and p <= 2

    def prepare_against(self, target: Any) -> Callable[[Any], Measurement]:
        if self.b == 1:
            return W1Error(target, self.resolution)
        kind = SurrogateError if self.is_surrogate_at(target.p) else HolderError
        return kind(target, self.b, self.resolution)

    def check_suits(self, method: object, target: Any) -> None:
        if not hasattr(method, "sample"):
            raise ValueError(
                "the method needs `sample(count)` for the distances; without them, give b=() and "
                "metrics such as LocationError()"
            )
        self.prepare_against(target)  # This draws nothing yet, and refuses too large a p.

    def check_sample(self, points: Array) -> None:
        checked_target_points(points, len(points), points.shape[1])

    def largest_sample(self, p: int) -> float:
        is_transport = self.b < 1 or (self.b == 1 and p > 2)
        return MAX_TRANSPORTED_SAMPLE if is_transport else math.inf
