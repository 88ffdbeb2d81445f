"""Applies an aggregator for any trainer: the one place where block scores become weights."""

import copy
import itertools
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import torch
from torch import Tensor

from simulations.devices import seeded_torch

_CHECKED_EVERY = 50
_TOLERANCE = 1e-3


class Aggregator(Protocol):
    """A function from the critic's block means (..., K) to the blocks' weights (..., K).

    The weights are not negative, and add up to 1 along the last axis. The critic then learns from
    each block in proportion to its weight. The leading axes hold independent fits.

    It may have `withstands(K)`, the number of spoilt blocks that it resists, so that too small a K
    is refused. One that weights a single block may have `choose(scores)`, which gives its index and
    saves the work on the others.
    """

    def __call__(self, scores: Tensor, /) -> Tensor: ...


def chooses_one(aggregator: Aggregator) -> bool:
    return own_method(aggregator, "choose") is not None


def own_method(aggregator: Aggregator, name: str) -> Any:
    """An inherited method speaks for the parent's weights, not for those of a new `__call__`."""
    for owner in aggregator, *type(aggregator).__mro__:
        defined = getattr(owner, "__dict__", {})
        if name in defined or "__call__" in defined:
            return getattr(aggregator, name) if name in defined else None
    return None


class Weigher:
    """For replicas with these numbers of blocks, which may differ only if it `chooses_one`."""

    def __init__(self, aggregator: Aggregator, blocks: Sequence[int]) -> None:
        # An aggregator with a memory starts each fit afresh.
        self._aggregator: Any = copy.deepcopy(aggregator)
        self.most, self.chooses_one = max(blocks), chooses_one(aggregator)
        runs = [(count, len(list(run))) for count, run in itertools.groupby(blocks)]
        self._blocks, self._replicas = zip(*runs, strict=True)
        self._calls = 0

    def choose(self, scores: Tensor) -> Tensor:
        """`scores` (replicas, most blocks) may hold anything past a replica's own blocks."""
        choose: Callable[[Tensor], Tensor] = self._aggregator.choose
        if len(self._blocks) == 1:
            return choose(scores)
        runs = zip(torch.split(scores, list(self._replicas)), self._blocks, strict=True)
        return torch.cat([choose(run.narrow(1, 0, count)) for run, count in runs])

    def weights(self, scores: Tensor) -> Tensor:
        """Of the same shape as the scores."""
        weights = self._aggregator(scores)
        if self._calls % _CHECKED_EVERY == 0:
            _check_weights(weights, scores)
        self._calls += 1
        return torch.as_tensor(weights).detach().to(scores)


def rehearse(aggregator: Aggregator, blocks: int) -> Tensor:
    """Refuse a faulty aggregator before any training. Gives its weights for some fixed scores."""
    source = torch.Generator().manual_seed(0)
    scores = torch.randn(4, blocks, generator=source, dtype=torch.float32)
    scores[1:] = scores[1:] ** 3 + 5 * torch.arange(3)[:, None]

    def weighed(scores: Tensor) -> Tensor:
        with seeded_torch(0, scores.device):
            return Weigher(aggregator, [blocks]).weights(scores.clone())

    weights = weighed(scores)
    weighed(0 * scores)
    if not torch.allclose(weighed(torch.cat([scores[:1], 1 - 9 * scores[1:]]))[0], weights[0]):
        raise ValueError(
            "an aggregator must weight each fit's scores by themselves, but those of one changed "
            "with the others'; work along the last axis, as in `scores.median(-1, keepdim=True)`"
        )
    return weights


def _check_weights(weights: object, scores: Tensor) -> None:
    if not isinstance(weights, Tensor) or weights.shape != scores.shape:
        got = f"shape {tuple(weights.shape)}" if isinstance(weights, Tensor) else repr(weights)[:60]
        raise ValueError(
            f"an aggregator must give a tensor of weights, one for each score: for scores of shape "
            f"{tuple(scores.shape)} it gave {got}"
        )
    # A fit that has diverged is reported as that.
    sound = weights.detach().float()[scores.abs().amax(-1) < 1e30]
    totals = sound.sum(-1)
    if len(sound) and not ((sound >= 0).all() and ((totals - 1).abs() < _TOLERANCE).all()):
        ties = ", when all the scores were equal" if (scores == scores[..., :1]).all() else ""
        raise ValueError(
            "an aggregator's weights must not be negative, and must add up to 1 along the last "
            f"axis; got sums from {totals.min():.4g} to {totals.max():.4g} and a least weight of "
            f"{sound.min():.4g}{ties}"
        )
