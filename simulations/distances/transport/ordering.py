"""Puts neighbouring points together, and merges equal ones."""

import numpy as np
from numpy.typing import NDArray

from simulations.compiled import compiled
from simulations.validation import Array

_HASHED_COORDINATES = 256


@compiled
def spatial_order(points: Array) -> NDArray[np.int64]:
    """An order in which each aligned run of 2^k points fills a box of its own."""
    order = np.arange(len(points))
    run = 2
    while run < len(points):
        run *= 2
    while run > 2:
        for start in range(0, len(points) - run // 2, run):
            select(order[start : start + run], points, run // 2)
        run //= 2
    return order


@compiled
def select(rows: NDArray[np.int64], points: Array, rank: int) -> int:
    """Put first the `rank` rows that are lowest along their widest axis, and give that axis."""
    widest, axis = -1.0, 0
    for k in range(points.shape[1]):
        least, most = np.inf, -np.inf
        for row in rows:
            least, most = min(least, points[row, k]), max(most, points[row, k])
        if most - least > widest:
            widest, axis = most - least, k
    keys, low, high = points[:, axis], 0, len(rows) - 1
    while low < high:
        pivot, i, j = keys[rows[(low + high) // 2]], low, high
        while i <= j:
            while keys[rows[i]] < pivot:
                i += 1
            while keys[rows[j]] > pivot:
                j -= 1
            if i <= j:
                rows[i], rows[j] = rows[j], rows[i]
                i, j = i + 1, j - 1
        low, high = (i if j < rank else low), (j if rank < i else high)
    return axis


@compiled
def net_masses(points: Array, signed: Array) -> tuple[Array, Array, Array, Array, float]:
    """Sums the masses of equal points.

    Gives those with a surplus and their masses, the same for a deficit, and their box's diagonal.
    """
    count, p = points.shape
    bits, stride = points.view(np.uint64), p // _HASHED_COORDINATES + 1
    net, slots = np.zeros(count), np.full(2 * count + 1, -1)
    for row in range(count):
        code = np.uint64(0)
        for k in range(0, p, stride):
            # The mask makes -0.0 hash as 0.0 does.
            code = (code ^ bits[row, k] * np.uint64(points[row, k] != 0)) * np.uint64(
                0x9E3779B97F4A7C15
            )
            code ^= code >> np.uint64(32)
        slot = np.int64(code % np.uint64(len(slots)))
        while slots[slot] >= 0 and not _are_equal(points[slots[slot]], points[row]):
            slot = (slot + 1) % len(slots)
        if slots[slot] < 0:
            slots[slot] = row
        net[slots[slot]] += signed[row]
    low, high = np.full(p, np.inf), np.full(p, -np.inf)
    for row in range(count):
        if net[row]:
            for k in range(p):
                low[k], high[k] = min(low[k], points[row, k]), max(high[k], points[row, k])
    up, down = np.flatnonzero(net > 0), np.flatnonzero(net < 0)
    return points[up], net[up], points[down], -net[down], np.sqrt(((high - low) ** 2).sum())


@compiled
def _are_equal(first: Array, second: Array) -> bool:
    k = 0
    while k < len(first) and first[k] == second[k]:
        k += 1
    return k == len(first)
