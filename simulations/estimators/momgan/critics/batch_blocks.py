"""The median block of a network critic's batch."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from simulations.aggregators.median import StackedMedians
from simulations.estimators.momgan.settings import Settings
from simulations.estimators.momgan.training.batches import Rngs, real_batches
from simulations.validation import Array


class BatchBlocks:
    """Replicas may differ in K. Points of no weight then fill their blocks up to one size."""

    def __init__(self, data: Sequence[Array], members: Sequence[Settings], rngs: Rngs) -> None:
        device = torch.device(members[0].device)
        self._batches = real_batches(data, members, rngs)
        self._medians = StackedMedians([own.blocks for own in members])
        self._replicas = torch.arange(len(data), device=device)
        blocks = np.array([own.blocks for own in members])[:, None, None]
        sizes = np.array([own.batch_block(len(x)) for own, x in zip(members, data, strict=True)])
        sizes = sizes[:, None, None]
        places = np.arange(max(sizes.max(), *(own.block_places for own in members)))
        self.weights = torch.as_tensor((places < sizes) / sizes, dtype=torch.float32, device=device)
        """Of the median block's points in its mean, shape (replicas, 1, places)."""
        self._is_filler = self.weights == 0
        self._columns: Tensor | None = None
        if (sizes < len(places)).any() or np.ptp(blocks):
            firsts = np.arange(self._medians.most)[:, None] % blocks * sizes
            self._columns = torch.as_tensor(firsts + places % sizes, device=device)

    def median(self, critic: Callable[[Tensor], Tensor]) -> Tensor:
        """The points (replicas, p, places) of the median block of a fresh batch."""
        real, blocks = next(self._batches), self._medians.most
        replicas, p, _ = real.shape
        if self._columns is None:
            if blocks == 1:
                return real
            median = self._medians(critic(real).view(replicas, blocks, -1).sum(2))
            return real.view(replicas, p, blocks, -1)[self._replicas, :, median]
        values = critic(real)[:, 0].gather(1, self._columns.flatten(1)).view_as(self._columns)
        median = self._medians(values.masked_fill_(self._is_filler, 0).sum(2))
        return real.gather(2, self._columns[self._replicas, None, median].expand(-1, p, -1))
