"""The two critics that are whole ReLU networks: Algorithm 1's, and the slope-penalised one."""

from collections.abc import Sequence

import torch
from torch import Tensor

from simulations.estimators.momgan.critics.batch_blocks import BatchBlocks
from simulations.estimators.momgan.settings import Settings
from simulations.estimators.momgan.training.batches import Rngs, sobol_latents
from simulations.nn.networks import Layer, StackedNetwork, plain_layers, spread_layers
from simulations.nn.optimisers import Adam, RMSProp, project_weights
from simulations.validation import Array

_FRAME_POINTS = 64
_FRAME_REACH = 1.1


class _NetworkCritic:
    def __init__(
        self,
        data: Sequence[Array],
        members: Sequence[Settings],
        rngs: Rngs,
        layers: list[list[Layer]],
    ) -> None:
        self._settings, device = members[0], torch.device(members[0].device)
        self.network = StackedNetwork(layers, device)
        self._blocks = BatchBlocks(data, members, rngs)
        project_weights(self.network, self._settings)

    def _values(self, points: Tensor) -> Tensor:
        values = self.network.forward(points)[0]
        return values.clamp_(-1, 1) if self._settings.bounded else values

    def _pass(self, points: Tensor, weights: Tensor | None = None) -> tuple[list[Tensor], ...]:
        """Each layer's input, and its gradient for the weighted sum of the critic's values."""
        values, inputs = self.network.forward(points)
        weights = torch.ones_like(values) if weights is None else weights
        if self._settings.bounded:
            weights = weights * (values.abs() < 1)
        return inputs, self.network.backward(inputs, weights)

    def _loss_weights(self, fake: Tensor) -> Tensor:
        """Weights of the loss that is descended, E d(fake) - E d(real), so the critic ascends."""
        return torch.cat(
            [-self._blocks.weights, torch.full_like(fake[:, :1], 1 / fake.shape[2])], 2
        )

    @staticmethod
    def _sizes(data: Sequence[Array], settings: Settings) -> list[int]:
        return [data[0].shape[1], *[settings.critic_width] * settings.critic_depth, 1]


class ClippedCritic(_NetworkCritic):
    """Lines 3 to 11 of Algorithm 1, ascending, and with the median block's mean as its weight."""

    def __init__(self, data: Sequence[Array], members: Sequence[Settings], rngs: Rngs) -> None:
        sizes = self._sizes(data, members[0])
        super().__init__(data, members, rngs, [plain_layers(sizes, rng) for rng in rngs])
        self.practice_batches = self._settings.critic_steps
        self._optimiser = RMSProp(self.network)
        self._weights: Tensor | None = None

    def respond(self, practice: Sequence[Tensor], fake: Tensor, pace: float) -> Tensor:
        settings = self._settings
        for batch in practice:
            real = self._blocks.median(self._values)
            if self._weights is None:
                self._weights = self._loss_weights(batch)
            self.network.store_gradient(*self._pass(torch.cat([real, batch], 2), self._weights))
            self._optimiser.step(settings.critic_learning_rate * pace)
            self.network.parameters.clamp_(-settings.clip, settings.clip)
            project_weights(self.network, settings)
        return self.network.input_gradient(self._pass(fake)[1])


class DeepCritic(_NetworkCritic):
    """Maximises MoM[d] - E d(fake) - ¼ Σ E‖∇d‖² over every layer.

    The penalty is summed over the median block, the generated points and, twice, the frame. The
    last keeps the critic tame where data are scarce.
    """

    def __init__(self, data: Sequence[Array], members: Sequence[Settings], rngs: Rngs) -> None:
        sizes = self._sizes(data, members[0])
        layers = [spread_layers(sizes, rng, hidden_gain=1, output_gain=0.01) for rng in rngs]
        super().__init__(data, members, rngs, layers)
        self.practice_batches = self._settings.critic_steps - 1
        self._optimiser = Adam(self.network, momentum=0, optimistic=True)
        device = self.network.parameters.device
        self._frame_points = sobol_latents(rngs, sizes[0], _FRAME_POINTS, device)

    def respond(self, practice: Sequence[Tensor], fake: Tensor, pace: float) -> Tensor:
        for batch in practice:
            self._learn(batch, pace)
        return self._learn(fake, pace)

    def _learn(self, fake: Tensor, pace: float) -> Tensor:
        """Take one step, and give the slopes at `fake` that were found on the way."""
        real, frame = self._blocks.median(self._values), next(self._frame_points) * _FRAME_REACH
        inputs, deltas = self._pass(torch.cat([real, fake, frame], 2))
        slopes = self.network.input_gradient(deltas)
        weights = torch.nn.functional.pad(self._loss_weights(fake), (0, _FRAME_POINTS))
        penalty = weights.abs() / 2
        penalty[:, :, -_FRAME_POINTS:] = 1 / _FRAME_POINTS
        self.network.store_slope_gradient(inputs, deltas, weights, slopes * penalty)
        # The critic slows down later than the generator does, so that it stays ahead.
        self._optimiser.step(self._settings.critic_learning_rate * pace**0.5)
        project_weights(self.network, self._settings)
        return slopes[:, :, real.shape[2] : -_FRAME_POINTS]
