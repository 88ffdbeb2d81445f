"""When a noisy iteration has settled, and what it settled on."""

import math
from typing import Any

import numpy as np

from simulations.validation import Array

FEWEST_ROUNDS = 4


class ConvergenceError(FloatingPointError):
    """A fit did not settle, so it gives no estimate. A study records it as diverged."""


def drift_tolerance(parameters: int, n: int) -> float:
    """Half of the sampling error, in standard deviations, and a floor for the iteration's noise."""
    return 0.5 * math.sqrt(parameters / n) + 0.01


def last_quarters(rounds: list[Any]) -> tuple[Array, Array]:
    """The means of the last two quarters of the rounds. The first half is forgotten."""
    quarter = max(len(rounds) // FEWEST_ROUNDS, 1)
    return np.mean(rounds[-2 * quarter : -quarter], axis=0), np.mean(rounds[-quarter:], axis=0)


def scatter_drift(earlier: Array, later: Array) -> float:
    """The largest relative change of a standard deviation, over all directions."""
    ratios = np.linalg.eigvals(np.linalg.solve(later, earlier)).real
    return float(np.abs(np.log(ratios)).max() / 2)
