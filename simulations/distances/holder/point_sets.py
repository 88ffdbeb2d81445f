"""The Hölder IPM between two point sets, and its spline surrogate."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from simulations.distances.measurement import Bracket, Measurement
from simulations.distances.transport.point_sets import point_sets, signed_masses, transport_distance
from simulations.validation import Array, positive_number

CAP = 2.0
"""Test functions lie within ±1, so no move of mass costs more than this."""
_LINE_TOLERANCE, _PLANE_TOLERANCE = 1e-3, 4e-2
_WIDEST = 1.1
# This far from all mass of the other sign, the best test function is ±1.
_OUT_OF_REACH = 8.0
_LARGEST = 1e150


def has_holder_distance(b: float, p: int) -> bool:
    return b <= 1 or (b <= 2 and p == 1) or (b == 2 and p == 2)


def check_holder(b: object, p: int) -> float:
    smoothness = positive_number("b", b)
    if not has_holder_distance(smoothness, p):
        raise ValueError(
            "the Hölder IPM can be computed for b ≤ 1, for b ≤ 2 at p = 1, and for b = 2 at p = 2, "
            f"got b = {smoothness:g} and p = {p}; the spline surrogate has its rate elsewhere"
        )
    return smoothness


def check_surrogate(b: object, p: int) -> float:
    smoothness = positive_number("b", b)
    if p > 5 or smoothness >= 4:
        raise ValueError(
            f"the spline surrogate takes b < 4 and p ≤ 5, got b = {smoothness:g} and p = {p}"
        )
    return smoothness


def holder_bracket(
    X: ArrayLike,
    Y: ArrayLike,
    b: float = 1.0,
    x_weights: ArrayLike | None = None,
    y_weights: ArrayLike | None = None,
) -> Measurement:
    """The `holder_distance` between two point sets, with a bracket for its numerical error.

    Parameters
    ----------
    X : array_like of shape (n, p)
        The first set. A flat array is n points on the line.
    Y : array_like of shape (m, p)
        The second set. The columns of two data frames are matched by name.
    b : float, default 1
        The smoothness of the test functions: b ≤ 1, or b ≤ 2 at p = 1, or b = 2 at p = 2.
    x_weights, y_weights : array_like of shapes (n,) and (m,), optional
        Non-negative masses, each normalised to sum to one. By default they are equal.

    Returns
    -------
    Measurement
        For b ≤ 1 the value is exact, and both ends equal it. For larger b both ends are proved at
        p = 1, while at p = 2 the upper end is an estimate. If it is over 1.1 times the lower end,
        the status is "unresolved".
    """
    x, y = point_sets(X, Y)
    b = check_holder(b, x.shape[1])
    if b <= 1:
        value = transport_distance(x, y, x_weights, y_weights, b, CAP)
        return Measurement(value, value, value)
    return Measurement.bracketed(*smooth_ipm(*_difference(x, y, x_weights, y_weights), b), _WIDEST)


def smooth_ipm(points: Array, signed: Array, b: float, looser: float = 1) -> Bracket:
    """For 1 < b ≤ 2 and masses that sum to zero."""
    # Late, because numba takes a moment to load.
    from simulations.distances.holder.smooth_line import line_ipm
    from simulations.distances.holder.smooth_plane import plane_ipm
    from simulations.distances.transport.ordering import net_masses

    sources, supply, sinks, demand, _ = net_masses(points, signed)
    if not (len(supply) and len(demand)):
        return Bracket(0.0, 0.0, 0.0)
    sources, sinks = sources.clip(-_LARGEST, _LARGEST), sinks.clip(-_LARGEST, _LARGEST)
    parts = _gathered(sources, supply, sinks, 1), _gathered(sinks, -demand, sources, -1)
    points, signed = map(np.concatenate, zip(*parts, strict=True))
    if points.shape[1] == 1:
        bracket = line_ipm(points[:, 0], signed, b, looser * _LINE_TOLERANCE)
    else:
        bracket = plane_ipm(points, signed, looser * _PLANE_TOLERANCE)
    return Bracket(*(min(end, CAP) for end in bracket))


def _gathered(points: Array, masses: Array, others: Array, side: int) -> tuple[Array, Array]:
    """The points, with all those out of the others' reach made into one."""
    if np.ptp(np.concatenate([points, others])) <= _OUT_OF_REACH:
        return points, masses
    near = np.isfinite(KDTree(others).query(points, distance_upper_bound=_OUT_OF_REACH)[0])
    if near.all():
        return points, masses
    far = np.full((1, points.shape[1]), 2 * side * _LARGEST)
    return np.concatenate([points[near], far]), np.append(masses[near], masses[~near].sum())


def spline_surrogate(
    X: ArrayLike,
    Y: ArrayLike,
    b: float,
    x_weights: ArrayLike | None = None,
    y_weights: ArrayLike | None = None,
) -> float:
    """A stand-in for the Hölder distance on the unit cube, with its rate but not its value.

    For the laws μ and ν of the two sets, it is Σ_j 2^(-jb) Σ_k |∫ B_jk d(μ - ν)|. The B_jk are
    cubic B-splines on a grid of spacing 2^(-j). One of the sets must lie in the cube, and p is at
    most 5.

    Parameters
    ----------
    X : array_like of shape (n, p)
        The first set. A flat array is n points on the line.
    Y : array_like of shape (m, p)
        The second set. The columns of two data frames are matched by name.
    b : float
        The smoothness of the test functions, below 4.
    x_weights, y_weights : array_like of shapes (n,) and (m,), optional
        Non-negative masses, each normalised to sum to one. By default they are equal.

    Returns
    -------
    float
        The sum. It stops at j = 15 or at 2^22 splines at the latest, and sees nothing finer.
    """
    from simulations.distances.holder.splines import spline_moments, surrogate_sum

    x, y = point_sets(X, Y)
    b = check_surrogate(b, x.shape[1])
    if all(z.min() < 0 or z.max() > 1 for z in (x, y)):
        raise ValueError("the spline surrogate needs X or Y to lie in the unit cube; rescale both")
    points, signed = _difference(x, y, x_weights, y_weights)

    def gaps(level: int) -> Array:
        return np.array([np.abs(spline_moments(points, signed, level)).sum()])

    return float(surrogate_sum(gaps, b, x.shape[1])[0])


def _difference(
    x: Array, y: Array, x_weights: ArrayLike | None, y_weights: ArrayLike | None
) -> tuple[Array, Array]:
    signed, total = signed_masses(x, y, x_weights, y_weights)
    return np.concatenate([x, y]), signed / total
