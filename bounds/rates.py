"""The rate of Remark 2, n^(-b/p) ∨ n^(-1/2), and the minimax rate for a smooth target."""

import math
import sys

import numpy as np
from numpy.typing import ArrayLike, NDArray

Value = float | NDArray[np.float64]


def rate_exponent(b: ArrayLike = 1, p: ArrayLike = 1) -> Value:
    """The slope of the rate on log axes, -min(b/p, 1/2).

    `b` is the smoothness of the test functions in the distance (1 for W1), not of the target.

    >>> rate_exponent(b=1, p=4)
    -0.25
    """
    smoothness, dimension = _positive("b", b), _positive("p", p)
    if np.any(dimension % 1):
        raise ValueError(f"p must be a whole number, got {p!r}")
    return _unwrap(-np.minimum(smoothness / dimension, 0.5))


def rate(n: ArrayLike, b: ArrayLike = 1, p: ArrayLike = 1) -> Value:
    """The order n^(-b/p) ∨ n^(-1/2) that the paper gives for MoM-GAN's error.

    It has no constant, so it is a slope to compare with, not a bound. Arguments broadcast.

    >>> rate(10_000, b=1, p=2)
    0.01
    """
    if isinstance(n, int) and n > sys.float_info.max:
        return _unwrap(np.exp(math.log(n) * np.asarray(rate_exponent(b, p))))
    size = _positive("n", n)
    if np.any(size < 1):
        raise ValueError(f"n must be at least 1, got {n!r}")
    return _unwrap(size ** rate_exponent(b, p))


def minimax_rate(
    n: ArrayLike, b: ArrayLike = 1, p: ArrayLike = 1, *, smoothness: ArrayLike
) -> Value:
    """The best possible order, n^(-(b+β)/(2β+p)) ∨ n^(-1/2), for a density of smoothness β.

    Its constant is unspecified, and a logarithm at p = 2b is left out.

    >>> minimax_rate(256, b=1, p=6, smoothness=1)
    0.25
    """
    beta = _positive("smoothness", smoothness, or_zero=True)
    rate_exponent(b, p)  # Checks b and p.
    exponent = (_positive("b", b) + beta) / (2 * beta + _positive("p", p))
    return _unwrap(np.asarray(rate(n, b=exponent, p=1)))


def _positive(name: str, value: ArrayLike, or_zero: bool = False) -> NDArray[np.float64]:
    problem = f"{name} must be finite and {'at least 0' if or_zero else 'positive'}, got "
    try:
        array = np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(problem + repr(value)) from error
    if not np.all(np.isfinite(array) & (array >= 0 if or_zero else array > 0)):
        raise ValueError(problem + repr(value))
    return array


def _unwrap(array: NDArray[np.float64]) -> Value:
    return array if array.ndim else float(array)
