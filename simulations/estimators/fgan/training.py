"""Plays a stack of f-GAN games, each until its generator has settled."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from simulations.devices import one_torch_thread, repeatable
from simulations.estimators.fgan.discriminators import discriminators_for
from simulations.estimators.fgan.game import ROUND_STEPS, Game
from simulations.estimators.huber.settling import (
    FEWEST_ROUNDS,
    ConvergenceError,
    drift_tolerance,
    last_quarters,
    scatter_drift,
)
from simulations.validation import Array, draw_seed

_WARM_UP_STEPS = 100
_RECORDED_EVERY = 5
_LONGEST_MOVE = 10.0
_MOST_DRAWN_AT_ONCE = 2**17
# Under Huber's model, with ε < 1/2, at least half of a right generator's mass is in the data.
_LEAST_OVERLAP = 0.1


@dataclass(frozen=True)
class Settled:
    """A fit in the coordinates of its start."""

    location: Array
    covariance: Array
    steps: int
    objective: float


class _Generators:
    """Each is kept as the map y = Wx - m that takes it to N(0, I), and moves in those coordinates.

    That is the natural gradient, so the pace does not depend on the data's conditioning.
    """

    def __init__(self, game: Game, replicas: int) -> None:
        self._game = game
        identity = torch.eye(game.p, dtype=torch.float32, device=game.device)
        self._whitening = identity.repeat(replicas, 1, 1)
        self._offset = self._whitening.new_zeros(replicas, game.p, 1)

    def standardise(self, rows: Tensor) -> Tensor:
        if self._game.fits_scatter:
            return torch.baddbmm(self._offset.mT, rows, self._whitening.mT, beta=-1)
        return rows - self._offset.mT

    def descend(self, gradient: Tensor, latents: Tensor, rate: float) -> None:
        if self._game.fits_location:
            self._offset.sub_(_limited(gradient.sum(2, keepdim=True)), alpha=rate)
        if self._game.fits_scatter:
            stretch = _limited(torch.bmm(gradient, latents))
            stretch = (stretch + stretch.mT).mul_(rate / 4)
            self._whitening = torch.baddbmm(self._whitening, stretch, self._whitening)
            self._offset = torch.baddbmm(self._offset, stretch, self._offset)

    def natural_parameters(self) -> Tensor:
        """The precision, and in a last column the precision times the mean.

        They are on the CPU, as they need float64, which Apple's GPUs lack.
        """
        joined = torch.cat([self._whitening, self._offset], dim=2).cpu().double()
        return torch.bmm(joined[..., :-1].mT, joined) if self._game.fits_scatter else joined


def _limited(move: Tensor) -> Tensor:
    length: Tensor = torch.linalg.matrix_norm(move, keepdim=True)
    return move / (length / _LONGEST_MOVE).clamp_min_(1)


def play(
    game: Game, data: Sequence[Array], seeds: Sequence[int]
) -> list[Settled | ConvergenceError]:
    """One game for each data set (n, p), in coordinates where its generator starts as N(0, I)."""
    rngs = [np.random.default_rng(seed) for seed in seeds]
    outcomes: dict[int, Settled | ConvergenceError] = {}
    histories: list[list[Array]] = [[] for _ in data]
    with one_torch_thread(), repeatable(game.device), torch.inference_mode():
        for count, (parameters, objectives, overlaps) in enumerate(_rounds(game, data, rngs), 1):
            is_last = (count + 1) * ROUND_STEPS > game.max_steps
            for slot in set(range(len(data))) - outcomes.keys():
                histories[slot].append(parameters[slot])
                outcome = _judge(game, histories[slot], objectives[slot], overlaps[slot], is_last)
                if outcome:
                    outcomes[slot] = outcome
            if len(outcomes) == len(data):
                break
    return [outcomes[slot] for slot in range(len(data))]


def _rounds(
    game: Game, data: Sequence[Array], rngs: Sequence[np.random.Generator]
) -> Iterator[tuple[Array, Array, Array]]:
    """Each round's mean natural parameters, objective, and mass shared by the data and the fit."""
    discriminator, generators = discriminators_for(game, data, rngs), _Generators(game, len(data))
    batches = zip(_real_batches(game, data, rngs), _latent_batches(game, rngs), strict=True)
    total = torch.zeros_like(generators.natural_parameters())
    for step, (rows, half) in enumerate(batches, 1):
        points = torch.cat([generators.standardise(rows), half, -half], dim=1)
        logits, gradient = discriminator.respond(points.mT)
        rate = game.learning_rate * min(step / _WARM_UP_STEPS, 1)
        generators.descend(gradient, points[:, game.real_batch :], rate)
        if step % _RECORDED_EVERY == 0:
            total += generators.natural_parameters()
        if step % ROUND_STEPS == 0:
            objective = game.objective(logits)
            overlap = discriminator.overlap(logits)
            mean = total * (_RECORDED_EVERY / ROUND_STEPS)
            yield mean.numpy(), objective.cpu().numpy(), overlap.cpu().numpy()
            total.zero_()


