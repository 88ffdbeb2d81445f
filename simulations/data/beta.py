"""Quantiles of Beta laws, for the millions of points that measuring an error takes."""

import functools

import numpy as np
from numpy.typing import NDArray
from scipy import special

from simulations.validation import Array

_REACH, _CELLS = 16, 2048
_TOLERANCE = 1e-10
_LEVELS_WORTH_A_TABLE = 2**14
_CHUNK = 2**14


def beta_quantiles(alphas: Array, betas: Array, rows: NDArray[np.intp], levels: Array) -> Array:
    """`betaincinv(alphas[rows], betas[rows], levels)`, to a relative 1e-10."""
    laws, law_of = np.unique(alphas + 1j * betas, return_inverse=True)
    if levels.size < _LEVELS_WORTH_A_TABLE * len(laws):
        return np.asarray(special.betaincinv(alphas[rows], betas[rows], levels))
    cubics = np.hstack([_cubics(law.real, law.imag) for law in laws])
    first_cells, quantiles = law_of * (_CELLS + 2), np.empty(levels.shape)
    step = _CHUNK // levels.shape[1] + 1
    for start in range(0, len(levels), step):
        part = slice(start, start + step)
        quantiles[part] = _interpolate(cubics, first_cells.take(rows[part], axis=0), levels[part])
    row, column = np.divmod(np.flatnonzero(np.isnan(quantiles)), levels.shape[1])
    law = rows[row], column
    quantiles[row, column] = special.betaincinv(alphas[law], betas[law], levels[row, column])
    return quantiles


def _interpolate(cubics: Array, first_cells: NDArray[np.intp], levels: Array) -> Array:
    with np.errstate(divide="ignore", over="ignore"):
        places = np.log(levels / (1 - levels)) * (_CELLS / (2 * _REACH)) + (_CELLS / 2 + 1)
        cells = places.clip(0, _CELLS + 1, out=places).astype(np.intp)
        places -= cells
        cells += first_cells
        logits = cubics[0].take(cells)
        for coefficients in cubics[1:]:
            logits *= places
            logits += coefficients.take(cells)
        return np.asarray(1 / (1 + np.exp(-logits)))


@functools.lru_cache(maxsize=64)
def _cubics(alpha: float, beta: float) -> Array:
    """The quantile's logit is smooth in the level's, with straight tails, so cubics follow it.

    They are NaN in a cell whose middle they miss, and in one more cell at each end.
    """
    logits = np.linspace(-_REACH, _REACH, 2 * _CELLS + 1)
    below, above = special.expit(logits), special.expit(-logits)
    with np.errstate(all="ignore"):
        left = np.log(special.betaincinv(alpha, beta, below))
        right = np.log(special.betaincinv(beta, alpha, above))
        log_density = alpha * left + beta * right - special.betaln(alpha, beta)
        slopes = (below * above / np.exp(log_density))[::2] * (2 * _REACH / _CELLS)
        ends, middles = (left - right)[::2], (left - right)[1::2]
        rise, first, last = np.diff(ends), slopes[:-1], slopes[1:]
        cubics = np.array([first + last - 2 * rise, 3 * rise - 2 * first - last, first, ends[:-1]])
        cubics[:, ~(np.abs(np.polyval(cubics, 0.5) - middles) < _TOLERANCE / 2)] = np.nan
    return np.pad(cubics, [(0, 0), (1, 1)], constant_values=np.nan)
