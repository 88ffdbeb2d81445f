"""The exact least number of vectors in a closed halfspace through the origin.

Each depth of the talk but the matrix depth is this count, for suitable vectors. Directions within
about 1e-11 radians of each other are one, so that points on a line in decimals are on one here.
"""

import numpy as np
from numpy.typing import NDArray

from simulations.compiled import compiled
from simulations.validation import Array

TIE = 1e-11
# The plane is turned by one radian, so that no tie in real data falls on the edge of a bucket.
_COS, _SIN = np.cos(1.0), np.sin(1.0)
_SLANT = (0.5403023058681398, 0.7390851332151607, 0.4023594781085251)
_POINTS_PER_BUCKET = 3
_KEY_STEPS = 2.0**61

Counts = NDArray[np.int64]


@compiled
def _workspace(n: int) -> tuple[Array, Counts]:
    return np.empty((4, n)), np.empty((2, n // _POINTS_PER_BUCKET + 2), np.int64)


@compiled
def _plane_count(n: int, best: int, floats: Array, table: Counts) -> tuple[int, float, float]:
    """For the n non-zero vectors (floats[0], floats[1]): the count and a normal, if below `best`.

    A line that turns through half a circle meets each vector once, and the count on its left then
    changes by one. Buckets of angles give the count at their edges without a sort, and only those
    that could hold a lower one are sorted.
    """
    xs, ys, keys, changes = floats[0], floats[1], floats[2], floats[3]
    buckets = n // _POINTS_PER_BUCKET + 1
    for i in range(n):
        x, y = _COS * xs[i] - _SIN * ys[i], _SIN * xs[i] + _COS * ys[i]
        changes[i] = -1.0 if y > 0 else 1.0
        keys[i] = min(0.5 + 0.5 * changes[i] * x / (abs(x) + abs(y)), 1 - 1e-16)
    falls, rises = table[0], table[1]
    table[:, :buckets] = 0
    for i in range(n):
        table[np.uint64(changes[i] > 0), np.uint64(keys[i] * buckets)] += 1
    start = falls[:buckets].sum()
    left, best_key, best_side = start, 0.0, 0.0
    for bucket in range(buckets):
        if min(left, n - left) < best:
            best, best_key, best_side = min(left, n - left), bucket / buckets, 0.5 * n - left + 0.25
        left += rises[bucket] - falls[bucket]
    left, open_count = start, 0
    for bucket in range(buckets):
        fall, rise = falls[bucket], rises[bucket]
        is_open = min(left - fall, n - left - rise) < best and fall * rise > 0
        falls[bucket], rises[bucket] = left, is_open
        left += rise - fall
        open_count += is_open
    if open_count:
        # Whole numbers, with the change in the last bit, sort faster than an index does.
        events, kept, current = np.empty(n, np.int64), 0, -1
        for i in range(n):
            events[kept] = 2 * int(keys[i] * _KEY_STEPS) + (changes[i] > 0)
            kept += rises[np.uint64(keys[i] * buckets)]
        events[:kept].sort()
        for place in range(kept - 1):
            key, next_key = (events[place] >> 1) / _KEY_STEPS, (events[place + 1] >> 1) / _KEY_STEPS
            if int(key * buckets) != current:
                current = int(key * buckets)
                left = falls[current]
            left += 2 * (events[place] & 1) - 1
            if (
                min(left, n - left) < best
                and next_key - key > TIE
                and int(next_key * buckets) == current
            ):
                best, best_key, best_side = (
                    min(left, n - left),
                    (key + next_key) / 2,
                    0.5 * n - left + 0.25,
                )
    along = 1 - 2 * best_key
    x, y = -np.sign(best_side) * (1 - abs(along)), np.sign(best_side) * along
    return best, _COS * x + _SIN * y, _COS * y - _SIN * x


@compiled
def _space_count(units: Array, floats: Array, table: Counts) -> tuple[int, Array]:
    """For unit vectors (3, n). Some best plane can be turned until it holds one of them.

    So the count is the least, over the vectors, of that in the plane across it (Dyckerhoff and
    Mozharovskyi, 2016).
    """
    n = units.shape[1]
    xs, ys, zs = units[0], units[1], units[2]
    firsts, seconds = floats[0], floats[1]
    best, normal, pivot, tilt = n + 1, np.zeros(3), 0, 0.0
    for i in range(n):
        x, y, z = xs[i], ys[i], zs[i]
        a, b, c = (
            y * _SLANT[2] - z * _SLANT[1],
            z * _SLANT[0] - x * _SLANT[2],
            x * _SLANT[1] - y * _SLANT[0],
        )
        if a * a + b * b + c * c < 0.01:
            a, b, c = y, -x, 0.0
        length = np.sqrt(a * a + b * b + c * c)
        a, b, c = a / length, b / length, c / length
        d, e, f = y * c - z * b, z * a - x * c, x * b - y * a
        for j in range(n):
            firsts[j] = a * xs[j] + b * ys[j] + c * zs[j]
            seconds[j] = d * xs[j] + e * ys[j] + f * zs[j]
        kept, ahead = 0, 0
        for j in range(n):
            if abs(firsts[j]) + abs(seconds[j]) > TIE:
                firsts[kept], seconds[kept] = firsts[j], seconds[j]
                kept += 1
            else:
                ahead += x * xs[j] + y * ys[j] + z * zs[j] > 0
        on_line = min(ahead, n - kept - ahead)
        count, first, second = _plane_count(kept, best - on_line, floats, table)
        if count + on_line < best:
            best, pivot, tilt = count + on_line, i, 1.0 if ahead == on_line else -1.0
            normal[0], normal[1], normal[2] = (
                first * a + second * d,
                first * b + second * e,
                first * c + second * f,
            )
            if best == 0:
                break
    heights = np.abs(normal[0] * xs + normal[1] * ys + normal[2] * zs)
    clear = heights[heights > TIE]
    return best, normal + tilt * (clear.min() / 2 if len(clear) else 1.0) * units[:, pivot]


@compiled
def _offset_count(columns: Array, point: Array, floats: Array, table: Counts) -> tuple[int, Array]:
    d, n = columns.shape
    if d == 1:
        above, below = (columns[0] >= point[0]).sum(), (columns[0] <= point[0]).sum()
        return min(above, below), np.full(1, 1.0 if above < below else -1.0)
    kept = 0
    if d == 2:
        for i in range(n):
            floats[0, kept], floats[1, kept] = columns[0, i] - point[0], columns[1, i] - point[1]
            kept += floats[0, kept] != 0 or floats[1, kept] != 0
        count, first, second = _plane_count(kept, n + 1, floats, table)
        return count + n - kept, np.array([first, second])
    units = np.empty((3, n))
    for i in range(n):
        x, y, z = columns[0, i] - point[0], columns[1, i] - point[1], columns[2, i] - point[2]
        size = max(abs(x), abs(y), abs(z))
        if size > 0:
            x, y, z = x / size, y / size, z / size
            length = np.sqrt(x * x + y * y + z * z)
            units[0, kept], units[1, kept], units[2, kept] = x / length, y / length, z / length
            kept += 1
    if kept == 0:
        return n, np.ones(3)
    count, normal = _space_count(units[:, :kept].copy(), floats, table)
    return count + n - kept, normal


@compiled
def _offset_counts(columns: Array, points: Array) -> tuple[Counts, Array]:
    floats, table = _workspace(columns.shape[1])
    counts, normals = np.empty(len(points), np.int64), np.empty(points.shape)
    for i in range(len(points)):
        counts[i], normals[i] = _offset_count(columns, points[i], floats, table)
    return counts, normals


@compiled
def rescaled(data: Array, points: Array) -> tuple[Array, Array, float]:
    """Both over a power of two near each column's spread, which keeps ties; and their largest."""
    n, d = data.shape
    scales, stride = np.ones(d), max(n // 16, 1)
    for j in range(d):
        gaps = np.abs(data[stride::stride, j] / 2 - data[: n - stride : stride, j] / 2)
        gaps = np.sort(gaps[gaps > 0])
        spread = gaps[(len(gaps) - 1) // 2] if len(gaps) else np.ptp(data[:, j] / 2)
        if spread > 0:
            scales[j] = 2.0 ** np.floor(np.log2(spread))
    data, points = data / scales, points / scales
    return data, points, max(np.abs(data).max(), np.abs(points).max())


def halfspace_counts(points: Array, data: Array) -> tuple[Counts, Array]:
    """For p ≤ 3: each point's depth as a count, and the inward normal of a halfspace with it."""
    return _offset_counts(np.array(data.T, order="C"), np.array(points, order="C"))


def origin_count(vectors: Array) -> int:
    """In any dimension d, at a cost of n^(d-1)."""
    d = vectors.shape[1]
    if d <= 3:
        return int(halfspace_counts(np.zeros((1, d)), vectors)[0][0])
    units = unit_rows(vectors[vectors.any(axis=1)])
    best = len(units)
    for unit in units:
        across = units @ np.linalg.svd(unit[None])[2][1:].T
        on_line = np.abs(across).sum(axis=1) <= TIE
        ahead = int((units[on_line] @ unit > 0).sum())
        rest = 0 if on_line.all() else origin_count(across[~on_line])
        best = min(best, rest + min(ahead, int(on_line.sum()) - ahead))
    return best + len(vectors) - len(units)


def unit_rows(rows: Array) -> Array:
    """Rows of zeros stay so."""
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-300))
