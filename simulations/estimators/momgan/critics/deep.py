"""The critic that is a whole ReLU network under a penalty on its slope."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, override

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
from simulations.estimators.momgan.training.batches import Rngs, sobol_latents
from simulations.nn.networks import spread_layers
from simulations.nn.optimisers import Adam, RMSProp, Trainable, project_weights
from simulations.validation import Array

_FRAME_POINTS = 64
_FRAME_REACH = 1.1


@dataclass(frozen=True)
class DeepCritic(BatchedCritic):
    """A ReLU network that maximises MoM[d] - E d(fake) - ¼ Σ E‖∇d‖² over every layer.

    The penalty is summed over the data, the generated points and, twice, the frame. The last keeps
    the critic tame where data are scarce. `MoMGAN(critic="deep")` is the same.
    """

    @override
    def recipe(self, p: int, blocks: int, frame: FrameKind) -> dict[str, Any]:
        recipe = {
            "generator_width": 32,
            "generator_depth": 3,
            "skip": True,
            "steps": 5000 if p == 1 else 10_000,
            "learning_rate": 1.5e-4,
            "latent_batch": 256,
            "critic_width": 32,
            "critic_depth": 4,
            "critic_steps": 1,
            "critic_learning_rate": 2e-4,
            "batch_size": max(min(128 * blocks, 4096), blocks),
        }
        if frame == "quantile" and p > 5:
            recipe |= {"generator_width": 128, "steps": 5000, "learning_rate": 1e-4}
            recipe |= {"critic_width": 128, "critic_depth": 2, "critic_learning_rate": 1e-3}
        return recipe

    @override
    def start(
        self, data: Sequence[Array], members: Sequence[Settings], rngs: Rngs, aggregator: Aggregator
    ) -> Opponent:
        return DeepOpponent(data, members, rngs, aggregator)

    @override
    def optimiser(self, generator: Trainable) -> RMSProp:
        return Adam(generator, momentum=0, optimistic=True)


class DeepOpponent(StackedOpponent):
    def __init__(
        self, data: Sequence[Array], members: Sequence[Settings], rngs: Rngs, aggregator: Aggregator
    ) -> None:
        sizes = layer_sizes(data, members[0])
        first = self._first_network(sizes, rngs)
        super().__init__(data, members, rngs, aggregator)
        self._adopt(first)
        self.practice_batches = self._settings.critic_steps - 1
        self._optimiser = Adam(self.network, momentum=0, optimistic=True)
        device = self.network.parameters.device
        self._frame_points = sobol_latents(rngs, sizes[0], _FRAME_POINTS, device)

    def respond(self, practice: Sequence[Tensor], fake: Tensor, pace: float) -> Tensor:
        for batch in practice:
            self._learn(batch, pace)
        return self._learn(fake, pace)

    def _first_network(self, sizes: list[int], rngs: Rngs) -> Any:
        return [spread_layers(sizes, rng, hidden_gain=1, output_gain=0.01) for rng in rngs]

    def _learn(self, fake: Tensor, pace: float) -> Tensor:
        """Take one step, and give the slopes at `fake` that were found on the way."""
        (real, real_weights), frame = self._real(), next(self._frame_points) * _FRAME_REACH
        weights = torch.nn.functional.pad(
            self._loss_weights(real_weights, fake), (0, _FRAME_POINTS)
        )
        penalty = weights.abs() / 2
        penalty[:, :, -_FRAME_POINTS:] = 1 / _FRAME_POINTS
        slopes = self._differentiate(torch.cat([real, fake, frame], 2), weights, penalty)
        # The critic slows down later than the generator does, so that it stays ahead.
        self._optimiser.step(self._settings.critic_learning_rate * pace**0.5)
        project_weights(self.network, self._settings)
        return slopes[:, :, real.shape[2] : -_FRAME_POINTS]

    def _differentiate(self, points: Tensor, weights: Tensor, penalty: Tensor) -> Tensor:
        """Store the gradient of Σ weights · d + ½ Σ penalty · ‖∇d‖², and give ∇d."""
        inputs, deltas = self._pass(points)
        slopes: Tensor = self.network.input_gradient(deltas)
        self.network.store_slope_gradient(inputs, deltas, weights, slopes * penalty)
        return slopes
