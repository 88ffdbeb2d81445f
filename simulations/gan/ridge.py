"""The ridge critic: one hidden ReLU layer with frozen kinks, of which only the slopes are learnt.

Each direction is cut into ramps, ReLU(t - m) - ReLU(t - m - 1). Under a quadratic penalty
½ sᵀA⁻¹s, the best slopes against a block are s = A(f - G), with f and G the mean ramps of the block
and of the generator. So the critic is kept as s = A(r - G): G is recomputed at each step, so that
the critic never lags the generator, and r follows the median block.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import fft, special
from torch import Tensor

from simulations.data.sobol import sobol_points
from simulations.gan.draws import Rngs, as_batch, block_order, stream
from simulations.gan.median import median_block
from simulations.gan.settings import Settings
from simulations.validation import Array

RAMPS = 64
_TOP_GAIN_FREQUENCY = 16
_GROUPS = 192


class RidgeCritic:
    practice_batches = 0

    def __init__(self, data: Sequence[Array], settings: Settings, rngs: Rngs) -> None:
        device = torch.device(settings.device)
        n, p = data[0].shape
        self._settings = settings
        fans = direction_fans(p, settings.directions)
        self._directions = torch.as_tensor(fans, dtype=torch.float32, device=device)
        self._axes = self._directions * (RAMPS / 2) / self._directions.abs().sum(2, keepdim=True)
        self._gain = torch.as_tensor(_gain_matrix(), dtype=torch.float32, device=device)

        # Reshuffling deals small groups of points into blocks, so that no step costs O(n).
        blocks = settings.blocks
        reshuffled = settings.partition == "reshuffled" and blocks > 1
        groups = min(n, blocks * max(3, _GROUPS // blocks)) if reshuffled else blocks
        used = n if reshuffled else n - n % blocks
        ordered = [
            points[block_order(n, settings.partition, rng)[:used]]
            for points, rng in zip(data, rngs, strict=True)
        ]
        self._tables = [
            torch.cat(
                [self._group_table(points, axes, groups) for points in as_batch(ordered, device)]
            )
            for axes in self._axes
        ]

        def deal(rng: np.random.Generator, count: int) -> NDArray[Any]:
            order = np.tile(np.arange(groups), (count, 1))
            order = rng.permuted(order, axis=1) if reshuffled else order
            return order[:, : groups - groups % blocks].reshape(count, blocks, -1)

        self._deals = stream(rngs, deal, device)
        self._replicas = torch.arange(len(data), device=device)
        self._first_group = groups * self._replicas[:, None, None]
        self._followed: dict[int, Tensor] = {}
        self._step = 0
        # Too short a step lets r settle on a few central blocks. Fixed blocks, and a single
        # direction, stir it least.
        self._follow_rate = 0.25 if settings.partition != "reshuffled" else 0.2 if p == 1 else 0.1

    def respond(self, practice: Sequence[Tensor], fake: Tensor, pace: float) -> Tensor:
        visit, fan = divmod(self._step, len(self._axes))
        self._step += 1
        ramp, height = _locate(fake, self._axes[fan])
        generated = self._ramp_sums(ramp, height).div_(fake.shape[2])
        if not visit:
            self._followed[fan] = generated.clone()
        followed = self._followed[fan]
        rate = max(self._follow_rate, 2 / (visit + 2))
        followed.lerp_(self._median_block(fan, self._slopes(followed - generated), rate), rate)

        slopes = self._slopes(followed - generated).gather(2, ramp)
        if self._settings.bounded:
            slopes *= (height >= 0) & (height <= 1)
        return torch.matmul(self._directions[fan].mT, slopes)

    def _median_block(self, fan: int, slopes: Tensor, rate: float) -> Tensor:
        """The mean ramps of the block on which the critic's mean is the median."""
        members = (next(self._deals) + self._first_group).flatten(0, 1)
        sums = torch.nn.functional.embedding_bag(members, self._tables[fan], mode="sum")
        sums = sums.view(len(slopes), self._settings.blocks, -1)
        ramps, overshoot, size = sums[..., :-2], sums[..., -2], sums[..., -1]
        scores = (ramps * slopes.flatten(1)[:, None]).sum(2).div_(size)
        if not self._settings.bounded:
            # A step towards a block with far points steepens the end ramps, and so raises that
            # block's own score. Counting the rise now keeps it from passing for the median
            # whenever those slopes cross zero.
            scores += rate * (overshoot / size).square()
        chosen = sums[self._replicas, median_block(scores)]
        return chosen[:, :-2] / chosen[:, -1:]

    def _slopes(self, gap: Tensor) -> Tensor:
        return (gap.view(len(gap), -1, RAMPS) @ self._gain).clamp_(-1, 1)

    def _ramp_sums(self, ramp: Tensor, height: Tensor) -> Tensor:
        """Each ramp summed over the points: 1 for a point beyond it, its height for one on it."""
        counts, heights = height.new_zeros(2, *ramp.shape[:2], RAMPS).unbind()
        counts.scatter_add_(2, ramp, height.new_ones(1).expand_as(height))
        heights.scatter_add_(2, ramp, height.clamp(0, 1) if self._settings.bounded else height)
        return heights.sub_(counts.cumsum(2)).add_(ramp.shape[2]).flatten(1)

    def _group_table(self, points: Tensor, axes: Tensor, groups: int) -> Tensor:
        """A row per run of points: its ramp sums, its total reach beyond the frame, its size."""
        size, larger = divmod(points.shape[1], groups)
        split = larger * (size + 1)
        rows = []
        for part, count in (points[:, :split], larger), (points[:, split:], groups - larger):
            if count:
                runs = part.reshape(len(part), count, -1).transpose(0, 1)
                overshoot = (runs.abs() - 1).relu_().sum((1, 2))[:, None] * (RAMPS / 2)
                sizes = torch.full_like(overshoot, runs.shape[2])
                rows.append(torch.cat([self._ramp_sums(*_locate(runs, axes)), overshoot, sizes], 1))
        return torch.cat(rows)


def direction_fans(p: int, directions: int) -> Array:
    """Unit vectors (fans, directions per step, p), rounded up to whole fans. Steps take turns."""
    if p == 1:
        return np.ones((1, 1, 1))
    per_step = min(directions, 8 * (p - 1))
    fans = -(-directions // per_step)
    if p == 2:
        angles = np.pi * np.arange(fans * per_step).reshape(per_step, fans).T / (fans * per_step)
        return np.stack([np.cos(angles), np.sin(angles)], axis=2)
    normals = special.ndtri(sobol_points(fans * per_step, p)).reshape(fans, per_step, p)
    return np.asarray(normals / np.linalg.norm(normals, axis=2, keepdims=True))


def _locate(points: Tensor, axes: Tensor) -> tuple[Tensor, Tensor]:
    """The ramp that each point is on, along each axis, and how far up it. End ramps run on."""
    position = torch.matmul(axes, points).add_(RAMPS / 2)
    # One diverged replica must not stop the others with an index out of range.
    ramp = position.clamp(0, RAMPS - 1).nan_to_num_().floor_()
    return ramp.long(), position.sub_(ramp)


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
