"""Endless streams of random batches. Each replica draws from its own generator."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import special
from scipy.spatial import KDTree
from torch import Tensor

from simulations.compiled import compiled
from simulations.data.sobol import sobol_points
from simulations.estimators.momgan.settings import Settings
from simulations.validation import Array

Rngs = Sequence[np.random.Generator]
Draw = Callable[[np.random.Generator, int], NDArray[Any]]
Join = Callable[[list[NDArray[Any]]], NDArray[Any]]
Reshuffle = Callable[[Array, int, int], tuple[Array, Draw]]
"""From points, K and a block's size: the points in some order, and a draw of their rows."""

_CHUNK = 32
_BITS = 23


def stream(rngs: Rngs, draw: Draw, device: torch.device) -> Iterator[Tensor]:
    """Batches (replicas, ...), where `draw(rng, count)` makes `count` batches of one replica."""
    return joined_stream(rngs, [draw] * len(rngs), partial(np.stack, axis=1), device)


def joined_stream(
    rngs: Rngs, draws: Sequence[Draw], join: Join, device: torch.device
) -> Iterator[Tensor]:
    """Like `stream`, for replicas that draw differently, and whose batches `join` puts together."""
    while True:
        chunk = join([draw(rng, _CHUNK) for draw, rng in zip(draws, rngs, strict=True)])
        yield from torch.from_numpy(chunk).to(device)


def latents_from_uniform(uniform: Array, settings: Settings) -> Array:
    """Standard normal, or uniform on [-1, 1]."""
    return special.ndtri(uniform) if settings.latents == "gaussian" else 2 * uniform - 1


def latent_batches(settings: Settings, rngs: Rngs) -> Iterator[Tensor]:
    """Batches (replicas, latent dimension, size)."""
    device, dimension, size = (
        torch.device(settings.device),
        settings.latent_dim,
        settings.latent_batch,
    )
    if m := settings.fixed_latents:
        pools = [latents_from_uniform(rng.random((m, dimension)), settings) for rng in rngs]
        return _batches(
            [in_spatial_order(pool) for pool in pools],
            rngs,
            [lambda rng, count: stratified_rows(rng, count, m, 1, min(size, m))] * len(rngs),
            device,
        )
    if settings.latents == "gaussian":
        return stream(
            rngs,
            lambda rng, count: rng.standard_normal((count, dimension, size), np.float32),
            device,
        )
    return sobol_latents(rngs, dimension, size, device)


def real_batches(
    data: Sequence[Array], members: Sequence[Settings], rngs: Rngs, reshuffle: Reshuffle
) -> Iterator[Tensor]:
    """Batches (replicas, p, K · size) of data, block after block, and filled up to the longest."""
    point_sets, draws = zip(
        *(
            reshuffle(points, own.blocks, own.batch_block(len(points)))
            if own.partition == "reshuffled"
            else _fixed_blocks(points, own, rng)
            for points, own, rng in zip(data, members, rngs, strict=True)
        ),
        strict=True,
    )
    return _batches(point_sets, rngs, draws, torch.device(members[0].device))


