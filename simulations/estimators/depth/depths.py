"""Halfspace, regression, multi-task regression and matrix depth."""

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from bounds.choices import check_choice
from simulations.column_names import column_names, matching_columns
from simulations.estimators.depth.counting import TIE, halfspace_counts, origin_count, rescaled
from simulations.estimators.depth.decimals import DecimalGrid
from simulations.estimators.depth.directions import (
    SWARM,
    SlabScores,
    best_directions,
    searched_origin_count,
)
from simulations.estimators.depth.residuals import (
    exact_residuals,
    outer_rows,
    own_intercept,
    regression_data,
    standard_design,
)
from simulations.estimators.huber.coordinates import Coordinates, column_coordinates
from simulations.estimators.huber.labels import ordered_matrix, ordered_vector
from simulations.validation import (
    Array,
    Seed,
    as_covariance,
    as_finite,
    as_points,
    as_vector,
    check_memory,
    random_generator,
)

Method = Literal["auto", "exact", "directions"]
MAX_EXACT_STEPS = 10**10
MAX_SUBPROBLEMS = 10**5
MAX_TOTAL_STEPS = 10**12
_SEARCH_STEPS_PER_ROW = 500


class Depths(np.ndarray[Any, np.dtype[np.float64]]):
    """A numpy array of depths that knows whether they are exact.

    Each depth is a share of the data's rows. Arithmetic on the array gives a plain array.

    Attributes
    ----------
    is_exact : bool
        If false, the depths come from a search over directions, which can miss the worst one. They
        are then upper estimates, and print so.
    """

    is_exact: bool

    def __array_finalize__(self, source: Any) -> None:
        self.is_exact = getattr(source, "is_exact", False)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        plain = np.asarray(array)
        return plain[()] if return_scalar else plain

    def __reduce__(self) -> Any:
        return _marked, (np.asarray(self), self.is_exact)

    def __repr__(self) -> str:
        return f"Depths({np.asarray(self)}, {'exact' if self.is_exact else 'upper estimate'})"

    def __str__(self) -> str:
        return f"{np.asarray(self)}{'' if self.is_exact else ' (upper estimate)'}"


def _marked(fractions: ArrayLike, is_exact: bool) -> Depths:
    depths = np.asarray(fractions, dtype=np.float64).view(Depths)
    depths.is_exact = is_exact
    return depths


def check_method(method: str) -> None:
    check_choice("method", method, *get_args(Method))


def is_countable(n: int, d: int) -> bool:
    """Whether the exact count of n vectors in d dimensions is within the limits."""
    return d <= 2 or (n ** (d - 1) <= MAX_EXACT_STEPS and n ** (d - 3) <= MAX_SUBPROBLEMS)


def _takes_exact(method: str, n: int, d: int) -> bool:
    check_method(method)
    if method == "exact" and not is_countable(n, d):
        raise ValueError(
            f"an exact depth of n = {n} points in d = {d} dimensions is out of reach: n^(d-1) must "
            f"be at most {MAX_EXACT_STEPS:.0e} and n^(d-3) at most {MAX_SUBPROBLEMS:.0e}; "
            "method='directions' gives an upper estimate"
        )
    check_memory(f"a depth of {n} points in {d} dimensions", n * (48 * d + 20 * SWARM * (d > 3)))
    return method == "exact" or (method == "auto" and d <= 3 and is_countable(n, d))


def _check_work(points: int, n: int, p: int, is_exact: bool) -> None:
    """On the line, one sort serves every point."""
    steps = (n ** (p - 1) if is_exact else _SEARCH_STEPS_PER_ROW * n) * points
    if steps > MAX_TOTAL_STEPS:
        raise ValueError(
            f"the depths of {points} points among {n} rows in {p} dimensions would take about "
            f"{steps:.0e} steps, which is many hours, and the limit is {MAX_TOTAL_STEPS:.0e}; give "
            "fewer points at a time, or fewer rows"
        )


def _count(vectors: Array, is_exact: bool, random_state: Seed) -> int:
    if is_exact:
        return origin_count(vectors)
    return searched_origin_count(vectors, random_generator(random_state))


