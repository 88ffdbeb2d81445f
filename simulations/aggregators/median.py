"""The median of means, equation (2.1)."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from simulations.validation import as_finite, whole_number


def median_of_means(values: ArrayLike, blocks: int) -> float:
    """The ⌈K/2⌉-th smallest mean of K equal blocks of consecutive values.

    For even K that is the lower median. Values left over after K blocks are dropped from the end.

    >>> median_of_means([1, 3, 10, 20, 0, 0, 500, 500], blocks=4)
    2.0
    """
    array = as_finite("values", values)
    if array.ndim != 1:
        raise ValueError(f"values must have shape (n,), got {array.shape}")
    size = block_size(len(array), blocks)
    rows = array[: size * blocks].reshape(blocks, size)
    with np.errstate(over="ignore", invalid="ignore"):
        means = rows.mean(axis=1)
    if not np.isfinite(means).all():  # Dividing first keeps the sum of huge values finite.
        means = (rows / size).sum(axis=1)
    return float(means[int(median_block(torch.from_numpy(means)))])


def block_size(n: int, blocks: int) -> int:
    if whole_number("blocks", blocks) > n:
        raise ValueError(f"blocks (K) must be at most the number of points, {n}, got {blocks}")
    return n // blocks


def median_block(scores: Tensor) -> Tensor:
    """The index of the ⌈K/2⌉-th smallest score along the last axis."""
    return scores.kthvalue((scores.shape[-1] + 1) // 2, dim=-1).indices


class StackedMedians:
    """`median_block` for replicas that have these numbers of blocks."""

    def __init__(self, blocks: Sequence[int]) -> None:
        self.most = max(blocks)
        runs = [(count, len(list(run))) for count, run in itertools.groupby(blocks)]
        self._blocks, self._replicas = zip(*runs, strict=True)

    def __call__(self, scores: Tensor) -> Tensor:
        """`scores` (replicas, most blocks) may hold anything past a replica's own blocks."""
        if len(self._blocks) == 1:
            return median_block(scores)
        runs = zip(torch.split(scores, list(self._replicas)), self._blocks, strict=True)
        return torch.cat([median_block(run.narrow(1, 0, count)) for run, count in runs])
