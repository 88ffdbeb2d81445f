"""Screening: which rows to set aside, with or without a limit on their number."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from simulations.screening.allowance import clumped_rows, fits, isolated_rows
from simulations.screening.columns import Rows, mask_of, standardise
from simulations.screening.groups import NEAREST, DistantGroup
from simulations.screening.remote import farthest_first, row_count, sorted_groups
from simulations.validation import (
    Array,
    Mask,
    as_points,
    check_memory,
    real_number,
    round_down,
    takes_arguments,
)

Allowance = float | Callable[[int], float] | None

MAX_COLUMNS = 1024
_CLUMPS = 3
_FENCE, _HEDGED_FENCE = 0.7, 0.5


@dataclass(frozen=True, eq=False)
class Screening:
    """What `screen_rows` found.

    Attributes
    ----------
    outliers : ndarray of bool, shape (n,)
        The rows that are set aside.
    kept_groups : list of DistantGroup
        The distant groups among the other rows, the farthest first.
    """

    outliers: Mask
    kept_groups: list[DistantGroup]


def screen_rows(X: ArrayLike, outliers: Allowance = None) -> Screening:
    """Find the rows of a table that stand apart, as `MoMGAN` does before it trains.

    Screening is our addition to the paper's method. It is a heuristic, and no rule can tell a real
    group from a bad one in the same place.

    Parameters
    ----------
    X : array_like or DataFrame of shape (n, p)
        The table, with a point in each row and at most 1024 columns.
    outliers : int, float or callable, optional
        The most outliers that there may be: a count, a share below 1, or a function of n. It must
        come to fewer than half of the rows. No more rows than that are set aside, and at least half
        as many, even from clean data. By default a group is set aside only if a gap parts it from
        the rest, and it lies far out for its size.

    Returns
    -------
    Screening
        The rows that are set aside, and the distant groups that are kept.

    Raises
    ------
    ValueError
        If half of the rows or more stand apart, as when many columns each have bad cells.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(1000, 2))
    >>> X[:3] += 50
    >>> X[600:] += 20
    >>> found = screen_rows(X)
    >>> found.outliers.nonzero()[0].tolist(), [len(group.rows) for group in found.kept_groups]
    ([0, 1, 2], [400])
    """
    points = as_points("X", X)
    check_table_size(points)
    mask = rows_set_aside(points, allowance_of(outliers, len(points)))
    return Screening(mask, kept_groups(points, mask)[0])


def rows_set_aside(points: Array, allowance: int | None) -> Mask:
    odd = odd_rows(points, allowance, spare=allowance or 0, hedges=True)
    return mask_of(odd[:allowance], len(points))


def check_table_size(points: Array) -> None:
    n, p = points.shape
    if p > MAX_COLUMNS:
        raise ValueError(f"X may have at most {MAX_COLUMNS} columns, got {p}; rows are points")
    check_memory(f"a table of {n} × {p} values", 80 * n * p)


def allowance_of(outliers: Allowance, n: int) -> int | None:
    """The number of rows that `outliers` stands for, rounded down."""
    if outliers is None:
        return None
    is_number = isinstance(outliers, Real) and not isinstance(outliers, bool)
    if callable(outliers) and takes_arguments(outliers, 1):
        count = round_down(real_number(f"outliers({n})", outliers(n), 0))
    elif is_number and not callable(outliers) and 0 <= outliers < 1:
        count = round_down(float(outliers) * n)
    elif is_number and not callable(outliers) and outliers >= 1 and outliers % 1 == 0:
        count = int(outliers)
    else:
        raise ValueError(
            f"outliers must be a count, a share below 1 or a function of n, got {outliers!r}"
        )
    if 2 * count >= n:
        raise ValueError(
            f"outliers must be fewer than half of the {n} rows, which is all that a median "
            f"withstands, got {count}"
        )
    return count


def kept_groups(points: Array, set_aside: Mask) -> tuple[list[DistantGroup], Mask]:
    """The distant groups that are left, and the rows of the bulk: all else but the remote ones."""
    kept = np.flatnonzero(~set_aside)
    remote, distant = sorted_groups(*standardise(points[kept]))
    named, groups, bulk = set_aside.copy(), [], ~set_aside
    for group in farthest_first(remote + distant):
        rows = kept[group.rows]
        # Several views see one group, each with a few rows more or fewer.
        if named[rows].mean() < 0.5:
            groups.append(DistantGroup(rows[~named[rows]], group.distance))
            named[rows] = True
    if 2 * row_count(remote) < len(kept):
        for group in remote:
            bulk[kept[group.rows]] = False
    return groups, bulk


def odd_rows(
    points: Array, allowance: int | None = None, spare: int = 0, hedges: bool = False
) -> Rows:
    """The rows that stand apart, the oddest first.

    Without an `allowance` these are the remote groups. With one they are whatever fits in it, and
    so may be more in all. A remote group fits if it is up to `spare` rows larger. Outliers at the
    edge of the bulk look like its tail, so a screen that `hedges` uses half its allowance at least.
    """
    n = len(points)
    if allowance == 0:
        return np.empty(0, np.intp)
    scaled, exceptions = standardise(points)
    remote, distant = sorted_groups(scaled, exceptions)
    if 2 * (count := row_count(remote)) >= n:
        raise ValueError(
            f"{count} of the {n} rows have an outlying value in some column, and a median "
            "withstands fewer than half; mend those cells, or fit fewer columns"
        )
    chosen = np.zeros(n, dtype=bool)
    if allowance is None:
        for group in remote:
            chosen[group.rows] = True
        return np.flatnonzero(chosen)

    rank = np.zeros(n)
    for group in remote + sorted(distant, key=lambda group: len(group.rows) > allowance):
        size, left = (~chosen[group.rows]).sum(), allowance - chosen.sum()
        # Unless outliers were announced, a near group that is too large is a mode.
        if size <= left + spare * (group in remote) or (hedges and fits(size, left)):
            chosen[group.rows] = True
            rank[group.rows] = np.maximum(rank[group.rows], group.distance)
    isolation = np.zeros(n)
    if scaled.size:
        for _ in range(_CLUMPS):
            rest, used = np.flatnonzero(~chosen), int(chosen.sum())
            # A few rows of a heavy tail must not leave a clump of the full size too little room.
            room = allowance if 2 * used < allowance else allowance - used
            if room < 2 or not len(clump := clumped_rows(scaled[rest], room)):
                break
            chosen[rest[clump]], rank[rest[clump]] = True, NEAREST / 2
        # A rare category would be isolated by its rarity alone.
        common = [
            own.as_column(n) for own in exceptions if len(own.rows) >= max(3 * allowance, n / 10)
        ]
        fence = _HEDGED_FENCE if hedges else _FENCE
        isolated, isolation = isolated_rows(scaled, common, allowance, fence)
        chosen[isolated] = True
    for column in exceptions:
        if (~chosen[column.rows]).sum() <= allowance - chosen.sum():
            chosen[column.rows] = True
    if hedges and scaled.size and (missing := allowance // 2 - chosen.sum()) > 0:
        chosen[np.argsort(np.where(chosen, 0, -isolation), kind="stable")[:missing]] = True
    rows = np.flatnonzero(chosen)
    return rows[np.lexsort([-isolation[rows], -rank[rows]])][: (n - 1) // 2]