def halfspace_depth(
    points: ArrayLike, X: ArrayLike, *, method: Method = "auto", random_state: Seed = 0
) -> Depths:
    """The Tukey depth of each point: the least share of the data in a closed halfspace through it.

    Parameters
    ----------
    points : array_like of shape (k, p) or (p,)
        The points whose depths are wanted. For p = 1 a flat array is k points.
    X : array_like of shape (n, p)
        The data.
    method : {"auto", "exact", "directions"}, default "auto"
        "exact" counts over all halfspaces, and refuses data for which that is out of reach.
        "directions" searches for the worst halfspace, and gives an upper estimate. "auto" is exact
        up to p = 2, and at p = 3 for up to 100,000 rows.
    random_state : int or numpy.random.Generator, default 0
        Seeds the search for directions. An exact depth does not use it.

    Returns
    -------
    Depths of shape (k,)
        The depths, and whether they are exact.

    Examples
    --------
    >>> halfspace_depth([[0, 0], [1, 1]], [[1, 1], [1, -1], [-1, 1], [-1, -1], [0, 0]])
    Depths([0.6 0.2], exact)
    """
    data = as_points("X", X)
    n, p = data.shape
    # On the line a series is many points, and otherwise one.
    ordered = ordered_vector(column_names(X), points) if p > 1 else matching_columns(X, points)
    given = as_finite("points", ordered)
    queries = as_points("points", np.atleast_2d(given) if p > 1 else np.atleast_1d(given), p)
    is_exact = _takes_exact(method, n, p)
    _check_work(len(queries), n, p, is_exact)
    grid = DecimalGrid.of(data)
    units = 1.0 if is_exact else grid.scales  # A search starts from the columns' own units.
    data, queries, largest = rescaled(
        *(np.array(grid.offsets(table) / units, order="C") for table in (data, queries))
    )
    if largest > 1e150:
        raise ValueError("values must lie within 1e150 times their column's spread of zero")
    if is_exact and p == 1:
        line, places = np.sort(data[:, 0]), queries[:, 0]
        counts: Any = np.minimum(line.searchsorted(places, "right"), n - line.searchsorted(places))
    elif is_exact and p <= 3:
        counts = halfspace_counts(queries, data)[0]
    else:
        counts = [_count(data - point, is_exact, random_state) for point in queries]
    return _marked(np.divide(counts, n), is_exact)


def regression_depth(
    coef: ArrayLike,
    X: ArrayLike,
    y: ArrayLike,
    intercept: ArrayLike | None = None,
    *,
    method: Method = "auto",
    random_state: Seed = 0,
) -> Depths:
    """The regression depth of the fit y ≈ X @ coef.T + intercept.

    It is the least share of rows with ⟨Uᵀx, residual⟩ ≥ 0, over all matrices U. With an intercept,
    x includes a constant 1. For several responses this is the multi-task depth of Gao's talk.

    Parameters
    ----------
    coef : array_like of shape (p,) or (m, p)
        The slopes, with a row for each response, as in scikit-learn.
    X : array_like of shape (n, p)
        The features.
    y : array_like of shape (n,) or (n, m)
        The responses.
    intercept : float or array_like of shape (m,), optional
        The intercepts. By default the model has none, which is not the same as giving 0.
    method : {"auto", "exact", "directions"}, default "auto"
        "exact" counts over all U, and refuses data for which that is out of reach. "directions"
        searches for the worst U, and gives an upper estimate. "auto" is exact up to two
        coefficients, intercepts included, and with three for up to 100,000 rows.
    random_state : int or numpy.random.Generator, default 0
        Seeds the search for directions. An exact depth does not use it.

    Returns
    -------
    Depths of shape ()
        The depth, and whether it is exact.

    Examples
    --------
    >>> float(regression_depth([1], [[1], [2], [3], [4]], [2, 1, 4, 3]))
    0.5
    """
    design, responses = regression_data(X, y)
    shape = responses.shape[1], design.shape[1]
    x_names, y_names = column_names(X), column_names(y)
    slopes = np.atleast_2d(as_finite("coef", ordered_matrix(y_names, x_names, coef)))
    if slopes.shape != shape:
        raise ValueError(f"coef must have shape {shape[np.ndim(y) == 1 :]}, got {np.shape(coef)}")
    has_intercept = intercept is not None
    levels = ordered_vector(y_names, intercept) if has_intercept else 0.0
    is_exact = _takes_exact(method, len(design), (shape[1] + has_intercept) * shape[0])
    residuals = exact_residuals(design, responses, slopes, as_vector("intercept", levels, shape[0]))
    if is_exact and not has_intercept and (constant := own_intercept(design)) is not None:
        design, has_intercept = np.delete(design, constant, axis=1), True
    standard = standard_design(design, has_intercept)[0]
    vectors = outer_rows(standard, column_coordinates(residuals, True).standardise(residuals))
    return _marked(_count(vectors, is_exact, random_state) / len(design), is_exact)


