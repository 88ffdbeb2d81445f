"""The blocks of the ridge critic, in a time that does not grow with n."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag

from simulations.aggregators.weighing import Aggregator, Weigher
from simulations.estimators.momgan.critics.ramps import (
    RAMPS,
    locate,
    ramp_sums,
    weighted_ramp_means,
)
from simulations.estimators.momgan.settings import Settings
from simulations.estimators.momgan.training.batches import (
    Rngs,
    as_batch,
    block_order,
    joined_stream,
)
from simulations.validation import Array

Rows = NDArray[np.int64]

_GROUPS = 192
_AXES_AT_ONCE = 8
_MOST_BLOCKS_A_STEP = 511
_MOST_TABLE_ROWS = 2**19
_ROWS_A_STEP = 4096


class RidgeBlocks(Protocol):
    def aggregate(self, fan: int, slopes: Tensor, rate: float) -> Tensor:
        """Each replica's mean ramps over its blocks, as their scores weight them."""


def ridge_blocks(
    data: Sequence[Array],
    members: Sequence[Settings],
    rngs: Rngs,
    axes: Tensor,
    aggregator: Aggregator,
) -> RidgeBlocks:
    """`axes` has shape (fans, replicas, directions per step, p)."""
    slots: dict[tuple[int, int] | None, list[int]] = {}
    for slot, (points, own) in enumerate(zip(data, members, strict=True)):
        shape = None if table_rows(len(points), own) else _drawn_shape(len(points), own.blocks)
        slots.setdefault(shape, []).append(slot)
    parts = [
        (TabulatedBlocks if shape is None else DrawnBlocks)(
            [data[s] for s in own],
            [members[s] for s in own],
            [rngs[s] for s in own],
            axes[:, own],
            aggregator,
        )
        for shape, own in slots.items()
    ]
    return parts[0] if len(parts) == 1 else _MixedBlocks(parts, list(slots.values()), axes.device)


class _MixedBlocks:
    """For a stack whose replicas score their blocks in different ways."""

    def __init__(
        self, parts: Sequence[RidgeBlocks], slots: list[list[int]], device: torch.device
    ) -> None:
        self._parts, self._counts = parts, [len(own) for own in slots]
        self._by_part = torch.as_tensor(np.concatenate(slots), device=device)
        self._by_slot = self._by_part.argsort()

    def aggregate(self, fan: int, slopes: Tensor, rate: float) -> Tensor:
        pairs = zip(self._parts, torch.split(slopes[self._by_part], self._counts), strict=True)
        return torch.cat([part.aggregate(fan, own, rate) for part, own in pairs])[self._by_slot]


def table_rows(n: int, settings: Settings) -> int:
    """How many rows of ramp sums one replica keeps: none where they would be too many."""
    rows = _group_count(n, settings) * settings.directions
    return rows if rows <= _MOST_TABLE_ROWS and settings.blocks <= _MOST_BLOCKS_A_STEP else 0


