"""The linear fit of greatest regression depth."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from simulations.column_names import column_names, in_column_order
from simulations.estimators.depth.climbing import RegressionClimb, climb
from simulations.estimators.depth.deepest import Maximiser, rough_coordinates
from simulations.estimators.depth.depths import (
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
from simulations.estimators.huber.base import TableEstimator
from simulations.estimators.huber.coordinates import (
    concentrated_coordinates,
)
from simulations.estimators.huber.labels import check_same_rows
from simulations.validation import (
    Array,
    check_flag,
    random_generator,
    whole_fit,
)


@dataclass(eq=False, repr=False, kw_only=True)
class DeepestRegression(Maximiser, RegressorMixin, TableEstimator):  # type: ignore[misc]
    """The linear fit of greatest regression depth, to one response or many.

    It is exact for one response if there are few enough fits through the rows to try them all.
    Where several tie it is their average, which may itself be shallower than they are.

    Parameters
    ----------
    method : {"auto", "exact", "directions"}
        "auto" finds the exact maximum where that is feasible, and otherwise searches. "exact"
        refuses to search, and "directions" always does.
    max_steps : int
        The most steps of a search. One that has not settled by then raises `ConvergenceError`.
    random_state : int, numpy.random.Generator or None
        Makes a search repeatable.
    fit_intercept : bool
        Whether the fit has an intercept.

    Attributes
    ----------
    coef_ : ndarray, shape (m, p), or (p,) for a flat y
        The slopes.
    intercept_ : ndarray, shape (m,), or float for a flat y
        The intercepts.
    depth_ : float
        The depth of the estimate.
    is_exact_ : bool
        Whether the maximum is certain, rather than the end of a search.
    max_depth_ : float or None
        The greatest depth of any fit, if the maximum is exact.
    """

    fit_intercept: bool = True

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the responses to the features. A fit that is refused keeps any earlier one.

        Parameters
        ----------
        X : array or data frame, shape (n, p)
            The features.
        y : array or data frame, shape (n,) or (n, m)
            The responses.

        Returns
        -------
        DeepestRegression
            This estimator.
        """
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
        frame = rough_coordinates(residuals, is_centred=True)
        problem = RegressionClimb(design, frame.standardise(residuals))
        climbed = start + climb(problem, len(design), self.max_steps, rng) @ frame.root.T
        # This depth has lesser summits.
        return max([climbed, start], key=depth)

    def predict(self, X: ArrayLike) -> Array:
        """Give the fitted responses.

        Parameters
        ----------
        X : array or data frame, shape (n, p)
            The rows. A data frame's columns are matched by name.

        Returns
        -------
        ndarray, shape (n,) or (n, m)
            Flat if `fit` was given a flat y.
        """
        return np.asarray(self._like_fitted(X) @ self.coef_.T + self.intercept_)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Give the R² of the predictions. Outliers among the rows will dominate it.

        Parameters
        ----------
        X : array or data frame, shape (n, p)
            The rows. A data frame's columns are matched by name.
        y : array or data frame, shape (n,) or (n, m)
            The responses. Its columns are matched by name too.
        sample_weight : array_like, shape (n,), optional
            A weight for each row.

        Returns
        -------
        float
            The coefficient of determination, averaged over the responses.
        """
        check_is_fitted(self)
        check_same_rows(X, y)
        return float(super().score(X, in_column_order(self._response_names, y), sample_weight))

    def estimated_attributes(self) -> tuple[str, ...]:
        """Name what `fit` estimates from the data. A study refuses a metric of anything else.

        Returns
        -------
        tuple of str
            Names of fitted attributes, such as "coef_". What the estimator is told is left out.
        """
        return ("coef_", "intercept_") if self.fit_intercept else ("coef_",)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def _concentrated_fit(design: Array, responses: Array) -> list[Array]:
    """Least squares on the central half, which clusters of high leverage do not move."""
    frame = concentrated_coordinates(np.hstack([design, responses]), is_centred=True)
    if frame is None:
        return []
    d = design.shape[1]
    return [np.asarray(np.linalg.solve(frame.root[:d, :d].T, frame.root[d:, :d].T), np.float64)]
