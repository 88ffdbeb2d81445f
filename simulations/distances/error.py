"""The W1 error of a generator or a sample against a target, without a floor.

Two samples of N points lie about N^(-1/p) apart even when their laws are equal, which is the very
slope that a rate study looks for. So the number of points, and at p = 2 the grid, are refined
until both are small beside the error that they measure.
"""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import fft, linalg

from simulations.distances.exact import wasserstein
from simulations.distances.flow import NoConvergenceError
from simulations.distances.plane import MAX_CELLS, GridTransport
from simulations.validation import (
    Array,
    Seed,
    as_points,
    as_real,
    random_generator,
    real_number,
)

Status = Literal["ok", "unresolved", "diverged"]

MAX_POINTS = 2**22
_MIN_POINTS = 2**17
_MIN_CELLS = 32
# At resolution 1, refining stops when an error spans this many cells and this many times the
# sampling noise. If the points run out first, a few times the noise will do.
_CELLS_PER_ERROR = 3
_NOISES_PER_ERROR = {1: 20, 2: 4}
_FEWEST_NOISES_PER_ERROR = 4
_FAR_NOISES_PER_ERROR = 20


@dataclass(frozen=True)
class Measurement:
    """An error, and a bracket [low, high] around it.

    `status` is "ok"; "unresolved" if the error is too small to measure, so that only the bracket
    counts; or "diverged" if the generator gave NaN or infinity. Unless it is "ok", `value` is NaN.
    """

    value: float
    low: float
    high: float
    status: Status = "ok"

    @classmethod
    def diverged(cls) -> "Measurement":
        return cls(math.nan, math.nan, math.nan, "diverged")


class W1Error:
    """Measures W1 errors against one target on [0,1]^p, for p = 1 or 2.

    Call it with a generator (anything with `sample(count)`, and ideally `sobol(count)`) or with an
    array of points, which stands for its own empirical law. `resolution=2` halves the cells and
    the sampling noise. The target's points are kept between calls.
    """

    def __init__(self, target: Any, resolution: float = 1.0, random_state: Seed = 0) -> None:
        draw = drawing_method(target)
        if draw is None or not hasattr(target, "p"):
            raise ValueError(
                f"target must have `p` and `sample(n, rng)`, got {type(target).__name__}"
            )
        if target.p not in _NOISES_PER_ERROR:
            raise ValueError(f"errors can be measured for p = 1 and p = 2, got p = {target.p}")
        self._target, self._draw_target = target, draw
        self._resolution = real_number("resolution", resolution, 1, 16)
        self._seed = int(random_generator(random_state).integers(2**63))
        self._references: dict[int, Array] = {}

    def __call__(self, generator: Any) -> Measurement:
        p = self._target.p
        draw = drawing_method(generator)
        count, cells = _MIN_POINTS, round(_MIN_CELLS * self._resolution)
        points = self._points(draw, count) if draw else as_points("the sample", generator, p)
        while np.isfinite(points).all():
            transport: _LineTransport | GridTransport
            try:
                reference = self._reference(count)
                transport = (
                    _LineTransport(points, reference)
                    if p == 1
                    else GridTransport(points, reference, cells)
                )
            except NoConvergenceError:
                return Measurement(math.nan, 0.0, math.inf, "unresolved")
            value, noise = transport.value, transport.sampling_noise(points_are_drawn=bool(draw))
            far_noise = _far_noise(points) if draw else 0.0

            needed_cells = self._resolution * _CELLS_PER_ERROR / max(value, 1e-12)
            fine = p == 1 or cells >= needed_cells
            needed_value = max(_NOISES_PER_ERROR[p] * noise, _FAR_NOISES_PER_ERROR * far_noise)
            if not fine and cells < MAX_CELLS:
                # A coarse grid under-reads, so it is trusted for no more than a fourfold jump.
                cells = int(min(1.05 * needed_cells, 4 * cells))
                cells = min(fft.next_fast_len(cells, real=True), MAX_CELLS)
                count = min(max(count, 1 << (cells**2).bit_length()), MAX_POINTS)
            elif value < self._resolution * needed_value and count < MAX_POINTS:
                count *= 2
            else:
                return _conclude(transport, math.hypot(noise, far_noise), fine)
            if draw and count != len(points):
                points = self._points(draw, count)
        return Measurement.diverged()

    def _points(self, draw: Callable[..., Any], count: int) -> Array:
        seeded = "random_state" in inspect.signature(draw).parameters
        drawn = draw(count, random_state=(self._seed + 1) % 2**32) if seeded else draw(count)
        return drawn_points("the generator", drawn, count, self._target.p)

    def _reference(self, count: int) -> Array:
        if count not in self._references:
            drawn = self._draw_target(count, np.random.default_rng(self._seed))
            self._references[count] = checked_target_points(drawn, count, self._target.p)
        return self._references[count]


def _far_noise(points: Array) -> float:
    """The standard error of the mean distance to the cube, which a few rare points can carry."""
    beyond = np.abs(points - points.clip(0, 1)).ravel() / len(points)
    return float(linalg.norm(beyond))


def _conclude(transport: "_LineTransport | GridTransport", noise: float, fine: bool) -> Measurement:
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


def checked_target_points(drawn: Any, count: int, p: int) -> Array:
    """What a target gave when asked for `count` points, if it is that many points of the cube."""
    points = drawn_points("the target", drawn, count, p)
    if not np.all((points >= 0) & (points <= 1)):
        raise ValueError(
            "the target must lie in the unit cube, "
            f"got coordinates from {points.min():g} to {points.max():g}"
        )
    return points


def drawing_method(source: Any) -> Callable[..., Any] | None:
    # A data frame has a `sample` method too, but it is a set of points.
    if hasattr(source, "__array__"):
        return None
    # A subclass that overrides `sample` has a law that an inherited `sobol` knows nothing of.
    for owner in source, *type(source).__mro__:
        for name in "sobol", "sample":
            if getattr(owner, "__dict__", {}).get(name) is not None:
                return getattr(source, name)  # type: ignore[no-any-return]
    return None


def drawn_points(source: str, drawn: Any, count: int, p: int) -> Array:
    points = as_real(f"the sample of {source}", drawn)
    if points.shape not in ((count, p), (count,) if p == 1 else None):
        raise ValueError(f"{source} must give shape ({count}, {p}), got {points.shape}")
    return points.reshape(count, p)
