"""The critic of the paper's Algorithm 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, override

import numpy as np
import torch
from torch import Tensor

from simulations.aggregators.weighing import Aggregator
from simulations.estimators.momgan.critics.batched import (
    BatchedCritic,
    StackedOpponent,
    layer_sizes,
)
from simulations.estimators.momgan.critics.critic import Opponent
from simulations.estimators.momgan.settings import FrameKind, Settings
from simulations.estimators.momgan.training.batches import Rngs, shuffled_rows
from simulations.nn.networks import Layer, plain_layers
from simulations.nn.optimisers import RMSProp, Trainable, project_weights
from simulations.validation import Array


@dataclass(frozen=True)
class ClippedCritic(BatchedCritic):
    """Algorithm 1: a ReLU network with clipped weights, RMSProp, and Gaussian latents.

    As printed, the algorithm descends on the critic. This one ascends, and takes the mean of the
    median block. `MoMGAN(critic="clipped")` is the same.
    """

    latents: ClassVar = "gaussian"
    anneals: ClassVar = False
    takes_quantiles: ClassVar = False

    @override
    def recipe(self, p: int, blocks: int, frame: FrameKind) -> dict[str, Any]:
        return {
            "generator_width": 32,
            "generator_depth": 2,
            "skip": False,
            "steps": 4000,
            "learning_rate": 2e-4,
            "latent_batch": 64,
            "critic_width": 32,
            "critic_depth": 2,
            "critic_steps": 5,
            "critic_learning_rate": 2e-4,
            # The paper's blocks hold 16 points. Smaller ones leave a far larger bias.
            "batch_size": max(min(16 * max(blocks, 4), 4096), blocks),
            "clip": 0.1,
        }

    @override
    def start(
        self, data: Sequence[Array], members: Sequence[Settings], rngs: Rngs, aggregator: Aggregator
    ) -> Opponent:
        return ClippedOpponent(data, members, rngs, aggregator)

    @override
    def first_layers(self, sizes: list[int], skip: bool, rng: np.random.Generator) -> list[Layer]:
        return plain_layers(sizes, rng)

    @override
    def optimiser(self, generator: Trainable) -> RMSProp:
        return RMSProp(generator)


class ClippedOpponent(StackedOpponent):
    """Lines 3 to 11 of Algorithm 1."""

    def __init__(
        self, data: Sequence[Array], members: Sequence[Settings], rngs: Rngs, aggregator: Aggregator
    ) -> None:
        layers = [plain_layers(layer_sizes(data, members[0]), rng) for rng in rngs]
        super().__init__(data, members, rngs, aggregator, shuffled_rows)
        self._adopt(layers)
        self.practice_batches = self._settings.critic_steps
        self._optimiser = RMSProp(self.network)
        self._kept: tuple[Tensor, Tensor] | None = None

    def respond(self, practice: Sequence[Tensor], fake: Tensor, pace: float) -> Tensor:
        settings = self._settings
        for batch in practice:
            real, weights = self._real()
            if self._kept is None or self._kept[0] is not weights:
                self._kept = weights, self._loss_weights(weights, batch)
            self.network.store_gradient(*self._pass(torch.cat([real, batch], 2), self._kept[1]))
            self._optimiser.step(settings.critic_learning_rate * pace)
            self.network.parameters.clamp_(-settings.clip, settings.clip)
            project_weights(self.network, settings)
        slopes: Tensor = self.network.input_gradient(self._pass(fake)[1])
        return slopes
