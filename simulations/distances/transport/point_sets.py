"""Exact transport distances between two weighted point sets."""

import math

import numpy as np
from numpy.typing import ArrayLike

from simulations.column_names import matching_columns
from simulations.validation import Array, as_finite, as_points

MAX_POINTS = 10**6
MAX_WORK = 10**12
_TOLERANCE = 1e-9
_WEIGHT_TOLERANCE = 1e-6
_EPSILON = float(np.finfo(np.float64).eps)
# Coordinates are scaled to this power of two, so that neither huge gaps' squares overflow nor tiny
# ones' vanish.
_LIFT = 460
_SHORTEST = 2.0**-505


def wasserstein(
    X: ArrayLike,
    Y: ArrayLike,
    x_weights: ArrayLike | None = None,
    y_weights: ArrayLike | None = None,
) -> float:
    """The exact Wasserstein-1 distance between two point sets, with Euclidean cost.

    For p ≥ 2 the sets may have 10^6 points together, and n·m·p may be at most 10^12.

    Parameters
    ----------
    X : array_like of shape (n, p)
        The first set. A flat array is n points on the line.
    Y : array_like of shape (m, p)
        The second set. The columns of two data frames are matched by name.
    x_weights, y_weights : array_like of shapes (n,) and (m,), optional
        Non-negative masses, each normalised to sum to one. By default they are equal.

    Returns
    -------
    float
        The distance. For p ≥ 2 the dual problem certifies it to a relative 1e-9, or to what the
        rounding of fractional weights allows.

    Raises
    ------
    ArithmeticError
        If rounding keeps the value from being certified, as when the points span too many orders of
        magnitude.

    Examples
    --------
    >>> wasserstein([[0, 0], [1, 0]], [[3, 4], [4, 4]])
    5.0
    """
    x, y = point_sets(X, Y)
    return transport_distance(x, y, x_weights, y_weights)


def point_sets(X: ArrayLike, Y: ArrayLike, names: str = "XY") -> tuple[Array, Array]:
    """Two sets of finite points with the same columns, in the order of the first."""
    x = as_points(names[0], X)
    return x, as_points(names[1], matching_columns(X, Y), x.shape[1])


def transport_distance(
    x: Array,
    y: Array,
    x_weights: ArrayLike | None,
    y_weights: ArrayLike | None,
    power: float = 1.0,
    cap: float = math.inf,
) -> float:
    """The cheapest transport at the cost min(distance^power, cap), for power ≤ 1."""
    (n, p), m = x.shape, len(y)
    points = np.concatenate([x, y])
    is_line = p == 1 and power == 1 and points.max() / 2 - points.min() / 2 <= cap / 2
    if not is_line and (n + m > MAX_POINTS or n * m * p > MAX_WORK):
        raise ValueError(
            f"exact transport takes at most {MAX_POINTS:.0e} points, with n·m·p at most "
            f"{MAX_WORK:.0e}, got {n} and {m} points with p = {p}"
        )
    # A power of two rescales exactly.
    exponent = math.frexp(max(points.max(), -points.min()))[1] - _LIFT
    np.ldexp(points, -exponent, out=points)
    if is_line and x_weights is None and y_weights is None:
        points[:n, 0].sort()
        points[n:, 0].sort()
        return _unscaled(_quantile_gap(points[:n, 0], points[n:, 0]), exponent)

    signed, total = signed_masses(x, y, x_weights, y_weights)
    weighted = x_weights is not None or y_weights is not None
    rounded = total > 2**53 or (weighted and bool(np.any(signed != np.rint(signed))))
    whole, fraction = divmod(exponent * power, 1)
    if is_line:
        cost = _line_cost(points[:, 0], signed) / total
    else:
        scaled_cap = cap * 2.0 ** min(-exponent * power, 1000)
        cost = _cost(points, signed, power, scaled_cap, 8 * _EPSILON * total * rounded) / total
    if rounded and cap == math.inf:
        _check_conditioning(cost, points[signed != 0])
    return _unscaled(cost * 2**fraction, int(whole))


def _unscaled(cost: float, exponent: int) -> float:
    try:
        return math.ldexp(cost, exponent)
    except OverflowError:
        raise OverflowError("the distance is too large for double precision") from None


def signed_masses(
    x: Array, y: Array, x_weights: ArrayLike | None, y_weights: ArrayLike | None
) -> tuple[Array, float]:
    """The masses of x and, negated, of y, each summing to the same total; and that total."""
    x_mass, y_mass = _masses("x_weights", x_weights, x), _masses("y_weights", y_weights, y)
    # Cross-multiplying keeps whole masses whole. Fractions such as 1/3 would leave a rounding
    # error of mass behind, to be carried all the way to the farthest point.
    x_total, y_total = x_mass.sum(), y_mass.sum()
    return np.concatenate([x_mass * y_total, y_mass * -x_total]), float(x_total * y_total)


