"""A bracket on the transport distance between two laws, from many points of each.

Space is cut into cells, and only the mass that the laws do not share in a cell is transported
between cells. The upper end is the cost of a whole plan, and the lower end is what a Hölder
function tells apart on fresh points.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from simulations.compiled import compiled
from simulations.distances.measurement import Bracket
from simulations.distances.transport.column_generation import cheapest_plan
from simulations.distances.transport.ordering import select, spatial_order
from simulations.distances.transport.pricing import Market
from simulations.validation import Array

_POINTS_PER_CUT = 8
_SAMPLED_CELLS = 64
_MOST_CELL_POINTS = 1024
_SAMPLED_PAIRS = 2**16
_BATCHES = 8
_MARGIN = 8.0
# Both ends of the bracket hold for any plan, and a nearly optimal one is as good.
_VIOLATIONS = 1.5


class CellTransport:
    """Transport from `points` to `reference`, in the unit cube, at min(distance^power, cap)."""

    def __init__(
        self, points: Array, reference: Array, depth: int, power: float, cap: float
    ) -> None:
        self._power, self._cap, self._rng = power, cap, np.random.default_rng(0)
        # Beyond this margin a capped cost grows no more. Points further out are carried to it.
        self._margin = _MARGIN if cap == math.inf else cap ** min(1 / power, 30)
        is_far = self._is_far(points)
        near = self._pulled_in(points) if is_far.any() else points
        self._far, self._count = points[is_far], len(points)
        prefix = _POINTS_PER_CUT * 2**depth // 2
        cuts = _median_cuts(np.concatenate([near[:prefix], reference[:prefix]]), depth)
        self._own, self._target = (_Cells(z, *cuts) for z in (near, reference))
        surplus = (self._own.counts - self._target.counts).astype(np.float64)
        self._up, self._down = np.flatnonzero(surplus > 0), np.flatnonzero(surplus < 0)
        self._sources, self._sinks = self._own.centres[self._up], self._target.centres[self._down]
        self._moved = surplus[self._up].sum() / len(points)
        self._working_cap = min(cap, ((2 + self._margin) * math.sqrt(points.shape[1])) ** power)
        if self._moved:
            ends = self._sources, surplus[self._up], self._sinks, -surplus[self._down]
            self._plan = cheapest_plan(*ends, power, self._working_cap, _VIOLATIONS)

    def bracket(self, points: Array, reference: Array) -> Bracket:
        """Each end is widened by twice its standard error. The arguments are fresh points.

        The estimate is the cost of the surplus alone, and so is blind inside the cells.
        """
        within, between = self._within_cells(), self._between_cells()
        noise = math.hypot(*(x.std(ddof=1) / math.sqrt(len(x)) for x in (within, between)))
        estimate = float(between.mean()) + self._carried()
        # A few rare points far away can carry much of the cost.
        far = self._lifted(self._far, 0.0) / self._count
        far_noise = float(linalg.norm(far))
        high = estimate + float(within.mean()) + 2 * math.hypot(noise, far_noise)
        low = self._lower(points, reference, far.sum()) - 2 * far_noise
        return Bracket(estimate, max(low, 0.0), high)

    def _lower(self, points: Array, reference: Array, far: float) -> float:
        """`far` is the far points' share, as they are too rare for fresh ones to stand for."""
        if not self._moved:
            return 0.0
        is_near = ~self._is_far(points)
        own, target = np.zeros(len(points)), self._witness(reference)
        floor = target.min()
        own[is_near] = self._lifted(points[is_near], self._witness(points[is_near]) - floor)
        mean, noise = batched_mean(own - (target - floor).clip(max=self._cap))
        return float(mean - 2 * noise + far)

    def _pulled_in(self, points: Array) -> Array:
        return points.clip(-self._margin, 1 + self._margin)

    def _carried(self) -> float:
        """What bringing the far points to the margin can add to their cost."""
        pulls = np.abs(np.hypot.reduce(self._far - self._pulled_in(self._far), axis=1))
        room = max(self._cap - self._margin**self._power, 0)
        return float(((pulls**self._power).clip(max=room) / self._count).sum())

    def _is_far(self, points: Array) -> NDArray[np.bool_]:
        if max(-points.min(), points.max() - 1) <= self._margin:
            return np.zeros(len(points), dtype=bool)
        return np.asarray((points != self._pulled_in(points)).any(axis=1))

    def _witness(self, points: Array) -> Array:
        """The mean of the greatest and the least Hölder functions with the plan's potentials."""
        values, order = np.empty(len(points)), spatial_order(points)
        most = Market(points[order], self._sinks, self._power).least_prices(self._plan.v)
        least = -Market(points[order], self._sources, self._power).least_prices(self._plan.u)
        values[order] = (most + least) / 2
        return values

    def _lifted(self, points: Array, values: Array | float) -> Array:
        """Beyond the cube, the witness rises at least as the cost of coming back does."""
        distances = np.abs(np.hypot.reduce(points - points.clip(0, 1), axis=1))
        return np.asarray(np.maximum(values, distances**self._power).clip(max=self._cap))

    def _within_cells(self) -> Array:
        """Estimates of the cost of matching the shared mass, each from one cell's exact plan."""
        shared = np.minimum(self._own.counts, self._target.counts) / self._own.counts.sum()
        guesses = shared * (self._own.radii + self._target.radii + 1e-9) ** self._power
        if not guesses.any():
            return np.zeros(2)
        chances = guesses / guesses.sum()
        estimates = []
        for cell in _systematic(chances, _SAMPLED_CELLS):
            x, y = (cells.members(cell)[:_MOST_CELL_POINTS] for cells in (self._own, self._target))
            masses = np.full(len(x), float(len(y))), np.full(len(y), float(len(x)))
            plan = cheapest_plan(x, masses[0], y, masses[1], self._power, self._working_cap)
            cost = plan.cost(self._working_cap) / (len(x) * len(y))
            estimates.append(cost * shared[cell] / chances[cell])
        return np.array(estimates)

    def _between_cells(self) -> Array:
        """Estimates of the cost of the surplus, each from a pair of points along the plan."""
        if not self._moved:
            return np.zeros(2)
        plan = self._plan
        flows = np.append(plan.flow, plan.capped)
        arcs = _systematic(flows / flows.sum(), _SAMPLED_PAIRS)
        real = arcs[arcs < len(plan.flow)]
        x = self._own.draw(self._up[plan.sources[real]], self._rng)
        y = self._target.draw(self._down[plan.sinks[real]], self._rng)
        costs = np.full(len(arcs), self._working_cap)
        costs[: len(real)] = (np.linalg.norm(x - y, axis=1) ** self._power).clip(max=self._cap)
        return np.asarray(costs * self._moved)


