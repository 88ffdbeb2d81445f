"""The ridge critic's features: along each direction, 64 ramps ReLU(t - m) - ReLU(t - m - 1)."""

import numpy as np
import torch
from scipy import special
from torch import Tensor

from simulations.data.sobol import sobol_points
from simulations.estimators.momgan.planning.frame import EDGE_SCORE
from simulations.validation import Array

RAMPS = 64
_MOST_PER_STEP = 64
_SPREAD_ROWS = 1024


def locate(points: Tensor, axes: Tensor) -> tuple[Tensor, Tensor]:
    """The ramp that each point is on, along each axis, and how far up it. End ramps run on."""
    position = torch.matmul(axes, points).add_(RAMPS / 2)
    # One diverged replica must not stop the others with an index out of range.
    ramp = position.clamp(0, RAMPS - 1).nan_to_num_().floor_()
    return ramp.long(), position.sub_(ramp)


def ramp_sums(ramp: Tensor, height: Tensor, bounded: bool) -> Tensor:
    """Each ramp summed over the points: 1 for a point beyond it, its height for one on it."""
    counts, heights = height.new_zeros(2, *ramp.shape[:2], RAMPS).unbind()
    counts.scatter_add_(2, ramp, height.new_ones(1).expand_as(height))
    heights.scatter_add_(2, ramp, height.clamp(0, 1) if bounded else height)
    return heights.sub_(counts.cumsum(2)).add_(ramp.shape[2]).flatten(1)


def weighted_ramp_means(ramp: Tensor, height: Tensor, weights: Tensor) -> Tensor:
    """Like `ramp_sums`, for points with `weights` (replicas, points) that add up to 1."""
    masses, heights = height.new_zeros(2, *ramp.shape[:2], RAMPS).unbind()
    masses.scatter_add_(2, ramp, weights[:, None].expand_as(height))
    heights.scatter_add_(2, ramp, height * weights[:, None])
    return heights.sub_(masses.cumsum(2)).add_(1).flatten(1)


def direction_fans(p: int, directions: int) -> Array:
    """Unit vectors (fans, directions per step, p), rounded up to whole fans. Steps take turns."""
    if p == 1:
        return np.ones((1, 1, 1))
    per_step = min(directions, 8 * (p - 1), _MOST_PER_STEP)
    fans = -(-directions // per_step)
    if p == 2:
        angles = np.pi * np.arange(fans * per_step).reshape(per_step, fans).T / (fans * per_step)
        return np.stack([np.cos(angles), np.sin(angles)], axis=2)
    return _unit(special.ndtri(sobol_points(fans * per_step, p)).reshape(fans, per_step, p))


def fans_for_box(p: int, directions: int) -> tuple[Array, Array]:
    """The directions, and the same as axes along which the ramps span [-1, 1]^p."""
    fans = direction_fans(p, directions)
    return fans, fans * (RAMPS / 2) / np.abs(fans).sum(axis=2, keepdims=True)


def fans_for_scores(
    points: Array, directions: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The directions, and the same as axes along which the ramps span the normal scores `points`.

    In many dimensions a random projection looks Gaussian whatever the data. So some directions
    join two rows, which crosses clusters, and some see only a column or two.
    """
    n, p = points.shape
    fans = direction_fans(p, directions)
    rows = points[rng.choice(n, min(n, _SPREAD_ROWS), replace=False)].clip(-1, 1)
    if p > 2:
        flat = fans.reshape(-1, p)
        joining, sparse = flat[0::2], flat[1::4]
        pairs = rng.integers(len(rows), size=(2, len(joining)))
        joining[:] = 1e-6 * joining + rows[pairs[0]] - rows[pairs[1]]
        kept = rng.random(sparse.shape).argsort(axis=1) < rng.integers(1, 3, (len(sparse), 1))
        sparse *= kept
        fans = _unit(fans)
    spreads = np.quantile(np.abs(fans @ rows.T), 0.75, axis=2, keepdims=True) / special.ndtri(0.875)
    return fans, fans * (RAMPS / 2) / (EDGE_SCORE * spreads).clip(0.1)


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
