"""The Hölder IPM in the plane for b = 2, by a cone programme on quadratic splines.

The class asks that f, ∂₁f and ∂₂f lie within ±1, and that both derivatives be 1-Lipschitz, on the
whole plane. So the splines run on past the points until they are flat.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.interpolate import BSpline

from simulations.distances.holder.knots import closed_up, knots_round
from simulations.distances.measurement import Bracket
from simulations.validation import Array

# A test function can level off, and then reach any height, within this distance.
_LONGEST_GAP = 6.0
_COARSE_STEP, _MARGIN, _FIRST_CELLS = 0.5, 1.0, 10
_MOST_FIRST_EDGES, _MOST_CELLS = 50, 100**2
_SMALL_SPAN = 0.25
_LEAST_MARGIN = 0.03


def plane_ipm(points: Array, signed: Array, tolerance: float) -> Bracket:
    """For masses `signed`, which sum to zero.

    The value is a lower bound. The upper end is an estimate, from the gain on halving every cell.
    """
    closed = np.empty_like(points)
    for axis, order in enumerate(np.argsort(points, axis=0).T):
        closed[order, axis] = closed_up(points[order, axis], _LONGEST_GAP)
    span = closed.max()
    # Below this span the value is exactly a term linear in the scale plus a quadratic one.
    shrink, linear = min(span / _SMALL_SPAN, 1), np.abs(signed @ closed).sum()
    closed /= shrink

    edges = [
        knots_round(column, _COARSE_STEP, _MARGIN, _FIRST_CELLS, _MOST_FIRST_EDGES)
        for column in closed.T
    ]
    values: list[float] = []
    bracket = Bracket.unknown()
    while len(edges[0]) * len(edges[1]) <= _MOST_CELLS and not bracket.is_within(tolerance):
        value = _solve(closed, signed, edges)
        values.append(linear + (value - linear / shrink) * shrink**2)
        if len(values) > 1:
            change = abs(values[-1] - values[-2])
            margin = max(2 * change, _LEAST_MARGIN * values[-1])
            bracket = Bracket(values[-1], values[-1], values[-1] + margin)
        edges = [np.union1d(own, (own[1:] + own[:-1]) / 2) for own in edges]
    return bracket


class _Axis:
    """Matrices from one axis's coefficients to the spline's values and derivatives."""

    def __init__(self, edges: Array, points: Array) -> None:
        knots, size = np.pad(edges, 2, "edge"), len(edges) - 1
        # Equal coefficients at each end make the spline flat there.
        tied = np.eye(size)[np.arange(-1, size + 1).clip(0, size - 1)]
        spline, centres = BSpline(knots, tied, 2), (edges[1:] + edges[:-1]) / 2
        self.at_points: Any = BSpline.design_matrix(points, knots, 2) @ sparse.csr_array(tied)
        self.bends = sparse.csr_array(spline(centres, 2))
        self.slopes = sparse.csr_array(spline(edges, 1))
        self.identity = sparse.eye_array(size, format="csr")


def _solve(points: Array, signed: Array, edges: list[Array]) -> float:
    import clarabel

    x, y = (_Axis(own, column) for own, column in zip(edges, points.T, strict=True))
    gains = (x.at_points.T @ y.at_points.multiply(signed[:, None])).toarray().ravel()
    scale = np.abs(gains).max()
    if scale < 1e-14:
        return 0.0

    slopes = sparse.kron(x.slopes[1:-1], y.identity), sparse.kron(x.identity, y.slopes[1:-1])
    bounded = sparse.vstack([sparse.eye_array(len(gains)), *slopes])
    # On a cell, a row of the Hessian lies in the convex hull of these pairs of coefficients, from
    # this cell and its neighbours. So the spline is in the class everywhere, not just at nodes.
    ends = slice(None, -1), slice(1, None)
    twists = [sparse.kron(x.slopes[i], y.slopes[j]) for i in ends for j in ends]
    bends = [sparse.kron(x.bends, y.identity)] * 4 + [sparse.kron(x.identity, y.bends)] * 4
    count = 8 * len(gains)
    stacked = sparse.vstack([sparse.csr_array((count, len(gains))), *bends, *twists * 2], "csr")
    hessians = stacked[np.arange(3 * count).reshape(3, -1).T.ravel()]
    matrix = sparse.csc_matrix(sparse.vstack([bounded, -bounded, hessians]))
    matrix.eliminate_zeros()
    limits = [np.ones(2 * bounded.shape[0]), np.tile([1.0, 0, 0], count)]
    cones = [clarabel.NonnegativeConeT(len(limits[0])), *[clarabel.SecondOrderConeT(3)] * count]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1
    settings.tol_gap_rel = settings.tol_feas = 1e-5
    no_quadratic = sparse.csc_matrix((len(gains), len(gains)))
    arguments = no_quadratic, -gains / scale, matrix, np.concatenate(limits), cones, settings
    solution = clarabel.DefaultSolver(*arguments).solve()
    if solution.status not in (clarabel.SolverStatus.Solved, clarabel.SolverStatus.AlmostSolved):
        raise ArithmeticError(f"the cone programme failed: {solution.status}")
    return float(-solution.obj_val * scale)
