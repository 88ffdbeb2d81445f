"""Finds each point's cheapest partners in another set, without holding a cost for every pair."""

import numpy as np
from numpy.typing import NDArray

from simulations.compiled import compiled, compiled_sum
from simulations.validation import Array

WIDE = 20
"""From this dimension on, boxes rule out nothing, and a matrix product finds distances faster."""
_LEAF = 32
_LEAST_PRODUCT_WORK = 2**19
_CHUNK_PAIRS = 2**21
_MOST_KEPT_PAIRS = 2**25
_SLACK = 1 + 1e-13
# Below this share of the squared norms, a matrix product has lost too many digits.
_CANCELLED = 1e-3
_UNKNOWN = np.empty((0, 0))

Offers = tuple[NDArray[np.int64], Array, Array]


class Market:
    """Offers `partners`, best in spatial order, to `points` at distance^power less a discount."""

    def __init__(
        self, points: Array, partners: Array, power: float, squares: Array = _UNKNOWN
    ) -> None:
        self._points, self._partners, self._power, self._squares = points, partners, power, squares
        # Runs of partners, (leaves, p, run), with the last one repeated to fill them.
        rows = np.arange(-(-len(partners) // _LEAF) * _LEAF).clip(max=len(partners) - 1)
        coordinates = partners if points.shape[1] < WIDE else partners[:, :0]
        runs = coordinates[rows.reshape(-1, _LEAF)].transpose(0, 2, 1).copy()
        self._leaves = runs, runs.min(axis=2).T.copy(), runs.max(axis=2).T.copy()

    def cheapest(self, discounts: Array, ceilings: Array, count: int) -> Offers:
        """Each point's `count` cheapest partners: their indices, prices and undiscounted costs.

        Only prices below the point's ceiling count. Spare places have the index -1 and that price.
        """
        points, arguments = self._points, (*self._leaves, discounts, self._power, count)
        if points.shape[1] < WIDE or self._squares.size:
            return _cheapest(points, ceilings, self._squares, *arguments)
        step = max(_CHUNK_PAIRS // len(discounts), 256)
        chunks = (slice(start, start + step) for start in range(0, len(points), step))
        parts = [
            _cheapest(
                points[rows], ceilings[rows], _squares(points[rows], self._partners), *arguments
            )
            for rows in chunks
        ]
        found, prices, costs = map(np.concatenate, zip(*parts, strict=True))
        return found, prices, costs

    def least_prices(self, discounts: Array) -> Array:
        """The c-transform of `discounts` at the points."""
        return self.cheapest(discounts, np.full(len(self._points), np.inf), 1)[1][:, 0]


def markets(x: Array, y: Array, power: float) -> tuple[Market, Market]:
    """Of y for x, and of x for y."""
    if x.shape[1] < WIDE or len(x) * len(y) > _MOST_KEPT_PAIRS:
        return Market(x, y, power), Market(y, x, power)
    squares = _squares(x, y)
    return Market(x, y, power, squares), Market(y, x, power, squares.T.copy())


def all_costs(x: Array, y: Array, power: float) -> Array:
    costs = _squares(x, y)
    return np.sqrt(costs, out=costs) if power == 1 else np.power(costs, power / 2, out=costs)


def _squares(x: Array, y: Array) -> Array:
    if x.shape[1] < WIDE or min(len(x), len(y)) < 4 or len(x) * y.size < _LEAST_PRODUCT_WORK:
        return _direct_squares(x, y)
    first, second, third = y[0], y[len(y) // 2], y[-1]
    centre = np.clip(first, np.minimum(second, third), np.maximum(second, third))  # Their median.
    if centre @ centre > 16 * np.square(second - third).sum():
        x_centred, y_centred = x - centre, y - centre
    else:
        x_centred, y_centred = x, y
    norms = (np.vecdot(z, z) for z in (x_centred, y_centred))
    return _finish_squares(x_centred @ y_centred.T, x, y, *norms)


@compiled
def _direct_squares(x: Array, y: Array) -> Array:
    squares = np.empty((len(x), len(y)))
    for i in range(len(x)):
        for j in range(len(y)):
            squares[i, j] = _square(x, i, y, j)
    return squares


@compiled
def _finish_squares(products: Array, x: Array, y: Array, x_norms: Array, y_norms: Array) -> Array:
    for i in range(len(x)):
        for j in range(len(y)):
            norms = x_norms[i] + y_norms[j]
            square = norms - 2 * products[i, j]
            products[i, j] = _square(x, i, y, j) if square < _CANCELLED * norms else square
    return products


@compiled_sum
def _square(x: Array, i: int, y: Array, j: int) -> float:
    square = 0.0
    for k in range(x.shape[1]):
        square += (x[i, k] - y[j, k]) ** 2
    return square


@compiled
def _cheapest(
    points: Array,
    ceilings: Array,
    squares: Array,
    runs: Array,
    lows: Array,
    highs: Array,
    discounts: Array,
    power: float,
    count: int,
) -> Offers:
    leaves, p, _ = runs.shape
    found = np.full((len(points), count), -1)
    prices, costs = np.empty((len(points), count)), np.zeros((len(points), count))
    padded, best = np.full(leaves * _LEAF, -np.inf), np.full(leaves, -np.inf)
    for j in range(len(discounts)):
        padded[j], best[j // _LEAF] = discounts[j], max(best[j // _LEAF], discounts[j])
    gaps, near, first, best_of_all = np.zeros(leaves), np.zeros(_LEAF), 0, best.max()
    for i in range(len(points)):
        ceiling = ceilings[i]
        prices[i], farthest = ceiling, _reach(ceiling + best_of_all, power)
        gaps[:] = 0
        for k in range(p):
            x, low, high = points[i, k], lows[k], highs[k]
            for leaf in range(leaves):
                gaps[leaf] += max(low[leaf] - x, x - high[leaf], 0.0) ** 2
        # The last point's best leaf comes first, as it soon lowers the ceiling.
        for step in range(leaves):
            leaf = first + step if first + step < leaves else first + step - leaves
            if gaps[leaf] > farthest:
                continue
            reach = _reach(ceiling + best[leaf], power)
            if gaps[leaf] > reach:
                continue
            start = leaf * _LEAF
            own, hopeful = padded[start : start + _LEAF], 0
            if squares.size:
                known = squares[i, start : start + _LEAF]
                for j in range(len(known)):
                    near[j] = known[j]
            else:
                near[:] = 0
                for k in range(p):
                    x, run = points[i, k], runs[leaf, k]
                    for j in range(_LEAF):
                        near[j] += (run[j] - x) ** 2
            for j in range(_LEAF):
                hopeful += near[j] <= (_reach(ceiling + own[j], 1.0) if power == 1 else reach)
            for j in range(_LEAF if hopeful else 0):
                if not near[j] <= (_reach(ceiling + own[j], 1.0) if power == 1 else reach):
                    continue
                cost = np.sqrt(near[j]) if power == 1 else near[j] ** (power / 2)
                price, place = cost - own[j], count - 1
                if price < ceiling:
                    while place and prices[i, place - 1] > price:
                        found[i, place], costs[i, place] = found[i, place - 1], costs[i, place - 1]
                        prices[i, place] = prices[i, place - 1]
                        place -= 1
                    found[i, place], prices[i, place], costs[i, place] = start + j, price, cost
                    ceiling = prices[i, count - 1]
            if hopeful:
                farthest = _reach(ceiling + best_of_all, power)
        if found[i, 0] >= 0:
            first = found[i, 0] // _LEAF
    return found, prices, costs


@compiled
def _reach(budget: float, power: float) -> float:
    """The squared distance that costs the budget, rounded up."""
    spent = max(budget, 0.0) * _SLACK
    if power == 1:
        return spent * spent
    return (spent * spent) ** 2 if power == 0.5 else float(spent ** (2 / power))
