"""Where outliers land. Each law is called as `noise(count, p, rng)` and gives shape (count, p)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simulations.validation import Array, positive_number, real_number

Noise = Callable[[int, int, np.random.Generator], Array]


@dataclass(frozen=True)
class FarCluster:
    """Outliers in a Gaussian cluster on the main diagonal, far from the unit cube.

    Parameters
    ----------
    distance : float, default 1000
        From the centre of the cube to the centre of the cluster, whatever the dimension.
    spread : float, default 0.05
        The standard deviation of each coordinate. At 0 the cluster is one point.
    """

    distance: float = 1000.0
    spread: float = 0.05

    def __post_init__(self) -> None:
        real_number("distance", self.distance, 0)
        real_number("spread", self.spread, 0)

    def __call__(self, count: int, p: int, rng: np.random.Generator) -> Array:
        return rng.normal(0.5 + self.distance / np.sqrt(p), self.spread, (count, p))


@dataclass(frozen=True)
class GaussianCluster:
    """Outliers in a Gaussian cluster on the main diagonal, for a target centred on the origin.

    Parameters
    ----------
    distance : float
        From the origin to the centre of the cluster, whatever the dimension.
    spread : float, default 1
        The standard deviation of each coordinate. At 0 the cluster is one point.
    """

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
    """Outliers inside the unit cube, uniform on a small cube at the corner (1, ..., 1).

    Parameters
    ----------
    size : float, default 0.02
        The side of the small cube, from 0 to 1.
    """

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
    """Outliers with independent Gaussian coordinates.

    Parameters
    ----------
    location : float, default 0.5
        The mean of each coordinate.
    scale : float, default 1
        Its standard deviation.
    """

    def __call__(self, count: int, p: int, rng: np.random.Generator) -> Array:
        return rng.normal(self.location, self.scale, (count, p))


@dataclass(frozen=True)
class CauchyNoise(_LocationScale):
    """Outliers with independent Cauchy coordinates, which have no mean.

    Parameters
    ----------
    location : float, default 0.5
        The median of each coordinate.
    scale : float, default 1
        Half its interquartile range.
    """

    def __call__(self, count: int, p: int, rng: np.random.Generator) -> Array:
        return self.location + self.scale * rng.standard_cauchy((count, p))


@dataclass(frozen=True)
class ParetoNoise:
    """Outliers with independent Pareto coordinates: P(x > t) = (scale / t)^shape for t ≥ scale.

    Parameters
    ----------
    shape : float, default 2
        The tail index. The smaller it is, the heavier the tail.
    scale : float, default 1
        The least value of a coordinate.
    """

    shape: float = 2.0
    scale: float = 1.0

    def __post_init__(self) -> None:
        positive_number("shape", self.shape)
        positive_number("scale", self.scale)

    def __call__(self, count: int, p: int, rng: np.random.Generator) -> Array:
        # numpy's `pareto` starts at 0, not at 1.
        return self.scale * (1 + rng.pareto(self.shape, (count, p)))
