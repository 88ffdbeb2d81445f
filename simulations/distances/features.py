"""Distances between two sets of feature vectors: those behind FID and KID."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack, svdvals

from simulations.distances.transport.point_sets import point_sets
from simulations.validation import Array, check_memory

_KERNEL_ROWS = 256


def frechet_distance(F: ArrayLike, G: ArrayLike) -> float:
    """The Fréchet distance between two sets of feature vectors, which is the formula of FID.

    For means m₁, m₂ and sample covariances Σ₁, Σ₂ it is ‖m₁ - m₂‖² + tr(Σ₁ + Σ₂ - 2 (Σ₁Σ₂)^½). That
    is the squared W2 distance between the Gaussians with those moments.

    Parameters
    ----------
    F, G : array_like of shapes (n, d) and (m, d)
        The feature vectors, at least two in each set.

    Returns
    -------
    float
        The squared distance. It is real and non-negative for singular covariances too.

    Notes
    -----
    No square root of a matrix is taken. With Σ = RᵀR, the last trace is the sum of the singular
    values of R₁R₂ᵀ.

    Examples
    --------
    >>> round(frechet_distance([0, 2], [4, 6]), 9)
    16.0
    """
    first, second = _feature_sets(F, G)
    shift = first.mean(axis=0) - second.mean(axis=0)
    roots = [_root(features) for features in (first, second)]
    traces = sum(float(np.vdot(root, root)) for root in roots)
    shape = traces - 2 * _nuclear_norm(roots[0] @ roots[1].T, float(shift @ shift) + traces)
    # The difference is no better than the rounding of its terms.
    return float(shift @ shift) + (shape if shape > 1e-13 * traces else 0.0)


def kernel_distance(F: ArrayLike, G: ArrayLike) -> float:
    """The kernel distance between two sets of feature vectors, which is the formula of KID.

    It is the unbiased estimate of the squared maximum mean discrepancy, with the kernel
    (x·y/d + 1)³. All pairs of rows are used.

    Parameters
    ----------
    F, G : array_like of shapes (n, d) and (m, d)
        The feature vectors, at least two in each set.

    Returns
    -------
    float
        The estimate. For two samples of one law its mean is zero, so it is often negative.
    """
    first, second = _feature_sets(F, G)
    between = _kernel_sum(first, second) / (len(first) * len(second))
    return _mean_within(first) + _mean_within(second) - 2 * between


def _feature_sets(F: ArrayLike, G: ArrayLike) -> tuple[Array, Array]:
    first, second = point_sets(F, G, "FG")
    if min(len(first), len(second)) < 2:
        raise ValueError(f"F and G need at least 2 rows each, got {len(first)} and {len(second)}")
    if max(max(features.max(), -features.min()) for features in (first, second)) > 1e50:
        raise ValueError("features must be at most 1e50 in size")
    side = min(max(len(first), len(second)), first.shape[1])
    check_memory(f"a distance of {side} features", 40 * side**2)
    return first, second


def _nuclear_norm(matrix: Array, rest: float) -> float:
    """The sum of the singular values, good to 1e-8 of the distance, `rest` less twice that sum."""
    wide = matrix if len(matrix) <= matrix.shape[1] else matrix.T
    scale = np.abs(wide).max(initial=1e-300)
    wide = wide / scale
    # Their squares take a quarter of the time, but lose the digits of the smallest.
    squares = np.linalg.eigvalsh(wide @ wide.T)
    rounding = 4 * np.finfo(np.float64).eps * squares.max(initial=0)
    low, total, high = (
        scale * np.sqrt((squares + side * rounding).clip(0)).sum() for side in (-1, 0, 1)
    )
    return float(total if high - low <= 1e-8 * (rest - 2 * total) else svdvals(matrix).sum())


def _root(features: Array) -> Array:
    """R with RᵀR the covariance, and no more rows than its rank needs."""
    n, d = features.shape
    centred = (features - features.mean(axis=0)) / np.sqrt(n - 1)
    if n <= d:
        return np.asarray(centred)
    covariance = centred.T @ centred
    # On correlations, so that a feature's small scale is not taken for a lack of rank.
    scales = np.sqrt(np.diag(covariance)).clip(1e-150)
    factor, pivots, rank, _ = lapack.dpstrf(covariance / scales / scales[:, None])
    return np.asarray(np.triu(factor[:rank])[:, np.argsort(pivots)] * scales)


def _kernel_sum(first: Array, second: Array) -> float:
    total = 0.0
    for start in range(0, len(first), _KERNEL_ROWS):
        base = (first[start : start + _KERNEL_ROWS] / first.shape[1]) @ second.T
        base += 1
        total += float(np.vdot(base * base, base))
    return total


def _mean_within(features: Array) -> float:
    """Each run of rows meets itself and the later rows, so nearly every pair is taken once."""
    (n, d), total = features.shape, 0.0
    for end in range(_KERNEL_ROWS, n + _KERNEL_ROWS, _KERNEL_ROWS):
        run = features[end - _KERNEL_ROWS : end]
        total += _kernel_sum(run, run) + 2 * _kernel_sum(run, features[end:])
    diagonal = ((np.einsum("ij,ij->i", features, features) / d + 1) ** 3).sum()
    return float((total - diagonal) / (n * (n - 1)))
