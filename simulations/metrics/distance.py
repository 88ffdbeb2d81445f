"""What a study measures on each fitted generator."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from simulations.distances.against_target.errors import (
    MAX_TRANSPORTED_SAMPLE,
    HolderError,
    SurrogateError,
    W1Error,
    check_resolution,
)
from simulations.distances.holder.point_sets import has_holder_distance
from simulations.distances.measurement import Measurement
from simulations.validation import Array, positive_number


class Metric(Protocol):
    """An error of a generator. With an attribute `b`, its slope is judged against that b's rate."""

    def __call__(
        self, generator: Any, target: Any, rng: np.random.Generator, /
    ) -> float | Measurement: ...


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
        return self.name_at(1)

    def name_at(self, p: int) -> str:
        kind = "Hölder IPM" if has_holder_distance(self.b, p) else "Spline surrogate"
        return "W1" if self.b == 1 else f"{kind} (b={self.b:g})"

    def against(self, target: Any) -> Callable[[Any], Measurement]:
        if self.b == 1:
            return W1Error(target, self.resolution)
        kind = HolderError if has_holder_distance(self.b, target.p) else SurrogateError
        return kind(target, self.b, self.resolution)

    def largest_sample(self, p: int) -> float:
        is_transport = self.b < 1 or (self.b == 1 and p > 2)
        return MAX_TRANSPORTED_SAMPLE if is_transport else math.inf


class EmpiricalLaw:
    """A sample, as a generator. `numpy.asarray` gives its points."""

    def __init__(self, points: Array, random_state: int) -> None:
        self._points, self._rng = points, np.random.default_rng(random_state)

    def sample(self, count: int) -> Array:
        """The rows in a random order, each as often as the others."""
        return self._points[np.resize(self._rng.permutation(len(self._points)), count)]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self._points, dtype=dtype, copy=copy)