class TabulatedBlocks:
    """Sums each small group's ramps once. Reshuffling deals the groups into blocks."""

    def __init__(
        self,
        data: Sequence[Array],
        members: Sequence[Settings],
        rngs: Rngs,
        axes: Tensor,
        aggregator: Aggregator,
    ) -> None:
        self._settings, device = members[0], axes.device
        self._weigher = Weigher(aggregator, [own.blocks for own in members])
        self._replicas = torch.arange(len(data), device=device)
        tables, deals, first = [], [], 0
        # A replica with fewer blocks than the others gets empty ones.
        groups_in = np.zeros((len(data), self._weigher.most), np.int64)
        for slot, (points, own, rng) in enumerate(zip(data, members, rngs, strict=True)):
            n, groups = len(points), _group_count(len(points), own)
            used = n if _is_reshuffled(own) else n - n % own.blocks
            (ordered,) = as_batch([points[block_order(n, own.partition, rng)[:used]]], device)
            tables.append([self._group_table(ordered, fan[slot], groups) for fan in axes])
            deals.append(partial(_deal, own, np.arange(first, first + groups)))
            groups_in[slot, : own.blocks] = groups // own.blocks
            first += groups
        self._tables = [torch.cat(fan) for fan in zip(*tables, strict=True)]
        self._deals = joined_stream(rngs, deals, np.hstack, device)
        self._starts = torch.as_tensor(groups_in.cumsum() - groups_in.ravel(), device=device)

    def aggregate(self, fan: int, slopes: Tensor, rate: float) -> Tensor:
        sums = embedding_bag(next(self._deals), self._tables[fan], self._starts, mode="sum")
        sums = sums.view(len(slopes), self._weigher.most, -1)
        ramps, overshoot, size = sums[..., :-2], sums[..., -2], sums[..., -1]
        scores = (ramps * slopes.flatten(1)[:, None]).sum(2).div_(size)
        scores = _foreseen(scores, overshoot / size, rate, self._settings)
        if not self._weigher.chooses_one:
            return (ramps * (self._weigher.weights(scores) / size)[..., None]).sum(1)
        chosen = sums[self._replicas, self._weigher.choose(scores)]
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

    def __init__(
        self,
        data: Sequence[Array],
        members: Sequence[Settings],
        rngs: Rngs,
        axes: Tensor,
        aggregator: Aggregator,
    ) -> None:
        self._settings, self._axes, device = members[0], axes, axes.device
        orders = [
            block_order(len(points), self._settings.partition, rng)
            for points, rng in zip(data, rngs, strict=True)
        ]
        self._points = as_batch([x[order] for x, order in zip(data, orders, strict=True)], device)
        self._overshoots = _overshoot(self._points)
        self._weigher = Weigher(aggregator, [_drawn_shape(len(data[0]), members[0].blocks)[0]])
        self._replicas = torch.arange(len(data), device=device)
        draws = [
            partial(_draw, own, len(points)) for points, own in zip(data, members, strict=True)
        ]
        self._rows = joined_stream(rngs, draws, partial(np.stack, axis=1), device)

    def aggregate(self, fan: int, slopes: Tensor, rate: float) -> Tensor:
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
        scores = _foreseen(next(means), next(means), rate, self._settings)
        if not self._weigher.chooses_one:
            weights = self._weigher.weights(scores).repeat_interleave(rows.shape[2], 1)
            return weighted_ramp_means(ramp, height, weights / rows.shape[2])
        chosen = self._weigher.choose(scores)
        ramp, height = (
            x.view(*x.shape[:2], *rows.shape[1:])[self._replicas, :, chosen] for x in (ramp, height)
        )
        return ramp_sums(ramp, height, self._settings.bounded).div_(rows.shape[2])


def _deal(settings: Settings, groups: Rows, rng: np.random.Generator, count: int) -> Rows:
    """`count` orders of the groups, to be cut into blocks."""
    order = np.tile(groups, (count, 1))
    order = rng.permuted(order, axis=1) if _is_reshuffled(settings) else order
    return order[:, : len(groups) - len(groups) % settings.blocks]


def _drawn_shape(n: int, blocks: int) -> tuple[int, int]:
    """How many blocks a step scores, and how many points of each."""
    drawn = min(blocks, _MOST_BLOCKS_A_STEP)
    return drawn, min(n // blocks, max(_ROWS_A_STEP // drawn, 32))


def _draw(settings: Settings, n: int, rng: np.random.Generator, count: int) -> Rows:
    (drawn, size), length = _drawn_shape(n, settings.blocks), n // settings.blocks

    def once() -> Rows:
        if _is_reshuffled(settings):
            return rng.choice(n, (drawn, size), replace=False)
        starts = length * rng.choice(settings.blocks, (drawn, 1), replace=False)
        return np.asarray(starts + rng.choice(length, size, replace=False))

    return np.stack([once() for _ in range(count)])


def _foreseen(scores: Tensor, overshoots: Tensor, rate: float, settings: Settings) -> Tensor:
    # A step towards a block with far points steepens the end ramps, and so raises that block's own
    # score. Counting the rise now keeps it from seeming central when those slopes cross 0.
    return scores if settings.bounded else scores + rate * overshoots.square()


def _overshoot(points: Tensor) -> Tensor:
    """How many ramps each point of a batch lies beyond the frame."""
    return (points.abs() - 1).relu_().sum(1) * (RAMPS / 2)


def _is_reshuffled(settings: Settings) -> bool:
    return settings.partition == "reshuffled" and settings.blocks > 1


def _group_count(n: int, settings: Settings) -> int:
    blocks = settings.blocks
    return min(n, blocks * max(3, _GROUPS // blocks)) if _is_reshuffled(settings) else blocks
