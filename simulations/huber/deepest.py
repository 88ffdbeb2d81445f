"""The maximisers of the depths: Tukey's median, deepest regression and the matrix-depth covariance.

Each has `depth_`, the depth of its estimate, and `is_exact_`, which says whether the maximum is
certain. Otherwise the estimate comes from a search, which raises `ConvergenceError` unless it
settles.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from sklearn.base import RegressorMixin

from simulations.huber.base import GaussianEstimator, LocationEstimator, TableEstimator
from simulations.huber.climbing import FEWEST_STEPS, MatrixClimb, RegressionClimb, climb
from simulations.huber.deepest_region import deepest_point
from simulations.huber.depths import (
    Method,
    check_method,
    halfspace_depth,
    matrix_depth,
    regression_data,
    regression_depth,
    standard_design,
    within_range,
)
from simulations.huber.directions import rounding_map
from simulations.huber.elemental import deepest_fits, is_enumerable, sign_regression
from simulations.huber.start import (
    Coordinates,
    column_coordinates,
    concentrated_coordinates,
    scatter_coordinates,
)
from simulations.validation import (
    Array,
    Seed,
    check_flag,
    forget_fit,
    note_columns,
    positive_number,
    random_generator,
    whole_number,
)

GAUSSIAN_BETA = float(special.ndtri(0.75) ** 2)
"""The median of χ² with one degree: the deepest matrix of N(0, Σ) is this times Σ."""
_MOST_EXACT_ROWS = {1: np.inf, 2: 10**6, 3: 2000}
_LARGEST_CHECKED = 10_000


@dataclass(eq=False, repr=False, kw_only=True)
class _Maximiser:
    method: Method = "auto"
    max_steps: int = 4000
    random_state: Seed = 0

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
class TukeyMedian(_Maximiser, LocationEstimator):
    """The point of greatest halfspace depth, `location_`.

    It is exact, and the centroid of all such points, for p ≤ 2 and for p = 3 up to 2000 rows.

    >>> TukeyMedian().fit([[0, 0], [4, 0], [4, 2], [0, 2], [2, 1], [900, 900]]).location_
    array([2., 1.])
    """

    def _fit(self, points: Array) -> None:
        (n, p), rng = points.shape, random_generator(self.random_state)
        frame = _rough_coordinates(points)
        rows = frame.standardise(points)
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
            points[gaps.argmin()].copy() if is_a_row else frame.restore(anchor + basis @ found)
        )
        self.is_exact_ = is_exact

    def _search(
        self, rows: Array, is_standard: bool, rng: np.random.Generator
    ) -> tuple[Array, float]:
        """A repeated row can be deeper than all points round it, which a climb cannot see."""
        n, p = rows.shape
        frame = Coordinates(np.zeros(p), np.eye(p)) if is_standard else _rough_coordinates(rows)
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
class DeepestRegression(_Maximiser, RegressorMixin, TableEstimator):  # type: ignore[misc]
    """The linear fit of greatest regression depth, `coef_` and `intercept_`, to any responses.

    It is exact for one response if there are few enough fits through the rows to try them all.
    Where several tie it is their average, which may itself be shallower than their `max_depth_`.
    """

    fit_intercept: bool = True

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        forget_fit(self)
        given, responses = regression_data(X, y)
        has_intercept = check_flag("fit_intercept", self.fit_intercept)
        design, columns = standard_design(given, has_intercept)
        (n, d), rng = design.shape, random_generator(self.random_state)
        if not design.any() or (rounding := rounding_map(design)).shape[1] < d:
            raise ValueError(
                f"the {d} coefficients are not determined by {n} rows; drop columns of X that are "
                "constant or combinations of others"
            )
        is_feasible = responses.shape[1] == 1 and is_enumerable(n, d)
        is_exact = self._takes_exact(is_feasible, "one response, and few rows or coefficients")
        frame = column_coordinates(responses, is_centred=not has_intercept)
        scaled = within_range("y", (responses - frame.centre) / np.diag(frame.root))
        self.max_depth_ = None
        if is_exact:
            fits, count = deepest_fits(design, scaled[:, 0])
            found, self.max_depth_ = fits.mean(axis=0)[:, None], count / n
        else:
            found = rounding @ self._climb(design @ rounding, scaled, rng)
        method = self._depth_method(is_exact, n)
        self.depth_ = regression_depth(
            found.T, design, scaled, method=method, random_state=rng
        ).item()
        found = found * np.diag(frame.root)
        slopes = found[: given.shape[1]].T / np.diag(columns.root)
        intercept = frame.centre + has_intercept * found[-1] - slopes @ columns.centre
        self.coef_, self.intercept_ = (
            (slopes[0], intercept[0]) if np.ndim(y) == 1 else (slopes, intercept)
        )
        self.is_exact_ = is_exact
        note_columns(self, given.shape[1], getattr(X, "columns", None))
        return self

    def _climb(self, design: Array, responses: Array, rng: np.random.Generator) -> Array:
        def depth(fit: Array) -> float:
            return float(regression_depth(fit.T, design, responses, method="directions"))

        start = max(
            [sign_regression(design, responses), *_concentrated_fit(design, responses)], key=depth
        )
        residuals = responses - design @ start
        frame = _rough_coordinates(residuals, is_centred=True)
        problem = RegressionClimb(design, frame.standardise(residuals))
        climbed = start + climb(problem, len(design), self.max_steps, rng) @ frame.root.T
        # This depth has lesser summits.
        return max([climbed, start], key=depth)

    def predict(self, X: ArrayLike) -> Array:
        return np.asarray(self._like_fitted(X) @ self.coef_.T + self.intercept_)


@dataclass(eq=False, repr=False, kw_only=True)
class MatrixDepthCovariance(_Maximiser, GaussianEstimator):
    """`covariance_` is Γ / β, where Γ is the matrix of greatest depth, `deepest_matrix_`.

    The centre `location_` is Tukey's median, or 0 if `assume_centered`. The default β makes the
    estimate consistent for Gaussian data. It is exact for p = 1.
    """

    assume_centered: bool = False
    beta: float = GAUSSIAN_BETA

    def _fit(self, points: Array) -> None:
        (n, p), rng = points.shape, random_generator(self.random_state)
        beta, is_exact = positive_number("beta", self.beta), self._takes_exact(p == 1, "p = 1")
        centre = np.zeros(p)
        if not check_flag("assume_centered", self.assume_centered):
            centre = TukeyMedian(max_steps=self.max_steps, random_state=rng).fit(points).location_
        frame = scatter_coordinates(points - centre, is_centred=True)
        rows = frame.standardise(points - centre)
        if is_exact:
            found = _deepest_variance(rows)
        else:
            standard = MatrixClimb(rows / np.sqrt(GAUSSIAN_BETA))
            found = GAUSSIAN_BETA * climb(standard, n, self.max_steps, rng)
        self.depth_ = matrix_depth(found, rows, random_state=rng).item()
        self.deepest_matrix_, self.is_exact_ = frame.restore_covariance(found), is_exact
        self._adopt(centre, self.deepest_matrix_ / beta, rng)


def _deepest_variance(rows: Array) -> Array:
    """The median of the squares, unless ties there make the gap above it deeper."""
    squares = rows**2
    middle = np.median(squares)
    above = squares[squares > middle * (1 + 1e-9)]
    candidates = [middle, (middle + (above.min() if len(above) else middle)) / 2]
    return np.full((1, 1), max(candidates, key=lambda value: float(matrix_depth(value, rows))))


def _concentrated_fit(design: Array, responses: Array) -> list[Array]:
    """Least squares on the central half, which clusters of high leverage do not move."""
    frame = concentrated_coordinates(np.hstack([design, responses]), is_centred=True)
    if frame is None:
        return []
    d = design.shape[1]
    return [np.asarray(np.linalg.solve(frame.root[:d, :d].T, frame.root[d:, :d].T), np.float64)]


def _rough_coordinates(points: Array, is_centred: bool = False) -> Coordinates:
    return concentrated_coordinates(points, is_centred) or column_coordinates(points, is_centred)