def shuffled_rows(points: Array, blocks: int, size: int) -> tuple[Array, Draw]:
    """Each batch is the start of a shuffle, as in Algorithm 1."""
    n = len(points)

    def draw(rng: np.random.Generator, count: int) -> NDArray[np.int64]:
        # A row drawn twice would let one outlier spoil two blocks.
        per_shuffle = min(count, n // (blocks * size))
        shuffles = rng.random((-(-count // per_shuffle), per_shuffle * blocks * size))
        return _distinct_rows(shuffles, n).reshape(-1, blocks * size)[:count]

    return points, draw


def rows_spread_in_space(points: Array, blocks: int, size: int) -> tuple[Array, Draw]:
    """Each block has a row from every part of the data."""
    return in_spatial_order(points), partial(
        stratified_rows, n=len(points), blocks=blocks, size=size
    )


def _fixed_blocks(
    points: Array, settings: Settings, rng: np.random.Generator
) -> tuple[Array, Draw]:
    (n, p), blocks = points.shape, settings.blocks
    length, size = n // blocks, settings.batch_block(n)

    def draw(rng: np.random.Generator, count: int) -> NDArray[np.int64]:
        within = stratified_rows(rng, count * blocks, length, 1, size).reshape(count, blocks, size)
        return np.asarray(within + length * np.arange(blocks)[:, None])

    cut = points[block_order(n, settings.partition, rng)[: blocks * length]]
    return np.concatenate([in_spatial_order(block) for block in cut.reshape(blocks, -1, p)]), draw


def sobol_latents(rngs: Rngs, dimension: int, size: int, device: torch.device) -> Iterator[Tensor]:
    """Uniform on [-1, 1]^dimension: one Sobol net under a fresh digital shift each time."""
    nets = np.stack([sobol_points(size, dimension, rng).T for rng in rngs], dtype=np.float64)
    digits = torch.from_numpy((nets * 2**_BITS).astype(np.int32)).contiguous().to(device)
    shifts = stream(
        rngs,
        lambda rng, count: rng.integers(2**_BITS, size=(count, dimension, 1), dtype=np.int32),
        device,
    )
    for shift in shifts:
        yield (digits ^ shift).float().mul_(2.0 ** (1 - _BITS)).sub_(1)


def block_order(n: int, partition: str, rng: np.random.Generator) -> NDArray[np.int64]:
    """The order in which rows are cut into blocks."""
    return np.arange(n) if partition == "ordered" else rng.permutation(n)


def in_spatial_order(points: Array) -> Array:
    """The points, ordered so that neighbours in the list are close in space."""
    return points[KDTree(points, leafsize=1).indices]


def stratified_rows(
    rng: np.random.Generator, count: int, n: int, blocks: int, size: int
) -> NDArray[np.int64]:
    """`count` draws (blocks, size) of distinct rows, each block with one from each of `size` runs.

    Every row is equally likely. On spatially ordered rows, a block then varies far less than an
    independent sample does.
    """
    slots = blocks * size
    shuffled = rng.random((count, size, blocks), np.float32).argsort(axis=2)
    slot = (shuffled + blocks * np.arange(size)[:, None]).transpose(0, 2, 1)
    # Evenly spaced rows, turned by a random offset, give every row the same chance.
    offset = rng.integers(n, size=(count, 1, 1))
    return np.asarray((slot * n // slots + offset) % n)


@compiled
def _distinct_rows(uniform: Array, n: int) -> NDArray[np.int64]:
    """For each row of `uniform`, as many different numbers below n: the start of a shuffle."""
    order, drawn = np.arange(n), np.empty(uniform.shape, np.int64)
    for draw in range(len(uniform)):
        for place in range(uniform.shape[1]):
            other = np.uint64(place + int(uniform[draw, place] * (n - place)))
            drawn[draw, place] = order[other]
            order[other], order[place] = order[place], drawn[draw, place]
    return drawn


def _batches(
    point_sets: Sequence[Array], rngs: Rngs, draws: Sequence[Draw], device: torch.device
) -> Iterator[Tensor]:
    points = as_batch(point_sets, device)

    def join(chunks: list[NDArray[Any]]) -> NDArray[Any]:
        return _filled_up([chunk.reshape(_CHUNK, -1) for chunk in chunks], axis=1)

    for rows in joined_stream(rngs, draws, join, device):
        yield points.gather(2, rows[:, None].expand(-1, points.shape[1], -1))


def as_batch(point_sets: Sequence[Array], device: torch.device) -> Tensor:
    """Point sets (n, p) as one batch (replicas, p, n). Zeros fill up the shorter ones."""
    points = _filled_up(point_sets, axis=0)
    return torch.as_tensor(points, dtype=torch.float32, device=device).mT.contiguous()


def _filled_up(tables: Sequence[NDArray[Any]], axis: int) -> NDArray[Any]:
    """The tables stacked along `axis`, with zeros to make them equally large."""
    shape = list(map(max, zip(*(table.shape for table in tables), strict=True)))
    stacked = np.zeros([*shape[:axis], len(tables), *shape[axis:]], tables[0].dtype)
    for place, table in zip(stacked.swapaxes(0, axis), tables, strict=True):
        place[: len(table), : table.shape[1]] = table
    return stacked
