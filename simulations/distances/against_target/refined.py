"""W1 for p = 1 and 2, refined until the points and the grid are fine beside the error."""

import math
from typing import Any

import numpy as np
from scipy import fft, linalg

from simulations.distances.against_target.flow import NoConvergenceError
from simulations.distances.against_target.plane import MAX_CELLS, GridTransport
from simulations.distances.against_target.sampling import Draws, drawing_method
from simulations.distances.measurement import Measurement
from simulations.distances.transport.point_sets import wasserstein
from simulations.validation import Array, as_points

MAX_POINTS = 2**22
_MIN_POINTS = 2**17
_MIN_CELLS = 32
# At resolution 1, refining stops when an error spans this many cells and this many times the
# sampling noise. If the points run out first, a few times the noise will do.
_CELLS_PER_ERROR = 3
_NOISES_PER_ERROR = {1: 20, 2: 4}
_FEWEST_NOISES_PER_ERROR = 4
_FAR_NOISES_PER_ERROR = 20


def refined_w1(draws: Draws, generator: Any, resolution: float) -> Measurement:
    p, draw = draws.p, drawing_method(generator)
    count, cells = _MIN_POINTS, round(_MIN_CELLS * resolution)
    points = draws.of_generator(generator, count) if draw else as_points("the sample", generator, p)
    while True:
        transport: _LineTransport | GridTransport
        try:
            reference = draws.of_target(count)
            transport = (
                _LineTransport(points, reference)
                if p == 1
                else GridTransport(points, reference, cells)
            )
        except NoConvergenceError:
            return Measurement(math.nan, 0.0, math.inf, "unresolved")
        value, noise = transport.value, transport.sampling_noise(points_are_drawn=bool(draw))
        far_noise = _far_noise(points) if draw else 0.0

        needed_cells = resolution * _CELLS_PER_ERROR / max(value, 1e-12)
        fine = p == 1 or cells >= needed_cells
        needed_value = max(_NOISES_PER_ERROR[p] * noise, _FAR_NOISES_PER_ERROR * far_noise)
        if not fine and cells < MAX_CELLS:
            # A coarse grid under-reads, so it is trusted for no more than a fourfold jump.
            cells = int(min(1.05 * needed_cells, 4 * cells))
            cells = min(fft.next_fast_len(cells, real=True), MAX_CELLS)
            count = min(max(count, 1 << (cells**2).bit_length()), MAX_POINTS)
        elif value < resolution * needed_value and count < MAX_POINTS:
            count *= 2
        else:
            return _conclude(transport, math.hypot(noise, far_noise), fine)
        if draw and count != len(points):
            points = draws.of_generator(generator, count)


def _far_noise(points: Array) -> float:
    """The standard error of the mean distance to the cube, which a few rare points can carry."""
    beyond = np.abs(points - points.clip(0, 1)).ravel() / len(points)
    return float(linalg.norm(beyond))


def _conclude(transport: _LineTransport | GridTransport, noise: float, fine: bool) -> Measurement:
    low, high = transport.bracket()
    low, high = max(low - 2 * noise, 0.0), high + 2 * noise
    if fine and transport.holds_near_points and transport.value >= _FEWEST_NOISES_PER_ERROR * noise:
        return Measurement(transport.value, low, high)
    return Measurement(math.nan, low, high, "unresolved")


class _LineTransport:
    """Transport on the line, which needs no grid."""

    holds_near_points = True

    def __init__(self, points: Array, reference: Array) -> None:
        self._points, self._reference = points, reference
        self.value = wasserstein(points, reference)

    def bracket(self) -> tuple[float, float]:
        return self.value, self.value

    def sampling_noise(self, points_are_drawn: bool) -> float:
        drawn = [self._reference, self._points] if points_are_drawn else [self._reference]
        return math.hypot(*(wasserstein(*np.split(x, 2)) / 2 for x in drawn))
