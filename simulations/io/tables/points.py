"""Takes the points out of a table's cells, and says what it left out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simulations.io.tables.cells import MISSING, is_number
from simulations.io.tables.grid import Grid
from simulations.io.tables.layout import shown
from simulations.io.tables.options import Choice, Options
from simulations.io.tables.row_numbers import Verdict, judge_column
from simulations.io.tables.totals import labelled_rows, looks_like_totals, sums_a_column
from simulations.validation import Array, check_keys

_MOST_NAMED_ROWS = 8
_UNNAMED = "Unnamed: 0"
"""As pandas calls a first column without a name."""


@dataclass(frozen=True, eq=False)
class Table:
    """The points of a file, a sentence for each thing left out, and the file's own marks."""

    points: pd.DataFrame
    left_out: list[str]
    has_names: bool
    sep: str
    decimal: str


def named_rows(places: NDArray[Any]) -> str:
    """Rows for a message, numbered from 1."""
    named = ", ".join(str(place + 1) for place in places[:_MOST_NAMED_ROWS])
    return f"row{'s' * (len(places) > 1)} {named}" + " and more" * (len(places) > _MOST_NAMED_ROWS)


def take_points(grid: Grid, options: Options) -> Table:
    kept = _Kept(grid)
    kept.drop_blanks()
    if options.chosen:
        kept.choose(options.chosen)
    if options.totals != "keep":
        kept.drop_totals(options.totals)
    if options.row_numbers != "keep" and not options.chosen:
        kept.drop_row_numbers(options.row_numbers)
    if options.drop_missing:
        kept.drop_missing()
    decimal = grid.decimal or options.decimal or "."
    sep = grid.sep or options.sep or (";" if decimal == "," else ",")
    return Table(kept.points(), kept.left_out, grid.names is not None, sep, decimal)


class _Kept:
    """The rows and columns of a grid that still count as data."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._rows = np.arange(len(grid.values))
        self._labels: dict[int, str | int] = {}
        self.left_out = [f"the title {shown(row)}" for row in grid.titles]

    def drop_blanks(self) -> None:
        empty, names = self._grid.empty_cells(), self._grid.names
        if empty.all():
            raise ValueError(
                "it has a header and no rows of numbers" if names else "it has no rows"
            )
        filled = ~empty.all(axis=0)
        if names is None:
            self._labels = {int(place): n for n, place in enumerate(np.flatnonzero(filled), 1)}
        else:
            self._labels = {p: name for p, name in enumerate(names) if name or filled[p]}
        if self._labels[first := min(self._labels)] == "":
            self._labels[first] = _UNNAMED
        if not empty.any():
            return
        blank = empty.all(axis=1)
        if self._grid.is_padded:
            self._rows = self._rows[: np.flatnonzero(~blank)[-1] + 1]
        # In a single column, a blank row is all that shows a missing value.
        if len(self._labels) > 1:
            self._drop_rows(blank[self._rows], "with no values")

    def choose(self, chosen: list[str]) -> None:
        labels = [str(label) for label in self._labels.values()]
        check_keys("the table", chosen, dict.fromkeys(filter(None, labels)), noun="column")
        order = {name: rank for rank, name in enumerate(chosen)}
        pairs = [pair for pair in self._labels.items() if str(pair[1]) in order]
        self._labels = dict(sorted(pairs, key=lambda pair: order[str(pair[1])]))

    def drop_totals(self, choice: Choice | None) -> None:
        words = (column[self._rows] for column in self._grid.words.values())
        labelled = labelled_rows(words, len(self._rows))
        if labelled.any():
            is_sure = not labelled[:-1].any() and sums_a_column(self._values())
            if not (is_sure or choice):
                raise _doubt(
                    f"data {named_rows(self._rows[labelled])} may hold totals, by the label",
                    "--totals",
                )
        elif looks_like_totals(self._values()):
            labelled[-1] = True
            if not choice:
                raise _doubt(
                    f"its last row, data {named_rows(self._rows[-1:])}, holds the totals of the "
                    "rows above it",
                    "--totals",
                )
        self._drop_rows(labelled, "of totals")

    def drop_row_numbers(self, choice: Choice | None) -> None:
        if len(self._labels) < 2:
            return
        values, pairs = self._values(), list(self._labels.items())
        names = None if self._grid.names is None else [str(label) for _, label in pairs]
        for own, (place, label) in enumerate(pairs):
            if (verdict := judge_column(values, own, names)) is Verdict.DATA:
                continue
            column = "the unnamed first column" if label == _UNNAMED else f"column {label!r}"
            if verdict is Verdict.DOUBTFUL and not choice:
                start = ", ".join(f"{value:.15g}" for value in values[:3, own])
                raise _doubt(f"{column} may hold row numbers ({start}, ...)", "--row-numbers")
            del self._labels[place]
            self.left_out.append(f"{column}, which numbers or labels the rows")
        if not self._labels:
            raise ValueError("it has only row numbers; give --row-numbers keep if they are data")

    def drop_missing(self) -> None:
        missing = np.isnan(self._values())
        for own, place in enumerate(self._labels):
            if place in self._grid.words:
                words = self._grid.words[place][self._rows]
                missing[:, own] &= pd.Series(words).isin(["", *MISSING]).to_numpy()
        self._drop_rows(missing.any(axis=1), "with missing values")

    def points(self) -> pd.DataFrame:
        labels = list(self._labels.values())
        if "" in labels or len(set(labels)) < len(labels):
            raise ValueError(
                f"each column needs a name of its own, got {labels}; name them, choose some with "
                "--columns, or give --skip if that row is a title"
            )
        values = self._values()
        if not np.isfinite(values).all():
            row, own = np.argwhere(~np.isfinite(values))[0]
            raise self._bad_cell(self._rows[row], list(self._labels)[own])
        has_gaps = self._rows[-1] >= len(self._rows)
        return pd.DataFrame(values, self._rows if has_gaps else None, labels)

    def _values(self) -> Array:
        values, places = self._grid.values, list(self._labels)
        if places != list(range(values.shape[1])):
            values = values[:, places]
        return values if len(self._rows) == len(values) else values[self._rows]

    def _drop_rows(self, unwanted: NDArray[np.bool_], kind: str) -> None:
        if unwanted.all():
            raise ValueError(f"it needs rows of numbers, got only rows {kind}")
        if count := int(unwanted.sum()):
            rows = named_rows(self._rows[unwanted])
            self.left_out.append(f"{count} row{'s' * (count > 1)} {kind}: data {rows}")
            self._rows = self._rows[~unwanted]

    def _bad_cell(self, row: int, place: int) -> ValueError:
        value, words = self._grid.values[row, place], self._grid.words.get(place)
        cell = str(value) if np.isinf(value) else "" if words is None else words[row]
        advice = "fix the cell, or choose other columns with --columns"
        if not cell or cell in MISSING:
            advice = "fill in the missing value, or give --drop-missing to leave out such rows"
            if not (row or cell) and self._grid.values.shape[1] == 1:
                advice += ", or --skip if the line above is a title"
        elif is_number(cell) and not np.isinf(value):
            advice = f"give --decimal , or --decimal . for the mark that it has, or else {advice}"
        got = repr(cell[:40]) if cell else "an empty cell"
        return ValueError(
            f"column {self._labels[place]!r} must hold finite numbers, got {got} in data row "
            f"{row + 1}; {advice}"
        )


def _doubt(cause: str, option: str) -> ValueError:
    return ValueError(f"{cause}; give {option} drop to leave that out, or {option} keep for data")
