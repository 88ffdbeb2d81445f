"""The cells below a table's header, in the one form that every kind of file is read into."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simulations.io.tables.cells import number_in
from simulations.validation import Array, Mask, check_memory

MAX_FILE_BYTES = 2**29
_BYTES_PER_CELL = 24


def check_bytes(count: int, state: str = "") -> None:
    if count > MAX_FILE_BYTES:
        raise ValueError(
            f"a table is at most {MAX_FILE_BYTES >> 20} MiB{state}, got {count / 2**20:,.0f} MiB"
        )


def check_shape(rows: int, columns: int, bytes_per_cell: int = _BYTES_PER_CELL) -> None:
    check_memory(
        f"a table of {rows:,} rows and {columns:,} columns", bytes_per_cell * rows * columns
    )


@dataclass
class Grid:
    """Rows and columns as the file has them.

    Attributes
    ----------
    values : ndarray, shape (n, p)
        NaN where a cell holds no number.
    words : dict
        By the place of each column that has such cells, their text, and "" in its other rows.
    names : list of str or None
        The header, with "" for a column that it does not name.
    titles : list
        The rows above the header.
    is_padded : bool
        Whether empty rows at the end are mere padding, as a spreadsheet leaves.
    sep, decimal : str or None
        The marks of the file, if it has any.
    """

    values: Array
    words: dict[int, NDArray[Any]] = field(default_factory=dict)
    names: list[str] | None = None
    titles: list[list[str]] = field(default_factory=list)
    is_padded: bool = False
    sep: str | None = None
    decimal: str | None = None

    @classmethod
    def of(
        cls, cells: pd.DataFrame, names: list[str] | None, decimal: str, is_decimal_given: bool
    ) -> Self:
        """From columns of numbers, of text or of both."""
        is_numeric = np.array([dtype.kind in "biuf" for dtype in cells.dtypes], dtype=bool)
        width = len(is_numeric)
        names = None if names is None else [*names, *[""] * width][:width]
        if is_numeric.all():
            return cls(cells.to_numpy(np.float64, na_value=np.nan), {}, names, decimal=decimal)
        grid = cls(np.empty(cells.shape, order="F"), {}, names, decimal=decimal)
        grid.values[:, is_numeric] = cells.iloc[:, is_numeric].to_numpy(np.float64, na_value=np.nan)
        for place in np.flatnonzero(~is_numeric).tolist():
            codes, distinct = pd.factorize(cells.iloc[:, place])
            # An empty cell has the code -1.
            kinds = [*distinct.tolist(), ""]
            numbers = np.array([number_in(cell, decimal, is_decimal_given) for cell in kinds])
            texts = np.array([str(cell).strip() for cell in kinds], dtype=object)
            grid.values[:, place] = numbers[codes]
            grid.words[place] = np.where(np.isnan(numbers), texts, "")[codes]
        return grid

    def empty_cells(self) -> Mask:
        empty = np.isnan(self.values)
        for place, words in self.words.items():
            empty[:, place] &= words == ""
        return empty