def _real_batches(
    game: Game, data: Sequence[Array], rngs: Sequence[np.random.Generator]
) -> Iterator[Tensor]:
    """Passes through each data set in fresh orders. What is left of one pass opens the next."""
    rows = torch.as_tensor(np.concatenate(data, dtype=np.float32), device=game.device)
    shape = len(data), game.real_batch, game.p
    while game.real_batch == game.n:
        yield rows.view(shape)
    queue = np.empty((len(data), 0), np.int64)
    while True:
        orders = [slot * game.n + rng.permutation(game.n) for slot, rng in enumerate(rngs)]
        queue = np.hstack([queue, orders])
        while queue.shape[1] >= game.real_batch:
            chosen, queue = queue[:, : game.real_batch].ravel(), queue[:, game.real_batch :]
            yield rows.index_select(0, torch.as_tensor(chosen, device=game.device)).view(shape)


def _latent_batches(game: Game, rngs: Sequence[np.random.Generator]) -> Iterator[Tensor]:
    """Half batches. Their mirror images complete them, and cancel the noise of odd functions."""
    sources = [torch.Generator().manual_seed(draw_seed(rng)) for rng in rngs]
    half = game.batch_size // 2
    shape = max(_MOST_DRAWN_AT_ONCE // (half * game.p), 1), half, game.p
    while True:
        drawn = torch.empty(len(rngs), *shape, dtype=torch.float32)
        for own, source in zip(drawn, sources, strict=True):
            own.normal_(generator=source)
        yield from drawn.to(game.device).unbind(1)


def _judge(
    game: Game, history: list[Array], objective: float, overlap: float, is_last: bool
) -> Settled | ConvergenceError | None:
    """None while the game should go on."""
    steps = len(history) * ROUND_STEPS
    if not np.isfinite(history[-1]).all() or np.linalg.cond(history[-1][:, :-1]) > 1e12:
        return ConvergenceError(f"the fit blew up or collapsed within {steps} steps")
    if len(history) < FEWEST_ROUNDS:
        return None
    earlier, later = last_quarters(history)
    (first, first_scatter), (second, second_scatter) = _moments(earlier), _moments(later)
    drift = max(
        math.sqrt((first - second) @ later[:, :-1] @ (first - second)),
        scatter_drift(first_scatter, second_scatter),
    )
    tolerance = drift_tolerance(game.p, game.n) * game.pace
    if drift <= tolerance and overlap >= _LEAST_OVERLAP:
        return Settled(*_moments((earlier + later) / 2), steps, float(objective))
    if drift <= tolerance:
        model = (
            "Gaussian" if game.fits_scatter else "Gaussian with covariance I (scatter='identity')"
        )
        return ConvergenceError(
            f"the fit stalled with only {overlap:.0%} of its mass among the data, whose bulk is "
            f"too far from {model}, or from the start"
        )
    if is_last:
        return ConvergenceError(
            f"after {steps} steps the fit still moves by {drift:.3g} standard deviations, and "
            f"{tolerance:.3g} is allowed; raise max_steps, or look for discrete or nearly "
            "collinear columns, on which a Gaussian collapses"
        )
    return None


def _moments(natural: Array) -> tuple[Array, Array]:
    covariance = np.asarray(np.linalg.inv(natural[:, :-1]), np.float64)
    return covariance @ natural[:, -1], covariance
