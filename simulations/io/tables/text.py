"""Reads CSV and other text with a row on each line."""

import csv
import io
import itertools
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from simulations.io.tables.cells import decimal_mark
from simulations.io.tables.grid import MAX_FILE_BYTES, Grid, check_bytes, check_shape
from simulations.io.tables.layout import Layout, Row, find_layout, shown, top_rows
from simulations.io.tables.options import Options
from simulations.io.tables.separator import SPACES, find_separator

_HEAD_LINES, _HEAD_BYTES = 200, 2**16
_QUOTED_LABEL = re.compile(rb'\s*"[^"]*".*[^"\s]\s*')


def read_text(file: Path, options: Options) -> Grid:
    content = _as_utf_8(file, options.encoding)
    lines = io.BytesIO(content)
    offset = sum(map(len, itertools.islice(lines, options.skip)))
    sep = options.sep or find_separator(
        _head(lines), options.decimal, any(name != "1" for name in options.chosen)
    )
    text = _Text(content, offset, sep)
    top = top_rows(text.rows())
    layout = find_layout(top, options.header, text.quotes_labels(), options.skip)
    body = text.from_row(layout.start)
    decimal = options.decimal or body.decimal_mark()
    width = max(map(len, [layout.names or [], *top[layout.start :]]))
    cells = body.cells(layout, width, decimal)
    grid = Grid.of(cells, layout.names, decimal, options.decimal is not None)
    grid.titles, grid.is_padded, grid.sep = layout.titles, width > 1, sep
    body.check_lengths(grid)
    return grid


def _as_utf_8(file: Path, encoding: str) -> bytes:
    """With one kind of line end, and no byte-order mark."""
    with file.open("rb") as stream:
        # A pipe does not tell its size.
        content = stream.read(-1 if file.is_file() else MAX_FILE_BYTES + 1)
    check_bytes(len(content))
    advice = "give its encoding, such as --encoding cp1252 or --encoding utf-16"
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except UnicodeError as error:
        raise ValueError(f"it is not {encoding} text ({error}); {advice}") from None
    if "\0" in text:
        raise ValueError(f"it is not {encoding} text, as it has zero bytes; {advice}")
    return text.removeprefix("\ufeff").encode()


def _head(lines: io.BytesIO) -> list[str]:
    filled = itertools.islice(filter(bytes.strip, lines), _HEAD_LINES)
    return [line[:_HEAD_BYTES].rstrip(b"\n").decode(errors="ignore") for line in filled]


class _Text:
    """The lines of a file from some byte on."""

    def __init__(self, content: bytes, offset: int, sep: str) -> None:
        self._content, self._offset, self._sep = content, offset, sep

    def rows(self, lines: io.BytesIO | None = None) -> Iterator[Row]:
        decoded: Iterator[str] = map(bytes.decode, lines or self._lines())
        if self._sep == SPACES:
            decoded = (line.replace("\t", " ").strip() for line in decoded)
        # pandas writes a missing value in a single column as two quotes.
        marked = ("NA" if line == '""\n' else line for line in decoded)
        try:
            for row in csv.reader(marked, delimiter=self._sep, skipinitialspace=True):
                is_comment = self._sep == SPACES and row[:1] == ["#"]
                yield [" ".join(row[:2]), *row[2:]] if is_comment else row
        except csv.Error as error:
            raise ValueError(f"it has an overlong cell or an unclosed quote ({error})") from None

    def from_row(self, place: int) -> _Text:
        lines = self._lines()
        for _ in itertools.islice(self.rows(lines), place):
            pass
        return _Text(self._content, lines.tell(), self._sep)

    def quotes_labels(self) -> bool:
        last = self._content[-_HEAD_BYTES:].rstrip().rpartition(b"\n")[2]
        return bool(_QUOTED_LABEL.fullmatch(last))

    def decimal_mark(self) -> str:
        marks = {",": [b'"'], ";": [b",", b"."]}.get(self._sep, [b","])
        if all(self._content.find(mark, self._offset) < 0 for mark in marks):
            return "."
        return decimal_mark(itertools.chain.from_iterable(self.rows()), self._sep)

    def cells(self, layout: Layout, width: int, decimal: str) -> pd.DataFrame:
        # Short lines are filled up to the longest, so a small file can be a huge table.
        if width > 1 and width * len(self._content) > MAX_FILE_BYTES:
            newlines = np.frombuffer(self._content, np.uint8) == ord("\n")
            check_shape(int(np.count_nonzero(newlines)), width)
        lines = self._lines()
        if layout.is_one_column:
            lines = io.BytesIO(lines.read().rstrip())
        try:
            with warnings.catch_warnings():
                # pandas would drop the cells that a row has beyond the others.
                warnings.simplefilter("error", pd.errors.ParserWarning)
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)
                return pd.read_csv(
                    lines,
                    sep=r"\s+" if self._sep == SPACES else self._sep,
                    decimal=decimal,
                    header=None,
                    names=range(width),
                    index_col=False,
                    skipinitialspace=True,
                    skip_blank_lines=not layout.is_one_column,
                    keep_default_na=False,
                    na_values=[""],
                )
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            for number, row in self._numbered_rows():
                if len(row) > width:
                    raise _ragged(number, row, width) from None
            raise ValueError(f"it has an unclosed quote ({str(error).strip()})") from None

    def check_lengths(self, grid: Grid) -> None:
        """A row that is too short or too long may have its cells in the wrong columns."""
        if not np.isnan(grid.values[:, -1]).any():
            return
        empty = grid.empty_cells()
        filled = ~empty.all(axis=0)
        blank = empty.all(axis=1)
        if not filled.any() or not (empty[:, (last := np.flatnonzero(filled)[-1])] & ~blank).any():
            return
        rows = list(self._numbered_rows())
        usual = int(np.median([len(row) for _, row in rows]))
        needed = min(last + 1, len(grid.names or ()) - _unnamed_at_end(grid.names) or usual)
        for number, row in rows:
            if len(row) < needed or (len(row) > usual and any(row[needed:])):
                raise _ragged(number, row, needed)

    def _numbered_rows(self) -> Iterator[tuple[int, Row]]:
        """Those that are not blank, each with the line on which it ends."""
        lines, place, number = self._lines(), 0, 1
        for row in self.rows(lines):
            end = lines.tell() - 1
            number, place = number + self._content.count(b"\n", place, end), end
            if any(map(str.strip, row)):
                yield number, row

    def _lines(self) -> io.BytesIO:
        lines = io.BytesIO(self._content)
        lines.seek(self._offset)
        return lines


def _unnamed_at_end(names: list[str] | None) -> int:
    return sum(1 for _ in itertools.takewhile("".__eq__, reversed(names or [])))


def _ragged(number: int, row: Row, width: int) -> ValueError:
    return ValueError(
        f"its rows differ in length: line {number}, {shown(row)}, has {len(row)} of {width} cells; "
        "fix or remove it, or give --sep and --decimal if numbers are cut in two"
    )
