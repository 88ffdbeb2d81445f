"""What the maximisers of a depth share, with Tukey's median and the matrix-depth covariance.

Each has `depth_`, the depth of its estimate, and `is_exact_`, which says whether the maximum is
certain. Otherwise the estimate comes from a search, which raises `ConvergenceError` unless it
settles.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from simulations.estimators.depth.climbing import FEWEST_STEPS, MatrixClimb, RegressionClimb, climb
from simulations.estimators.depth.decimals import DecimalGrid
from simulations.estimators.depth.deepest_region import deepest_point
from simulations.estimators.depth.depths import (
    Method,
    check_method,
    halfspace_depth,
    matrix_depth,
)
from simulations.estimators.depth.directions import rounding_map
from simulations.estimators.huber.base import GaussianEstimator, LocationEstimator
from simulations.estimators.huber.coordinates import (
    Coordinates,
    check_scatter_shape,
    column_coordinates,
    concentrated_coordinates,
    scatter_coordinates,
)
from simulations.validation import (
    Array,
    Seed,
    check_columns,
    check_flag,
    positive_number,
    random_generator,
    whole_number,
)

GAUSSIAN_BETA = float(special.ndtri(0.75) ** 2)
"""The median of χ² with one degree: the deepest matrix of N(0, Σ) is this times Σ."""
_MOST_EXACT_ROWS = {1: np.inf, 2: 10**6, 3: 2000}
_LARGEST_CHECKED = 10_000


@dataclass(eq=False, repr=False, kw_only=True)
class Maximiser:
    method: Method = "auto"
    max_steps: int = 4000
    random_state: Seed = 0

    def describe_fit(self: Any) -> str:
        """Describe the finished fit in a few words.

        Returns
        -------
        str
            Its depth, and whether that is certainly the greatest.
        """
        text = f"depth {self.depth_:.3g} ({'exact' if self.is_exact_ else 'by search'})"
        if (best := getattr(self, "max_depth_", None)) and best > self.depth_:
            text += f", the average of fits of depth {best:.3g}"
        return text

    def _takes_exact(self, is_feasible: bool, limits: str) -> bool:
        check_method(self.method)
        whole_number("max_steps", self.max_steps, FEWEST_STEPS)
        if self.method == "exact" and not is_feasible:
            raise ValueError(f"the exact maximum needs {limits}; use method='auto'")
        return is_feasible and self.method != "directions"

    def _depth_method(self, is_exact: bool, n: int) -> Method:
        """The depth of the estimate must not cost far more than the search."""
        return "exact" if is_exact else "auto" if n <= _LARGEST_CHECKED else "directions"


@dataclass(eq=False, repr=False, kw_only=True)
class TukeyMedian(Maximiser, LocationEstimator):
    """The point of greatest halfspace depth.

    It is exact, and the centroid of all such points, for p ≤ 2 and for p = 3 up to 2000 rows.

    Parameters
    ----------
    method : {"auto", "exact", "directions"}
        "auto" finds the exact maximum where that is feasible, and otherwise searches. "exact"
        refuses to search, and "directions" always does.
    max_steps : int
        The most steps of a search. One that has not settled by then raises `ConvergenceError`.
    random_state : int, numpy.random.Generator or None
        Makes a search repeatable.

    Attributes
    ----------
    location_ : ndarray, shape (p,)
        The estimate of the centre.
    depth_ : float
        The depth of the estimate.
    is_exact_ : bool
        Whether the maximum is certain, rather than the end of a search.

    Examples
    --------
    >>> TukeyMedian().fit([[0, 0], [4, 0], [4, 2], [0, 2], [2, 1], [900, 900]]).location_
    array([2., 1.])
    """

    def _fit(self, points: Array) -> None:
        (n, p), rng = points.shape, random_generator(self.random_state)
        check_columns(p)
        grid = DecimalGrid.of(points)
        offsets = grid.offsets(points)
        frame = rough_coordinates(offsets)
        rows = frame.standardise(offsets)
        anchor = rows[np.abs(rows).sum(axis=1).argmin()]
        # Rows that lie in a subspace are solved there, as every point off it has depth 0.
        rank = (spanned := rounding_map(rows - anchor)).shape[1] if (rows != anchor).any() else 0
        is_exact = self._takes_exact(
            n <= _MOST_EXACT_ROWS.get(max(rank, 1), 0),
            "p ≤ 2 and 10^6 rows, or p = 3 and 2000 rows",
        )
        if rank == 0:
            self.location_, self.depth_, self.is_exact_ = points[0].copy(), 1.0, True
            return
        basis, anchor = (np.eye(p), 0 * anchor) if rank == p else (np.linalg.qr(spanned).Q, anchor)
        reduced = (rows - anchor) @ basis
        if is_exact:
            found, count = deepest_point(reduced)
            self.depth_ = count / n
        else:
            found, self.depth_ = self._search(reduced, rank == p, rng)
        gaps = np.abs(reduced - found).max(axis=1)
        is_a_row = gaps.min() < 1e-12
        self.location_ = (
            points[gaps.argmin()].copy()
            if is_a_row
            else grid.restore(frame.restore(anchor + basis @ found))
        )
        self.is_exact_ = is_exact

    def _search(
        self, rows: Array, is_standard: bool, rng: np.random.Generator
    ) -> tuple[Array, float]:
        """A repeated row can be deeper than all points round it, which a climb cannot see."""
        n, p = rows.shape
        frame = Coordinates(np.zeros(p), np.eye(p)) if is_standard else rough_coordinates(rows)
        standard = frame.standardise(rows)
        climbed = climb(RegressionClimb(np.ones((n, 1)), standard), n, self.max_steps, rng)[0]
        distinct, counts = np.unique(rows, axis=0, return_counts=True)
        nearest = rows[np.linalg.norm(standard - climbed, axis=1).argmin()]
        candidates = np.array([frame.restore(climbed), nearest, distinct[counts.argmax()]])
        depths = halfspace_depth(
            candidates, rows, method=self._depth_method(False, n), random_state=rng
        )
        return candidates[depths.argmax()], float(depths.max())


@dataclass(eq=False, repr=False, kw_only=True)
class MatrixDepthCovariance(Maximiser, GaussianEstimator):
    """The covariance Γ / β, where Γ is the matrix of greatest depth. It is exact for p = 1.

    Parameters
    ----------
    method : {"auto", "exact", "directions"}
        "auto" finds the exact maximum where that is feasible, and otherwise searches. "exact"
        refuses to search, and "directions" always does.
    max_steps : int
        The most steps of a search. One that has not settled by then raises `ConvergenceError`.
    random_state : int, numpy.random.Generator or None
        Makes a search repeatable.
    assume_centered : bool
        Whether the location is known to be 0. Otherwise the centre is Tukey's median.
    beta : float
        The divisor β. The default, Φ⁻¹(3/4)², makes the estimate consistent for Gaussian data.

    Attributes
    ----------
    location_ : ndarray, shape (p,)
        The estimate of the centre.
    covariance_ : ndarray, shape (p, p)
        The estimate of the covariance.
    deepest_matrix_ : ndarray, shape (p, p)
        The matrix Γ.
    depth_ : float
        The depth of the estimate.
    is_exact_ : bool
        Whether the maximum is certain, rather than the end of a search.
    """

    assume_centered: bool = False
    beta: float = GAUSSIAN_BETA

    def _fit(self, points: Array) -> None:
        (n, p), rng = points.shape, random_generator(self.random_state)
        beta, is_exact = positive_number("beta", self.beta), self._takes_exact(p == 1, "p = 1")
        check_scatter_shape(n, p)
        is_centred = check_flag("assume_centered", self.assume_centered)
        grid = DecimalGrid.of(points, may_shift=not is_centred)
        offsets, centre = grid.offsets(points), np.zeros(p)
        if not is_centred:
            centre = TukeyMedian(max_steps=self.max_steps, random_state=rng).fit(offsets).location_
        rough = scatter_coordinates(offsets - centre, is_centred=True)
        rows = rough.standardise(offsets - centre)
        frame = Coordinates(grid.restore(centre), rough.root / grid.scales[:, None])
        if is_exact:
            found = _deepest_variance(rows)
        else:
            standard = MatrixClimb(rows / np.sqrt(GAUSSIAN_BETA))
            found = GAUSSIAN_BETA * climb(standard, n, self.max_steps, rng)
        self.depth_ = matrix_depth(found, rows, random_state=rng).item()
        self.deepest_matrix_, self.is_exact_ = frame.restore_covariance(found), is_exact
        self._adopt(frame.centre, self.deepest_matrix_ / beta, rng)


def _deepest_variance(rows: Array) -> Array:
    """The median of the squares, unless ties there make the gap above it deeper."""
    squares = rows**2
    middle = np.median(squares)
    above = squares[squares > middle * (1 + 1e-9)]
    candidates = [middle, (middle + (above.min() if len(above) else middle)) / 2]
    return np.full((1, 1), max(candidates, key=lambda value: float(matrix_depth(value, rows))))


def rough_coordinates(points: Array, is_centred: bool = False) -> Coordinates:
    return concentrated_coordinates(points, is_centred) or column_coordinates(points, is_centred)
