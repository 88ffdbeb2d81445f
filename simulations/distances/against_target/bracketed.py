"""Transport errors in any dimension, at the cost min(distance^power, cap), as brackets."""

import math
from typing import Any

import numpy as np

from simulations.distances.against_target.cells import CellTransport, batched_mean
from simulations.distances.against_target.sampling import Draws
from simulations.distances.measurement import WIDEST, Measurement
from simulations.distances.transport.column_generation import cheapest_plan
from simulations.distances.transport.ordering import net_masses, spatial_order
from simulations.distances.transport.point_sets import transport_distance
from simulations.distances.transport.pricing import Market
from simulations.validation import Array

_WANTED_EXCESS = 0.35
_FRESH_POINTS = 2**16
_POINTS_PER_ATOM, _FEWEST_POINTS = 4, 2**12
# The powers of two of the points and of the cells.
_STAGES = (17, 11), (19, 13), (21, 14), (22, 15), (23, 16)
_LAST_HOPELESS_STAGE = 2
_MOST_COORDINATES = 2**25
_FAR = 100.0


def sample_error(
    draws: Draws, sample: Array, power: float, cap: float, resolution: float
) -> Measurement:
    """Exact transport to points of the target reads high, and its potential on fresh ones low."""
    wanted = resolution * max(_POINTS_PER_ATOM * len(sample), _FEWEST_POINTS)
    reference = draws.of_target(2 ** math.ceil(math.log2(wanted)))
    # Beyond this, a point's cost hardly depends on where in the cube it ends.
    near = sample.clip(-_FAR, _FAR) if cap == math.inf else sample.clip(-1e100, 1e100)
    atoms, masses, *_ = net_masses(near, np.full(len(near), float(len(reference))))
    reach = min(cap, 1.01 * (float(np.abs(near).max() + 1) * math.sqrt(draws.p)) ** power)
    ends = atoms, masses, reference, np.full(len(reference), float(len(sample)))
    plan = cheapest_plan(*ends, power, reach)
    high = plan.cost(reach) / float(masses.sum())

    fresh = draws.of_target(max(len(reference), _FRESH_POINTS), batch=1)
    rows, columns, prices = spatial_order(fresh), spatial_order(atoms), np.empty(len(fresh))
    prices[rows] = Market(fresh[rows], atoms[columns], power).least_prices(plan.u[columns])
    mean, noise = batched_mean(prices.clip(max=cap - plan.u.max()))
    low = float(plan.u @ masses / masses.sum()) + mean
    if cap == math.inf and (near != sample).any():
        exact = transport_distance(sample, reference, None, None)
        low, high = low + exact - high, exact
    high_noise = noise * math.sqrt(len(fresh) / len(reference))
    return Measurement.bracketed((low + high) / 2, low - 2 * noise, high + 2 * high_noise, WIDEST)


def generator_error(
    draws: Draws, generator: Any, power: float, cap: float, resolution: float
) -> Measurement:
    stages = [stage for stage in _STAGES if 2 ** stage[0] * draws.p <= _MOST_COORDINATES]
    fresh = draws.of_generator(generator, _FRESH_POINTS, 1), draws.of_target(_FRESH_POINTS, 1)
    stage = 0
    while True:
        count, depth = 2 ** stages[stage][0], stages[stage][1]
        points = draws.of_generator(generator, count), draws.of_target(count)
        estimate, low, high = CellTransport(*points, depth, power, cap).bracket(*fresh)
        # The bracket narrows as the gaps between points do.
        excesses = [
            (high - low) / max(low, 1e-300) * (count / 2**size) ** (power / draws.p)
            for size, _ in stages
        ]
        following = _next_stage(stage, excesses, resolution)
        if following <= stage:
            return Measurement.bracketed(estimate, low, high, WIDEST)
        stage = following


def _next_stage(stage: int, excesses: list[float], resolution: float) -> int:
    """`excesses` foresee by how much each stage's upper end would exceed its lower."""
    last = len(excesses) - 1
    if excesses[last] > WIDEST - 1 and resolution == 1:
        return min(_LAST_HOPELESS_STAGE, last)
    for later in range(stage, last):
        # The last stage is slow, and so is kept for what would otherwise be unresolved.
        wanted = WIDEST - 1 if later == last - 1 else _WANTED_EXCESS
        if excesses[later] <= wanted / resolution:
            return later
    return last
