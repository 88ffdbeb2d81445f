"""The one training loop: a stack of independent MoM-GANs that share all settings but K."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from simulations.devices import one_torch_thread, repeatable
from simulations.estimators.momgan.critics.networks import ClippedCritic, DeepCritic
from simulations.estimators.momgan.critics.ridge import RidgeCritic
from simulations.estimators.momgan.settings import Settings
from simulations.estimators.momgan.training.batches import Rngs, latent_batches
from simulations.estimators.momgan.training.generator import StackedGenerator, initial_layers
from simulations.nn.networks import Layer, StackedNetwork
from simulations.nn.optimisers import Adam, RMSProp, project_weights
from simulations.validation import Array

_WARM_UP_STEPS = 50
_DECAY_SHARE = 2 / 3
_AVERAGED_SHARE = 0.2


class Critic(Protocol):
    practice_batches: int
    """How many generated batches it learns from at each step, besides the one that it judges."""

    def respond(self, practice: Sequence[Tensor], fake: Tensor, pace: float) -> Tensor:
        """Learn at `pace` times the full rate, and give the critic's gradient at `fake`."""


@dataclass(frozen=True)
class _Recipe:
    critic: Callable[[Sequence[Array], Sequence[Settings], Rngs], Critic]
    optimiser: Callable[[StackedNetwork], RMSProp]
    anneals: bool


_RECIPES = {
    "ridge": _Recipe(RidgeCritic, lambda network: Adam(network, momentum=0.9), anneals=True),
    "deep": _Recipe(DeepCritic, lambda network: Adam(network, 0, optimistic=True), anneals=True),
    "clipped": _Recipe(ClippedCritic, RMSProp, anneals=False),
}


@dataclass(frozen=True)
class Trained:
    generator: list[Layer]
    critic: list[Layer] | None


def train(
    data: Sequence[Array],
    members: Sequence[Settings],
    seeds: Sequence[int],
    mixings: Sequence[Array] = (),
) -> list[Trained]:
    """Train one replica on each data set (n, p), in working coordinates, from its own seed."""
    settings = members[0]
    recipe, device = _RECIPES[settings.critic], torch.device(settings.device)
    generator_rngs, latent_rngs, critic_rngs = zip(
        *(np.random.default_rng(seed).spawn(3) for seed in seeds), strict=True
    )
    with one_torch_thread(), repeatable(device), torch.inference_mode():
        p = data[0].shape[1]
        network = StackedNetwork([initial_layers(p, settings, r) for r in generator_rngs], device)
        project_weights(network, settings)
        generator = StackedGenerator(network, settings, mixings)
        optimiser = recipe.optimiser(network)
        critic = recipe.critic(data, members, critic_rngs)
        latents = latent_batches(settings, latent_rngs)

        steps = settings.steps
        average = network.parameters.clone()
        averaged_from = int(steps * (1 - _AVERAGED_SHARE)) if recipe.anneals else steps - 1
        for step in range(steps):
            pace = _annealed_pace(step, steps) if recipe.anneals else 1.0
            practice = generator.several([next(latents) for _ in range(critic.practice_batches)])
            generator.backward(critic.respond(practice, generator.forward(next(latents)), pace))
            optimiser.step(settings.learning_rate * pace)
            project_weights(network, settings)
            if step >= averaged_from:
                average.lerp_(network.parameters, 1 / (step - averaged_from + 1))
        # The set of A.3 is convex, so the average lies in it too.
        network.parameters.copy_(average)

        critic_network = getattr(critic, "network", None)
        return [
            Trained(network.layers(slot), critic_network and critic_network.layers(slot))
            for slot in range(len(data))
        ]


def _annealed_pace(step: int, steps: int) -> float:
    return min((step + 1) / _WARM_UP_STEPS, 1, (1 - step / steps) / _DECAY_SHARE)
