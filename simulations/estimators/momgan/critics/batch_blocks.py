"""The blocks of a network critic's batch, and the weight that each of their points gets."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from simulations.aggregators.weighing import Aggregator, Weigher
from simulations.estimators.momgan.settings import Settings
from simulations.estimators.momgan.training.batches import Reshuffle, Rngs, real_batches
from simulations.validation import Array


class BatchBlocks:
    """Replicas may differ in K. Points of no weight then fill their blocks up to one size."""

    def __init__(
        self,
        data: Sequence[Array],
        members: Sequence[Settings],
        rngs: Rngs,
        aggregator: Aggregator,
        reshuffle: Reshuffle,
    ) -> None:
        self._settings, device = members[0], torch.device(members[0].device)
        self._batches = real_batches(data, members, rngs, reshuffle)
        self._weigher = Weigher(aggregator, [own.blocks for own in members])
        self._replicas = torch.arange(len(data), device=device)
        blocks = np.array([own.blocks for own in members])[:, None, None]
        sizes = np.array([own.batch_block(len(x)) for own, x in zip(members, data, strict=True)])
        sizes = sizes[:, None, None]
        places = np.arange(max(sizes.max(), *(own.block_places for own in members)))
        # Of a block's points in its mean, shape (replicas, 1, places).
        self._shares = torch.as_tensor((places < sizes) / sizes, dtype=torch.float32, device=device)
        self._is_filler = self._shares == 0
        self._columns: Tensor | None = None
        if (sizes < len(places)).any() or np.ptp(blocks):
            firsts = np.arange(self._weigher.most)[:, None] % blocks * sizes
            self._columns = torch.as_tensor(firsts + places % sizes, device=device)

    def weighted(self, critic: Callable[[Tensor], Tensor]) -> tuple[Tensor, Tensor]:
        """Points (replicas, p, m) of a fresh batch, and their weights (replicas, 1, m)."""
        real = next(self._batches)
        if self._weigher.chooses_one or self._weigher.most == 1:
            return self._chosen(real, critic), self._shares
        if self._columns is not None:
            real = real.gather(2, self._columns.flatten(1)[:, None].expand(-1, real.shape[1], -1))
        shape = len(real), self._weigher.most, -1
        scores = (critic(real).reshape(shape) * self._shares).sum(2)
        weights = self._weigher.weights(scores)[..., None] * self._shares
        return real, weights.view(len(real), 1, -1)

    def _chosen(self, real: Tensor, critic: Callable[[Tensor], Tensor]) -> Tensor:
        (replicas, p, _), blocks = real.shape, self._weigher.most
        if self._columns is None:
            if blocks == 1:
                return real
            chosen = self._weigher.choose(critic(real).reshape(replicas, blocks, -1).sum(2))
            return real.view(replicas, p, blocks, -1)[self._replicas, :, chosen]
        values = critic(real)[:, 0].gather(1, self._columns.flatten(1)).view_as(self._columns)
        sums = values.masked_fill_(self._is_filler, 0).sum(2)
        chosen = self._weigher.choose(sums) if blocks > 1 else 0 * self._replicas
        return real.gather(2, self._columns[self._replicas, None, chosen].expand(-1, p, -1))
