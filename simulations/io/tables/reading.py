"""`read_table`, which takes any kind of file to a data frame of points."""

import logging
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import pandas as pd

from simulations.io.tables.binary import read_array, read_parquet, read_workbook
from simulations.io.tables.grid import check_bytes
from simulations.io.tables.options import Choice, Options
from simulations.io.tables.points import Table, take_points
from simulations.io.tables.text import read_text

_READERS = {
    ".npy": read_array,
    ".xlsx": read_workbook,
    ".xlsm": read_workbook,
    ".parquet": read_parquet,
}
_UNREADABLE = (".xls", ".xlsb", ".ods", ".npz", ".gz", ".zip")
_LOG = logging.getLogger("simulations.tables")


def read_table(
    path: str | PathLike[str],
    *,
    sep: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    columns: Iterable[str | int] | None = None,
    encoding: str = "utf-8",
    skip: int = 0,
    sheet: str | None = None,
    row_numbers: Choice | None = None,
    totals: Choice | None = None,
    drop_missing: bool = False,
) -> pd.DataFrame:
    """Read a table of finite numbers, a row per point, from a CSV, .xlsx, .parquet or .npy file.

    The options are needed only for a file that can be read in two ways, and the message then names
    the one to give. Titles, and row numbers and totals that the file labels as such, are left out.

    Parameters
    ----------
    path : str or path-like
        The file. One with any other extension is read as text.
    sep : str, optional
        What separates the cells of a text file: one character, "tab" or "space".
    decimal : {".", ","}, optional
        The decimal mark. The other one may then separate thousands.
    header : bool, optional
        Whether the first row below any title holds names.
    columns : list of str or int, optional
        The columns to keep, by name. Without a header they are numbered from 1.
    encoding : str, default "utf-8"
        The encoding of a text file.
    skip : int, default 0
        How many lines, or rows of a sheet, to pass over at the top.
    sheet : str, optional
        The name of the sheet, if a workbook has several that hold numbers.
    row_numbers, totals : {"drop", "keep"}, optional
        What to do with a column that looks like row numbers, and a row that looks like totals.
    drop_missing : bool, default False
        Whether to leave out the rows with missing values, which are otherwise refused.

    Returns
    -------
    DataFrame of float, shape (n, p)
        Its index counts the file's rows of data from 0, with a gap where one was left out.
        `attrs["left_out"]` lists what was left out, and each item is logged as a warning.

    Raises
    ------
    ValueError
        If the file is unreadable or ambiguous, or a cell is not a finite number.
    """
    options = Options(
        sep=sep,
        decimal=decimal,
        header=header,
        columns=columns,
        encoding=encoding,
        skip=skip,
        sheet=sheet,
        row_numbers=row_numbers,
        totals=totals,
        drop_missing=drop_missing,
    )
    table = open_table(Path(path), options)
    for item in table.left_out:
        _LOG.warning("%s: left out %s", path, item)
    table.points.attrs["left_out"] = table.left_out
    return table.points


def open_table(file: Path, options: Options) -> Table:
    """`read_table`, for a caller that reports what was left out, or writes files like this one."""
    suffix = file.suffix.lower()
    reader = _READERS.get(suffix, read_text)
    try:
        check_bytes(file.stat().st_size)
        if suffix in _UNREADABLE:
            raise ValueError(
                f"a {suffix} file cannot be read; save it as CSV, .xlsx, .parquet or .npy"
            )
        return take_points(reader(file, options), options)
    except (OSError, ValueError) as error:
        raise ValueError(f"{file}: {getattr(error, 'strerror', None) or error}") from error
