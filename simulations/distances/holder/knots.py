"""Where to cut an axis into cells, for points that may lie in clusters far apart."""

import numpy as np

from simulations.validation import Array


def closed_up(ordered: Array, longest: float) -> Array:
    """Sorted values, moved to start at zero and with no gap above `longest`."""
    with np.errstate(over="ignore"):
        gaps = np.diff(ordered).clip(max=longest)
    return np.concatenate([[0], np.cumsum(gaps)])


def knots_round(values: Array, step: float, margin: float, cells: int, most: int) -> Array:
    """Edges `step` apart within `margin` of the values, and up to `cells` more close to them."""
    around = np.arange(-margin / step, margin / step + 2)
    edges = np.unique(np.unique(values // step)[:, None] + around) * step
    if len(edges) > most:
        raise ValueError(
            f"for this b the points may cover a length of about {most * step:.0f} along an axis, "
            f"got {len(edges) * step:.0f}; the Hölder class is made for the unit cube"
        )
    finest = edges
    # Lone points would otherwise be cut ever finer, until the solvers lose their digits.
    for halvings in range(1, cells.bit_length()):
        width = step / 2**halvings
        held = np.unique(values // width)
        finer = np.union1d(finest, np.unique(held[:, None] + [0, 1]) * width)
        if len(finer) - len(edges) > cells:
            break
        finest = finer
    return np.asarray(finest)
