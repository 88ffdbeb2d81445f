"""The rate of Remark 2, n^(-b/p) ∨ n^(-1/2), and the minimax rate for a smooth target."""

import math
import sys

import numpy as np
from numpy.typing import ArrayLike, NDArray

Value = float | NDArray[np.float64]


def rate_exponent(b: ArrayLike = 1, p: ArrayLike = 1) -> Value:
    """The slope of the paper's `rate` on log axes, -min(b/p, 1/2).

    Parameters
    ----------
    b : float or array_like, default 1
        The smoothness of the distance's test functions, which is 1 for W1. It is not the target's.
    p : int or array_like, default 1
        The dimension.

    Returns
    -------
    float or ndarray
        The slope, in the shape that the arguments broadcast to.

    Examples
    --------
    >>> rate_exponent(b=1, p=4)
    -0.25
    """
    smoothness, dimension = _positive("b", b), _positive("p", p)
    if np.any(dimension % 1):
        raise ValueError(f"p must be a whole number, got {p!r}")
    return _unwrap(-np.minimum(smoothness / dimension, 0.5))


def rate(n: ArrayLike, b: ArrayLike = 1, p: ArrayLike = 1) -> Value:
    """The order max(n^(-b/p), n^(-1/2)) that the paper gives for MoM-GAN's error.

    It has no constant. So it is a slope to compare with, and not a bound.

    Parameters
    ----------
    n : float or array_like
        The sample size, at least 1.
    b : float or array_like, default 1
        The smoothness of the distance's test functions, which is 1 for W1. It is not the target's.
    p : int or array_like, default 1
        The dimension.

    Returns
    -------
    float or ndarray
        The order, in the shape that the arguments broadcast to.

    Notes
    -----
    The paper reads this order off Theorem 3.1, with K and the networks' norms and depths fixed.
    That step has a gap: for p > 2b the norms or the depth must grow with n, or the critics cannot
    approximate the Hölder class well enough. A fixed K also allows only a bounded number of
    outliers, if they may fall in any block.

    References
    ----------
    Remark 2 of Xie, Xu, Yao and Zhang, arXiv:2212.13741.

    Examples
    --------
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
    """The best possible order, max(n^(-(b+β)/(2β+p)), n^(-1/2)), for a density of smoothness β.

    This is the standard rate of density estimation in a Hölder distance, for data without outliers.
    It is not the paper's result, and is not proved here. Its constant is unspecified, and a
    logarithm at p = 2b is left out.

    Parameters
    ----------
    n : float or array_like
        The sample size, at least 1.
    b : float or array_like, default 1
        The smoothness of the distance's test functions.
    p : int or array_like, default 1
        The dimension.
    smoothness : float or array_like
        The smoothness β ≥ 0 of the target's density. At 0 the order is that of `rate`.

    Returns
    -------
    float or ndarray
        The order, in the shape that the arguments broadcast to.

    Examples
    --------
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