def matrix_depth(
    matrix: ArrayLike,
    X: ArrayLike,
    location: ArrayLike = 0.0,
    *,
    method: Method = "auto",
    random_state: Seed = 0,
) -> Depths:
    """The depth of a positive definite matrix Γ as the scatter of the data.

    Along a direction u, each centred row x has either (u·x)² ≥ uᵀΓu or (u·x)² < uᵀΓu. The depth is
    the smaller of these two shares, at the direction where that is least. For Gaussian data the
    deepest Γ is about 0.455 times the covariance, as that is the median of a squared normal.

    Parameters
    ----------
    matrix : float or array_like of shape (p, p)
        The matrix Γ. A number stands for that multiple of the identity.
    X : array_like of shape (n, p)
        The data.
    location : float or array_like of shape (p,), default 0
        The centre, which is subtracted from each row.
    method : {"auto", "exact", "directions"}, default "auto"
        "exact" counts over all directions, and needs p ≤ 2. "directions" searches for the worst
        one, and gives an upper estimate. "auto" is exact up to p = 2.
    random_state : int or numpy.random.Generator, default 0
        Seeds the search for directions. An exact depth does not use it.

    Returns
    -------
    Depths of shape ()
        The depth, and whether it is exact.

    Examples
    --------
    >>> float(matrix_depth(4, [-3, -1, 0.5, 1]))
    0.25
    """
    data = as_points("X", X)
    n, p = data.shape
    names = column_names(X)
    centre = as_vector("location", ordered_vector(names, location), p)
    scatter = as_covariance("matrix", ordered_matrix(names, names, matrix), p)
    grid = DecimalGrid.of(data)
    offsets = (grid.offsets(data) - grid.offsets(centre[None])) / grid.scales
    rows = Coordinates.of(np.zeros(p), scatter).standardise(offsets)
    check_method(method)
    if method == "exact" and p > 2:
        raise ValueError(f"the matrix depth is exact up to p = 2, got p = {p}")
    if is_exact := p <= 2 and method != "directions":
        outside = _outside_arcs(rows) if p == 2 else (np.abs(rows) >= 1 - TIE).sum(axis=0)
    else:
        check_memory(f"a depth of {n} points", 30 * SWARM * n)
        directions = best_directions(SlabScores(rows), random_generator(random_state))
        outside = (np.abs(directions @ rows.T) >= 1 - TIE).sum(axis=1)
    return _marked(min(outside.min(), n - outside.max()) / n, is_exact)


def _outside_arcs(rows: Array) -> Any:
    """Every number of rows with |u·y| ≥ 1 that occurs, as u turns. Each row has a closed arc."""
    lengths = np.hypot(*rows.T)
    far = lengths >= 1 - TIE
    half_widths = np.arccos(np.minimum(1 / lengths[far], 1)) + TIE
    starts = (np.arctan2(rows[far, 1], rows[far, 0]) - half_widths + 1) % np.pi
    ends = starts + np.minimum(2 * half_widths, np.pi - TIE)
    order = np.argsort(np.concatenate([starts, ends % np.pi]), kind="stable")
    changes = np.repeat([1, -1], len(starts))[order]
    return (ends >= np.pi).sum() + np.concatenate([[0], changes.cumsum()])
