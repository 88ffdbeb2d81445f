"""Decides which of several planned fits train together, and trains them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from simulations.data.sobol import sobol_points
from simulations.estimators.history import Callback, ShowsProgress, call_back, progress_bar
from simulations.estimators.momgan.parts import Parts
from simulations.estimators.momgan.planning.plan import Plan, generated_points
from simulations.estimators.momgan.training.generator import Fitted, arrays_of, generate, mixings_of
from simulations.estimators.momgan.training.trainer import Trained, train
from simulations.estimators.plugins import are_alike
from simulations.validation import Array, whole_number

_PROBE_POINTS = 1024


@dataclass(frozen=True)
class Member:
    """One fit, ready to train. `points` are in the frame's coordinates."""

    plan: Plan
    parts: Parts
    points: Array
    seed: int
    callback: Callback | None

    @property
    def trains_alone(self) -> bool:
        return self.parts.needs_autograd or self.callback is not None

    def stacks_with(self, other: Member) -> bool:
        own, theirs = self.plan.settings, other.plan.settings
        is_same = own.shared() == theirs.shared() if self.parts.mixes_blocks else own == theirs
        return is_same and not other.trains_alone and are_alike(self.parts, other.parts)


def train_members(members: Sequence[Member], progress: ShowsProgress) -> list[Trained]:
    """Each kind of member trains a whole stack, with copies of itself in the others' slots."""
    trained: dict[int, Trained] = {}
    for slot, first in enumerate(members):
        if slot in trained:
            continue
        if first.trains_alone:
            (trained[slot],) = _train_stack([first], progress)
            continue
        alike = {i for i, other in enumerate(members) if i == slot or first.stacks_with(other)}
        stack = [own if i in alike else first for i, own in enumerate(members)]
        trained |= {i: own for i, own in enumerate(_train_stack(stack, progress)) if i in alike}
    return [trained[slot] for slot in range(len(members))]


def has_converged(trained: Trained, plan: Plan) -> bool:
    uniform = sobol_points(_PROBE_POINTS, plan.settings.latent_dim)
    probe = generate(trained.generator, plan.settings, plan.frame, uniform)
    weights = [*arrays_of(trained.generator).values(), *arrays_of(trained.critic).values()]
    return all(np.isfinite(array).all() for array in [probe, *weights])


def _train_stack(stack: Sequence[Member], progress: ShowsProgress) -> list[Trained]:
    first, settings = stack[0], stack[0].plan.settings

    def observe(row: dict[str, float], generator: Callable[[], Fitted]) -> bool:
        advance(int(row["step"]))
        if first.callback is None:
            return False
        now = generator()

        def sample(count: int) -> Array:
            shape = whole_number("count", count), settings.latent_dim
            uniform = np.random.default_rng(first.seed).random(shape)
            return generated_points(now, first.plan, uniform)

        # The callback may use torch as any script does, and must not move the fit's randomness.
        with torch.inference_mode(False), torch.random.fork_rng([]):
            return call_back(first.callback, row, settings.steps, sample)

    with progress_bar(settings.steps, progress) as advance:
        return train(
            [own.points for own in stack],
            [own.plan.settings for own in stack],
            [own.seed for own in stack],
            first.parts,
            mixings_of([own.plan.frame for own in stack]),
            observe,
        )
