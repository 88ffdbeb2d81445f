"""The maximisers of the depths: Tukey's median, deepest regression and the matrix-depth covariance.

Each has `depth_`, the depth of its estimate, and `is_exact_`, which says whether the maximum is
certain. Otherwise the estimate comes from a search, which raises `ConvergenceError` unless it
settles.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from simulations.column_names import column_names, in_column_order
from simulations.estimators.depth.climbing import FEWEST_STEPS, MatrixClimb, RegressionClimb, climb
from simulations.estimators.depth.decimals import DecimalGrid
from simulations.estimators.depth.deepest_region import deepest_point
from simulations.estimators.depth.depths import (
    Method,
    check_method,
    halfspace_depth,
    matrix_depth,
    regression_depth,
)
from simulations.estimators.depth.directions import rounding_map
from simulations.estimators.depth.elemental import deepest_fits, is_enumerable, sign_regression
from simulations.estimators.depth.residuals import (
    own_intercept,
    regression_data,
    standard_columns,
    standard_design,
)
from simulations.estimators.huber.base import GaussianEstimator, LocationEstimator, TableEstimator
from simulations.estimators.huber.coordinates import (
    Coordinates,
    check_scatter_shape,
    column_coordinates,
    concentrated_coordinates,
    scatter_coordinates,
)
from simulations.estimators.huber.labels import check_same_rows
from simulations.validation import (
    Array,
    Seed,
    check_columns,
    check_flag,
    positive_number,
    random_generator,
    whole_fit,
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
class TukeyMedian(_Maximiser, LocationEstimator):
    """The point of greatest halfspace depth, `location_`.

    It is exact, and the centroid of all such points, for p ≤ 2 and for p = 3 up to 2000 rows.

    >>> TukeyMedian().fit([[0, 0], [4, 0], [4, 2], [0, 2], [2, 1], [900, 900]]).location_
    array([2., 1.])
    """

    def _fit(self, points: Array) -> None:
        (n, p), rng = points.shape, random_generator(self.random_state)
        check_columns(p)
        grid = DecimalGrid.of(points)
        offsets = grid.offsets(points)
        frame = _rough_coordinates(offsets)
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
        """Fit responses (n,) or (n, m) to rows (n, p). A refused fit keeps any earlier one."""
        given, responses = regression_data(X, y)
        has_intercept = check_flag("fit_intercept", self.fit_intercept)
        constant = None if has_intercept else own_intercept(given)
        with whole_fit(self):
            if constant is not None and self._is_exact_for(given, responses):
                # As an intercept, the column lets the others be centred.
                slopes, level = self._fit(np.delete(given, constant, axis=1), responses, True)
                slopes = np.insert(slopes, constant, level / given[0, constant], axis=1)
                intercept = np.zeros_like(level)
            else:
                slopes, intercept = self._fit(given, responses, has_intercept)
            is_flat = np.asarray(y).ndim == 1
            self.coef_: Array = slopes[0] if is_flat else slopes
            self.intercept_: Any = intercept[0] if is_flat else intercept
            self._note_columns(X, given.shape[1])
            self._response_names = column_names(y)
        return self

    def _is_exact_for(self, design: Array, responses: Array) -> bool:
        is_feasible = responses.shape[1] == 1 and is_enumerable(len(design), design.shape[1])
        return self._takes_exact(is_feasible, "one response, and few rows or coefficients")

    def _fit(self, given: Array, responses: Array, has_intercept: bool) -> tuple[Array, Array]:
        """The slopes (m, p) and the intercepts (m,)."""
        design, columns = standard_design(given, has_intercept)
        (n, d), rng = design.shape, random_generator(self.random_state)
        if not design.any() or (rounding := rounding_map(design)).shape[1] < d:
            raise ValueError(
                f"the {d} coefficients are not determined by {n} sample(s); drop columns of X "
                "that are constant or combinations of others"
            )
        is_exact = self._is_exact_for(design, responses)
        scaled, frame = standard_columns("y", responses, has_intercept)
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
        self.is_exact_ = is_exact
        return slopes, frame.centre + has_intercept * found[-1] - slopes @ columns.centre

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
        """The fitted responses. A data frame's columns are matched by name."""
        return np.asarray(self._like_fitted(X) @ self.coef_.T + self.intercept_)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R² of the predictions. The columns of data frames are matched by name, in y too."""
        check_is_fitted(self)
        check_same_rows(X, y)
        return float(super().score(X, in_column_order(self._response_names, y), sample_weight))

    def estimated_attributes(self) -> tuple[str, ...]:
        """What `fit` estimates from the data, so that a study can refuse a metric of any other."""
        return ("coef_", "intercept_") if self.fit_intercept else ("coef_",)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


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


def _concentrated_fit(design: Array, responses: Array) -> list[Array]:
    """Least squares on the central half, which clusters of high leverage do not move."""
    frame = concentrated_coordinates(np.hstack([design, responses]), is_centred=True)
    if frame is None:
        return []
    d = design.shape[1]
    return [np.asarray(np.linalg.solve(frame.root[:d, :d].T, frame.root[d:, :d].T), np.float64)]


def _rough_coordinates(points: Array, is_centred: bool = False) -> Coordinates:
    return concentrated_coordinates(points, is_centred) or column_coordinates(points, is_centred)
