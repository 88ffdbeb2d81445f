"""The Hölder IPM on the line for 1 < b ≤ 2, by a linear programme on the test function's slope.

With H the mass of μ - ν above t, the IPM is the largest ∫ g H over (b - 1)-Hölder slopes g, with g
and its integral within ±1. The means of such a g over cells obey the same constraints at the cells'
centres, so the programme bounds the IPM from above, once H's variation inside cells is allowed
for. Its solution, joined up by straight lines, is a test function, and bounds it from below.
"""

import numpy as np
from scipy import optimize, sparse

from simulations.distances.holder.knots import closed_up, knots_round
from simulations.distances.measurement import Bracket
from simulations.distances.transport.column_generation import cheapest_plan
from simulations.distances.transport.pricing import Market
from simulations.validation import Array

_CELLS = 256, 1024, 4096, 16384
_WIDEST_WITHOUT_LIMITS = 3.0
_LONGEST_GAP = 1e6
_COARSE_STEP, _MARGIN = 1 / 8, 2.5
# Across a cell this long the function can reach any height with next to no slope.
_LONG_CELL = 8.0
_MOST_CELLS, _MOST_MIXED_CELLS = 16_000, 2400
_MIXING_ROUNDS, _MIXING_TOLERANCE, _DAMPING = 200, 1e-2, 0.7


