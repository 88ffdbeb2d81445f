"""Puts labelled points, coefficients and matrices in the order of a table's columns."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from simulations.column_names import in_column_order

Names = Iterable[Any] | None


def ordered_vector(names: Names, values: Any) -> Any:
    """A series has its labels in its index. Anything else is taken as a table."""
    if isinstance(values, pd.Series):
        return in_column_order(names, values.to_frame().T).iloc[0]
    return in_column_order(names, values)


def ordered_matrix(row_names: Names, names: Names, values: Any) -> Any:
    """Rows that are only numbered follow the columns if both stand for the same things."""
    if not isinstance(values, pd.DataFrame):
        return ordered_vector(names, values)
    is_square = row_names is names and len(values) == values.shape[1]
    if is_square and isinstance(values.index, pd.RangeIndex):
        values = values.set_axis(values.columns)
    return in_column_order(row_names, in_column_order(names, values).T).T


def check_same_rows(X: object, y: object) -> None:
    """Rows go by position, which is wrong if one of the two was sorted or shuffled alone."""
    if not (isinstance(X, pd.DataFrame | pd.Series) and isinstance(y, pd.DataFrame | pd.Series)):
        return
    if len(X) == len(y) and not X.index.equals(y.index) and set(X.index) == set(y.index):
        raise ValueError(
            "X and y must have their rows in one order, got the same labels in two; give "
            "y.loc[X.index], or y.to_numpy() to match them by position"
        )
