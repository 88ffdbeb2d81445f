"""The generator, in working coordinates."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from typing import Any

import torch
from scipy import special
from torch import Tensor, nn

from simulations.devices import seeded_torch
from simulations.estimators.momgan.parts import Parts
from simulations.estimators.momgan.planning.frame import EDGE_SCORE, Frame, QuantileFrame
from simulations.estimators.momgan.settings import Settings
from simulations.estimators.momgan.training.batches import Rngs, as_batch, latents_from_uniform
from simulations.nn.modules import (
    ModuleNetwork,
    built_module,
    copy_of_module,
    output_width,
)
from simulations.nn.networks import Layer, StackedNetwork
from simulations.nn.optimisers import Adam
from simulations.validation import Array

_CHUNK = 4096
_LAST = 1 - 2.0**-23
_UNFOLDING_STEPS, _UNFOLDING_RATE, _LEAST_SPREAD = 200, 5e-3, 0.25

type Fitted = list[Layer] | nn.Module
"""A trained network: the layers of ours, or a user's module."""


class StackedGenerator:
    """z ↦ MLP(z), plus z if there is a skip connection, clamped to [-1, 1]^p if confined.

    With `mixings`, a matrix for each replica, z is first turned into a Gaussian and mixed.
    """

    def __init__(
        self,
        network: StackedNetwork | ModuleNetwork,
        settings: Settings,
        mixings: Sequence[Array] = (),
    ) -> None:
        self.network = network
        self._skip, self._confined = settings.skip, settings.confined
        self._mixing = as_batch(mixings, network.parameters.device) * 2**0.5 if mixings else None
        self._outermost = float(special.ndtri(1 - 1 / max(settings.latent_batch, 64))) / EDGE_SCORE

    def forward(self, latents: Tensor) -> Tensor:
        if self._mixing is not None:
            latents = torch.bmm(self._mixing, latents.clamp(-_LAST, _LAST).erfinv_())
        self._raw, self._inputs = self.network.forward(latents)
        if self._skip:
            self._raw += latents[:, : self._raw.shape[1]]
        return self._raw.clamp(-1, 1) if self._confined else self._raw

    def several(self, batches: list[Tensor]) -> Sequence[Tensor]:
        """The output for each batch, from one pass."""
        return self.forward(torch.cat(batches, 2)).chunk(len(batches), 2) if batches else ()

    def backward(self, slopes: Tensor) -> None:
        """Store the gradient of minus the critic's mean, given its slopes at the last output."""
        if self._confined:
            # A clamped point still feels inward pulls; or it would never leave the wall.
            slopes = slopes.masked_fill((self._raw.abs() > 1) & (self._raw * slopes > 0), 0)
        if self._mixing is not None:
            # The critic draws a batch's outermost point to one quantile wherever it was meant to
            # lie, which would cut the tail off there. So that point follows its neighbours.
            limits = -self._outermost, self._outermost
            slopes = torch.ops.aten.hardtanh_backward.default(slopes, self._inputs[0], *limits)
        deltas = self.network.backward(self._inputs, slopes * (-1 / slopes.shape[2]))
        self.network.store_gradient(self._inputs, deltas)

    def unfold(self, latents: Iterator[Tensor]) -> None:
        """Train a user's module towards the identity, unless it already spreads its points.

        With PyTorch's usual first weights it gives nearly one point, which a critic may move about
        but never pull apart.
        """
        first = self.forward(next(latents))
        if self._skip or (first.std(2).min() > _LEAST_SPREAD and first.amin(2).max() < 0):
            return
        optimiser = Adam(self.network, momentum=0.9)
        for step in range(_UNFOLDING_STEPS):
            self.forward(next(latents))
            wanted, errors = self._inputs[0][:, : self._raw.shape[1]], torch.zeros_like(self._raw)
            columns = slice(wanted.shape[1])
            errors[:, columns] = self._raw[:, columns] - wanted.clamp(-1, 1)
            self.network.store_gradient(self._inputs, [errors / errors.shape[2]])
            optimiser.step(_UNFOLDING_RATE * min(step / 20, 1 - step / _UNFOLDING_STEPS))
        if (self._raw[:, columns].amin(2) >= 0).any():
            raise ValueError(
                "the generator must reach all of the frame, in which the data lie in [-1, 1], but "
                "it gives no negative value; end it in a linear layer or Tanh, not Sigmoid or ReLU"
            )


def first_network(p: int, settings: Settings, parts: Parts, rngs: Rngs) -> Any:
    device = torch.device(settings.device)
    if parts.generator is not None:
        module, _ = generator_module(parts.generator, p, settings.latent_dim)
        # Dropout and batch statistics would make it another law in training than in sampling.
        return ModuleNetwork(module.eval(), device)
    sizes = [settings.latent_dim, *[settings.generator_width] * settings.generator_depth, p]
    layers = [parts.critic.first_layers(sizes, settings.skip, rng) for rng in rngs]
    return StackedNetwork(layers, device)


def generator_module(given: Any, p: int, latent_dim: int | None) -> tuple[nn.Module, int]:
    """The user's generator and the dimension of its latents: by default p, or its first layer's."""
    module = built_module("generator", given, p)
    widths = [own.in_features for own in module.modules() if isinstance(own, nn.Linear)]
    *likelier, last = [latent_dim] if latent_dim else dict.fromkeys([p, *filter(None, widths[:1])])
    for dimension in likelier:
        with suppress(ValueError):
            return generator_module(module, p, dimension)
    advice = "; give latent_dim if its input has another size"
    if (width := output_width("generator", module, last, advice)) != p:
        raise ValueError(f"the generator must give the data's {p} column(s), got {width}")
    return module, last


def arrays_of(network: Fitted | None) -> dict[str, Any]:
    """Its weights, under the names that a model's file has for them."""
    if isinstance(network, nn.Module):
        return {f"module.{name}": own.numpy() for name, own in network.state_dict().items()}
    return {
        f"{index}.{name}": array
        for index, layer in enumerate(network or [])
        for name, array in zip(("weights", "biases"), layer, strict=True)
    }


def generate(fitted: Fitted, settings: Settings, frame: Frame, uniform: Array) -> Array:
    """Points (n, p) in working coordinates, from uniform points (n, latent dimension)."""
    cpu = torch.device("cpu")
    if isinstance(fitted, nn.Module):
        network: Any = ModuleNetwork(copy_of_module(fitted), cpu)
    else:
        network = StackedNetwork([fitted], cpu)
    generator = StackedGenerator(network, settings, mixings_of([frame]))
    latents = as_batch([latents_from_uniform(uniform, settings)], torch.device("cpu"))
    # A module may draw noise of its own, which must follow the latents' seed.
    seed = zlib.crc32(uniform[:8].tobytes())
    with seeded_torch(seed, cpu) if isinstance(fitted, nn.Module) else nullcontext():
        points = [generator.forward(batch) for batch in torch.split(latents, _CHUNK, dim=2)]
    return torch.cat(points, dim=2)[0].double().numpy().T


def mixings_of(frames: Sequence[Frame]) -> list[Array]:
    return [frame.mixing for frame in frames if isinstance(frame, QuantileFrame)]
