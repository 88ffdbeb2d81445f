"""The two critics that are whole ReLU networks: Algorithm 1's, and the slope-penalised one."""

from collections.abc import Sequence

import torch
from torch import Tensor

from simulations.gan.draws import Rngs, real_batches, sobol_latents
from simulations.gan.median import median_block
from simulations.gan.networks import Layer, StackedNetwork, plain_layers, spread_layers
from simulations.gan.optimisers import Adam, RMSProp, project_weights
from simulations.gan.settings import Settings
from simulations.validation import Array

_FRAME_POINTS = 64
_FRAME_REACH = 1.1


class _NetworkCritic:
    def __init__(
        self, data: Sequence[Array], settings: Settings, rngs: Rngs, layers: list[list[Layer]]
    ) -> None:
        device = torch.device(settings.device)
        self.network = StackedNetwork(layers, device)
        self._settings = settings
        self._real = real_batches(data, settings, rngs)
        self._replicas = torch.arange(len(data), device=device)
        project_weights(self.network, settings)

    def _median_block(self) -> Tensor:
        """The points (replicas, p, size) of the median block of a fresh batch."""
        real, blocks = next(self._real), self._settings.blocks
        if blocks == 1:
            return real
        values = self.network.forward(real)[0]
        if self._settings.bounded:
            values.clamp_(-1, 1)
        median = median_block(values.view(len(real), blocks, -1).sum(2))
        return real.view(*real.shape[:2], blocks, -1)[self._replicas, :, median]

    def _pass(self, points: Tensor, weights: Tensor | None = None) -> tuple[list[Tensor], ...]:
        """Each layer's input, and its gradient for the weighted sum of the critic's values."""
        values, inputs = self.network.forward(points)
        weights = torch.ones_like(values) if weights is None else weights
        if self._settings.bounded:
            weights = weights * (values.abs() < 1)
        return inputs, self.network.backward(inputs, weights)

    @staticmethod
    def _loss_weights(real: Tensor, fake: Tensor) -> Tensor:
        """Weights of the loss that is descended, E d(fake) - E d(real), so the critic ascends."""
        return torch.cat(
            [torch.full_like(x[:, :1], sign / x.shape[2]) for x, sign in ((real, -1), (fake, 1))], 2
        )

    @staticmethod
    def _sizes(data: Sequence[Array], settings: Settings) -> list[int]:
        return [data[0].shape[1], *[settings.critic_width] * settings.critic_depth, 1]


class ClippedCritic(_NetworkCritic):
    """Lines 3 to 11 of Algorithm 1, ascending, and with the median block's mean as its weight."""

    def __init__(self, data: Sequence[Array], settings: Settings, rngs: Rngs) -> None:
        sizes = self._sizes(data, settings)
        super().__init__(data, settings, rngs, [plain_layers(sizes, rng) for rng in rngs])
        self.practice_batches = settings.critic_steps
        self._optimiser = RMSProp(self.network)
        self._weights: Tensor | None = None

    def respond(self, practice: Sequence[Tensor], fake: Tensor, pace: float) -> Tensor:
        settings = self._settings
        for batch in practice:
            real = self._median_block()
            if self._weights is None:
                self._weights = self._loss_weights(real, batch)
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

    def __init__(self, data: Sequence[Array], settings: Settings, rngs: Rngs) -> None:
        sizes = self._sizes(data, settings)
        layers = [spread_layers(sizes, rng, hidden_gain=1, output_gain=0.01) for rng in rngs]
        super().__init__(data, settings, rngs, layers)
        self.practice_batches = settings.critic_steps - 1
        self._optimiser = Adam(self.network, momentum=0, optimistic=True)
        self._frame_points = sobol_latents(rngs, sizes[0], _FRAME_POINTS, self._replicas.device)

    def respond(self, practice: Sequence[Tensor], fake: Tensor, pace: float) -> Tensor:
        for batch in practice:
            self._learn(batch, pace)
        return self._learn(fake, pace)

    def _learn(self, fake: Tensor, pace: float) -> Tensor:
        """Take one step, and give the slopes at `fake` that were found on the way."""
        real, frame = self._median_block(), next(self._frame_points) * _FRAME_REACH
        inputs, deltas = self._pass(torch.cat([real, fake, frame], 2))
        slopes = self.network.input_gradient(deltas)
        weights = torch.nn.functional.pad(self._loss_weights(real, fake), (0, _FRAME_POINTS))
        penalty = weights.abs() / 2
        penalty[:, :, -_FRAME_POINTS:] = 1 / _FRAME_POINTS
        self.network.store_slope_gradient(inputs, deltas, weights, slopes * penalty)
        # The critic slows down later than the generator does, so that it stays ahead.
        self._optimiser.step(self._settings.critic_learning_rate * pace**0.5)
        project_weights(self.network, self._settings)
        return slopes[:, :, real.shape[2] : -_FRAME_POINTS]
