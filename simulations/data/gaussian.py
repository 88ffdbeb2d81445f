"""The inliers of Gao's talk. They are not on the cube, so a study of them has `b=()`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from simulations.validation import (
    Array,
    Seed,
    as_covariance,
    as_finite,
    as_vector,
    check_memory,
    positive_number,
    random_generator,
    whole_number,
)


@dataclass(frozen=True, eq=False)
class Gaussian:
    """N(location, covariance). A number stands for it in each coordinate, or times the identity."""

    p: int
    location: ArrayLike = 0.0
    covariance: ArrayLike = 1.0

    def __post_init__(self) -> None:
        check_memory(f"a covariance of p = {self.p}", 40 * whole_number("p", self.p) ** 2)
        self.moments()

    def moments(self) -> tuple[Array, Array]:
        return as_vector("location", self.location, self.p), as_covariance(
            "covariance", self.covariance, self.p
        )

    def sample(self, n: int, random_state: Seed = None) -> Array:
        location, covariance = self.moments()
        standard = random_generator(random_state).standard_normal((whole_number("n", n), self.p))
        return location + standard @ np.linalg.cholesky(covariance).T

    def __str__(self) -> str:
        if np.ndim(self.location) or np.ndim(self.covariance):
            return "a Gaussian"
        return f"N({self.location:g}, {'' if self.covariance == 1 else f'{self.covariance:g} '}I)"


@dataclass(frozen=True, eq=False)
class LinearModel:
    """Rows (x, y), with x ~ N(0, I) and y ~ N(coef @ x, noise² I).

    `coef` is a number or has shape (responses, features). A study hands a regressor x and y apart.
    """

    features: int
    responses: int = 1
    coef: ArrayLike = 1.0
    noise: float = 1.0

    def __post_init__(self) -> None:
        shape = whole_number("responses", self.responses), whole_number("features", self.features)
        positive_number("noise", self.noise)
        if as_finite("coef", self.coef).shape not in ((), shape):
            raise ValueError(
                f"coef must be a number or have shape {shape}, got {np.shape(self.coef)}"
            )

    @property
    def p(self) -> int:
        return self.features + self.responses

    def coefficients(self) -> Array:
        return np.broadcast_to(as_finite("coef", self.coef), (self.responses, self.features))

    def sample(self, n: int, random_state: Seed = None) -> Array:
        rows = random_generator(random_state).standard_normal((whole_number("n", n), self.p))
        x, errors = rows[:, : self.features], rows[:, self.features :]
        return np.hstack([x, x @ self.coefficients().T + self.noise * errors])

    def __str__(self) -> str:
        return f"a linear model of {self.features} features and {self.responses} response(s)"
