"""Where outliers land. Each law is called as `noise(count, p, rng)` and gives shape (count, p)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simulations.validation import Array, positive_number, real_number

Noise = Callable[[int, int, np.random.Generator], Array]


@dataclass(frozen=True)
class FarCluster:
    """A Gaussian cluster on the main diagonal, `distance` from the centre of the cube."""

    distance: float = 1000.0
    spread: float = 0.05

    def __post_init__(self) -> None:
        real_number("distance", self.distance, 0)
        real_number("spread", self.spread, 0)

    def __call__(self, count: int, p: int, rng: np.random.Generator) -> Array:
        return rng.normal(0.5 + self.distance / np.sqrt(p), self.spread, (count, p))


@dataclass(frozen=True)
class GaussianCluster:
    """N(μ, spread² I), with μ on the main diagonal, `distance` from the origin whatever p is."""

    distance: float
    spread: float = 1.0

    def __post_init__(self) -> None:
        real_number("distance", self.distance, 0)
        real_number("spread", self.spread, 0)

    def __call__(self, count: int, p: int, rng: np.random.Generator) -> Array:
        return rng.normal(self.distance / np.sqrt(p), self.spread, (count, p))

    def __str__(self) -> str:
        kind = f"a cluster of spread {self.spread:g}" if self.spread else "a point mass"
        return f"{kind} at distance {self.distance:g}"


@dataclass(frozen=True)
class Corner:
    """Uniform on the small cube of side `size` at the corner (1, ..., 1)."""

    size: float = 0.02

    def __post_init__(self) -> None:
        real_number("size", self.size, 0, 1)

    def __call__(self, count: int, p: int, rng: np.random.Generator) -> Array:
        return 1 - self.size * rng.random((count, p))


@dataclass(frozen=True)
class _LocationScale:
    location: float = 0.5
    scale: float = 1.0

    def __post_init__(self) -> None:
        real_number("location", self.location)
        positive_number("scale", self.scale)


@dataclass(frozen=True)
class GaussianNoise(_LocationScale):
    """Independent Gaussian coordinates."""

    def __call__(self, count: int, p: int, rng: np.random.Generator) -> Array:
        return rng.normal(self.location, self.scale, (count, p))


@dataclass(frozen=True)
class CauchyNoise(_LocationScale):
    """Independent Cauchy coordinates."""

    def __call__(self, count: int, p: int, rng: np.random.Generator) -> Array:
        return self.location + self.scale * rng.standard_cauchy((count, p))


@dataclass(frozen=True)
class ParetoNoise:
    """Independent coordinates with P(x > t) = (scale / t)^shape for t ≥ scale."""

    shape: float = 2.0
    scale: float = 1.0

    def __post_init__(self) -> None:
        positive_number("shape", self.shape)
        positive_number("scale", self.scale)

    def __call__(self, count: int, p: int, rng: np.random.Generator) -> Array:
        # numpy's `pareto` starts at 0, not at 1.
        return self.scale * (1 + rng.pareto(self.shape, (count, p)))
