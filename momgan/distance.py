"""`momgan distance`: the distance between two tables of points."""

from dataclasses import asdict
from pathlib import Path

from momgan.options import Reading
from simulations import read_table, wasserstein
from simulations.tables import matching_columns


def run_distance(first: Path, second: Path, reading: Reading) -> None:
    x, y = (read_table(path, **asdict(reading)) for path in (first, second))
    print(wasserstein(x, matching_columns(x, y)))
