"""The talk's losses, as metrics for a study. Each is squared unless `squared=False`."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from simulations.estimators.protocol import ask
from simulations.validation import Array, as_points, as_real, check_flag


@dataclass(frozen=True)
class _Loss:
    squared: bool = True
    _attribute: ClassVar[str]
    """Of a fitted estimator."""
    _order: ClassVar[int | None] = None
    """Of the norm."""

    def __post_init__(self) -> None:
        check_flag("squared", self.squared)

    def __call__(self, fitted: Any, target: Any, rng: object = None) -> float:
        """`fitted` is an estimator, or a sample, which stands for its own classical estimate."""
        try:
            truth = np.asarray(self._truth(target))
            if hasattr(fitted, "__array__"):
                sample = as_points("the sample", np.asarray(fitted), target.p)
                estimate = self._classical(sample, target)
            else:
                estimate = as_real(self._attribute, getattr(fitted, self._attribute))
        except AttributeError as missing:
            raise ValueError(f"{type(self).__name__} cannot be measured: {missing}") from None
        # One response's coefficients may be flat, and a single entry may be a number.
        if (1,) * (truth.ndim - estimate.ndim) + estimate.shape != truth.shape:
            raise ValueError(
                f"{type(self).__name__} needs {self._attribute} of shape {truth.shape}, got "
                f"{estimate.shape}"
            )
        if not np.isfinite(estimate).all():
            return math.nan
        error = float(np.linalg.norm(estimate - truth, self._order))
        return error * error if self.squared else error

    def check_suits(self, method: object, target: Any) -> None:
        """Raise a ValueError if this metric cannot measure the method against the target.

        Parameters
        ----------
        method : object
            An unfitted estimator.
        target : object
            A target of the study.
        """
        try:
            self._truth(target)
        except AttributeError as missing:
            raise ValueError(f"it needs a target with `{missing.name}()`, got {target}") from None
        estimated = ask(method, "estimated_attributes")
        # A subclass may add an estimate as a property.
        if estimated is None or hasattr(type(method), self._attribute):
            return
        if self._attribute not in estimated:
            names = " and ".join(f"`{name}`" for name in estimated) or "only a law to sample from"
            raise ValueError(
                f"it needs an estimate of `{self._attribute}`, got a {type(method).__name__} that "
                f"estimates {names}"
            )

    def _truth(self, target: Any) -> Any:
        raise NotImplementedError

    def _classical(self, sample: Array, target: Any) -> Array:
        raise NotImplementedError


@dataclass(frozen=True)
class LocationError(_Loss):
    """The error ‖θ̂ - θ‖ of a location, against a `Gaussian` target.

    The estimator's `location_` must have shape (p,). A clean sample stands for its mean.

    Parameters
    ----------
    squared : bool
        Whether to give the square of the norm, as the talk's rates do.

    Examples
    --------
    >>> from simulations import Gaussian, SampleMean
    >>> LocationError()(SampleMean().fit([[3, 4], [3, 4]]), Gaussian(2))
    25.0
    """

    _attribute: ClassVar = "location_"

    def _truth(self, target: Any) -> Any:
        return target.moments()[0]

    def _classical(self, sample: Array, target: Any) -> Array:
        return np.asarray(sample.mean(axis=0))


@dataclass(frozen=True)
class ScatterError(_Loss):
    """The operator norm of Σ̂ - Σ, against a `Gaussian` target.

    The estimator's `covariance_` must have shape (p, p). A clean sample stands for its covariance.

    Parameters
    ----------
    squared : bool
        Whether to give the square of the norm, as the talk's rates do.
    """

    _attribute: ClassVar = "covariance_"
    _order: ClassVar = 2

    def _truth(self, target: Any) -> Any:
        return target.moments()[1]

    def _classical(self, sample: Array, target: Any) -> Array:
        return np.asarray(np.cov(sample.T), np.float64)


@dataclass(frozen=True)
class RegressionError(_Loss):
    """The Frobenius norm of B̂ - B, against a `LinearModel`. Intercepts are left out.

    The estimator's `coef_` must have shape (responses, features), or (features,) for one response.
    A clean sample stands for its least-squares fit.

    Parameters
    ----------
    squared : bool
        Whether to give the square of the norm, as the talk's rates do.
    """

    _attribute: ClassVar = "coef_"

    def _truth(self, target: Any) -> Any:
        return target.coefficients()

    def _classical(self, sample: Array, target: Any) -> Array:
        x, y = np.hsplit(sample, [target.features])
        return np.asarray(np.linalg.lstsq(x, y)[0].T, np.float64)
