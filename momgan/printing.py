"""Tables and text in the terminal. Lines break only at spaces, so no number is ever split."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table

if TYPE_CHECKING:
    import pandas as pd

_MOST_PRINTED_ROWS = 100
_LOG_WIDTH = 200
# Each column has a blank rule and a space before it, and the last has a rule after it.
_COLUMN_MARGIN, _TABLE_MARGIN = 2, 1

Row = Sequence[str]


def print_table(cells: pd.DataFrame, title: str, is_number: Callable[[str], bool]) -> None:
    rows = list(cells.head(_MOST_PRINTED_ROWS).itertuples(index=False))
    numbers = [place for place, name in enumerate(cells.columns) if is_number(name)]
    print_text(title, indent="  ", hanging="  ")
    print_rows(list(cells.columns), rows, numbers)
    if len(cells) > _MOST_PRINTED_ROWS:
        print_text(f"and {len(cells) - _MOST_PRINTED_ROWS} more rows", indent="  ")


def print_rows(headings: Row, rows: Sequence[Row], numbers: Collection[int] = ()) -> None:
    """A table, or a paragraph for each row where the terminal is too narrow for one.

    The cells of the columns in `numbers` are kept on one line. A row that stops short of the last
    column is a subheading.
    """
    console = _console()
    room = console.width - _COLUMN_MARGIN * len(headings) - _TABLE_MARGIN
    widths = _column_widths(headings, rows, numbers, room)
    if sum(widths) > room:
        _print_paragraphs(headings, rows)
        return
    table = Table(box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1))
    for place, (heading, width) in enumerate(zip(headings, widths, strict=True)):
        table.add_column(heading, justify="right" if place in numbers else "left", width=width)
    for row in rows:
        table.add_row(*row, style="bold" if len(row) < len(headings) else None)
    console.print(table)


def print_text(text: str, indent: str = "", hanging: str = "", widest: int = _LOG_WIDTH) -> None:
    """A word that is longer than the terminal is wide stays whole."""
    width = max(min(_console().width, widest), 1)
    for line in textwrap.wrap(
        text,
        width,
        initial_indent=indent,
        subsequent_indent=hanging,
        break_long_words=False,
        break_on_hyphens=False,
    ):
        print(line)


def _console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _LOG_WIDTH
    return console


def _column_widths(
    headings: Row, rows: Sequence[Row], numbers: Collection[int], room: int
) -> list[int]:
    """The widest columns give way first, and none below its longest word or number."""
    widths, least = [], []
    for place, heading in enumerate(headings):
        cells = [row[place] for row in rows if place < len(row)]
        widths.append(max(map(cell_len, [heading, *cells])))
        pieces = cells if place in numbers else [word for cell in cells for word in _words(cell)]
        least.append(max(map(cell_len, [*heading.split(), *pieces]), default=0))
    while sum(widths) > room:
        spare = [place for place, width in enumerate(widths) if width > least[place]]
        if not spare:
            break
        widths[max(spare, key=widths.__getitem__)] -= 1
    return widths


def _words(cell: str) -> list[str]:
    """The first keeps its indent."""
    indent = cell.removesuffix(cell.lstrip())
    return [indent * (place == 0) + word for place, word in enumerate(cell.split())]


def _print_paragraphs(headings: Row, rows: Sequence[Row]) -> None:
    print_text(headings[0])
    for label, *cells in rows:
        print_text(label.strip(), hanging=" ")
        for heading, cell in zip(headings[1:], cells, strict=False):
            if cell:
                print_text(f"{heading}: {cell}", indent="  ", hanging="    ")
