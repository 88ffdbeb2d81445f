"""The ridge critic: one hidden ReLU layer with frozen kinks, of which only the slopes are learnt.

Each direction is cut into ramps, ReLU(t - m) - ReLU(t - m - 1). Under a quadratic penalty
½ sᵀA⁻¹s, the best slopes against a block are s = A(f - G), with f and G the mean ramps of the block
and of the generator. So the critic is kept as s = A(r - G): G is recomputed at each step, so that
the critic never lags the generator, and r follows the median block.
"""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import fft
from torch import Tensor

from simulations.estimators.momgan.critics.ramps import (
    RAMPS,
    fans_for_box,
    fans_for_scores,
    locate,
    ramp_sums,
)
from simulations.estimators.momgan.critics.ridge_blocks import ridge_blocks
from simulations.estimators.momgan.settings import Settings
from simulations.estimators.momgan.training.batches import Rngs
from simulations.validation import Array

_TOP_GAIN_FREQUENCY = 16
# A point on the very end of a ramp, as on the wall of a support, still feels its slope.
_EDGE = 1e-6


class RidgeCritic:
    practice_batches = 0

    def __init__(self, data: Sequence[Array], members: Sequence[Settings], rngs: Rngs) -> None:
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
        self._blocks = ridge_blocks(data, members, rngs, self._axes)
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
        followed.lerp_(self._blocks.median(fan, self._slopes(followed - generated), rate), rate)

        slopes = self._slopes(followed - generated).gather(2, ramp)
        if self._settings.bounded:
            # Zero beyond the ramps, in one pass where a mask takes four slow ones.
            slopes = torch.ops.aten.hardtanh_backward.default(slopes, height, -_EDGE, 1 + _EDGE)
        return torch.matmul(self._directions[fan].mT, slopes)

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
