"""How a fit meets outliers: its K, the rows that it sets aside, and those that its frame trusts."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from simulations.aggregators.median import block_size
from simulations.screening.columns import mask_of
from simulations.screening.rows import allowance_of
from simulations.validation import (
    Array,
    Mask,
    real_number,
    round_down,
    takes_arguments,
    whole_number,
)

type OddRows = Callable[..., Any]
"""`odd_rows`, or what stands in for it."""

_FEWEST_BLOCKS = 5
# The median of shorter blocks' means is badly biased.
_SHORTEST_BLOCK = 3
# With this many outliers per block, half of the blocks of a random deal are still clean.
_WITHSTOOD_PER_BLOCK = math.log(2)


@dataclass(frozen=True)
class Defence:
    blocks: int
    fewest_blocks: int
    """The least K that these options give, whatever the data."""
    set_aside: Mask
    doubted: Mask
    """The rows that nothing but the median may hear: the frame, above all, ignores them."""


def plan_defence(
    points: Array, blocks: Any, outliers: Any, screen: bool, find_odd: OddRows
) -> Defence:
    """`blocks`, `outliers` and `screen` are those of a `MoMGAN`."""
    n = len(points)
    count, allowance = _given_blocks(blocks, n), allowance_of(outliers, n)
    if count is None and allowance is not None:
        count = _after_screening(allowance, n) if screen else _median_alone(allowance, n)
    elif count is None:
        odd, fewest = find_odd(points), _median_alone(0, n)
        if screen:
            return Defence(fewest, fewest, mask_of(odd, n), mask_of(odd, n))
        return Defence(_median_alone(len(odd), n), fewest, mask_of(odd[:0], n), mask_of(odd, n))
    elif allowance is not None and count <= 2 * allowance:
        raise ValueError(
            "blocks must exceed twice the number of outliers, so that most blocks are clean; "
            f"got K = {count} and {allowance} outliers among {n} rows"
        )
    hedges = screen and allowance is not None
    allowance = (count - 1) // 2 if allowance is None else allowance
    most = allowance if screen else 0
    spare = max(most + int(_WITHSTOOD_PER_BLOCK * count) - allowance, 0)
    odd = find_odd(points, allowance, spare, hedges)
    return Defence(min(count, n - len(odd[:most])), count, mask_of(odd[:most], n), mask_of(odd, n))


def _given_blocks(blocks: Any, n: int) -> int | None:
    if isinstance(blocks, str) and blocks == "auto":
        return None
    if callable(blocks) and takes_arguments(blocks, 1):
        blocks = round_down(real_number(f"blocks({n})", blocks(n), 1))
    block_size(n, blocks)
    return whole_number("blocks", blocks)


def _median_alone(outliers: int, n: int) -> int:
    wanted = min(max(4 * outliers + 1, _FEWEST_BLOCKS), n // _SHORTEST_BLOCK)
    return max(wanted, 2 * outliers + 1)


def _after_screening(outliers: int, n: int) -> int:
    """What is left lies near the rest, so the median is a second line and can have few blocks."""
    wanted = max(2 * outliers + 1, _FEWEST_BLOCKS)
    return max(min(wanted, (n - outliers) // _SHORTEST_BLOCK), 1)
