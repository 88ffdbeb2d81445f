"""Scores that show what no single column does. They take standardised rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from simulations.screening.breaks import FAINT, valleys
from simulations.validation import Array

_MOST_ROWS = 4096
_ROWS_PER_COLUMN = 3
_ROWS_TO_TRUST = 40
THINNEST = 1e-12
_LEADING_AXES = 3
_REFITS = 3
_STARTS = 6
_SEARCH_STEPS = 5
_SAME_DIRECTION = 0.99
_PAIRS = 2**21
_REFERENCE_ROWS = 256, 1024
_FEWEST_NEIGHBOURS = 8


def some_rows(points: Array, most: int = _MOST_ROWS) -> Array:
    """All of the rows, or as many as an estimate of their shape needs."""
    if len(points) <= most:
        return points
    return points[np.random.default_rng(0).choice(len(points), most, replace=False)]


def lengths(points: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", points, points)))


def principal_scores(points: Array) -> Array:
    """The rows along the leading principal axes, the first axis first."""
    rows = some_rows(points)
    rows = rows - rows.mean(axis=0)
    return np.asarray(points @ np.linalg.eigh(rows.T @ rows)[1][:, : -_LEADING_AXES - 1 : -1])


def can_whiten(points: Array) -> bool:
    return bool(len(points) >= _ROWS_PER_COLUMN * points.shape[1])


@dataclass(frozen=True)
class Whitening:
    """Coordinates in which some rows have mean 0 and covariance I; or variance 1, if too few."""

    centre: Array
    matrix: Array

    @classmethod
    def of(cls, points: Array, jointly: bool = True, thinnest: float = THINNEST**0.5) -> Self:
        rows = some_rows(points, max(_MOST_ROWS, 8 * points.shape[1]))
        centre = rows.mean(axis=0)
        spreads = rows.std(axis=0).clip(THINNEST)
        if not jointly:
            return cls(centre, np.diag(1 / spreads))
        scaled = (rows - centre) / spreads
        variances, axes = np.linalg.eigh(scaled.T @ scaled / len(rows))
        return cls(centre, axes / spreads[:, None] / np.sqrt(variances.clip(thinnest**2)))

    def __call__(self, points: Array) -> Array:
        return (points - self.centre) @ self.matrix


def whitened_by_core(points: Array, size: int) -> Array:
    """The rows, whitened by the `size` most central ones, which outliers cannot join from afar."""
    (n, p), whitened = points.shape, points
    if p == 1 or not can_whiten(points):
        return points
    for _ in range(_REFITS):
        core = np.argpartition(lengths(whitened), size - 1)[:size]
        whitened = Whitening.of(points[core])(points)
    if size <= max(_MOST_ROWS, 8 * p):
        # A core row is made as long as it would be had it been left out, like the others.
        leverage = (1 + lengths(whitened[core]) ** 2) / size
        whitened[core] /= np.sqrt((1 - leverage).clip(1 / n))[:, None]
    return whitened


def radii(points: Array) -> Iterator[Array]:
    """Distances from the centre: as they are, and as the central rows' covariance has them."""
    n, p = points.shape
    yield lengths(points)
    if p > 1 and can_whiten(points):
        for size in n - n // 4, (n + p + 1) // 2:
            yield lengths(whitened_by_core(points, size))


def projections(points: Array, most: int) -> Iterator[Array]:
    """The rows along directions, other than the columns, that may show a group of up to `most`."""
    n, p = points.shape
    if p == 1:
        return
    # Whitening shrinks the axis of a large group, which is plain to see without it.
    for scores in principal_scores(points).T:
        yield from (scores, -scores)
    if can_whiten(points):
        whitening = Whitening.of(points)
        rows = whitening(some_rows(points))
        # Among few rows in many columns any group has a gap in some direction. So other rows judge.
        halves = (rows, rows) if len(rows) >= _ROWS_TO_TRUST * p else _halves(rows)
        for direction in _telling_directions(*halves, most / n):
            yield points @ (whitening.matrix @ direction)


def _halves(rows: Array) -> tuple[Array, Array]:
    shuffled = np.random.default_rng(0).permutation(rows)
    return shuffled[::2], shuffled[1::2]


def _telling_directions(rows: Array, judges: Array, share: float) -> list[Array]:
    """Directions, found among whitened `rows`, in which the `judges` have a valley.

    In these coordinates a group's mean points along Fisher's discriminant. So each search starts
    at one row, and turns again and again to the mean of the rows that lie furthest its way.
    """
    n, rng = len(rows), np.random.default_rng(0)
    most, by_length = int(share * n), np.argsort(-lengths(rows))
    sizes = [size for k in range(5) if (size := int(0.7 * most / 3**k)) >= 4]
    found: list[Array] = []
    for size in sizes:
        directions = rows[rng.choice(by_length[: 3 * size], _STARTS, replace=False)]
        for _ in range(_SEARCH_STEPS):
            scores = directions @ rows.T
            directions = (scores >= np.partition(scores, -size)[:, -size, None]) @ rows
        for direction in directions / lengths(directions).clip(THINNEST)[:, None]:
            is_new = all(direction @ other < _SAME_DIRECTION for other in found)
            if is_new and valleys(np.sort(judges @ direction), most, FAINT):
                found.append(direction)
    return found


def neighbour_distances(points: Array, outliers: int) -> Array:
    """Each row's root-mean-square distance to its nearest rows: the distance to a measure.

    They are three times as many as the outliers, so that a tight cluster cannot hide its own.
    """
    n = len(points)
    reference = some_rows(points, int(np.clip(_PAIRS // n, *_REFERENCE_ROWS)))
    wanted = max(math.ceil(3 * outliers * len(reference) / n), _FEWEST_NEIGHBOURS)
    count, squares = min(wanted, len(reference)), lengths(reference) ** 2
    means = []
    for rows in np.array_split(points, -(-n // 512)):
        pairs = rows @ (-2 * reference.T)
        pairs += squares
        pairs.partition(count - 1)
        means.append(pairs[:, :count].mean(axis=1) + lengths(rows) ** 2)
    return np.asarray(np.sqrt(np.concatenate(means).clip(0)))
