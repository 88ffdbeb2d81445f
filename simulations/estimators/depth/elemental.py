"""Exact deepest regression, among the fits through as many rows as they have coefficients.

A row on a fit counts in every direction, so the greatest depth is reached by such a fit.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from simulations.estimators.depth.counting import TIE, origin_count, unit_rows
from simulations.estimators.depth.directions import rounding_map
from simulations.validation import Array

MAX_SIMPLE_ROWS = 5000
MAX_FITS = 200_000
_MOST_SUBPROBLEMS = 1000
_CHUNK_CELLS = 2**21
_SCREENS = 32, 1024


def is_enumerable(n: int, d: int) -> bool:
    if d <= 2:
        return n <= MAX_SIMPLE_ROWS
    return math.comb(n, d) <= MAX_FITS and n ** (d - 3) <= _MOST_SUBPROBLEMS


def deepest_fits(design: Array, response: Array) -> tuple[Array, int]:
    """The different deepest fits, as rows, and their depth as a count. The design has full rank."""
    n, d = design.shape
    units = unit_rows(design @ rounding_map(design))
    rng = np.random.default_rng(0)
    screens = [
        np.sign(units @ rng.standard_normal((d, count))).astype(np.float32) for count in _SCREENS
    ]
    # The depth of one good fit rules out most others at once.
    start = sign_regression(design, response[:, None])[:, 0]
    best = origin_count(units * _signs(design, response, start[None]).T)
    found: dict[bytes, tuple[Array, int]] = {}
    for subsets in _subsets(design, response, best):
        corners = design[subsets]
        solvable = np.abs(np.linalg.det(units[subsets])) > TIE
        fits = np.linalg.solve(corners[solvable], response[subsets[solvable], None])[..., 0]
        signs = _signs(design, response, fits)
        for screen in screens:
            bounds = n - (np.abs(signs).sum(axis=1) + np.abs(signs @ screen).max(axis=1)) / 2
            fits, signs, bounds = (
                fits[bounds >= best],
                signs[bounds >= best],
                bounds[bounds >= best],
            )
        for place in np.argsort(-bounds):
            if (
                bounds[place] >= best
                and (key := signs[place].astype(np.int8).tobytes()) not in found
            ):
                found[key] = fits[place], origin_count(units * signs[place, :, None])
                best = max(best, found[key][1])
    return np.array([fit for fit, count in found.values() if count == best]), best


def _signs(design: Array, response: Array, fits: Array) -> NDArray[np.float32]:
    residuals = response - fits @ design.T
    rounding = TIE * (
        np.abs(response)
        + np.abs(fits).max(axis=1, keepdims=True, initial=0) * np.abs(design).sum(axis=1)
    )
    return np.asarray(np.sign(residuals) * (np.abs(residuals) > rounding), np.float32)


def sign_regression(design: Array, responses: Array) -> Array:
    """Roughly balances the residuals' directions. A row's leverage gives it no extra say."""
    lengths = np.linalg.norm(design, axis=1).clip(1e-300)
    coefficients = np.zeros((design.shape[1], responses.shape[1]))
    for _ in range(30):
        sizes = np.linalg.norm(responses - design @ coefficients, axis=1)
        weighted = design / (lengths * sizes.clip(1e-6 * np.median(sizes) + 1e-12))[:, None]
        coefficients = np.linalg.lstsq(weighted.T @ design, weighted.T @ responses)[0]
    return coefficients


def _subsets(design: Array, response: Array, least: int) -> Iterator[NDArray[np.intp]]:
    n, d = design.shape
    size = max(_CHUNK_CELLS // max(n, _SCREENS[-1]), 1)
    if d == 2:
        pairs = _balanced_pairs(design, response, least)
        yield from (pairs[start : start + size] for start in range(0, len(pairs), size))
        return
    subsets = itertools.combinations(range(n), d)
    while chunk := list(itertools.islice(subsets, size)):
        yield np.array(chunk)


def _balanced_pairs(design: Array, response: Array, least: int) -> NDArray[np.intp]:
    """The pairs that could be `least` deep.

    Turning a fit about one of its rows, it meets the others in the order of their slopes. It must
    meet `least` of them, counting those that it starts on, whichever way it turns.
    """
    n = len(design)
    is_balanced = np.zeros((n, n), bool)
    for i, (a, b) in enumerate(design):
        if a == b == 0:
            continue
        across = design @ (b, -a)
        turning = np.flatnonzero(np.abs(across) > TIE * (np.abs(design) @ np.abs((b, a))))
        slopes = (response - design @ (a, b) * (response[i] / (a * a + b * b)))[turning] / across[
            turning
        ]
        rank = max(least - (n - len(turning)) - 1, 0)
        if rank < len(slopes):
            low, high = np.partition(slopes, (rank, -1 - rank))[[rank, -1 - rank]]
            slack = 1e-7 * (1 + abs(low) + abs(high))
            kept = np.flatnonzero((low - slack <= slopes) & (slopes <= high + slack))
            kept = kept[np.argsort(slopes[kept])]
            # Rows of one slope give one fit, for which the first of them stands.
            is_new = np.diff(slopes[kept], prepend=-np.inf) > 1e-12 * (1 + np.abs(slopes[kept]))
            if len(kept):
                is_balanced[i, np.minimum.reduceat(turning[kept], np.flatnonzero(is_new))] = True
    return np.argwhere(np.triu(is_balanced & is_balanced.T))
