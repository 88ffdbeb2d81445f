"""The training loop, for a stack of replicas that share all their settings but K."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from simulations.devices import one_torch_thread, repeatable, seeded_torch
from simulations.estimators.history import History, history_of, is_recorded
from simulations.estimators.momgan.parts import Parts
from simulations.estimators.momgan.settings import Settings
from simulations.estimators.momgan.training.batches import latent_batches
from simulations.estimators.momgan.training.generator import Fitted, StackedGenerator, first_network
from simulations.nn.optimisers import project_weights
from simulations.validation import Array

_WARM_UP_STEPS = 50
_DECAY_SHARE = 2 / 3
_AVERAGED_SHARE = 0.2

type Observer = Callable[[dict[str, float], Callable[[], Fitted]], bool]
"""Sees the first replica's newest row of history and can get its generator. True stops the fit."""


@dataclass(frozen=True)
class Trained:
    generator: Fitted
    critic: Fitted | None
    history: History


def train(
    data: Sequence[Array],
    members: Sequence[Settings],
    seeds: Sequence[int],
    parts: Parts,
    mixings: Sequence[Array] = (),
    observer: Observer | None = None,
) -> list[Trained]:
    """Train one replica on each data set (n, p), in working coordinates, from its own seed."""
    settings, recipe = members[0], parts.critic
    steps, device = settings.steps, torch.device(settings.device)
    generator_rngs, latent_rngs, critic_rngs = zip(
        *(np.random.default_rng(seed).spawn(3) for seed in seeds), strict=True
    )
    with ExitStack() as stack:
        for context in _contexts(parts, seeds, device):
            stack.enter_context(context)
        network = first_network(data[0].shape[1], settings, parts, generator_rngs)
        project_weights(network, settings)
        generator = StackedGenerator(network, settings, mixings)
        optimiser = recipe.optimiser(network)
        critic = recipe.start(data, members, critic_rngs, parts.aggregator)
        latents = latent_batches(settings, latent_rngs)
        if parts.generator is not None and steps:
            generator.unfold(latents)

        histories: list[list[dict[str, float]]] = [[] for _ in data]
        average = network.parameters.clone()
        averaged_from = int(steps * (1 - _AVERAGED_SHARE)) if recipe.anneals else steps - 1
        for step in range(steps):
            pace = _annealed_pace(step, steps) if recipe.anneals else 1.0
            practice = generator.several([next(latents) for _ in range(critic.practice_batches)])
            fake = generator.forward(next(latents))
            slopes = critic.respond(practice, fake, pace)
            generator.backward(slopes)
            optimiser.step(settings.learning_rate * pace)
            project_weights(network, settings)
            if step >= averaged_from:
                average.lerp_(network.parameters, 1 / (step - averaged_from + 1))
            if is_recorded(step + 1, steps):
                found = _measurements(critic.objective(fake), fake, slopes)
                rate = {"learning_rate": settings.learning_rate * pace}
                for history, own in zip(histories, found, strict=True):
                    history.append({"step": step + 1} | own | rate)
                if observer and observer(histories[0][-1], lambda: network.snapshot(0)):
                    break
        else:
            # The set of A.3 is convex, so the average lies in it too.
            network.parameters.copy_(average)
        return [
            Trained(network.snapshot(slot), critic.snapshot(slot), history_of(history))
            for slot, history in enumerate(histories)
        ]


def _contexts(parts: Parts, seeds: Sequence[int], device: torch.device) -> list[Any]:
    contexts: list[Any] = [one_torch_thread(), repeatable(device)]
    if len(seeds) == 1:  # For the user's code. In a stack, no member's seed may affect the others.
        contexts.append(seeded_torch(seeds[0], device))
    if parts.needs_autograd:
        return [*contexts, torch.inference_mode(False), torch.no_grad()]
    return [*contexts, torch.inference_mode()]


def _measurements(objective: Tensor, fake: Tensor, slopes: Tensor) -> list[dict[str, float]]:
    columns = {
        "objective": objective,
        "critic_slope": slopes.square().sum(1).mean(1).sqrt(),
        "spread": (fake - fake.mean(2, keepdim=True)).square().mean((1, 2)).sqrt(),
        "outside_frame": (fake.abs().amax(1) > 1).to(fake.dtype).mean(1),
    }
    rows = torch.stack(list(columns.values()), 1).tolist()
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _annealed_pace(step: int, steps: int) -> float:
    return min((step + 1) / _WARM_UP_STEPS, 1, (1 - step / steps) / _DECAY_SHARE)
