"""Stacks of discriminators. They see points in the generator's coordinates, where it is N(0, I).

Batches have shape (replicas, p, points), with the generated points last.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from scipy import special
from torch import Tensor

from simulations.estimators.fgan.game import Game
from simulations.nn.networks import Layer, StackedNetwork, plain_layers
from simulations.nn.optimisers import Adam
from simulations.validation import Array

_MASS_BEYOND_REACH = 1e-6
_SURELY_REAL = 6.0
_MOST_SEARCHED_ROWS = 50_000
_POWER_STEPS = 6
_RESTART_STEPS = 100


class PlainDiscriminator:
    """A network of the talk, with its norm bounds."""

    def __init__(
        self, game: Game, data: Sequence[Array], rngs: Sequence[np.random.Generator]
    ) -> None:
        self._game = game
        layers = [self._first_layers(rows, rng) for rows, rng in zip(data, rngs, strict=True)]
        self.network = StackedNetwork(layers, torch.device(game.device), game.activations)
        self._optimiser = Adam(self.network, momentum=0.9 if game.is_default else 0.5)
        self._constrain()

    def _first_layers(self, rows: Array, rng: np.random.Generator) -> list[Layer]:
        game = self._game
        layers = plain_layers([game.p, *[game.width] * len(game.activations), 1], rng)
        if game.activations:
            directions = rng.standard_normal((game.width, game.p))
            found = suspicious_directions(rows)[: game.width // 2]
            directions[: len(found)] = found
            directions /= np.linalg.norm(directions, axis=1, keepdims=True)
            layers[0] = directions, rng.normal(0, 0.5, game.width)
        layers[-1] = np.zeros_like(layers[-1][0]), np.zeros(1)
        return layers

    def respond(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """Learn from a batch. Gives its logits, and the gradient at its generated points."""
        game, logits = self._game, self.logits(points)
        real, fake = logits.tensor_split([game.real_batch], dim=2)
        pulls = [
            game.divergence.real_slope(real) / game.real_batch,
            game.divergence.fake_slope(fake) / -game.batch_size,
        ]
        gradient = self.learn(logits, torch.cat(pulls, dim=2))
        return logits, gradient.mul_(fake < 0) if game.one_sided else gradient

    def logits(self, points: Tensor) -> Tensor:
        logits, self._inputs = self.network.forward(points)
        return logits

    def learn(self, logits: Tensor, pulls: Tensor) -> Tensor:
        """Go up Σ pull · logit on the last batch. Gives its gradient at the generated points."""
        deltas = self.network.backward(self._inputs, -pulls)
        self.network.store_gradient(self._inputs, deltas)
        gradient = -self.network.input_gradient([deltas[0][..., self._game.real_batch :]])
        self._penalise()
        self._optimiser.step(self._game.discriminator_learning_rate)
        self._constrain()
        return gradient

    def overlap(self, logits: Tensor) -> Tensor:
        """The share of the data that it does not rank above nearly all generated points."""
        real, fake = logits.tensor_split([self._game.real_batch], dim=2)
        return (real <= fake.quantile(0.95, dim=2, keepdim=True)).float().mean((1, 2))

    def _penalise(self) -> None:
        """The talk's networks have bounds in place of a penalty."""

    def _constrain(self) -> None:
        game, weights = self._game, self.network.weights
        for bias in () if game.intercepts else self.network.biases:
            bias.zero_()
        if game.input_bound:
            lengths = torch.linalg.vector_norm(weights[0], dim=2, keepdim=True)
            weights[0].div_((lengths / game.input_bound).clamp_min_(1))
        for weight in weights[1:-1] if game.hidden_bound else ():
            project_rows(weight, game.hidden_bound or 0)
        if game.output_bound:
            project_rows(weights[-1], game.output_bound)


class DefaultDiscriminator(PlainDiscriminator):
    """A ReLU layer, plus the log ratio of two Gaussians: a·y + (yᵀBy - tr B)/2.

    The layer finds outliers, and the Gaussian terms match the moments of the rest, which makes the
    fit efficient. A row that the generator could not have made is known to be real, and teaches
    nothing.
    """

    def __init__(
        self, game: Game, data: Sequence[Array], rngs: Sequence[np.random.Generator]
    ) -> None:
        super().__init__(game, data, rngs)
        p, replicas = game.p, len(data)
        self._linear = self.network.parameters.new_zeros(replicas, p, 1)
        self._quadratic = self._linear.new_zeros(replicas, p, p * game.fits_scatter)
        # At this rate the noise of a batch adds about 0.05 to the logit's variance at most.
        terms = p + game.fits_scatter * p * (p + 1) / 2
        self._rate = 0.05 * min(1, game.batch_size / (2 * terms))
        # A ridge that damps the circling of the two players critically.
        self._kept = 1 - max(2 * math.sqrt(game.learning_rate * self._rate) - self._rate, 0)
        # Hidden units must earn more than they would by fitting the sample's noise.
        crowding = (p + 2) / game.n
        self._decay = 0.05 * math.sqrt(crowding) + 0.2 * crowding

    def logits(self, points: Tensor) -> Tensor:
        logits = super().logits(points).baddbmm_(self._linear.mT, points)
        self._slopes = self._linear
        if self._game.fits_scatter:
            curved = torch.bmm(points.mT, self._quadratic)
            trace = self._quadratic.diagonal(dim1=1, dim2=2).sum(1)[:, None, None]
            logits.add_(torch.linalg.vecdot(curved, points.mT)[:, None] - trace, alpha=0.5)
            self._slopes = curved.mT[..., self._game.real_batch :] + self._linear
        lengths = torch.linalg.vector_norm(points.mT, dim=2)[:, None]
        self._beyond = lengths > _reach(self._game.p)
        return logits.masked_fill_(self._beyond, 2 * _SURELY_REAL)

    def learn(self, logits: Tensor, pulls: Tensor) -> Tensor:
        game, points = self._game, self._inputs[0]
        real = game.real_batch
        if damping := game.divergence.damping:
            pulls[..., :real].sub_(logits[..., :real], alpha=damping / real)
            pulls[..., real:].sub_(logits[..., real:], alpha=damping / game.batch_size)
        self._beyond[..., :real] |= logits[..., :real] > _SURELY_REAL
        pulls.masked_fill_(self._beyond, 0)
        gradient = super().learn(logits, pulls).addcmul_(self._slopes, pulls[..., real:])
        self._linear.baddbmm_(points, pulls.mT, beta=self._kept, alpha=self._rate)
        if game.fits_scatter:
            self._quadratic.baddbmm_(points * pulls, points.mT, beta=self._kept, alpha=self._rate)
            self._quadratic.diagonal(dim1=1, dim2=2).sub_(pulls.sum(2), alpha=self._rate)
        return gradient

    def overlap(self, logits: Tensor) -> Tensor:
        """The mass that the two laws share, as the logit is their log ratio."""
        return logits[..., self._game.real_batch :].clamp_max(0).exp().mean((1, 2))

    def _penalise(self) -> None:
        self.network.decay_weights(self._decay)


