"""`momgan distance`: the distance between two tables of points."""

from dataclasses import asdict
from pathlib import Path

from momgan.options import Reading
from simulations import read_table, wasserstein


def run_distance(first: Path, second: Path, reading: Reading) -> None:
    x, y = (read_table(path, **asdict(reading)) for path in (first, second))
    names, others = list(x.columns), list(y.columns)
    if set(names) == set(others):
        y = y[names]
    elif len(names) != len(others) or set(names) & set(others):
        raise ValueError(
            f"the tables need the same columns, got {names} in {first} and {others} in {second}; "
            "choose some with --columns"
        )
    print(wasserstein(x, y))
