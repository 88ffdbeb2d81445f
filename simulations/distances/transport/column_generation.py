"""Exact transport by column generation, from coarse to fine, in memory linear in the points."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulations.compiled import compiled
from simulations.distances.transport.ordering import spatial_order
from simulations.distances.transport.pricing import WIDE, Market, all_costs, markets
from simulations.distances.transport.simplex import Indices, Tree, optimise, star
from simulations.validation import Array

_DENSE_PAIRS = 80_000
_DENSE_POINTS = 1000
_GROUP = 4
_FIRST_PARTNERS, _LATER_PARTNERS, _MOST_PARTNERS = 4, 6, 64
_KEPT_ARCS_PER_NODE = 8
# A coarse problem is only a guide, and may stop with a few violated arcs left.
_COARSE_VIOLATIONS_PER_NODE = 0.25
_TOLERANCE = 2e-14


class Plan(NamedTuple):
    """`flow` goes from `sources` to `sinks` at `costs`; `capped` more goes at the cap's price.

    No plan costs less than `lower`. The potentials satisfy u_i + v_j ≤ cost_ij, to rounding.
    """

    sources: NDArray[Any]
    sinks: NDArray[Any]
    flow: Array
    costs: Array
    capped: float
    lower: float
    u: Array
    v: Array

    def cost(self, cap: float) -> float:
        return float(self.flow @ self.costs + self.capped * cap)


class _Arcs(NamedTuple):
    tails: Indices
    heads: Indices
    costs: Array


def cheapest_plan(
    x: Array, a: Array, y: Array, b: Array, power: float, cap: float, violations: float = 0
) -> Plan:
    """Carry the positive masses `a` at x to `b` at y, at a cost of min(distance^power, cap).

    The search may stop, short of the optimum, at `violations` violated arcs a point.
    """
    problem = x, a, y, b
    is_sorted = not _is_dense(len(x), len(y)) and x.shape[1] < WIDE
    if is_sorted:
        rows, columns = spatial_order(x), spatial_order(y)
        problem = x[rows], a[rows], y[columns], b[columns]
    tree, prices = _solve(*problem, power, cap, violations)
    *fields, imbalance = _read_plan(tree, problem[1], problem[3], prices, cap)
    if not imbalance <= 1e-11 * a.sum():
        raise ArithmeticError("the transport solver gave a plan that does not move the masses")
    plan = Plan(*fields)
    if not is_sorted:
        return plan
    u, v = np.empty_like(plan.u), np.empty_like(plan.v)
    u[rows], v[columns] = plan.u, plan.v
    return plan._replace(sources=rows[plan.sources], sinks=columns[plan.sinks], u=u, v=v)


def _is_dense(n: int, m: int) -> bool:
    """Whether it is faster to list every arc."""
    return n * m <= _DENSE_PAIRS and n + m <= _DENSE_POINTS


def _solve(
    x: Array, a: Array, y: Array, b: Array, power: float, cap: float, violations: float
) -> tuple[Tree, Array]:
    """An optimal basis, and for each source the least cost less a sink's potential."""
    n, m, tolerance = len(x), len(y), _TOLERANCE * cap
    tree = Tree(*star(np.concatenate([a, b]), cap / 2))
    if _is_dense(n, m):
        return tree, _solve_densely(tree, all_costs(x, y, power), cap, tolerance)
    sinks, sources = markets(x, y, power)
    if x.shape[1] >= WIDE:
        # Groups of points say little about each other in many dimensions.
        u, v, guide = np.zeros(n), np.zeros(m), list[_Arcs]()
    else:
        u, v, guide = _coarse_guide(x, a, y, b, power, cap)
    everything = np.full(n, np.inf), np.full(m, np.inf)
    arcs, _ = _cheap_arcs(sinks, sources, u, v, everything, _FIRST_PARTNERS)
    arcs += [*guide, _Arcs(*_root_arcs(n, m, cap))]
    while True:
        pool = _Arcs(*map(np.concatenate, zip(*arcs, strict=True)))
        _shuffle(*pool)
        optimise(tree, n, *pool, tolerance)
        u, v = tree.potential[:n], -tree.potential[n:-1]
        arcs, prices = _cheap_arcs(sinks, sources, u, v, (u, v - tolerance), _LATER_PARTNERS)
        violated = sum(np.sum(_reduced_costs(tree, new) < -2 * tolerance) for new in arcs)
        if violated <= violations * (n + m):
            return tree, prices
        arcs.append(_promising(tree, pool))


def _coarse_guide(
    x: Array, a: Array, y: Array, b: Array, power: float, cap: float
) -> tuple[Array, Array, list[_Arcs]]:
    """Potentials from the problem on groups of points, and arcs that can carry its plan."""
    n, m = len(x), len(y)
    x_group, y_group = (_GROUP if 2 * size > max(n, m) else 1 for size in (n, m))
    coarse = *_grouped(x, a, x_group), *_grouped(y, b, y_group)
    tree, _ = _solve(*coarse, power, cap, _COARSE_VIOLATIONS_PER_NODE)
    count = len(coarse[0])
    potentials = tree.potential[:count], -tree.potential[count:-1]

    def extended(points: Array, own: int) -> Array:
        """The mean of the least and the greatest potentials that the coarse ones allow."""
        most = Market(points, coarse[2 - 2 * own], power).least_prices(potentials[1 - own])
        least = -Market(points, coarse[2 * own], power).least_prices(potentials[own])
        return (most + least) / 2

    nodes = np.flatnonzero(tree.parent[:-1] != len(tree.parent) - 1)
    ends = np.sort([nodes, tree.parent[nodes]], axis=0)[:, :, None, None]
    rows, columns = np.broadcast_arrays(
        ends[0] * x_group + np.arange(x_group)[:, None],
        (ends[1] - count) * y_group + np.arange(y_group),
    )
    exists = (rows < n) & (columns < m)
    rows, columns = rows[exists], columns[exists]
    costs = np.square(x[rows] - y[columns]).sum(axis=1) ** (power / 2)
    return extended(x, 0), extended(y, 1), [_arcs(rows, columns + n, costs)]


