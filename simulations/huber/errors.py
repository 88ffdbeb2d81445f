"""The talk's losses, as metrics for a study. Each is squared unless `squared=False`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simulations.validation import Array


@dataclass(frozen=True)
class _Loss:
    squared: bool = True

    def __call__(self, fitted: Any, target: Any, rng: object = None) -> float:
        """`fitted` is an estimator, or a sample, which stands for its own classical estimate."""
        sample = np.asarray(fitted) if hasattr(fitted, "__array__") else None
        try:
            error = self._error(fitted, sample, target)
        except AttributeError as missing:
            raise ValueError(f"{type(self).__name__} cannot be measured: {missing}") from None
        return error**2 if self.squared else error

    def _error(self, fitted: Any, sample: Array | None, target: Any) -> float:
        raise NotImplementedError


@dataclass(frozen=True)
class LocationError(_Loss):
    """‖θ̂ - θ‖, against a `Gaussian`."""

    def _error(self, fitted: Any, sample: Array | None, target: Any) -> float:
        estimate = fitted.location_ if sample is None else sample.mean(axis=0)
        return float(np.linalg.norm(estimate - target.moments()[0]))


@dataclass(frozen=True)
class ScatterError(_Loss):
    """The operator norm of Σ̂ - Σ, against a `Gaussian`."""

    def _error(self, fitted: Any, sample: Array | None, target: Any) -> float:
        estimate = fitted.covariance_ if sample is None else np.cov(sample.T)
        return float(np.linalg.norm(estimate - target.moments()[1], 2))


@dataclass(frozen=True)
class RegressionError(_Loss):
    """The Frobenius norm of B̂ - B, against a `LinearModel`. Intercepts are left out."""

    def _error(self, fitted: Any, sample: Array | None, target: Any) -> float:
        if sample is None:
            estimate = fitted.coef_
        else:
            x, y = np.hsplit(sample, [target.features])
            estimate = np.linalg.lstsq(x, y)[0].T
        return float(np.linalg.norm(estimate - target.coefficients()))
