"""What a study measures on each fitted generator."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from simulations.distances.error import Measurement, W1Error
from simulations.validation import Array, real_number


class Metric(Protocol):
    """An error of a generator. With an attribute `b`, its slope is judged against that b's rate."""

    def __call__(
        self, generator: Any, target: Any, rng: np.random.Generator, /
    ) -> float | Measurement: ...


@dataclass(frozen=True)
class Distance:
    """The distance that the rate for `b` is about."""

    b: float = 1.0
    resolution: float = 1.0

    def __post_init__(self) -> None:
        if self.b != 1:
            raise ValueError(f"errors are measured in W1, so b must be 1, got {self.b!r}")
        object.__setattr__(self, "b", float(self.b))
        object.__setattr__(self, "resolution", real_number("resolution", self.resolution, 1, 16))

    def __str__(self) -> str:
        return "W1"

    def against(self, target: Any) -> W1Error:
        return W1Error(target, self.resolution)


class EmpiricalLaw:
    """A sample, as a generator. `numpy.asarray` gives its points."""

    def __init__(self, points: Array, random_state: int) -> None:
        self._points, self._rng = points, np.random.default_rng(random_state)

    def sample(self, count: int) -> Array:
        """The rows in a random order, each as often as the others."""
        return self._points[np.resize(self._rng.permutation(len(self._points)), count)]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self._points, dtype=dtype, copy=copy)
