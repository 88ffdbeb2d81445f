"""`momgan distance`: the distance between two tables of points."""

from dataclasses import asdict
from pathlib import Path

from momgan.options import Reading
from simulations import holder_distance, read_table, spline_surrogate, wasserstein
from simulations.tables import matching_columns


def run_distance(
    first: Path, second: Path, reading: Reading, b: float | None, surrogate: bool
) -> None:
    x, y = (read_table(path, **asdict(reading)) for path in (first, second))
    y = matching_columns(x, y)
    if b is None:
        print(wasserstein(x, y))
    else:
        print((spline_surrogate if surrogate else holder_distance)(x, y, b))
