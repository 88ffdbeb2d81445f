"""W1 between histograms in the plane, as the cheapest flow from one to the other.

Beckmann's form of the problem is min ∫|v| subject to div v = μ - ν. Douglas-Rachford splitting
alternates between shrinking v and restoring the constraint, which is one Poisson solve by cosine
transforms. The number of rounds does not grow with the grid. Lengths here are in cells.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from simulations.compiled import compiled
from simulations.validation import Array

Field = NDArray[np.float32]

_GAP = 2e-3
_SLOPE_EXCESS = 0.1
_RELAXATION = 1.8
_CHECK_EVERY = 5
_MAX_ROUNDS = 5000


class NoConvergenceError(ArithmeticError):
    pass


@dataclass(frozen=True)
class Flow:
    """`flux[axis, i, j]` crosses the lower face of cell (i, j); `potential` is at cell centres."""

    flux: Field
    potential: Field

    @property
    def cost(self) -> float:
        return _total_length(self.flux[0], self.flux[1])

    def cost_upper_bound(self) -> float:
        """At least the W1 between the histograms, each cell's mass spread evenly over it.

        Interpolating the flux linearly across cells gives a true flow between them. Its length is
        convex, so within a cell its mean is at most its mean over the four corners.
        """
        across, along = self.flux
        faces = (across, np.roll(across, -1, axis=0)), (along, np.roll(along, -1, axis=1))
        return sum(_total_length(x, y) for x in faces[0] for y in faces[1]) / 4

    def steepest_slope(self) -> float:
        """The Lipschitz constant of the potential when interpolated bilinearly."""
        across, along = np.abs(_gradient(self.potential))
        across = np.maximum(across, np.roll(across, 1, axis=1))
        along = np.maximum(along, np.roll(along, 1, axis=0))
        return float(np.sqrt((across**2 + along**2).max()))


def cheapest_flow(surplus: Array) -> Flow:
    """The flow that evens out `surplus`, a difference of two histograms of equal mass."""
    source = surplus.astype(np.float32)
    poisson = _Poisson(source.shape)
    state = _gradient(poisson.solve(source))
    step = np.float32(2 * _total_length(state[0], state[1]) / source.size)
    if step == 0:
        return Flow(state, np.zeros_like(source))
    for round_ in range(1, _MAX_ROUNDS + 1):
        potential = poisson.solve(_imbalance(source, state))
        correction = _gradient(potential)
        if round_ % _CHECK_EVERY == 0:
            flow = Flow(state + correction, potential / step)
            dual = float((flow.potential * surplus).sum())
            slope = np.sqrt((correction[0] ** 2 + correction[1] ** 2).max()) / step
            if abs(flow.cost - dual) <= _GAP * dual and slope <= 1 + _SLOPE_EXCESS:
                return flow
        _shrink(state.reshape(2, -1), correction.reshape(2, -1), step)
    raise NoConvergenceError(f"the flow solver did not converge in {_MAX_ROUNDS} rounds")


def potential_flow_cost(surplus: Array) -> float:
    """The cost of the least-squares flow: a quick upper estimate of the cheapest one's."""
    flux = _gradient(_Poisson(surplus.shape).solve(surplus.astype(np.float32)))
    return _total_length(flux[0], flux[1])


class _Poisson:
    """Inverts the five-point Laplacian with no flow through the boundary."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        rows, columns = (4 * np.sin(np.pi / 2 * np.arange(size) / size) ** 2 for size in shape)
        eigenvalues = rows[:, None] + columns
        eigenvalues[0, 0] = np.inf
        self._inverse = (1 / eigenvalues).astype(np.float32)

    def solve(self, source: Field) -> Field:
        spectrum = fft.dctn(source)
        spectrum *= self._inverse
        return np.asarray(fft.idctn(spectrum, overwrite_x=True))


def _gradient(potential: Field) -> Field:
    gradient = np.zeros((2, *potential.shape), dtype=np.float32)
    np.subtract(potential[1:], potential[:-1], out=gradient[0, 1:])
    np.subtract(potential[:, 1:], potential[:, :-1], out=gradient[1, :, 1:])
    return gradient


def _imbalance(source: Field, flux: Field) -> Field:
    """What is left in each cell after the flux."""
    left: Field = source - flux[0]
    left -= flux[1]
    left[:-1] += flux[0, 1:]
    left[:, :-1] += flux[1, :, 1:]
    return left


@compiled
def _shrink(state: Field, correction: Field, step: np.float32) -> None:
    """Reflect the state in the constraint, shorten that by `step`, and move the state on."""
    across, along, relaxation = state[0], state[1], np.float32(_RELAXATION)
    for cell in range(len(across)):
        first, second = across[cell] + correction[0, cell], along[cell] + correction[1, cell]
        x, y = first + correction[0, cell], second + correction[1, cell]
        kept = np.float32(1) - step / max(np.sqrt(x * x + y * y), step)
        across[cell] += relaxation * (kept * x - first)
        along[cell] += relaxation * (kept * y - second)


def _total_length(x: Field, y: Field) -> float:
    return float(np.sqrt(x * x + y * y).sum(dtype=np.float64))
