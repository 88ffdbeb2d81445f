"""Reads a user's table of points from CSV or .npy. What is ambiguous is refused, with its cause."""

import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simulations.validation import as_points, check_keys

MAX_FILE_BYTES = 2**30
_SAMPLED_ROWS = 200


def read_table(
    path: str | PathLike[str],
    *,
    sep: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    columns: Sequence[str] | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """A table of finite numbers, a row per point. Blank rows and columns are dropped.

    Parameters
    ----------
    sep, decimal : "," and "." by default; `sep` is ";" by default with `decimal=","`.
    header : whether the first row holds names. By default it does if it has no number in it.
    columns : those to keep, by name; without a header they are named "1", "2" and so on.
    """
    file = Path(path)
    try:
        if (size := file.stat().st_size) > MAX_FILE_BYTES:
            raise ValueError(f"a table is at most 1 GiB, got {size / 2**30:.1f} GiB")
        if file.suffix.lower() == ".npy":
            points = as_points("the array", np.lib.format.open_memmap(file, "r"))
            return _select(pd.DataFrame(points, columns=_numbered(points.shape[1])), columns)
        if file.suffix.lower() in (".xls", ".xlsx", ".ods", ".npz", ".parquet"):
            raise ValueError(f"a {file.suffix} file cannot be read; save it as CSV or .npy")
        return _Csv(file, sep, decimal, encoding).read(header, columns)
    except UnicodeError as error:
        raise ValueError(
            f"{file}: it is not {encoding} text ({error}); give its encoding, such as "
            "--encoding cp1252 or --encoding utf-16"
        ) from None
    except (OSError, LookupError, ValueError) as error:
        raise ValueError(f"{file}: {getattr(error, 'strerror', None) or error}") from error


class _Csv:
    def __init__(self, file: Path, sep: str | None, decimal: str | None, encoding: str) -> None:
        self._file, self._encoding = file, encoding
        self._is_told = sep is not None or decimal is not None
        self._decimal = "." if decimal is None else decimal
        default = ";" if decimal == "," else ","
        self._sep = {None: default, "tab": "\t", r"\t": "\t", "space": r"\s+"}.get(sep) or str(sep)
        if self._decimal not in (".", ",") or (len(self._sep) != 1 and sep != "space"):
            raise ValueError(
                "decimal must be . or , and sep one character, 'tab' or 'space', "
                f"got {decimal!r} and {sep!r}"
            )

    def read(self, header: bool | None, columns: Sequence[str] | None) -> pd.DataFrame:
        top = _without_blank_rows(self._parse(dtype=str, nrows=_SAMPLED_ROWS))
        if top.empty:
            raise ValueError("it has no rows")
        first = top.iloc[0].dropna().str.strip()
        self._check_separator(top.iloc[-1].dropna())
        if header is None:
            header = bool(self._numbers(first).isna().all())
            if not header:
                self._check_is_data(top.dropna(axis=1, how="all"), columns)
        table = _without_blank_rows(self._parse(header=top.index[0] if header else None))
        filled = table.notna().any().to_numpy() | (header & top.iloc[0].notna().to_numpy())
        names = [first.get(place, "") for place in top.columns]
        table = table.loc[:, filled]
        table.columns = pd.Index(np.array(names)[filled] if header else _numbered(table.shape[1]))
        table = _select(table, columns)
        if table.empty:
            raise ValueError("it has a header and no rows of numbers")
        if "" in table.columns or table.columns.has_duplicates:
            raise ValueError(
                f"each column needs a name of its own, got {list(table.columns)}; if an unnamed "
                "one holds row numbers, choose the others with --columns"
            )
        return pd.DataFrame({name: self._column(table[name]) for name in table.columns})

    def _parse(self, header: Any = None, **options: Any) -> pd.DataFrame:
        try:
            with warnings.catch_warnings():
                # pandas would drop the cells that a row has beyond its header.
                warnings.simplefilter("error", pd.errors.ParserWarning)
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)
                table: pd.DataFrame = pd.read_csv(
                    self._file,
                    sep=self._sep,
                    decimal=self._decimal,
                    encoding=self._encoding,
                    header=header,
                    index_col=False,
                    compression=None,
                    skipinitialspace=True,
                    keep_default_na=False,
                    na_values=[""],
                    **options,
                )
        except pd.errors.EmptyDataError:
            raise ValueError("it has no rows") from None
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            raise ValueError(
                f"its rows differ in length ({str(error).strip()}); remove any title or notes, and "
                "give --sep ';' for semicolons and --decimal , for decimal commas"
            ) from None
        return table

    def _check_separator(self, row: pd.Series) -> None:
        for mark, name, option in (";", "semicolons", "';'"), ("\t", "tabs", "tab"):
            if not self._is_told and row.str.strip().str.contains(mark).any():
                raise ValueError(
                    f"its cells are separated by {name}; give --sep {option}, and --decimal , if "
                    "it has decimal commas"
                )

    def _check_is_data(self, top: pd.DataFrame, columns: Sequence[str] | None) -> None:
        """Refuses first rows that read as numbers but may well mean something else."""
        first, width = top.iloc[0].fillna("").str.strip().tolist(), top.shape[1]
        whole = top.apply(lambda cells: cells.str.fullmatch(r"\s*-?\d+\s*", na=True))
        is_named = self._numbers(top.iloc[0]).isna() & self._numbers(top.iloc[-1]).notna()
        is_unlike = whole.iloc[0].all() and not whole.iloc[1:].any(axis=None) and len(top) > 3
        is_counting = [cell for cell in first if cell] == [str(k) for k in range(width)]
        if (
            is_named.any()
            or (is_unlike and len(set(first)) == width)
            or (is_counting and not whole.all(axis=None))
        ):
            raise ValueError(
                f"its first row, {', '.join(first)[:60]}, may be names or data; "
                "give --header or --no-header"
            )
        if width == 2 and whole.all(axis=None) and not self._is_told and not columns:
            raise ValueError(
                f"a row such as {','.join(first)} may be two columns or one number with a decimal "
                "comma; give --sep , or --decimal ,"
            )

    def _numbers(self, cells: pd.Series) -> pd.Series:
        text = cells.astype(str).str.strip()
        swapped = (
            text.str.translate({ord(","): ".", ord("."): ","}) if self._decimal == "," else text
        )
        return pd.to_numeric(swapped, errors="coerce")

    def _column(self, cells: pd.Series) -> Any:
        numbers = cells if cells.dtype.kind in "biuf" else self._numbers(cells)
        values = numbers.to_numpy(np.float64, na_value=np.nan)
        if not np.isfinite(values).all():
            row = int(np.argmin(np.isfinite(values)))
            cell = cells.iloc[row]
            got = "an empty cell" if pd.isna(cell) else repr(str(cell)[:40])
            advice = "fix the cell, or choose other columns with --columns"
            if pd.notna(cell) and (other := "," if self._decimal == "." else ".") in str(cell):
                advice = f"give --decimal {other} if that is its decimal mark, or else {advice}"
            raise ValueError(
                f"column {cells.name!r} must hold finite numbers, got {got} in data row {row + 1}; "
                + advice
            )
        return values


def _without_blank_rows(table: pd.DataFrame) -> pd.DataFrame:
    return table.dropna(how="all")


def _numbered(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def _select(table: pd.DataFrame, columns: Sequence[str] | None) -> pd.DataFrame:
    if not columns:
        return table
    check_keys("the table", columns, [name for name in table.columns if name], noun="column")
    return table[list(columns)]
