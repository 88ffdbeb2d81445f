"""Which distant groups are remote: far enough out, for their size, to be set aside unasked."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from simulations.screening.columns import Exceptions, standardise
from simulations.screening.groups import DistantGroup, column_groups, joint_groups
from simulations.validation import Array

# A quarter, and the few clean rows that a group takes in with it.
_LARGEST_SHARE = 0.26
_WIDTHS_PER_SHARE = 30
_MOST_WIDTHS = 4
_SMALL_SHARE = 0.05
_BEYOND_DOUBT = 50
_FEWEST_ROWS = 5
_ROUNDS = 8


def sorted_groups(
    scaled: Array, exceptions: list[Exceptions]
) -> tuple[list[DistantGroup], list[DistantGroup]]:
    """The remote groups, and the other distant ones. Each list has the farthest first."""
    n = len(scaled)
    remote, distant = _peel(scaled)
    for column in exceptions:
        codes = [DistantGroup(np.sort(rows), distance) for rows, distance in column.codes(n)]
        for group in codes:
            (remote if _is_remote(group, n) else distant).append(group)
        is_usual = ~np.isin(column.rows, codes[0].rows if codes else [])
        if is_usual.sum() >= _FEWEST_ROWS:
            rows = column.rows[is_usual]
            among = _peel(standardise(column.offsets[is_usual, None])[0])
            for known, found in zip((remote, distant), among, strict=True):
                known += [replace(group, rows=rows[group.rows]) for group in found]
    large = [group for group in remote if len(group.rows) > _SMALL_SHARE * n]
    if (count := row_count(large)) > _LARGEST_SHARE * n:
        # Several large groups are modes, unless they are very far from a bulk that dwarfs them.
        modes = [g for g in large if g.distance < _BEYOND_DOUBT or n - count <= 2 * len(g.rows)]
        remote, distant = [group for group in remote if group not in modes], distant + modes
    return farthest_first(remote), farthest_first(distant)


def _peel(scaled: Array) -> tuple[list[DistantGroup], list[DistantGroup]]:
    """Takes remote groups off in rounds, as one can hide another."""
    n = len(scaled)
    rest = np.arange(n)
    remote: list[DistantGroup] = []
    distant: list[DistantGroup] = []
    for _ in range(_ROUNDS):
        if len(rest) < max(_FEWEST_ROWS, n / 2) or not scaled.size:
            break
        points = scaled[rest]
        distant = list(column_groups(points))
        if not any(_is_remote(group, n) for group in distant):
            distant += joint_groups(points)
        distant = [replace(group, rows=rest[group.rows]) for group in distant]
        if not (found := [group for group in distant if _is_remote(group, n)]):
            break
        remote, distant = remote + found, []
        rest = np.setdiff1d(rest, np.concatenate([group.rows for group in found]), True)
    return remote, distant


def _is_remote(group: DistantGroup, n: int) -> bool:
    """The larger a group, the likelier it is a real mode, and the further out it has to lie."""
    share = len(group.rows) / n
    return share <= _LARGEST_SHARE and group.distance >= min(
        _WIDTHS_PER_SHARE * share, _MOST_WIDTHS
    )


def row_count(groups: list[DistantGroup]) -> int:
    return len(np.unique(np.concatenate([group.rows for group in groups]))) if groups else 0


def farthest_first(groups: Iterable[DistantGroup]) -> list[DistantGroup]:
    return sorted(groups, key=lambda group: -group.distance)
