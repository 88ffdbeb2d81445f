"""`momgan distance`: the distance between two tables of points."""

from pathlib import Path

from momgan.options import Reading
from simulations import holder_distance, spline_surrogate, wasserstein
from simulations.column_names import matching_columns


def run_distance(
    first: Path, second: Path, reading: Reading, b: float | None, surrogate: bool, by_position: bool
) -> None:
    tables = reading.read(first), reading.read(second)
    x, y = (table.points for table in tables)
    columns = f"{list(x.columns)} in {first} and {list(y.columns)} in {second}"
    if x.shape[1] != y.shape[1]:
        raise ValueError(
            f"the tables need the same columns, got {columns}; choose some with --columns"
        )
    if not by_position and all(table.has_names for table in tables):
        try:
            y = matching_columns(x, y)
        except ValueError:
            raise ValueError(
                f"the tables need the same column names, got {columns}; rename them, or give "
                "--by-position to match them in the order that they have"
            ) from None
    points = x.to_numpy(), y.to_numpy()
    if b is None:
        print(wasserstein(*points))
    else:
        print((spline_surrogate if surrogate else holder_distance)(*points, b))
