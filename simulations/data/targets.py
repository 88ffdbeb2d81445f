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
    """What a study asks of a true law. Any object with these members will do.

    To have distances measured against it, the law must lie in the unit cube [0, 1]^p. If it also
    has `sobol(n, random_state)`, they are measured with those more even points.

    Attributes
    ----------
    p : int
        The dimension.
    """

    @property
    def p(self) -> int: ...

    def sample(self, n: int, random_state: np.random.Generator, /) -> Array:
        """Draw independent points.

        Parameters
        ----------
        n : int
            The number of points.
        random_state : numpy.random.Generator
            The only source of randomness to use.

        Returns
        -------
        ndarray of shape (n, p)
            A point in each row.
        """


@dataclass(frozen=True)
class TransformTarget(ABC):
    """A base class for a target that is an exact map of the uniform law on the unit cube.

    A subclass writes `transform` and `density_in_cube`. It then has `sample`, `sobol` and
    `density`.

    Parameters
    ----------
    p : int
        The dimension.

    Examples
    --------
    >>> class Ramp(TransformTarget):
    ...     def transform(self, uniform):
    ...         return np.sqrt(uniform)
    ...
    ...     def density_in_cube(self, points):
    ...         return (2 * points).prod(axis=1)
    >>> Ramp(p=1).density([0.25, 2]).tolist()
    [0.5, 0.0]
    """

    p: int

    def __post_init__(self) -> None:
        whole_number("p", self.p)

    @abstractmethod
    def transform(self, uniform: Array) -> Array:
        """Map uniform points to points of the target.

        Parameters
        ----------
        uniform : ndarray of shape (n, p)
            Points of the unit cube.

        Returns
        -------
        ndarray of shape (n, p)
            Their images, which follow the target if the points are uniform.
        """

    @abstractmethod
    def density_in_cube(self, points: Array) -> Array:
        """Evaluate the density at points that are known to lie in the cube.

        Parameters
        ----------
        points : ndarray of shape (n, p)
            Points of the unit cube. They are not checked.

        Returns
        -------
        ndarray of shape (n,)
            The density at each.
        """

    def sample(self, n: int, random_state: Seed = None) -> Array:
        """Draw independent points.

        Parameters
        ----------
        n : int
            The number of points.
        random_state : int or numpy.random.Generator, optional
            The source of randomness. By default each call differs.

        Returns
        -------
        ndarray of shape (n, p)
            A point in each row.
        """
        uniform = random_generator(random_state).random((whole_number("n", n), self.p))
        return self.transform(uniform)

    def sobol(self, n: int, random_state: Seed = 0) -> Array:
        """Give points that follow the target more evenly than independent ones do.

        They are the images of scrambled Sobol points. Use them to stand for the law, not as data.

        Parameters
        ----------
        n : int
            The number of points.
        random_state : int or numpy.random.Generator, default 0
            Seeds the scrambling.

        Returns
        -------
        ndarray of shape (n, p)
            A point in each row.
        """
        return self.transform(sobol_points(n, self.p, random_state))

    def density(self, points: ArrayLike) -> Array:
        """Evaluate the density.

        Parameters
        ----------
        points : array_like of shape (n, p)
            Any finite points. For p = 1 a flat array will do.

        Returns
        -------
        ndarray of shape (n,)
            The density at each, which is zero outside the cube.
        """
        given = as_points("points", points, self.p)
        clipped = given.clip(0, 1)
        return np.where((given == clipped).all(axis=1), self.density_in_cube(clipped), 0.0)


@dataclass(frozen=True)
class Uniform(TransformTarget):
    """The uniform law on the unit cube. Generators start there, so it says little about training.

    Parameters
    ----------
    p : int
        The dimension.
    """

    def transform(self, uniform: Array) -> Array:
        return uniform

    def density_in_cube(self, points: Array) -> Array:
        return np.ones(len(points))


@dataclass(frozen=True)
class BetaMixture(TransformTarget):
    """A mixture on the unit cube, whose components have independent Beta coordinates.

    Parameters
    ----------
    p : int
        The dimension.
    weights : array_like of shape (k,), default (0.7, 0.3)
        The positive weights of the k components. They are normalised to sum to one.
    alphas : array_like of shape (k,) or (k, p), default (3, 9)
        Each component's first Beta parameter: one for all coordinates, or one for each.
    betas : array_like of shape (k,) or (k, p), default (10, 5)
        Each component's second Beta parameter, likewise.

    Examples
    --------
    >>> BetaMixture(p=1, weights=[1], alphas=[2], betas=[2]).density([0.5]).round(9).tolist()
    [1.5]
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