class _Cells:
    """A point set, sorted into the leaves of a tree of cuts."""

    def __init__(self, points: Array, axes: NDArray[np.int64], thresholds: Array) -> None:
        self._points = points
        self._rows, self._starts, self.centres, self.radii = _sort_into_cells(
            points, axes, thresholds
        )
        self.counts = np.diff(self._starts)

    def members(self, cell: int) -> Array:
        return self._points[self._rows[self._starts[cell] : self._starts[cell + 1]]]

    def draw(self, cells: NDArray[np.int64], rng: np.random.Generator) -> Array:
        places = self._starts[cells] + rng.integers(self.counts[cells])
        return np.asarray(self._points[self._rows[places]])


def batched_mean(values: Array) -> tuple[float, float]:
    """A mean and its standard error, from runs of values, each of which is an even Sobol set."""
    means = values.reshape(_BATCHES, -1).mean(axis=1)
    return float(means.mean()), float(means.std(ddof=1) / math.sqrt(_BATCHES))


def _systematic(chances: Array, count: int) -> NDArray[np.int64]:
    """Indices in proportion to `chances`, at evenly spaced levels."""
    return np.cumsum(chances).searchsorted((np.arange(count) + 0.5) / count)


@compiled
def _median_cuts(points: Array, depth: int) -> tuple[NDArray[np.int64], Array]:
    """The axis and threshold of each inner node of a binary tree, whose root is node 1."""
    axes, thresholds, order = (
        np.zeros(2**depth, np.int64),
        np.zeros(2**depth),
        np.arange(len(points)),
    )
    for level in range(depth):
        run = len(points) >> level
        for index in range(2**level):
            rows, node = order[index * run : (index + 1) * run], 2**level + index
            axis = axes[node] = select(rows, points, run // 2)
            below = -np.inf
            for row in rows[: run // 2]:
                below = max(below, points[row, axis])
            thresholds[node] = (below + points[rows[run // 2], axis]) / 2
    return axes, thresholds


@compiled
def _sort_into_cells(
    points: Array, axes: NDArray[np.int64], thresholds: Array
) -> tuple[NDArray[np.int32], NDArray[np.int64], Array, Array]:
    """The rows cell by cell, where each cell starts, and its points' mean and spread."""
    (count, p), cells = points.shape, len(axes)
    nodes = np.ones(count, np.uint32)
    # A few points go down together, so that no step waits for the one before.
    for start in range(0, count, 64):
        while nodes[start] < cells:
            for row in range(start, min(start + 64, count)):
                node = nodes[row]
                nodes[row] = 2 * node + (points[row, axes[node]] > thresholds[node])
    starts, centres, radii = np.zeros(cells + 1, np.int64), np.zeros((cells, p)), np.zeros(cells)
    for row in range(count):
        cell = nodes[row] - cells
        starts[cell + 1] += 1
        for k in range(p):
            centres[cell, k] += points[row, k]
            radii[cell] += points[row, k] ** 2
    for cell in range(cells):
        size = max(starts[cell + 1], 1)
        radii[cell] /= size
        for k in range(p):
            centres[cell, k] /= size
            radii[cell] -= centres[cell, k] ** 2
        radii[cell] = np.sqrt(max(radii[cell], 0.0))
        starts[cell + 1] += starts[cell]
    rows, filled = np.empty(count, np.int32), starts.copy()
    for row in range(count):
        rows[filled[nodes[row] - cells]] = row
        filled[nodes[row] - cells] += 1
    return rows, starts, centres, radii
