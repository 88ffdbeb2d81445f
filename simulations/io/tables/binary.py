"""Reads .npy, .xlsx and .parquet files. Each is sized up before it is unpacked."""

import itertools
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simulations.io.tables.cells import decimal_mark, is_number
from simulations.io.tables.grid import Grid, check_bytes, check_shape
from simulations.io.tables.layout import find_layout, top_rows
from simulations.io.tables.options import Options
from simulations.validation import as_real, check_keys

# Every cell of a sheet becomes a Python object, empty or not.
_BYTES_PER_SHEET_CELL = 160
_CELL_ADDRESS = re.compile(rb"""\sr=["']([A-Z]{1,3})(\d+)""")


def read_array(file: Path, options: Options) -> Grid:
    array = np.lib.format.open_memmap(file, "r")
    if array.ndim not in (1, 2) or array.size == 0:
        raise ValueError(f"the array must have shape (n, p) and not be empty, got {array.shape}")
    check_shape(len(array), array.size // len(array))
    return Grid(np.array(as_real("the array", array)).reshape(len(array), -1))


def read_workbook(file: Path, options: Options) -> Grid:
    with _needing("an .xlsx file", "python-calamine"):
        from python_calamine import CalamineError

    with file.open("rb") as stream, _damaged("xlsx", CalamineError, zipfile.BadZipFile, zlib.error):
        with zipfile.ZipFile(stream) as archive:
            _check_unpacked(archive)
        stream.seek(0)
        with pd.ExcelFile(stream, engine="calamine") as book, warnings.catch_warnings():
            # It is pandas that leaves this argument out, and no cell's value depends on it.
            warnings.filterwarnings("ignore", ".*load_merged_cells", DeprecationWarning)
            cells = _chosen_sheet(book, options.sheet).iloc[options.skip :]
    rows = ([str(cell) for cell in row] for row in cells.to_numpy())
    layout = find_layout(top_rows(rows), options.header, skipped=options.skip)
    grid = _grid(cells.iloc[layout.start :].infer_objects(), layout.names, options)
    grid.titles, grid.is_padded = layout.titles, not layout.is_one_column
    return grid


def read_parquet(file: Path, options: Options) -> Grid:
    with _needing("a .parquet file", "pyarrow"):
        from pyarrow import ArrowException, parquet  # type: ignore[import-untyped]

    with file.open("rb") as stream, _damaged("parquet", ArrowException, OSError):
        about = parquet.read_metadata(stream)
        chunks = [
            about.row_group(group).column(place)
            for group in range(about.num_row_groups)
            for place in range(about.num_columns)
        ]
        check_shape(about.num_rows, about.num_columns)
        check_bytes(sum(chunk.total_uncompressed_size for chunk in chunks), " unpacked")
        if nested := [column.path for column in about.schema if column.path != column.name]:
            raise ValueError(f"each cell must hold one value, got several in {nested[0]!r}")
        # As a dictionary, a long text that fills many rows is held once.
        cells = pd.read_parquet(stream, engine="pyarrow", read_dictionary=about.schema.names)
    if cells.index.names != [None] or not isinstance(cells.index, pd.RangeIndex):
        levels = ["" if name is None else name for name in cells.index.names]
        cells = cells.reset_index(names=levels, allow_duplicates=True)
    return _grid(cells, [str(name).strip() for name in cells.columns], options)


def _grid(cells: pd.DataFrame, names: list[str] | None, options: Options) -> Grid:
    columns = (column for _, column in cells.items() if column.dtype.kind == "O")
    texts = (cell for cell in itertools.chain.from_iterable(columns) if isinstance(cell, str))
    decimal = options.decimal or decimal_mark(texts, sep=",")
    return Grid.of(cells, names, decimal, options.decimal is not None)


@contextmanager
def _needing(kind: str, package: str) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise ValueError(
            f"{kind} needs {package}; run `pip install '.[tables]'` in the project's folder, or "
            "save it as CSV"
        ) from None


@contextmanager
def _damaged(kind: str, *errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except errors as error:
        raise ValueError(f"it is damaged, or is not in the {kind} format ({error})") from None


def _check_unpacked(archive: zipfile.ZipFile) -> None:
    check_bytes(sum(part.file_size for part in archive.infolist()), " unpacked")
    for name in archive.namelist():
        if "/worksheets/" not in name:
            continue
        # One stray cell in a far corner makes the reader fill in all that lies before it.
        letters, last_row = set(), b"0"
        for address in _CELL_ADDRESS.finditer(archive.read(name)):
            letters.add(address[1])
            last_row = address[2]
        check_shape(
            int(last_row), max(map(_column_number, letters), default=0), _BYTES_PER_SHEET_CELL
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))


def _chosen_sheet(book: pd.ExcelFile, sheet: str | None) -> pd.DataFrame:
    names = list(map(str, book.sheet_names))
    if sheet is not None:
        check_keys("the workbook", [str(sheet)], names, noun="sheet")
        names = [str(sheet)]
    as_written: dict[str, Any] = {"header": None, "dtype": object, "na_filter": False}
    sheets = ((name, pd.read_excel(book, name, **as_written)) for name in names)
    filled = list(itertools.islice((pair for pair in sheets if _has_numbers(pair[1])), 2))
    if len(filled) > 1:
        raise ValueError(f"several of its sheets, {names}, hold numbers; give one with --sheet")
    if not filled:
        raise ValueError(f"it has no rows of numbers in the sheets {names}")
    return filled[0][1]


def _has_numbers(sheet: pd.DataFrame) -> bool:
    return any(is_number(str(cell).strip()) for cell in sheet.to_numpy().flat)
