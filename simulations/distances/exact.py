"""The exact Wasserstein-1 distance between two weighted point sets."""

import math
import warnings

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from simulations.validation import Array, as_finite, as_points

MAX_PAIRS = 10**8
_TOLERANCE = 1e-9
_WEIGHT_TOLERANCE = 1e-6
_EPSILON = float(np.finfo(np.float64).eps)
_OPTIMAL = 1


def wasserstein(
    X: ArrayLike,
    Y: ArrayLike,
    x_weights: ArrayLike | None = None,
    y_weights: ArrayLike | None = None,
) -> float:
    """W1 with Euclidean cost between point sets of shapes (n, p) and (m, p).

    Flat arrays are points on the line. Weights are non-negative and are normalised to sum to one.
    For p ≥ 2, n·m is at most 10^8, and the value is certified by its dual to a relative 1e-9. A
    value that cannot be certified raises ArithmeticError.

    >>> wasserstein([[0, 0], [1, 0]], [[3, 4], [4, 4]])
    5.0
    """
    x = as_points("X", X)
    y = as_points("Y", Y, x.shape[1])
    if x.shape[1] > 1 and len(x) * len(y) > MAX_PAIRS:
        raise ValueError(
            f"exact transport takes at most {MAX_PAIRS:.0e} pairs of points, "
            f"got {len(x)} × {len(y)}"
        )
    # A power of two rescales exactly, and keeps gaps and their squares from overflowing.
    exponent = math.frexp(max(x.max(), -x.min(), y.max(), -y.min()))[1]
    x, y = np.ldexp(x, -exponent), np.ldexp(y, -exponent)
    if x.shape[1] == 1 and x_weights is None and y_weights is None:
        x, y = np.sort(x, axis=0), np.sort(y, axis=0)
        if len(x) == len(y):
            return math.ldexp(np.abs(x - y).mean(), exponent)

    x_mass, y_mass = _masses("x_weights", x_weights, x), _masses("y_weights", y_weights, y)
    # Cross-multiplying keeps whole masses whole. Fractions such as 1/3 would leave a rounding
    # error of mass behind, to be carried all the way to the farthest point.
    total = x_mass.sum() * y_mass.sum()
    signed = np.concatenate([x_mass * y_mass.sum(), -y_mass * x_mass.sum()])
    points = np.concatenate([x, y])
    rounded = total > 2**53 or bool(np.any(signed != np.rint(signed)))
    if x.shape[1] == 1:
        cost = _line_cost(points[:, 0], signed) / total
    else:
        cost = _cost(points, signed, stray_mass=8 * _EPSILON * total if rounded else 0) / total
    if rounded:
        _check_conditioning(cost, points[signed != 0])
    return math.ldexp(cost, exponent)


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
    offsets = np.abs(points - np.median(points, axis=0)).max(axis=1)
    if _EPSILON * offsets.max() > _WEIGHT_TOLERANCE * max(cost, float(np.median(offsets))):
        raise ArithmeticError(
            "a point lies so far out that the rounding of the weights decides the distance; "
            "give the weights as whole numbers, with totals below 2^26"
        )


def _line_cost(points: Array, signed: Array) -> float:
    """The integral of |F - G|."""
    points, signed = points[signed != 0], signed[signed != 0]
    order = np.argsort(points, kind="stable")
    return float((np.abs(np.cumsum(signed[order])[:-1]) * np.diff(points[order])).sum())


def _cost(points: Array, signed: Array, stray_mass: float) -> float:
    """`stray_mass` is how much mass the rounding of the weights may have misplaced."""
    # W1 depends on the difference alone, so mass that both sets have in one place stays there.
    _, first, place = np.unique(points, axis=0, return_index=True, return_inverse=True)
    # The given order is kept, as the simplex is a third slower on sorted points.
    net = np.bincount(first[place.ravel()], signed, len(points)).astype(np.float64)
    supply, demand = net[net > 0], -net[net < 0]
    if not (len(supply) and len(demand)):
        return 0.0
    demand *= supply.sum() / demand.sum()
    sources, sinks = points[net > 0], points[net < 0]
    distances = _distances(sources, sinks)

    # Huge costs drown the small ones in the solver. Capping costs can only lower the optimum, so a
    # capped problem's dual still certifies a plan that is priced at the true distances.
    cap = float(distances.max())
    while True:
        plan, lower = _solve(supply, demand, np.minimum(distances, cap) / cap)
        rows, columns = plan.nonzero()
        used = distances[rows, columns]
        upper = math.fsum(plan[rows, columns] * used)
        if upper - lower * cap <= _TOLERANCE * upper:
            return upper
        # Longer edges could carry only a rounding error's worth of mass.
        tighter = 4 * float(used[plan[rows, columns] > 4 * _EPSILON * supply.sum()].max())
        if not 0 < tighter < cap / 2:
            if upper - lower * cap <= stray_mass * used.max():
                return upper
            raise ArithmeticError(
                "the distances span too many orders of magnitude for the transport plan to be "
                "certified; remove or rescale the farthest points"
            )
        cap = tighter


def _distances(sources: Array, sinks: Array) -> Array:
    # Coordinates are at most one. Lifting them keeps the squares of tiny gaps from vanishing.
    lift = 2.0**480
    distances: Array = cdist(sources * lift, sinks * lift)
    distances /= lift
    return distances


def _solve(supply: Array, demand: Array, costs: Array) -> tuple[Array, float]:
    """An optimal plan by POT's network simplex, and a lower bound on the cost of any plan."""
    import ot  # Late, because it loads torch.

    # POT tests feasibility to an absolute tolerance, so the total mass must be near one.
    unit = 2.0 ** math.frexp(supply.sum())[1]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # Its status is raised below instead.
        plan, log = ot.emd(supply / unit, demand / unit, costs, numItermax=2**40, log=True)
    if log["result_code"] != _OPTIMAL:
        raise ArithmeticError(f"the transport solver failed: {log['warning']}")
    # The c-transform makes the dual feasible whatever the solver returned.
    costs -= log["u"][:, None]
    lower = math.fsum(np.concatenate([supply * log["u"], demand * costs.min(axis=0)]))
    plan *= unit
    return plan, lower
