"""Tables in the terminal."""

from collections.abc import Callable

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table

_MOST_PRINTED_ROWS = 100
_LOG_WIDTH = 200


def print_table(cells: pd.DataFrame, title: str, is_number: Callable[[str], bool]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _LOG_WIDTH
    table = Table(box=box.SIMPLE_HEAD, title=title, collapse_padding=True)
    for name in cells.columns:
        right = is_number(name)
        table.add_column(name, justify="right" if right else "left", no_wrap=right, overflow="fold")
    for row in cells.head(_MOST_PRINTED_ROWS).itertuples(index=False):
        table.add_row(*row)
    if len(cells) > _MOST_PRINTED_ROWS:
        table.caption = f"and {len(cells) - _MOST_PRINTED_ROWS} more rows"
    console.print(table)
