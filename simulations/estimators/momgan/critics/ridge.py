"""The ridge critic: one hidden ReLU layer with frozen kinks, of which only the slopes are learnt.

Each direction is cut into ramps, ReLU(t - m) - ReLU(t - m - 1). Under a quadratic penalty
½ sᵀA⁻¹s, the best slopes against a block are s = A(f - G), with f and G the mean ramps of the block
and of the generator. So the critic is kept as s = A(r - G): G is recomputed at each step, so that
the critic never lags the generator, and r follows the blocks that the aggregator weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, override

import numpy as np
import torch
from scipy import fft
from torch import Tensor

from simulations.aggregators.weighing import Aggregator
from simulations.estimators.momgan.critics.critic import Critic, Opponent
from simulations.estimators.momgan.critics.ramps import (
    RAMPS,
    fans_for_box,
    fans_for_scores,
    locate,
    ramp_sums,
)
from simulations.estimators.momgan.critics.ridge_blocks import ridge_blocks, table_rows
from simulations.estimators.momgan.settings import FrameKind, Settings
from simulations.estimators.momgan.training.batches import Rngs
from simulations.validation import Array

_TOP_GAIN_FREQUENCY = 16
# A point on the very end of a ramp, as on the wall of a support, still feels its slope.
_EDGE = 1e-6


@dataclass(frozen=True)
class RidgeCritic(Critic):
    """The default critic: one hidden ReLU layer with frozen kinks, solved in closed form.

    A step takes the same time whatever n is. `MoMGAN(critic="ridge")` is the same.
    """

    @override
    def recipe(self, p: int, blocks: int, frame: FrameKind) -> dict[str, Any]:
        is_wide = frame == "quantile" and p > 5
        return {
            "generator_width": 128 if is_wide else 32,
            "generator_depth": 3 if is_wide else 4,
            "skip": True,
            "steps": 1500 if p == 1 else 3000,
            "learning_rate": 2e-3 if frame == "quantile" else 6e-3,
            "latent_batch": 256 if p == 1 else 512,
            "directions": 1 if p == 1 else min(48 * (p - 1), 2048),
        }

    @override
    def checked(self, settings: Settings, n: int, p: int, fewest: Settings) -> Settings:
        if p == 1 and settings.directions > 1:
            raise ValueError(f"a line has one direction, got directions={settings.directions}")
        if settings.directions < p:
            raise ValueError(f"directions must be at least p = {p}, got {settings.directions}")
        return settings

    @override
    def memory(self, settings: Settings, n: int, p: int) -> int:
        return 4 * RAMPS * table_rows(n, settings) + settings.directions * (40 * p + 16 * 1024)

    @override
    def start(
        self, data: Sequence[Array], members: Sequence[Settings], rngs: Rngs, aggregator: Aggregator
    ) -> Opponent:
        return RidgeOpponent(data, members, rngs, aggregator)


class RidgeOpponent:
    practice_batches = 0

    def __init__(
        self, data: Sequence[Array], members: Sequence[Settings], rngs: Rngs, aggregator: Aggregator
    ) -> None:
        settings = members[0]
        device, p = torch.device(settings.device), data[0].shape[1]
        self._settings = settings
        fans = [
            fans_for_box(p, settings.directions)
            if settings.frame == "box"
            else fans_for_scores(points, settings.directions, rng)
            for points, rng in zip(data, rngs, strict=True)
        ]
        self._directions, self._axes = (
            torch.as_tensor(np.stack(part, axis=1), dtype=torch.float32, device=device)
            for part in zip(*fans, strict=True)
        )
        self._gain = torch.as_tensor(_gain_matrix(), dtype=torch.float32, device=device)
        self._blocks = ridge_blocks(data, members, rngs, self._axes, aggregator)
        self._followed: dict[int, Tensor] = {}
        self._step = 0
        # Too short a step lets r settle on a few central blocks. Fixed blocks, and a single
        # direction, stir it least.
        self._follow_rate = 0.25 if settings.partition != "reshuffled" else 0.2 if p == 1 else 0.1

    def respond(self, practice: Sequence[Tensor], fake: Tensor, pace: float) -> Tensor:
        visit, fan = divmod(self._step, len(self._axes))
        self._step += 1
        ramp, height = locate(fake, self._axes[fan])
        generated = ramp_sums(ramp, height, self._settings.bounded).div_(fake.shape[2])
        if not visit:
            self._followed[fan] = generated.clone()
        followed = self._followed[fan]
        rate = max(self._follow_rate, 2 / (visit + 2))
        followed.lerp_(self._blocks.aggregate(fan, self._slopes(followed - generated), rate), rate)

        self._gap = followed - generated
        slopes = self._slopes(self._gap).gather(2, ramp)
        if self._settings.bounded:
            # Zero beyond the ramps, in one pass where a mask takes four slow ones.
            slopes = torch.ops.aten.hardtanh_backward.default(slopes, height, -_EDGE, 1 + _EDGE)
        return torch.matmul(self._directions[fan].mT, slopes)

    def objective(self, fake: Tensor) -> Tensor:
        axes = self._axes[(self._step - 1) % len(self._axes)]
        rises = (self._slopes(self._gap) * self._gap.view(len(fake), -1, RAMPS)).sum(2)
        # A ramp is this long in the frame's coordinates, in which the slopes are measured.
        return (rises / axes.square().sum(2).sqrt()).sum(1)

    def snapshot(self, replica: int) -> None:
        return None

    def _slopes(self, gap: Tensor) -> Tensor:
        return (gap.view(len(gap), -1, RAMPS) @ self._gain).clamp_(-1, 1)


def _gain_matrix() -> Array:
    """A: a gain that grows with frequency, as in filtered back-projection.

    Projections in the plane dim a wave by its frequency more than W1 does, and this restores it.
    The gain stops growing where the latents' noise takes over. The end ramps are left out, so that
    a far point bends only them.
    """
    sines = fft.dst(np.eye(RAMPS - 2), type=1, norm="ortho")
    frequency = np.minimum(np.arange(1, RAMPS - 1), _TOP_GAIN_FREQUENCY)
    gain = np.eye(RAMPS)
    gain[1:-1, 1:-1] = sines * np.hypot(1, frequency) @ sines
    return gain
