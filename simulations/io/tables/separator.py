"""Asks DuckDB what separates the cells of a text file.

It sees a sample only, and is asked nothing else: left to read a file, it skips rows that do not fit
its guess.
"""

import csv
import functools
import glob
import re
import statistics
import tempfile
from pathlib import Path

import duckdb

from simulations.io.tables.cells import is_number

SPACES = " "
"""As a separator, any run of spaces and tabs."""
_LONGEST_LINE, _MOST_LINES = 500, 24
_COMMA_NUMBER = r"[-+−]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+),\d+(?:[eE][-+]?\d+)?"
# Commas in these would pass for separators.
_WHOLE_CELL = re.compile(rf'"(?:[^"]|"")*"|(?<![^\s;|]){_COMMA_NUMBER}(?![^\s;|])')
_SPACED_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}(?: \d{3})+(?:[.,]\d+)?")
_SNIFF = """
    SELECT Delimiter, len(Columns)
    FROM sniff_csv(?, header = false, all_varchar = true, ignore_errors = true, quote = '',
                   comment = '', skip = 0, new_line = '\\n', buffer_size = 262144,
                   max_line_size = 4096, hive_partitioning = false)
"""


def find_separator(head: list[str], decimal: str | None, names_columns: bool) -> str:
    """The separator of a file whose first lines that are not blank are `head`.

    `names_columns` if the caller has asked for columns that only a table of several can have.
    """
    sample = _sample(head)
    if sep := _sniff(sample):
        return sep
    lines = [line.strip() for line in head]
    if " " in sample and _sniff(re.sub(" +", "\t", sample)):
        _check_not_thousands(lines)
        return SPACES
    if decimal == ",":
        return ";"
    return _for_lone_commas(lines, is_told=decimal == "." or names_columns)


def _sample(head: list[str]) -> str:
    """The lines with the fewest letters, as titles and notes have punctuation of their own."""
    lines = [line for line in head if re.search(r"\d", line)] or head
    lines = lines[:: len(lines) // _MOST_LINES + 1]
    lines = [_WHOLE_CELL.sub("0", line).strip(" ")[:_LONGEST_LINE] for line in lines]
    letters = [len(re.findall(r"[^\W\deE]", line)) for line in lines]
    most = statistics.median_low(letters or [0])
    rows = [line for line, count in zip(lines, letters, strict=True) if count <= most]
    # DuckDB goes by the first line, so that must not be one which lacks cells.
    rows.sort(key=lambda row: -len(re.findall(r"[\d.]+", row)))
    return "\n".join(rows)


@functools.cache
def _database() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "threads": 1,
        }
    )


def _sniff(sample: str) -> str | None:
    """None for a single column."""
    # DuckDB takes a path for a pattern or a URL, so it never gets the user's.
    with tempfile.TemporaryDirectory() as folder, _database().cursor() as cursor:
        file = Path(folder, "sample.csv")
        file.write_bytes(f"{sample}\n".encode())
        try:
            ((sep, width),) = cursor.execute(_SNIFF, [glob.escape(str(file))]).fetchall()
        except duckdb.Error:
            raise ValueError("its rows have no separator in common; give --sep") from None
    return str(sep) if width > 1 else None


def _check_not_thousands(lines: list[str]) -> None:
    spaced = [line for line in lines if " " in line and re.match(r"[-+−]?\d", line)]
    if spaced and all(map(_SPACED_THOUSANDS.fullmatch, spaced)):
        raise ValueError(
            f"a row such as {spaced[0]} may be several columns or one number with spaces between "
            "thousands; give --sep space, or --sep ';' for one column"
        )


def _start_with_a_count(rows: list[str]) -> bool:
    return len(rows) > 2 and all(row.startswith(f"{n},") for n, row in enumerate(rows))


def _for_lone_commas(lines: list[str], is_told: bool) -> str:
    """Rows such as 1,25 are two columns or one. A semicolon, which they lack, keeps them whole."""
    start = next((i for i, line in enumerate(lines) if is_number(line)), len(lines))
    rows = lines[start:]
    paired = [row for row in rows if re.fullmatch(_COMMA_NUMBER, row)]
    if not paired or len(paired) < sum("," in row for row in rows):
        return ","
    header = lines[start - 1] if start else ""
    names = next(csv.reader([header]))
    if len(names) == 1:
        shows_decimals = len(paired) < len(rows) or any(re.search(r",0\d", row) for row in paired)
        # R quotes a name and its row numbers, but pandas may quote the name alone.
        if shows_decimals or (header.startswith('"') and not _start_with_a_count(paired)):
            return ";"
    # "Weight, kg" may well be one name, but "x,y" is two.
    if is_told or (len(names) > 1 and ", " not in header):
        return ","
    raise ValueError(
        f"a row such as {paired[0]} may be two columns or one number with a decimal comma; "
        "give --sep , or --decimal ,"
    )
