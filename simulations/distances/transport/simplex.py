"""The network simplex for transport, on any list of arcs and from any earlier basis.

Nodes are the sources, then the sinks, then a root through which any mass may pass at a price. The
basis is a spanning tree. Each node holds the flow and the cost of the arc to its parent, which
points away from a source and towards a sink. An arc's reduced cost is cost - π(tail) + π(head).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulations.compiled import compiled
from simulations.validation import Array

Indices = NDArray[np.uint32]


class Tree(NamedTuple):
    """`following` and `preceding` link the nodes in depth-first order, in a ring."""

    parent: Indices
    following: Indices
    preceding: Indices
    size: Indices
    flow: Array
    cost: Array
    potential: Array


@compiled
def star(masses: Array, cost: float) -> tuple[Any, ...]:
    """The fields of the tree in which all mass passes through the root, at `cost` each way."""
    root = len(masses)
    parent, following, preceding, size = [np.empty(root + 1, np.uint32) for _ in range(4)]
    flow = np.zeros(root + 1)
    for node in range(root):
        parent[node], size[node], flow[node] = root, 1, masses[node]
        following[node], preceding[node + 1] = node + 1, node
    parent[root], size[root], following[root], preceding[0] = root, root + 1, 0, root
    return parent, following, preceding, size, flow, np.full(root + 1, cost), np.zeros(root + 1)


@compiled
def optimise(
    tree: Tree, sources: int, tails: Indices, heads: Indices, costs: Array, tolerance: float
) -> None:
    """Pivot until no listed arc has a reduced cost below -tolerance."""
    potential, nodes, arcs = tree.potential, len(tree.parent), len(costs)
    scratch = np.empty((3, nodes), np.uint32)
    block = max(int(np.sqrt(arcs)), 16)
    pivots = start = unseen = 0
    _refresh_potentials(tree, sources)
    while unseen < arcs:
        best, entering, stop = -tolerance, np.int64(-1), min(start + block, arcs)
        for arc in range(np.uint64(start), np.uint64(stop)):
            reduced = costs[arc] - potential[tails[arc]] + potential[heads[arc]]
            if reduced < best:
                best, entering = reduced, np.int64(arc)
        unseen += stop - start
        start = stop % arcs
        if entering >= 0:
            _pivot(tree, sources, tails[entering], heads[entering], costs[entering], best, scratch)
            pivots, unseen = pivots + 1, 0
            if pivots % nodes == 0:
                _refresh_potentials(tree, sources)
    _refresh_potentials(tree, sources)


@compiled
def _refresh_potentials(tree: Tree, sources: int) -> None:
    """Pivots shift potentials in place, and their rounding adds up."""
    root = len(tree.parent) - 1
    node = tree.following[root]
    while node != root:
        cost = tree.cost[node] if node < sources else -tree.cost[node]
        tree.potential[node] = tree.potential[tree.parent[node]] + cost
        node = tree.following[node]


@compiled
def _pivot(
    tree: Tree, sources: int, tail: Any, head: Any, cost: float, reduced: float, scratch: Indices
) -> None:
    parent, size, flow = tree.parent, tree.size, tree.flow
    # Round the cycle, flow falls at sources above the tail and at sinks above the head. Of tied
    # arcs, the last from the apex leaves, which keeps degenerate pivots from cycling.
    left, right, left_out, right_out = tail, head, tail, head
    left_room = right_room = np.inf
    while left != right:
        if size[left] < size[right]:
            if left < sources and flow[left] < left_room:
                left_room, left_out = flow[left], left
            left = parent[left]
        else:
            if right >= sources and flow[right] <= right_room:
                right_room, right_out = flow[right], right
            right = parent[right]
    apex, pushed = left, min(left_room, right_room)
    if right_room <= left_room:
        inner, outer, leaving, sign = head, tail, right_out, -1.0
    else:
        inner, outer, leaving, sign = tail, head, left_out, 1.0
    moved, node = size[leaving], outer
    while node != apex:
        flow[node] += sign * pushed if node < sources else -sign * pushed
        size[node] += moved
        node = parent[node]
    node, is_above = inner, False
    while node != apex:
        flow[node] -= sign * pushed if node < sources else -sign * pushed
        if is_above:
            size[node] -= moved
        is_above |= node == leaving
        node = parent[node]
    _rehang(tree, leaving, inner, outer, sign * reduced, scratch)
    _reverse_path(tree, leaving, inner, outer, pushed, cost)


@compiled
def _rehang(tree: Tree, top: Any, inner: Any, outer: Any, shift: float, scratch: Indices) -> None:
    """Move the subtree of `top` in the ring, so that it starts at `inner` and follows `outer`."""
    following, preceding, size, potential = (
        tree.following,
        tree.preceding,
        tree.size,
        tree.potential,
    )
    order, place = scratch[0], scratch[1]
    node = top
    for index in range(np.uint64(size[top])):
        order[index], place[node] = node, index
        potential[node] += shift
        node = following[node]
    following[preceding[top]], preceding[node] = node, preceding[top]

    # Each node on the way up brings what lay before and after the branch below it.
    end, last, node = following[outer], outer, inner
    hole_start = hole_stop = np.int64(place[inner]) + size[inner]
    while True:
        start = np.int64(place[node])
        stop = start + size[node]
        for first, beyond in (start, hole_start), (hole_stop, stop):
            if first < beyond:
                following[last], preceding[order[first]] = order[first], last
                last = order[beyond - 1]
        if node == top:
            break
        hole_start, hole_stop, node = start, stop, tree.parent[node]
    following[last], preceding[end] = end, last


@compiled
def _reverse_path(tree: Tree, top: Any, node: Any, parent: Any, flow: float, cost: float) -> None:
    total, below = tree.size[top], np.uint32(0)
    while parent != top:
        above = tree.parent[node]
        tree.parent[node] = parent
        tree.flow[node], flow = flow, tree.flow[node]
        tree.cost[node], cost = cost, tree.cost[node]
        tree.size[node], below = total - below, tree.size[node]
        parent, node = node, above
