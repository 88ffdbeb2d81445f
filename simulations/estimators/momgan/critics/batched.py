"""What the critics that learn from batches share: all that are whole networks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from simulations.aggregators.weighing import Aggregator
from simulations.estimators.momgan.critics.batch_blocks import BatchBlocks
from simulations.estimators.momgan.critics.critic import Critic
from simulations.estimators.momgan.settings import Settings
from simulations.estimators.momgan.training.batches import Reshuffle, Rngs, rows_spread_in_space
from simulations.nn.networks import Layer, StackedNetwork, network_bytes
from simulations.nn.optimisers import project_weights
from simulations.validation import Array


@dataclass(frozen=True)
class BatchedCritic(Critic):
    def checked(self, settings: Settings, n: int, p: int, fewest: Settings) -> Settings:
        if settings.batch_size < settings.blocks:
            raise ValueError(
                f"batch_size must be at least blocks = {settings.blocks}, got {settings.batch_size}"
            )
        # Rounding follows a stack's longest block, and must not follow the other members' data.
        return settings.model_copy(update={"block_places": fewest.batch_block(n)})

    def memory(self, settings: Settings, n: int, p: int) -> int:
        s = settings
        batch = min(s.batch_size, n) + s.latent_batch
        # The generator makes all of a step's practice batches in one pass.
        units = s.latent_dim + p + s.generator_width * s.generator_depth
        practice = 8 * units * s.latent_batch * s.critic_steps
        network = network_bytes(p, s.critic_width, s.critic_depth, batch)
        return network + practice + 16 * s.blocks * s.block_places


class BatchedOpponent:
    network: Any

    def __init__(
        self,
        data: Sequence[Array],
        members: Sequence[Settings],
        rngs: Rngs,
        aggregator: Aggregator,
        reshuffle: Reshuffle = rows_spread_in_space,
    ) -> None:
        self._settings = members[0]
        self._blocks = BatchBlocks(data, members, rngs, aggregator, reshuffle)

    def objective(self, fake: Tensor) -> Tensor:
        real, weights = self._latest
        return (self._values(real) * weights).sum((1, 2)) - self._values(fake).mean((1, 2))

    def snapshot(self, replica: int) -> Any:
        return self.network.snapshot(replica)

    def _values(self, points: Tensor) -> Tensor:
        values: Tensor = self.network.forward(points)[0]
        return values.clamp_(-1, 1) if self._settings.bounded else values

    def _real(self) -> tuple[Tensor, Tensor]:
        """The points of a fresh batch that count, and their weights."""
        self._latest = self._blocks.weighted(self._values)
        return self._latest

    @staticmethod
    def _loss_weights(real_weights: Tensor, fake: Tensor) -> Tensor:
        """Weights of the loss that is descended, E d(fake) - E d(real), so the critic ascends."""
        return torch.cat([-real_weights, torch.full_like(fake[:, :1], 1 / fake.shape[2])], 2)


class StackedOpponent(BatchedOpponent):
    """A ReLU network for each replica."""

    def _adopt(self, layers: list[list[Layer]]) -> None:
        self.network = StackedNetwork(layers, torch.device(self._settings.device))
        project_weights(self.network, self._settings)

    def _pass(self, points: Tensor, weights: Tensor | None = None) -> tuple[list[Tensor], ...]:
        """Each layer's input, and its gradient for the weighted sum of the critic's values."""
        values, inputs = self.network.forward(points)
        weights = torch.ones_like(values) if weights is None else weights
        if self._settings.bounded:
            weights = weights * (values.abs() < 1)
        return inputs, self.network.backward(inputs, weights)


def layer_sizes(data: Sequence[Array], settings: Settings) -> list[int]:
    return [data[0].shape[1], *[settings.critic_width] * settings.critic_depth, 1]