class RivalDiscriminators(PlainDiscriminator):
    """Several networks for each generator, which answers to the one that has lately scored best.

    The total variation has many hills, and one network stays on the first that it climbs.
    """

    def __init__(
        self, game: Game, data: Sequence[Array], rngs: Sequence[np.random.Generator]
    ) -> None:
        each = range(game.rivals)
        self._rngs, self._steps = rngs, 0
        super().__init__(
            game, [rows for rows in data for _ in each], [rng for rng in rngs for _ in each]
        )
        self._scores = self.network.parameters.new_zeros(len(data), game.rivals)
        self._firsts = torch.arange(len(data), device=game.device) * game.rivals

    def respond(self, points: Tensor) -> tuple[Tensor, Tensor]:
        if self._steps % _RESTART_STEPS == 0:
            self._restart(self._scores.argsort(stable=True)[:, : max(self._game.rivals // 4, 1)])
        self._steps += 1
        logits, gradient = super().respond(points.mT.repeat_interleave(self._game.rivals, dim=0).mT)
        self._scores.lerp_(self._game.objective(logits).view_as(self._scores), 0.1)
        leaders = self._firsts + self._scores.argmax(1)
        return logits[leaders], gradient[leaders]

    def _restart(self, worst: Tensor) -> None:
        """Their first units get new directions through the generator's centre."""
        weights, biases = self.network.weights, self.network.biases
        shape = worst.shape[1], *weights[0].shape[1:]
        drawn = np.stack([rng.standard_normal(shape) for rng in self._rngs])
        drawn /= np.linalg.norm(drawn, axis=-1, keepdims=True)
        places = self._firsts[:, None] + worst
        weights[-1][places] = 0
        weights[0][places] = torch.as_tensor(drawn).float().to(weights[0].device)
        for bias in biases:
            bias[places] = 0
        self._constrain()


def discriminators_for(
    game: Game, data: Sequence[Array], rngs: Sequence[np.random.Generator]
) -> PlainDiscriminator:
    if game.is_default:
        return DefaultDiscriminator(game, data, rngs)
    return (RivalDiscriminators if game.rivals > 1 else PlainDiscriminator)(game, data, rngs)


def _reach(p: int) -> float:
    return math.sqrt(special.chdtri(p, _MASS_BEYOND_REACH))


def suspicious_directions(rows: Array) -> Array:
    """Both ways along the direction of most variance, and along three of great skewness.

    In high dimensions a unit that starts at random sees too little of a near cluster to find it.
    """
    p = rows.shape[1]
    rows = rows[:_MOST_SEARCHED_ROWS].astype(np.float32)
    rows = rows[np.einsum("ij,ij->i", rows, rows) < _reach(p) ** 2]
    if len(rows) <= 2 * p:
        return np.empty((0, p))
    rows -= rows.mean(axis=0)
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    whitening = axes / np.sqrt(variances.clip(1e-6))
    rows = rows @ whitening
    lengths = np.einsum("ij,ij->i", rows, rows)
    by_kurtosis = np.linalg.eigh((rows.T * lengths) @ rows).eigenvectors
    skewed = np.column_stack([rows.T @ lengths, by_kurtosis[:, 0], by_kurtosis[:, -1]])
    for _ in range(_POWER_STEPS):
        skewed = rows.T @ (rows @ (skewed / np.linalg.norm(skewed, axis=0).clip(1e-20))) ** 2
    found = np.vstack([axes[:, -1], (whitening @ skewed).T]).astype(np.float64)
    found = found[np.linalg.norm(found, axis=1) > 0]
    return np.stack([found, -found], axis=1).reshape(-1, p)


def project_rows(weights: Tensor, bound: float) -> None:
    """Move each row to the nearest one whose absolute values sum to at most `bound`."""
    sizes = weights.abs()
    excess = sizes.sort(descending=True).values.cumsum(-1) - bound
    counts = torch.arange(1, weights.shape[-1] + 1, device=weights.device)
    threshold = (excess / counts).amax(-1, keepdim=True).clamp_min_(0)
    weights.sign_().mul_((sizes - threshold).clamp_min_(0))