def line_ipm(points: Array, signed: Array, b: float, tolerance: float) -> Bracket:
    """For masses `signed`, which sum to zero, at flat `points`."""
    order = np.argsort(points, kind="stable")
    ordered, above = closed_up(points[order], _LONGEST_GAP), -np.cumsum(signed[order])[:-1]
    if ordered[-1] <= _WIDEST_WITHOUT_LIMITS:
        for cells in _CELLS:
            programme = _Programme(ordered, above, b - 1, np.linspace(0, ordered[-1], cells + 1))
            bracket, reach = programme.solve_freely()
            if reach > 1 + tolerance / 2:
                break
            if bracket.is_within(tolerance) or cells == _CELLS[-1]:
                return bracket
    most, tolerance = (_MOST_CELLS, tolerance) if b == 2 else (_MOST_MIXED_CELLS, _MIXING_TOLERANCE)
    edges = knots_round(ordered, _COARSE_STEP, _MARGIN, _CELLS[0], most // 2)
    bracket = Bracket.unknown()
    while len(edges) <= most and not bracket.is_within(tolerance):
        programme = _Programme(ordered, above, b - 1, edges)
        bracket = programme.solve_directly() if b == 2 else programme.solve_by_mixing()
        edges = np.union1d(edges, programme.centres[programme.is_short])
    return bracket


class _Programme:
    def __init__(self, points: Array, above: Array, power: float, edges: Array) -> None:
        self._points, self._above, self._power = points, np.pad(above, 1), power
        self._edges, self._widths = edges, np.diff(edges)
        self.centres, self.is_short = edges[:-1] + self._widths / 2, self._widths < _LONG_CELL
        middles, lengths, heights = self._pieces(edges)
        cell = (np.searchsorted(edges, middles) - 1).clip(0, len(self._widths) - 1)
        self._means = np.bincount(cell, heights * lengths, len(self._widths)) / self._widths
        variation = np.abs(heights - self._means[cell]) * lengths
        self._watched = np.arange(len(edges)) == 0
        self._remainder = float(variation @ (self._widths**power)[cell] / 2)

    def solve_freely(self) -> tuple[Bracket, float]:
        """As if the function had no limit. Also gives half its range, which should be within 1."""
        value, slopes = self._steepest(self._means)
        steps = np.linspace(0, 1, 65)[1:] ** 2
        # Beyond the points the slope returns to zero, as quickly as it may.
        beyond = np.concatenate([self.centres[0] - steps[::-1], self.centres[-1] + steps])
        market = Market(beyond[:, None], self.centres[:, None], self._power)
        tails = np.clip(0, -market.least_prices(slopes), market.least_prices(-slopes))
        nodes, slopes = np.insert(beyond, 64, self.centres), np.insert(tails, 64, slopes)
        low, reach = self._witness(nodes, slopes, np.zeros(len(nodes) - 1))
        return Bracket(value, low, value + self._remainder), reach

    def solve_directly(self) -> Bracket:
        """For b = 2 only neighbouring cells constrain each other."""
        count = len(self._widths)
        rises = sparse.eye_array(count, count + 1, k=1) - sparse.eye_array(count, count + 1)
        slopes = sparse.csr_array(sparse.diags_array(1 / self._widths) @ rises)
        limits = np.concatenate([[0], np.ones(count - 2), [0], np.ones(count - 1)])
        bends = sparse.diags_array(1 / np.diff(self.centres)) @ (slopes[1:] - slopes[:-1])
        rows = optimize.LinearConstraint(sparse.vstack([slopes, bends]), -limits, limits)
        gains = -np.diff(np.pad(self._means, 1))
        scale = np.abs(gains).max()
        solved = optimize.milp(-gains / scale, constraints=rows, bounds=optimize.Bounds(-1, 1))
        if not solved.success:
            raise ArithmeticError(f"the linear programme failed: {solved.message}")
        value = float(-solved.fun * scale)
        return Bracket(value, self._told_apart(np.diff(solved.x)), value + self._remainder)

    def solve_by_mixing(self) -> Bracket:
        """Dantzig and Wolfe's method: mix free solutions, so that the function keeps within ±1.

        The prices of those limits change the masses, and the free solution for the changed masses
        both bounds the value from above and joins the mixture.
        """
        count = len(self._widths)
        jumps = np.eye(count)[~self.is_short]
        rises, best, high = [np.zeros(count)], np.zeros(count + 1), np.inf
        prices = best
        for _ in range(_MIXING_ROUNDS):
            trial = _DAMPING * best + (1 - _DAMPING) * prices
            changed = self._means + np.cumsum(trial)[:-1]
            value, slopes = self._steepest(changed)
            value += np.abs(trial).sum() + 2 * np.abs(jumps @ changed).sum()
            best, high = (trial, value) if value < high else (best, high)
            rises.append(slopes * self._widths)
            mixture, prices = self._best_mixture(np.array(rises), jumps)
            if high - self._means @ mixture <= _MIXING_TOLERANCE / 2 * high:
                break
        estimate = float(self._means @ mixture)
        return Bracket(estimate, self._told_apart(mixture), high + self._remainder)

    def _best_mixture(self, rises: Array, jumps: Array) -> tuple[Array, Array]:
        """The function's rise over each cell, and the price of its limit at each edge."""
        parts, scale = np.vstack([rises, jumps]), np.abs(self._means).max()
        heights = np.column_stack(
            [np.pad(parts, ((0, 0), (1, 0))).cumsum(axis=1).T, np.ones(len(self._edges))]
        )
        shares = np.arange(heights.shape[1]) < len(rises)
        # Only a few edges hold the function back, so each is watched once it has been crossed.
        while True:
            held = heights[self._watched]
            solved = optimize.linprog(
                np.append(-parts @ self._means / scale, 0),
                np.vstack([held, -held]),
                np.ones(2 * len(held)),
                shares[None].astype(float),
                [1],
                [(0, 1) if is_share else (-2, 2) for is_share in shares],
            )
            if not solved.success:
                raise ArithmeticError(f"the linear programme failed: {solved.message}")
            sizes = np.pad(np.abs(heights @ solved.x), 1)
            peaks = (sizes[1:-1] > 1 + 1e-5) & (sizes[1:-1] >= np.maximum(sizes[2:], sizes[:-2]))
            if not (peaks & ~self._watched).any():
                break
            self._watched |= peaks
        prices, (upper, lower) = np.zeros(len(heights)), np.split(solved.ineqlin.marginals, 2)
        prices[self._watched] = scale * (lower - upper)
        return np.asarray(solved.x)[:-1] @ parts, prices

    def _steepest(self, means: Array) -> tuple[float, Array]:
        """The best slopes over the short cells, for H with these means: a transport problem."""
        masses, centres = means * self._widths * self.is_short, self.centres[:, None]
        # A trace of mass at each end keeps both sides of the problem from being empty.
        trace = 1e-15 * np.abs(masses).max() + 1e-300
        up, down = masses > trace, masses < -trace
        up[0] = down[-1] = True
        a, b = (np.maximum(sign * masses[side], trace) for sign, side in ((1, up), (-1, down)))
        plan = cheapest_plan(centres[up], a, centres[down], b, self._power, 2.0)
        slopes = Market(centres, centres[down], self._power).least_prices(plan.v).clip(-1, 1)
        return plan.cost(2.0), slopes * self.is_short

    def _pieces(self, cuts: Array) -> tuple[Array, Array, Array]:
        """The middle and length of each piece between the points and the cuts, and H on it."""
        ends = np.union1d(self._points, cuts)
        heights = self._above[np.searchsorted(self._points, ends[:-1], "right")]
        return (ends[1:] + ends[:-1]) / 2, np.diff(ends), heights

    def _told_apart(self, rises: Array) -> float:
        """What the test function with about these rises over the cells tells apart."""
        starts = np.flatnonzero(~self.is_short)
        nodes, slopes = self.centres[self.is_short], (rises / self._widths)[self.is_short]
        # Between the nodes on either side of a long cell, only the whole rise is known.
        jumps, across = np.zeros(len(nodes) - 1), starts - np.arange(len(starts)) - 1
        joined = (slopes[1:] + slopes[:-1]) / 2 * np.diff(nodes)
        halves = (rises[starts - 1] + rises[starts + 1]) / 2
        jumps[across] = rises[starts] + halves - joined[across]
        return self._witness(nodes, slopes, jumps)[0]

    def _witness(self, nodes: Array, slopes: Array, jumps: Array) -> tuple[float, float]:
        """What a function tells apart once it is scaled to ±1, and half its range before that."""
        middles, lengths, heights = self._pieces(nodes)
        at_jumps = self._above[np.searchsorted(self._points, nodes[:-1], "right")]
        gap = (np.interp(middles, nodes, slopes) * lengths) @ heights + jumps @ at_jumps
        steps = np.diff(nodes)
        levels = np.pad(np.cumsum((slopes[1:] + slopes[:-1]) / 2 * steps + jumps), (1, 0))
        # Between nodes, the function turns where its slope crosses zero.
        turns = np.flatnonzero((slopes[1:] * slopes[:-1] < 0) & (steps < _LONG_CELL))
        peaks = levels[turns] - slopes[turns] ** 2 * steps[turns] / np.diff(slopes)[turns] / 2
        reach = float(np.ptp(np.concatenate([levels, peaks]))) / 2
        return float(gap) / max(reach, 1), reach
