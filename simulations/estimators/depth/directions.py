"""A swarm of directions that seeks the one in which the fewest points count."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from simulations.estimators.depth.counting import unit_rows
from simulations.validation import Array, check_columns

Floats = NDArray[np.float32]
SWARM = 48
_ANNEALING_STEPS = 60
_ROUNDING_STEPS = 3


class Scores(Protocol):
    """A point counts in a direction if its score there is not negative."""

    @property
    def dimension(self) -> int: ...

    def of(self, directions: Floats) -> Floats:
        """Shape (directions, points), on the scale of a standard normal."""

    def gradient(self, weights: Floats) -> Floats:
        """Of each direction's Σ weight · score, at the directions last scored."""


class HalfspaceScores:
    """u · v, for unit vectors v."""

    def __init__(self, units: Array) -> None:
        self.dimension = units.shape[1]
        self._vectors = (units * np.sqrt(self.dimension)).astype(np.float32)

    def of(self, directions: Floats) -> Floats:
        return np.asarray(directions @ self._vectors.T)

    def gradient(self, weights: Floats) -> Floats:
        return np.asarray(weights @ self._vectors)


class SlabScores:
    """|u · y| - 1 for the even directions of the swarm, and its negative for the odd ones."""

    def __init__(self, rows: Array) -> None:
        self.dimension, self._rows = rows.shape[1], rows.astype(np.float32)
        self._sides = np.tile(np.array([[1], [-1]], np.float32), (SWARM // 2, 1))

    def of(self, directions: Floats) -> Floats:
        self._projections = directions @ self._rows.T
        return np.asarray((np.abs(self._projections) - 1) * self._sides)

    def gradient(self, weights: Floats) -> Floats:
        return np.asarray(np.copysign(weights, self._projections) @ self._rows * self._sides)


class Swarm:
    """Its members smooth the count by different amounts, to find both wide and narrow dips."""

    def __init__(self, dimension: int, rng: np.random.Generator) -> None:
        self._rng = rng
        self.directions = _units(rng.standard_normal((SWARM, dimension)))
        self._widths = np.geomspace(0.5, 0.08, SWARM, dtype=np.float32)[:, None]

    def counts_and_step(self, scores: Scores, sharpness: float = 1.0) -> NDArray[np.int64]:
        """The count in each present direction; then each moves down its smoothed count."""
        values = scores.of(self.directions)
        counts = np.count_nonzero(values >= 0, axis=1)
        widths = self._widths / np.float32(sharpness)
        values *= values
        values *= -0.25 / widths**2
        values += 1
        slope = scores.gradient(np.maximum(values, 0, out=values))
        slope -= self.directions * (slope * self.directions).sum(axis=1, keepdims=True)
        self.directions = _units(self.directions - 0.7 * widths * _units(slope))
        return np.asarray(counts)

    def renew(self, counts: NDArray[np.int64]) -> None:
        """Restart the worst third: some near the best, some anywhere."""
        order = np.argsort(counts, kind="stable")
        worst = order[-SWARM // 3 :]
        fresh = _units(self._rng.standard_normal((len(worst), self.directions.shape[1])))
        fresh[::2] = 0.2 * fresh[::2] + self.directions[order[: len(worst) // 2]]
        self.directions[worst] = _units(fresh)


def _units(rows: NDArray[np.floating]) -> Floats:
    return unit_rows(rows.astype(np.float64)).astype(np.float32)


def best_directions(scores: Scores, rng: np.random.Generator) -> Array:
    """The best that each member met as the smoothing shrank. Count in them in full precision."""
    swarm = Swarm(scores.dimension, rng)
    best, lowest = swarm.directions.copy(), np.full(SWARM, np.iinfo(np.int64).max)
    for step, sharpness in enumerate(np.geomspace(0.7, 30, _ANNEALING_STEPS), 1):
        present = swarm.directions
        counts = swarm.counts_and_step(scores, sharpness)
        is_better = counts < lowest
        best[is_better], lowest[is_better] = present[is_better], counts[is_better]
        if not lowest.min():
            break
        if step % 10 == 0:
            swarm.renew(counts)
    return unit_rows(best.astype(np.float64))


def rounding_map(rows: Array) -> Array:
    """A matrix (d, rank) after which the rows' directions are spread about evenly.

    It takes a few of Tyler's steps, which look at directions alone.
    """
    check_columns(rows.shape[1])
    mapping = np.eye(rows.shape[1])
    for _ in range(_ROUNDING_STEPS):
        _, sizes, axes = np.linalg.svd(unit_rows(rows @ mapping), full_matrices=False)
        kept = sizes > 1e-10 * sizes[0]
        mapping = mapping @ axes[kept].T * (sizes[0] / sizes[kept])
    return mapping


def searched_origin_count(vectors: Array, rng: np.random.Generator) -> int:
    """An upper estimate of `origin_count`."""
    moving = vectors[vectors.any(axis=1)]
    if not len(moving):
        return len(vectors)
    units = unit_rows(moving @ rounding_map(moving))
    heights = best_directions(HalfspaceScores(units), rng) @ units.T
    return int((heights >= -1e-9).sum(axis=1).min()) + len(vectors) - len(moving)