def _masses(name: str, weights: ArrayLike | None, points: Array) -> Array:
    if weights is None:
        return np.ones(len(points))
    masses = as_finite(name, weights)
    if masses.shape != (len(points),):
        raise ValueError(f"{name} must have shape ({len(points)},), got {masses.shape}")
    if masses.min() < 0 or masses.max() == 0:
        raise ValueError(
            f"{name} must be non-negative and not all zero, "
            f"got values from {masses.min():g} to {masses.max():g}"
        )
    if masses.min() == masses.max():
        return np.ones(len(points))
    return masses if masses.max() < 2**26 and not np.any(masses % 1) else masses / masses.max()


def _check_conditioning(cost: float, points: Array) -> None:
    # No gap exceeds the whole range, so most sets pass without being sorted.
    if _EPSILON * np.ptp(points) <= _WEIGHT_TOLERANCE * cost:
        return
    gaps = np.diff(np.sort(points, axis=0), axis=0)
    # The spread that the points would have without their long gaps.
    bulk = float(np.median(gaps[gaps > 0])) * len(gaps) if gaps.any() else 0.0
    if _EPSILON * gaps.max(initial=0) > _WEIGHT_TOLERANCE * max(cost, bulk):
        raise ArithmeticError(
            "a point lies so far out that the rounding of the weights decides the distance; "
            "give the weights as whole numbers, with totals below 2^26"
        )


def _quantile_gap(x: Array, y: Array) -> float:
    """The integral of |F⁻¹ - G⁻¹| for sorted points of equal weight."""
    if len(x) == len(y):
        return float(np.abs(x - y).mean())
    more, fewer = (x, y) if len(x) > len(y) else (y, x)
    n, m = len(more), len(fewer)
    # Each of the more numerous goes to one partner. Only those that straddle two are split.
    firsts, straddled = np.divmod(np.arange(m + 1) * n, m)
    gaps = np.abs(more - np.repeat(fewer, np.diff(firsts)))
    split, shares = firsts[1:-1], straddled[1:-1] / m
    gaps[split] = (1 - shares) * gaps[split] + shares * np.abs(more[split] - fewer[:-1])
    return float(gaps.mean())


def _line_cost(points: Array, signed: Array) -> float:
    """The integral of |F - G|."""
    points, signed = points[signed != 0], signed[signed != 0]
    order = np.argsort(points, kind="stable")
    # Coarse parts add up exactly, and what they leave is too small to lose much.
    unit = 2.0 ** (math.frexp(np.abs(signed).sum())[1] - 52)
    coarse = np.rint(signed[order] / unit) * unit
    below = np.cumsum(coarse) + np.cumsum(signed[order] - coarse)
    # The rounding of the totals is left in the middle, where it moves least.
    below[len(below) // 2 :] -= below[-1:]
    return float(np.abs(below[:-1]) @ np.diff(points[order]))


def _check_digits(costs: Array, power: float) -> None:
    if costs.min(initial=math.inf) < _SHORTEST**power:
        raise ArithmeticError(
            "some gaps are under 1e-290 times the largest coordinate, and vanish beside it; "
            "remove the farthest points"
        )


def _cost(points: Array, signed: Array, power: float, cap: float, stray_mass: float) -> float:
    """`stray_mass` is how much mass the rounding of the weights may have misplaced."""
    # Late, because numba takes a moment to load.
    from simulations.distances.transport.column_generation import cheapest_plan
    from simulations.distances.transport.ordering import net_masses
    from simulations.distances.transport.pricing import all_costs

    # The distance depends on the difference alone, so mass that both have in one place stays.
    sources, supply, sinks, demand, diameter = net_masses(points, signed)
    if not (len(supply) and len(demand)):
        return 0.0
    if min(len(supply), len(demand)) == 1:
        costs = all_costs(sources, sinks, power).ravel()
        _check_digits(costs, power)
        return float(costs.clip(max=cap) @ (demand if len(supply) == 1 else supply))
    total = supply.sum()
    if stray_mass:
        demand *= total / demand.sum()

    # Huge costs drown the small ones in the solver. Capping costs can only lower the optimum, so a
    # capped problem's dual still certifies a plan that is priced at the true costs.
    working_cap = cap = min(cap, 1.01 * diameter**power)
    while True:
        plan = cheapest_plan(sources, supply, sinks, demand, power, working_cap)
        _check_digits(plan.costs, power)
        capped = plan.capped > stray_mass
        upper = plan.cost(cap if capped else 0.0)
        if upper - plan.lower <= _TOLERANCE * upper:
            return upper
        # Longer arcs could carry only a rounding error's worth of mass.
        tighter = 4 * plan.costs.max(where=plan.flow > 4 * _EPSILON * total, initial=0)
        if capped or not 0 < tighter < working_cap / 2:
            if upper - plan.lower <= stray_mass * working_cap:
                return upper
            raise ArithmeticError(
                "the distances span too many orders of magnitude for the transport plan to be "
                "certified; remove or rescale the farthest points"
            )
        working_cap = tighter
