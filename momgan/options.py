"""Groups of options that several commands share."""

from dataclasses import dataclass
from typing import Annotated, Literal

from cyclopts import Parameter

Several = Parameter(consume_multiple=True)
Method = Literal[
    "momgan", "wgan", "jsgan", "tvgan", "fgan", "matrix-depth", "mcd", "mean", "tukey", "median",
    "deepest-regression",
]  # fmt: skip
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


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Reading:
    sep: str | None = None
    """What separates cells: one character, tab or space. Default: a comma."""
    decimal: str | None = None
    """The decimal mark. Default: a point. With a comma, --sep defaults to a semicolon."""
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None
    """Whether the first row holds names. Default: if it has no number in it."""
    columns: Annotated[tuple[str, ...] | None, Several] = None
    """The columns to use, by name; or by number from 1 if there is no header."""
    encoding: str = "utf-8"
    """The file's text encoding."""
