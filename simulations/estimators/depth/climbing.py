"""Climbs a depth where it cannot be maximised exactly.

A swarm tracks the directions in which the estimate is shallowest, and the estimate takes a small
step towards the median in those. Its later positions are averaged.
"""

from typing import Protocol

import numpy as np

from simulations.estimators.depth.counting import unit_rows
from simulations.estimators.depth.directions import (
    SWARM,
    HalfspaceScores,
    Scores,
    SlabScores,
    Swarm,
)
from simulations.estimators.depth.residuals import outer_rows
from simulations.estimators.huber.coordinates import row_medians
from simulations.estimators.huber.settling import (
    FEWEST_ROUNDS,
    ConvergenceError,
    drift_tolerance,
    last_quarters,
)
from simulations.validation import Array, check_memory

ROUND_STEPS = 50
FEWEST_STEPS = FEWEST_ROUNDS * ROUND_STEPS
_FOLLOWED = 12
_RATE = 0.1
# A move of one standard deviation changes a depth by about 0.4.
_DEPTH_TOLERANCE = 0.04


class Climb(Protocol):
    estimate: Array
    dimension: int
    """Of a direction."""

    def scores(self) -> Scores: ...

    def step(self, directions: Array, shares: Array) -> None:
        """Move towards the median in each direction, by its share of the way."""


class RegressionClimb:
    """Coefficients (p, m), from 0, for a design and responses that are about standard."""

    def __init__(self, design: Array, responses: Array) -> None:
        self._design, self._responses = design, responses
        self._unit_design = unit_rows(design)
        self.estimate = np.zeros((design.shape[1], responses.shape[1]))
        self.dimension = self.estimate.size

    def scores(self) -> Scores:
        self._residuals = self._responses - self._design @ self.estimate
        return HalfspaceScores(outer_rows(self._unit_design, unit_rows(self._residuals)))

    def step(self, directions: Array, shares: Array) -> None:
        shaped = directions.reshape(-1, *self.estimate.shape)
        # Moving by t times a direction U changes the residuals by t·xU.
        along = directions @ outer_rows(self._design, self._residuals).T
        sizes = np.einsum("kpn,pn->kn", (shaped @ shaped.mT) @ self._design.T, self._design.T)
        crossings = row_medians(along / sizes.clip(1e-300))
        self.estimate = self.estimate + np.tensordot(shares * crossings, shaped, 1)


class MatrixClimb:
    """A matrix Γ, from I."""

    def __init__(self, rows: Array) -> None:
        self._rows, self._whitening = rows, np.eye(rows.shape[1])
        self.estimate, self.dimension = np.eye(rows.shape[1]), rows.shape[1]

    def scores(self) -> Scores:
        self._whitened = self._rows @ self._whitening.T
        return SlabScores(self._whitened)

    def step(self, directions: Array, shares: Array) -> None:
        medians = row_medians(np.abs(directions @ self._whitened.T)).clip(1e-3, 1e3)
        for direction, factor in zip(directions, medians**-shares, strict=True):
            self._whitening += (factor - 1) * np.outer(direction, direction @ self._whitening)
        root = np.linalg.inv(self._whitening)
        self.estimate = root @ root.T


def climb(problem: Climb, n: int, max_steps: int, rng: np.random.Generator) -> Array:
    """The estimate once its depth has stopped rising, or a `ConvergenceError`."""
    d = problem.dimension
    check_memory(f"a search over {n} points in {d} dimensions", n * (150 * d + 30 * SWARM))
    swarm, estimates, depths = Swarm(d, rng), [], []
    tolerance = _DEPTH_TOLERANCE * drift_tolerance(d, n)
    shares = 0.75 ** np.arange(_FOLLOWED)
    shares *= min(_RATE * np.sqrt(problem.estimate.size), 1) / shares.sum()
    for count in range(1, max_steps // ROUND_STEPS + 1):
        positions, lowest = [], []
        for step in range(1, ROUND_STEPS + 1):
            directions = swarm.directions
            counts = swarm.counts_and_step(problem.scores())
            shallowest = np.argsort(counts, kind="stable")[:_FOLLOWED]
            problem.step(directions[shallowest].astype(np.float64), shares / count**0.75)
            positions.append(problem.estimate)
            lowest.append(counts.min() / n)
            if step % 10 == 0:
                swarm.renew(counts)
        estimates.append(np.mean(positions, axis=0))
        depths.append(np.mean(lowest))
        if count >= FEWEST_ROUNDS:
            earlier, later = last_quarters(depths)
            if later - earlier <= tolerance:
                return last_quarters(estimates)[1]
    raise ConvergenceError(
        f"after {max_steps} steps the depth still rises by {later - earlier:.2g}, and "
        f"{tolerance:.2g} is allowed; raise max_steps"
    )
