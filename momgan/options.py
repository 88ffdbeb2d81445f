"""Groups of options that several commands share."""

import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

if TYPE_CHECKING:
    from simulations.io.tables.points import Table

Several = Parameter(consume_multiple=True)
_MOST_DEFAULT_WORKERS = 8


def worker_count(given: int | None) -> int:
    # Late, so that --help stays quick.
    import joblib

    from simulations.validation import whole_number

    default = min(int(joblib.cpu_count()), _MOST_DEFAULT_WORKERS)
    return default if given is None else whole_number("workers", given)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Running:
    workers: int | None = None
    """Number of processes. Default: one per core, up to 8."""
    scheduler: str | None = None
    """Address of a dask scheduler, whose workers then do the fits."""
    shard: str | None = None
    """i/k does only the i-th of k parts, for job arrays that share a folder."""
    dry_run: bool = False
    """Print the number of fits and an estimate of the time, and stop."""
    collect: bool = False
    """Tabulate and draw what is finished, without training."""
    keep_models: bool = False
    """Store each fitted model too, for `simulations.load_model`. A finished fit without one is run
    again."""


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Reading:
    sep: str | None = None
    """What separates cells: one character, tab or space. Default: what the file shows."""
    decimal: str | None = None
    """The decimal mark, a point or a comma. Default: what the file shows."""
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None
    """Whether the first row below any title holds names. Default: if it has no number in it."""
    columns: Annotated[tuple[str, ...] | None, Several] = None
    """The columns to use, by name; or by number from 1 if there is no header."""
    encoding: str = "utf-8"
    """The file's text encoding."""
    skip: int = 0
    """How many lines to pass over at the top. Most titles need none."""
    sheet: str | None = None
    """The name of the sheet, if a workbook has several."""
    row_numbers: Literal["drop", "keep"] | None = None
    """What to do with a column that looks like row numbers. Default: drop it if the file labels it
    so, and otherwise stop."""
    totals: Literal["drop", "keep"] | None = None
    """Likewise for a row that looks like totals."""
    drop_missing: bool = False
    """Leave out the rows with missing values, which are otherwise refused."""

    def read(self, file: Path) -> Table:
        """The file's table. What was left out of it is told on standard error."""
        # Late, so that --help stays quick.
        from simulations.io.tables.options import Options
        from simulations.io.tables.reading import open_table

        table = open_table(file, Options(**asdict(self)))
        for item in table.left_out:
            print(f"{file}: left out {item}", file=sys.stderr)
        return table
