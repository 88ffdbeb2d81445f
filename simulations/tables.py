"""Reads a user's table of points from CSV or .npy. What is ambiguous is refused, with its cause."""

import io
import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simulations.validation import as_points, check_keys, check_memory

MAX_FILE_BYTES = 2**29
_SAMPLED_ROWS = 200
_DECIMAL_COMMA = r"\s*[+-]?\d+,\d+(?:[eE][+-]?\d+)?\s*"
_OTHER_SEPARATORS = (
    (";", ";", "semicolons; give --sep ';'"),
    ("\t", "\t", "tabs; give --sep tab"),
    (" ", r"\d +[-+.\d]", "spaces; give --sep space"),
)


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
    columns : those to keep, by name; without a header they are numbered from 1.
    """
    file = Path(path)
    try:
        if (size := file.stat().st_size) > MAX_FILE_BYTES:
            raise ValueError(f"a table is at most 512 MiB, got {size / 2**20:,.0f} MiB")
        if file.suffix.lower() == ".npy":
            array = np.lib.format.open_memmap(file, "r")
            check_memory(f"an array of shape {array.shape}", 24 * array.size)
            points = as_points("the array", array)
            return select_columns(
                pd.DataFrame(points, columns=range(1, points.shape[1] + 1)), columns
            )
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


def has_names(table: pd.DataFrame) -> bool:
    return all(isinstance(name, str) for name in table.columns)


def matching_columns(model: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """`table` in the order of `model`: by name, or by position if they share no names."""
    # An apostrophe in front only keeps a spreadsheet from running a name.
    names, others = ([str(name).lstrip("'") for name in t.columns] for t in (model, table))
    shared = set(names) & set(others) if has_names(model) and has_names(table) else set()
    if len(names) != len(others) or 0 < len(shared) < len(names):
        raise ValueError(f"the tables need the same columns, got {names} and {others}")
    return table.iloc[:, [others.index(name) for name in names]] if shared else table


def csv_marks(sep: str | None, decimal: str | None) -> tuple[str, str]:
    """The separator and the decimal mark, with their defaults filled in."""
    decimal = "." if decimal is None else decimal
    named = {None: ";" if decimal == "," else ",", "tab": "\t", r"\t": "\t", "space": " "}
    mark = named.get(sep) or str(sep)
    if decimal not in (".", ",") or len(mark) != 1:
        raise ValueError(
            "decimal must be . or , and sep one character, 'tab' or 'space', "
            f"got {decimal!r} and {sep!r}"
        )
    return mark, decimal


class _Csv:
    def __init__(self, file: Path, sep: str | None, decimal: str | None, encoding: str) -> None:
        self._bytes, self._encoding = file.read_bytes(), encoding
        self._is_told = sep is not None or decimal is not None
        self._sep, self._decimal = csv_marks(sep, decimal)

    def read(self, header: bool | None, columns: Sequence[str] | None) -> pd.DataFrame:
        top = _without_blank_rows(self._parse(dtype=str, nrows=_SAMPLED_ROWS))
        if top.empty:
            raise ValueError("it has no rows")
        first = top.iloc[0].dropna().str.strip()
        self._check_separator(top.dropna(axis=1, how="all"), columns)
        if header is None:
            header = bool((self._numbers(first).isna() & (first.str.lower() != "nan")).all())
            if not header:
                self._check_is_data(top.dropna(axis=1, how="all"))
        table = _without_blank_rows(self._parse(header=top.index[0] if header else None))
        filled = table.notna().any().to_numpy() | (header & top.iloc[0].notna().to_numpy())
        names = [first.get(place, "") for place in top.columns]
        table = table.loc[:, filled]
        table.columns = pd.Index(np.array(names)[filled] if header else range(1, filled.sum() + 1))
        table = select_columns(table, columns)
        if table.empty:
            raise ValueError("it has a header and no rows of numbers")
        if "" in table.columns or table.columns.has_duplicates:
            raise ValueError(
                f"each column needs a name of its own, got {list(table.columns)}; remove any title "
                "above the header, and leave out row numbers with --columns"
            )
        return pd.DataFrame({name: self._column(table[name]) for name in table.columns})

    def _text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self._bytes), self._encoding)

    def _parse(self, header: Any = None, **options: Any) -> pd.DataFrame:
        try:
            with warnings.catch_warnings():
                # pandas would drop the cells that a row has beyond its header.
                warnings.simplefilter("error", pd.errors.ParserWarning)
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)
                table: pd.DataFrame = pd.read_csv(
                    self._text(),
                    sep=r"\s+" if self._sep == " " else self._sep,
                    decimal=self._decimal,
                    header=header,
                    index_col=False,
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

    def _check_separator(self, top: pd.DataFrame, columns: Sequence[str] | None) -> None:
        cells = top.iloc[-1].dropna().str.strip()
        for mark, pattern, option in _OTHER_SEPARATORS:
            if (
                mark != self._sep
                and cells.str.contains(pattern).any()
                and (len(cells) == 1 or mark == ";")
                and not columns
            ):
                raise ValueError(
                    f"its cells are separated by {option}, and --decimal , if it has decimal commas"
                )
        if top.shape[1] == 2 and not self._is_told and not columns:
            rows = top.iloc[:, 0].str.cat(top.iloc[:, 1], ",")
            is_named = bool(self._numbers(top.iloc[0]).isna().all())
            # "Weight, kg" may well be one name, but "x,y" is two.
            is_doubtful = not is_named or ", " in next(filter(str.strip, self._text()))
            rows = rows.iloc[int(is_named) :].dropna()
            if is_doubtful and len(rows) and rows.str.fullmatch(_DECIMAL_COMMA).all():
                raise ValueError(
                    f"a row such as {rows.iloc[0]} may be two columns or one number with a decimal "
                    "comma; give --sep , or --decimal ,"
                )

    def _check_is_data(self, top: pd.DataFrame) -> None:
        """Refuses first rows that read as numbers but may well be names."""
        first, width = top.iloc[0].fillna("").str.strip().tolist(), top.shape[1]
        whole = top.apply(lambda cells: cells.str.fullmatch(r"\s*-?\d+\s*", na=True)).to_numpy()
        is_named = self._numbers(top.iloc[0]).isna() & self._numbers(top.iloc[-1]).notna()
        is_unlike = whole[0].all() and len(top) > 3 and whole[1:].mean() < 0.2
        is_counting = width > 1 and first == [str(number) for number in range(width)]
        if is_named.any() or (is_unlike and len(set(first)) == width) or is_counting:
            raise ValueError(
                f"its first row, {', '.join(first)[:60]}, may be names or data; "
                "give --header or --no-header"
            )

    def _numbers(self, cells: pd.Series) -> pd.Series:
        text = cells.astype(str).str.strip().str.lower().replace({"true": "1", "false": "0"})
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
                options = f"--sep '{self._sep}' --decimal {other}"
                advice = f"give {options} if that is its decimal mark, or else {advice}"
            raise ValueError(
                f"column {cells.name!r} must hold finite numbers, got {got} in data row {row + 1}; "
                + advice
            )
        return values


def _without_blank_rows(table: pd.DataFrame) -> pd.DataFrame:
    return table.dropna(how="all")


def select_columns(table: pd.DataFrame, columns: Sequence[str] | None) -> pd.DataFrame:
    if not columns:
        return table
    names = {str(name): name for name in table.columns if name != ""}
    check_keys("the table", map(str, columns), names, noun="column")
    return table[[names[str(column)] for column in columns]]
