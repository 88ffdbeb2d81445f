"""The median block of the ridge critic, in a time that does not grow with n."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from simulations.gan.draws import Rngs, as_batch, block_order, stream
from simulations.gan.median import median_block
from simulations.gan.ramps import RAMPS, locate, ramp_sums
from simulations.gan.settings import Settings
from simulations.validation import Array

_GROUPS = 192
_AXES_AT_ONCE = 8
_MOST_BLOCKS_A_STEP = 511
_MOST_TABLE_ROWS = 2**19
_ROWS_A_STEP = 4096


def ridge_blocks(
    data: Sequence[Array], settings: Settings, rngs: Rngs, axes: Tensor
) -> "TabulatedBlocks | DrawnBlocks":
    """`axes` has shape (fans, replicas, directions per step, p)."""
    kind = TabulatedBlocks if table_rows(len(data[0]), settings) else DrawnBlocks
    return kind(data, settings, rngs, axes)


def table_rows(n: int, settings: Settings) -> int:
    """How many rows of ramp sums one replica keeps: none where they would be too many."""
    rows = _group_count(n, settings) * settings.directions
    return rows if rows <= _MOST_TABLE_ROWS and settings.blocks <= _MOST_BLOCKS_A_STEP else 0


class TabulatedBlocks:
    """Sums each small group's ramps once. Reshuffling deals the groups into blocks."""

    def __init__(self, data: Sequence[Array], settings: Settings, rngs: Rngs, axes: Tensor) -> None:
        n, blocks, device = len(data[0]), settings.blocks, axes.device
        self._settings = settings
        reshuffled, groups = _is_reshuffled(settings), _group_count(n, settings)
        ordered = _ordered(data, settings, rngs, n if reshuffled else n - n % blocks, device)
        self._tables = [
            torch.cat([self._group_table(*pair, groups) for pair in zip(ordered, fan, strict=True)])
            for fan in axes
        ]

        def deal(rng: np.random.Generator, count: int) -> NDArray[Any]:
            order = np.tile(np.arange(groups), (count, 1))
            order = rng.permuted(order, axis=1) if reshuffled else order
            return order[:, : groups - groups % blocks].reshape(count, blocks, -1)

        self._deals = stream(rngs, deal, device)
        self._replicas = torch.arange(len(data), device=device)
        self._first_group = groups * self._replicas[:, None, None]

    def median(self, fan: int, slopes: Tensor, rate: float) -> Tensor:
        """The mean ramps of the block on which the critic's mean is the median."""
        members = (next(self._deals) + self._first_group).flatten(0, 1)
        sums = torch.nn.functional.embedding_bag(members, self._tables[fan], mode="sum")
        sums = sums.view(len(slopes), self._settings.blocks, -1)
        ramps, overshoot, size = sums[..., :-2], sums[..., -2], sums[..., -1]
        scores = (ramps * slopes.flatten(1)[:, None]).sum(2).div_(size)
        chosen = sums[self._replicas, _median(scores, overshoot / size, rate, self._settings)]
        return chosen[:, :-2] / chosen[:, -1:]

    def _group_table(self, points: Tensor, axes: Tensor, groups: int) -> Tensor:
        """A row per run of points: its ramp sums, its total reach beyond the frame, its size."""
        size, larger = divmod(points.shape[1], groups)
        split = larger * (size + 1)
        rows = []
        for part, count in (points[:, :split], larger), (points[:, split:], groups - larger):
            if count:
                runs = part.reshape(len(part), count, -1).transpose(0, 1)
                overshoot = _overshoot(runs).sum(1, keepdim=True)
                sizes = torch.full_like(overshoot, runs.shape[2])
                bounded = self._settings.bounded
                sums = [
                    ramp_sums(*locate(runs, few), bounded)
                    for few in torch.split(axes, _AXES_AT_ONCE)
                ]
                rows.append(torch.cat([*sums, overshoot, sizes], 1))
        return torch.cat(rows)


class DrawnBlocks:
    """For blocks too many to tabulate: scores the points of a random few at each step."""

    def __init__(self, data: Sequence[Array], settings: Settings, rngs: Rngs, axes: Tensor) -> None:
        n, blocks = len(data[0]), settings.blocks
        self._settings, self._axes = settings, axes
        self._points = _ordered(data, settings, rngs, n, axes.device)
        self._overshoots = _overshoot(self._points)
        self._replicas = torch.arange(len(data), device=axes.device)
        length, drawn = n // blocks, min(blocks, _MOST_BLOCKS_A_STEP)
        size = min(length, max(_ROWS_A_STEP // drawn, 32))

        def draw(rng: np.random.Generator) -> NDArray[Any]:
            if _is_reshuffled(settings):
                return rng.choice(n, (drawn, size), replace=False)
            starts = length * rng.choice(blocks, (drawn, 1), replace=False)
            return np.asarray(starts + rng.choice(length, size, replace=False))

        self._rows = stream(
            rngs, lambda rng, count: np.stack([draw(rng) for _ in range(count)]), axes.device
        )

    def median(self, fan: int, slopes: Tensor, rate: float) -> Tensor:
        """The mean ramps of the drawn block on which the critic's mean is the median."""
        rows = next(self._rows)
        flat = rows.flatten(1)
        points = self._points.gather(2, flat[:, None].expand(-1, self._points.shape[1], -1))
        ramp, height = locate(points, self._axes[fan])
        if self._settings.bounded:
            height.clamp_(0, 1)
        below = slopes.cumsum(2) - slopes
        values = below.gather(2, ramp).addcmul_(slopes.gather(2, ramp), height).sum(1)
        overshoots = self._overshoots.gather(1, flat)
        means = (x.view(rows.shape).mean(2) for x in (values, overshoots))
        median = _median(next(means), next(means), rate, self._settings)
        ramp, height = (
            x.view(*x.shape[:2], *rows.shape[1:])[self._replicas, :, median] for x in (ramp, height)
        )
        return ramp_sums(ramp, height, self._settings.bounded).div_(rows.shape[2])


def _median(scores: Tensor, overshoots: Tensor, rate: float, settings: Settings) -> Tensor:
    # A step towards a block with far points steepens the end ramps, and so raises that block's own
    # score. Counting the rise now keeps it from passing for the median when those slopes cross 0.
    return median_block(scores if settings.bounded else scores + rate * overshoots.square())


def _overshoot(points: Tensor) -> Tensor:
    """How many ramps each point of a batch lies beyond the frame."""
    return (points.abs() - 1).relu_().sum(1) * (RAMPS / 2)


def _is_reshuffled(settings: Settings) -> bool:
    return settings.partition == "reshuffled" and settings.blocks > 1


def _group_count(n: int, settings: Settings) -> int:
    blocks = settings.blocks
    return min(n, blocks * max(3, _GROUPS // blocks)) if _is_reshuffled(settings) else blocks


def _ordered(
    data: Sequence[Array], settings: Settings, rngs: Rngs, used: int, device: torch.device
) -> Tensor:
    orders = [block_order(len(data[0]), settings.partition, rng)[:used] for rng in rngs]
    return as_batch([points[order] for points, order in zip(data, orders, strict=True)], device)
