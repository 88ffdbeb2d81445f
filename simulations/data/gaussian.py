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
    """A Gaussian target, as in Gao's talk.

    It does not lie in the unit cube. So a study of it has `b=()`, and measures the errors of
    estimated parameters.

    Parameters
    ----------
    p : int
        The dimension.
    location : float or array_like of shape (p,), default 0
        The mean. A number is used for every coordinate.
    covariance : float or array_like of shape (p, p), default 1
        A positive definite matrix. A number stands for that multiple of the identity.
    """

    p: int
    location: ArrayLike = 0.0
    covariance: ArrayLike = 1.0

    def __post_init__(self) -> None:
        check_memory(f"a covariance of p = {self.p}", 40 * whole_number("p", self.p) ** 2)
        self.moments()

    def moments(self) -> tuple[Array, Array]:
        """Give the true parameters as full arrays.

        Returns
        -------
        location : ndarray of shape (p,)
            The mean.
        covariance : ndarray of shape (p, p)
            The covariance.
        """
        return as_vector("location", self.location, self.p), as_covariance(
            "covariance", self.covariance, self.p
        )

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
        location, covariance = self.moments()
        standard = random_generator(random_state).standard_normal((whole_number("n", n), self.p))
        return location + standard @ np.linalg.cholesky(covariance).T

    def __str__(self) -> str:
        if np.ndim(self.location) or np.ndim(self.covariance):
            return "a Gaussian"
        return f"N({self.location:g}, {'' if self.covariance == 1 else f'{self.covariance:g} '}I)"


@dataclass(frozen=True, eq=False)
class LinearModel:
    """A regression target: rows (x, y), with x ~ N(0, I) and y ~ N(coef @ x, noise² I).

    A study hands x and y to a regressor as two arrays.

    Parameters
    ----------
    features : int
        The length of x.
    responses : int, default 1
        The length of y.
    coef : float or array_like of shape (responses, features), default 1
        The true coefficients. A number is used for all of them.
    noise : float, default 1
        The standard deviation of each response's error.

    Attributes
    ----------
    p : int
        The length of a row, `features` + `responses`.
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
        """Give the true coefficients as a full matrix.

        Returns
        -------
        ndarray of shape (responses, features)
            A read-only array.
        """
        return np.broadcast_to(as_finite("coef", self.coef), (self.responses, self.features))

    def sample(self, n: int, random_state: Seed = None) -> Array:
        """Draw independent rows.

        Parameters
        ----------
        n : int
            The number of rows.
        random_state : int or numpy.random.Generator, optional
            The source of randomness. By default each call differs.

        Returns
        -------
        ndarray of shape (n, features + responses)
            The features, and then the responses.
        """
        rows = random_generator(random_state).standard_normal((whole_number("n", n), self.p))
        x, errors = rows[:, : self.features], rows[:, self.features :]
        return np.hstack([x, x @ self.coefficients().T + self.noise * errors])

    def __str__(self) -> str:
        return f"a linear model of {self.features} features and {self.responses} response(s)"
