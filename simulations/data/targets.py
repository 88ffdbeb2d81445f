"""Target laws on [0,1]^p."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from simulations.data.beta import beta_quantiles
from simulations.data.sobol import sobol_points
from simulations.validation import (
    Array,
    Seed,
    as_finite,
    as_points,
    random_generator,
    whole_number,
)


@runtime_checkable
class Target(Protocol):
    """A law on [0,1]^p. If it also has `sobol(n, random_state)`, errors are measured with that."""

    @property
    def p(self) -> int: ...

    def sample(self, n: int, random_state: np.random.Generator, /) -> Array: ...


@dataclass(frozen=True)
class TransformTarget(ABC):
    """A target given by an exact map from the uniform law on the cube, and its density."""

    p: int

    def __post_init__(self) -> None:
        whole_number("p", self.p)

    @abstractmethod
    def transform(self, uniform: Array) -> Array:
        """Map uniform points (n, p) to points of the target."""

    @abstractmethod
    def density_in_cube(self, points: Array) -> Array:
        """The density at points (n, p) that lie in the cube."""

    def sample(self, n: int, random_state: Seed = None) -> Array:
        """`n` independent points, shape (n, p)."""
        uniform = random_generator(random_state).random((whole_number("n", n), self.p))
        return self.transform(uniform)

    def sobol(self, n: int, random_state: Seed = 0) -> Array:
        """`n` points that follow the target more evenly than independent ones do."""
        return self.transform(sobol_points(n, self.p, random_state))

    def density(self, points: ArrayLike) -> Array:
        """The density at each of the points (n, p); zero outside the cube."""
        given = as_points("points", points, self.p)
        clipped = given.clip(0, 1)
        return np.where((given == clipped).all(axis=1), self.density_in_cube(clipped), 0.0)


@dataclass(frozen=True)
class Uniform(TransformTarget):
    """The uniform law. Generators start there, so it says little about training."""

    def transform(self, uniform: Array) -> Array:
        return uniform

    def density_in_cube(self, points: Array) -> Array:
        return np.ones(len(points))


@dataclass(frozen=True)
class BetaMixture(TransformTarget):
    """A mixture of products of Beta laws.

    `weights` has one entry per component, and is normalised. `alphas` and `betas` have one entry
    per component, either a number or one number per coordinate.
    """

    weights: ArrayLike = (0.7, 0.3)
    alphas: ArrayLike = (3, 9)
    betas: ArrayLike = (10, 5)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._components()

    def transform(self, uniform: Array) -> Array:
        weights, alphas, betas = self._components()
        # The first coordinate picks the component and is then stretched back over [0, 1], which
        # keeps Sobol points even within each component.
        starts = np.cumsum(weights) - weights
        component = np.searchsorted(starts, uniform[:, 0], side="right") - 1
        levels = uniform.copy()
        levels[:, 0] = ((uniform[:, 0] - starts[component]) / weights[component]).clip(0, 1)
        return beta_quantiles(alphas, betas, component, levels)

    def density_in_cube(self, points: Array) -> Array:
        weights, alphas, betas = self._components()
        return np.asarray(np.prod(stats.beta.pdf(points[:, None], alphas, betas), axis=2) @ weights)

    def _components(self) -> tuple[Array, Array, Array]:
        weights = as_finite("weights", self.weights)
        if weights.ndim != 1 or weights.min() <= 0:
            raise ValueError(f"weights must be a list of positive numbers, got {self.weights!r}")
        return (
            weights / weights.sum(),
            self._shape_table("alphas", self.alphas, len(weights)),
            self._shape_table("betas", self.betas, len(weights)),
        )

    def _shape_table(self, name: str, values: ArrayLike, components: int) -> Array:
        table = as_points(name, values)
        if table.shape not in ((components, 1), (components, self.p)) or table.min() <= 0:
            raise ValueError(
                f"{name} must be positive, of shape ({components},) or ({components}, {self.p}), "
                f"got {values!r}"
            )
        return np.broadcast_to(table, (components, self.p))