def _grouped(points: Array, masses: Array, size: int) -> tuple[Array, Array]:
    starts = np.arange(0, len(points), size)
    totals = np.add.reduceat(masses, starts)
    shares = masses / np.repeat(totals, size)[: len(points)]
    return np.add.reduceat(points * shares[:, None], starts), totals


def _cheap_arcs(
    sinks: Market, sources: Market, u: Array, v: Array, ceilings: tuple[Array, Array], count: int
) -> tuple[list[_Arcs], Array]:
    """Each node's arcs of least reduced cost, and the least price that each source sees."""
    n, m = len(u), len(v)
    # A node of the smaller side has more partners in any plan.
    counts = [min(count * max(max(n, m) // (2 * size), 1), _MOST_PARTNERS) for size in (n, m)]
    found, prices, costs = sinks.cheapest(v, ceilings[0], counts[0])
    real = found >= 0
    arcs = [_arcs(real.nonzero()[0], found[real] + n, costs[real])]
    found, _, costs = sources.cheapest(u, ceilings[1], counts[1])
    real = found >= 0
    return [*arcs, _arcs(found[real], real.nonzero()[0] + n, costs[real])], prices[:, 0].copy()


def _arcs(tails: NDArray[Any], heads: NDArray[Any], costs: Array) -> _Arcs:
    return _Arcs(tails.astype(np.uint32), heads.astype(np.uint32), costs)


def _reduced_costs(tree: Tree, arcs: _Arcs) -> Array:
    return arcs.costs - tree.potential[arcs.tails] + tree.potential[arcs.heads]


def _promising(tree: Tree, pool: _Arcs) -> _Arcs:
    """The arcs of least reduced cost, and the root's. Pricing finds the others again if need be."""
    root = len(tree.parent) - 1
    reduced, count = _reduced_costs(tree, pool), _KEPT_ARCS_PER_NODE * root
    if len(reduced) <= count:
        return pool
    kept = (
        (reduced < np.partition(reduced, count)[count])
        | (pool.tails == root)
        | (pool.heads == root)
    )
    return _Arcs(*(part[kept] for part in pool))


@compiled
def _shuffle(tails: Indices, heads: Indices, costs: Array) -> None:
    """The simplex looks at a few arcs at a time, and does best if they come from everywhere."""
    state = np.uint64(1)
    for i in range(1, len(costs)):
        state = state * np.uint64(6364136223846793005) + np.uint64(1)
        j = (state >> np.uint64(32)) * np.uint64(i + 1) >> np.uint64(32)
        tails[i], tails[j], heads[i], heads[j] = tails[j], tails[i], heads[j], heads[i]
        costs[i], costs[j] = costs[j], costs[i]


@compiled
def _root_arcs(n: int, m: int, cap: float) -> tuple[Indices, Indices, Array]:
    tails, heads = np.arange(n + m).astype(np.uint32), np.arange(n + m).astype(np.uint32)
    tails[n:], heads[:n] = n + m, n + m
    return tails, heads, np.full(n + m, cap / 2)


@compiled
def _solve_densely(tree: Tree, costs: Array, cap: float, tolerance: float) -> Array:
    n, m = costs.shape
    tails, heads, listed = _root_arcs(n, m, cap)
    tails = np.concatenate((tails, np.empty(n * m, np.uint32)))
    heads = np.concatenate((heads, np.empty(n * m, np.uint32)))
    listed = np.concatenate((listed, costs.ravel()))
    for i in range(n):
        for j in range(m):
            tails[n + m + i * m + j], heads[n + m + i * m + j] = i, n + j
    optimise(tree, n, tails, heads, listed, tolerance)
    prices = np.full(n, np.inf)
    for i in range(n):
        for j in range(m):
            prices[i] = min(prices[i], costs[i, j] + tree.potential[n + j])
    return prices


@compiled
def _read_plan(tree: Tree, a: Array, b: Array, prices: Array, cap: float) -> tuple[Any, ...]:
    """The fields of a `Plan`, and the mass that it misplaces. Nothing is taken on trust."""
    n, root = len(a), len(a) + len(b)
    sources, sinks = np.empty(root, np.uint32), np.empty(root, np.uint32)
    flow, costs, left = np.empty(root), np.empty(root), np.concatenate((a, b))
    count, capped, imbalance = 0, 0.0, 0.0
    for node in range(root):
        parent, mass = np.int64(tree.parent[node]).item(), tree.flow[node]
        left[node] -= mass
        imbalance += max(-mass, 0.0)
        if parent == root:
            capped += mass / 2
        elif mass > 0:
            left[parent] -= mass
            sources[count], sinks[count] = min(node, parent), max(node, parent) - n
            flow[count], costs[count] = mass, tree.cost[node]
            count += 1
    # The c-transform makes the dual feasible, and centring keeps its sum from cancelling.
    u, v, lower = np.empty(n), -tree.potential[n:root], 0.0
    centre, highest = v[0], v.max()
    for i in range(n):
        u[i] = min(prices[i], cap - highest)
        lower += a[i] * (u[i] + centre)
    for j in range(len(b)):
        lower += b[j] * (v[j] - centre)
    for node in range(root):
        imbalance += abs(left[node])
    return (
        sources[:count],
        sinks[:count],
        flow[:count],
        costs[:count],
        capped,
        lower,
        u,
        v,
        imbalance,
    )
