"""The generator of the proof of Proposition 3.2, step 3, built explicitly.

A staircase that rests on each point for an equal share of [0, 1], and climbs steeply between them,
has nearly the sample's law. Each pair of hidden layers makes many of its steps. The first cuts the
line into stretches. In the second, a unit is linear on each stretch, rising and falling in turn,
and so crosses zero once in every stretch; two such units make one step of one coordinate in each.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from bounds import Setting, network_constants, smallest_networks
from bounds.weights import NetworkConstants
from simulations.data.sobol import sobol_points
from simulations.estimators.momgan.training.batches import in_spatial_order
from simulations.nn.networks import Layer
from simulations.validation import (
    Array,
    Seed,
    as_finite,
    as_points,
    check_memory,
    positive_number,
    random_generator,
    whole_number,
)

_CHUNK = 4096


@dataclass(frozen=True, eq=False)
class ProofGenerator:
    """A ReLU network that maps a uniform latent on [0, 1] to nearly a sample's law.

    `proof_generator` builds one. Call it with k latents to get an array (k, p) of points.

    Attributes
    ----------
    layers : list of tuple
        The weights and the biases of each layer, from the input on.
    error : float
        A bound on W1 between its law and the sample, with an allowance for the measured rounding.
    lipschitz : float
        Its Lipschitz constant.
    width, depth : int
        The number of units in its widest hidden layer, and the number of hidden layers.
    radius : float
        The r of assumption A.3: the Frobenius norm of all weights and biases.
    spectral_bound : float
        The M of assumption A.3: the largest singular value of any layer.
    least_spectral_bound : float
        No ReLU network of this depth can compute the same function with a smaller M.
    """

    layers: list[Layer]
    error: float
    lipschitz: float

    @cached_property
    def _constants(self) -> NetworkConstants:
        return network_constants(self.layers)

    @property
    def width(self) -> int:
        return self._constants.width

    @property
    def depth(self) -> int:
        """The number of hidden layers."""
        return self._constants.depth

    @property
    def radius(self) -> float:
        """r of A.3: the Frobenius norm of all weights and biases."""
        return self._constants.r

    @property
    def spectral_bound(self) -> float:
        """M of A.3: the largest spectral norm of a layer."""
        return self._constants.M

    @property
    def least_spectral_bound(self) -> float:
        """The M that any network of this depth needs to compute the same function."""
        return float(self.lipschitz ** (1 / len(self.layers)))

    def __call__(self, latents: ArrayLike) -> Array:
        column = as_finite("latents", latents).reshape(-1, 1)
        parts = np.split(column, range(_CHUNK, len(column), _CHUNK))
        return np.concatenate([_forward(self.layers, part) for part in parts])

    def sample(self, n_samples: int = 1, random_state: Seed = None) -> Array:
        """Draw independent points from the network's law.

        Parameters
        ----------
        n_samples : int, default 1
            The number of points.
        random_state : int or numpy.random.Generator, optional
            The source of randomness. By default each call differs.

        Returns
        -------
        ndarray of shape (n_samples, p)
            A point in each row.
        """
        return self(random_generator(random_state).random(whole_number("n_samples", n_samples)))

    def sobol(self, n_samples: int, random_state: Seed = 0) -> Array:
        """Give points that follow the network's law more evenly than independent ones do.

        Parameters
        ----------
        n_samples : int
            The number of points.
        random_state : int or numpy.random.Generator, default 0
            Seeds the scrambling of the Sobol latents.

        Returns
        -------
        ndarray of shape (n_samples, p)
            A point in each row.
        """
        return self(sobol_points(n_samples, 1, random_state))


def proof_generator(
    X: ArrayLike, error: float, depth: int = 2, width: int | None = None
) -> ProofGenerator:
    """Build a network whose law is close to a sample, as the proof of Proposition 3.2 requires.

    The network rests on each point for an equal share of its latent's range, and climbs steeply
    between points. The size that the paper's condition (3.1) asks for is enough. But the weights
    grow without limit as the error falls, which assumption A.3 forbids.

    Parameters
    ----------
    X : array_like of shape (n, p)
        The sample.
    error : float
        The largest W1 distance allowed between the network's law and the sample.
    depth : int, default 2
        The most hidden layers allowed, L_G, at least 2.
    width : int, optional
        The largest width allowed, N_G. The default is the least that meets (3.1).

    Returns
    -------
    ProofGenerator
        The network, with its error and its norms.

    Raises
    ------
    ArithmeticError
        If the error needs weights so large that rounding would exceed it.

    Examples
    --------
    >>> generator = proof_generator([[0.0], [1.0]], error=0.001)
    >>> generator([0.25, 0.75]).round(9).ravel().tolist(), generator.lipschitz
    ([0.0, 1.0], 500.0)
    """
    points, error = in_spatial_order(as_points("X", X)), positive_number("error", error)
    (n, p), depth = points.shape, whole_number("depth", depth, least=2)
    least = smallest_networks(Setting(n=n, p=p, n_o=0, L_G=depth, C_p=1))["N_G"]
    width = least if width is None else whole_number("width", width)
    if width < least:
        raise ValueError(
            f"(3.1) asks for a width of {least} for {n} points in dimension {p} at depth {depth}, "
            f"got {width}"
        )
    units = min(width - p - 1, 2 * p * n)
    check_memory(
        f"a network of width {width} for {n} points",
        64 * (units**2 + 8 * p * n) + 8 * _CHUNK * units,
    )
    lengths = _lengths(np.diff(points, axis=0))
    # A climb of duration δ and length l misplaces l δ / 4. Half the error is left for rounding.
    climb = min(2 * error / max(lengths.sum(), 1e-300), 1 / (4 * n))
    layers = _build(points, climb, stretches=units // 2, steps=units // (2 * p))
    probes = (np.arange(n)[:, None] + [0.25, 0.5, 0.75]).ravel() / n
    generator = ProofGenerator(layers, error, float(lengths.max(initial=0) / climb))
    rounding = 2 * _lengths(generator(probes) - points.repeat(3, axis=0)).mean()
    if not rounding <= error / 2:
        raise ArithmeticError(
            f"an error of {error:g} needs weights so large that rounding loses {rounding:.1g}"
        )
    return ProofGenerator(layers, float(lengths.sum() * climb / 4 + rounding), generator.lipschitz)


def _lengths(rows: Array) -> Array:
    return np.asarray(np.hypot.reduce(np.abs(rows), axis=1))


def _forward(layers: list[Layer], values: Array) -> Array:
    for weights, biases in layers[:-1]:
        values = np.maximum(values @ weights.T + biases, 0)
    return values @ layers[-1][0].T + layers[-1][1]


def _build(points: Array, climb: float, stretches: int, steps: int) -> list[Layer]:
    """Every hidden layer starts with the latent and the staircase so far, lifted to be positive."""
    n, p = points.shape
    jumps, per_pair = np.diff(points, axis=0), stretches * steps
    lift = (steps + 1) * np.ptp(points, axis=0)
    # Maps the last layer's units to the latent and the lifted staircase.
    reading, offset = np.eye(p + 1, 1), np.concatenate([[0], lift])
    layers: list[Layer] = []
    for first in range(0, max(n - 1, 1), per_pair):
        own = jumps[first : first + per_pair]
        own = np.pad(own, ((0, -len(own) % steps or steps * (not len(own))), (0, 0)))
        knots, values = _zigzags(own.reshape(-1, steps, p), first, n, climb)
        layers.append(
            (np.vstack([reading, reading[[0] * len(knots)]]), np.concatenate([offset, -knots]))
        )
        slopes = np.diff(values, axis=0) / np.diff(knots)[:, None]
        kinks = np.diff(slopes, axis=0, prepend=0, append=0)
        weights = np.hstack([np.eye(1 + values.shape[1], p + 1), np.pad(kinks.T, ((1, 0), (0, 0)))])
        layers.append((weights, np.concatenate([[0], values[0]])))
        sums = np.pad(np.tile(np.eye(p), steps), ((1, 0), (0, 0)))
        reading, offset = np.hstack([np.eye(p + 1), sums, -sums]), np.zeros(p + 1)
    return [*layers, (reading[1:], points[0] - lift)]


def _zigzags(jumps: Array, first: int, n: int, climb: float) -> tuple[Array, Array]:
    """The ends of the stretches, and there the inputs of the second layer's units.

    `jumps` is (stretches, steps, p). The inputs are a correction to the staircase, then the units
    that are added to it, then those that are taken from it.
    """
    stretches, steps, _ = jumps.shape
    times = (first + 1 + np.arange(stretches * steps).reshape(stretches, 1, steps, 1)) / n
    knots = np.concatenate([times[:, :, :1] - 1 / (3 * n), times[:, :, -1:] + 1 / (3 * n)], axis=1)
    rising = (-1.0) ** np.arange(stretches)[:, None, None, None]
    signed = rising * jumps[:, None]
    middle = np.abs(signed) * rising * (knots - times) / climb
    added, taken = middle + signed / 2, middle - signed / 2
    made = (np.maximum(added, 0) - np.maximum(taken, 0)).sum(axis=2)
    reached = np.cumsum(jumps.sum(axis=1), axis=0)
    wanted = np.stack([reached - jumps.sum(axis=1), reached], axis=1)
    parts = [part.reshape(2 * stretches, -1) for part in (wanted - made, added, taken)]
    return knots.ravel(), np.hstack(parts)
