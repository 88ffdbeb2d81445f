"""The error of a generator or a sample against a target, without a floor.

Two samples of N points lie about N^(-b/p) apart even when their laws are equal, which is the very
slope that a rate study looks for. So each measure refines itself until its own error is small
beside the one that it measures, or else says that it could not.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from simulations.distances.against_target.sampling import (
    DivergedError,
    Draws,
    OutOfReachError,
    drawing_method,
)
from simulations.distances.holder.point_sets import (
    CAP,
    check_holder,
    check_surrogate,
    smooth_ipm,
)
from simulations.distances.measurement import WIDEST, Measurement
from simulations.validation import Array, Seed, as_points, real_number

MAX_DIMENSION = 10
MAX_TRANSPORTED_SAMPLE = 2**16
_FEWEST_POINTS, _MOST_POINTS = 2**16, 2**22
_NOISES_PER_ERROR = 20
_LOOSER = 2
_NOISE_LEVELS = 6


def check_resolution(resolution: float) -> float:
    return real_number("resolution", resolution, 1, 16)


class _Error(ABC):
    _most_points = _MOST_POINTS

    def __init__(self, target: Any, resolution: float, random_state: Seed) -> None:
        self._draws = Draws(target, random_state)
        self._resolution = check_resolution(resolution)
        if self._draws.p > MAX_DIMENSION:
            raise ValueError(
                f"errors can be measured up to p = {MAX_DIMENSION}, got p = {target.p}"
            )

    def __call__(self, generator: Any) -> Measurement:
        try:
            return self._measure(generator)
        except DivergedError:
            return Measurement.diverged()

    @abstractmethod
    def _measure(self, generator: Any) -> Measurement: ...

    def _points(self, generator: Any, count: int) -> Array:
        if drawing_method(generator):
            return self._draws.of_generator(generator, count)
        return np.ascontiguousarray(as_points("the sample", generator, self._draws.p))

    def _by_refining(self, draws: Draws, generator: Any) -> Measurement:
        # Late, here and below, because numba takes a moment to load.
        from simulations.distances.against_target.refined import refined_w1

        return refined_w1(draws, generator, self._resolution)

    def _by_transport(self, generator: Any, power: float, cap: float) -> Measurement:
        from simulations.distances.against_target.bracketed import generator_error, sample_error

        if drawing_method(generator):
            return generator_error(self._draws, generator, power, cap, self._resolution)
        sample = self._points(generator, 0)
        if len(sample) > MAX_TRANSPORTED_SAMPLE:
            raise ValueError(
                f"this distance takes a sample of up to {MAX_TRANSPORTED_SAMPLE}, got {len(sample)}"
            )
        return sample_error(self._draws, sample, power, cap, self._resolution)

    def _above_noise(self, read: Callable[[int], tuple[float, float, float, float]]) -> Measurement:
        """`read(count)` gives an estimate, its bracket, and the noise of that many points."""
        count = _FEWEST_POINTS
        while True:
            value, low, high, noise = read(count)
            # The halves of a Sobol set can agree far better than either does with its law.
            noise = max(noise, 0.1 / count)
            if value >= self._resolution * _NOISES_PER_ERROR * noise or count >= self._most_points:
                return Measurement.bracketed(value, low - 2 * noise, high + 2 * noise, WIDEST)
            count *= 4


class W1Error(_Error):
    """A measure of the W1 distance from one target to a generator or a sample.

    Call it with a generator: anything with `sample(count)`, and ideally `sobol(count)`. Or call it
    with an array (n, p), which stands for its own empirical law. The call returns a `Measurement`.

    Two samples of one law lie some way apart, and that floor could pass for an error. So the
    measure adds points until its own error is small beside the one that it measures. If it cannot,
    the status is "unresolved". It works for p up to 10.

    Parameters
    ----------
    target : Target
        The true law, on the unit cube. Its points are kept between calls.
    resolution : float, default 1
        From 1 to 16. A value of 2 asks for half the measure's own error, and takes longer.
    random_state : int or numpy.random.Generator, default 0
        Seeds the points that stand for both laws.

    Examples
    --------
    >>> from simulations import Uniform
    >>> error = W1Error(Uniform(1))([0.5])
    >>> round(error.value, 3), error.status
    (0.25, 'ok')
    """

    def __init__(self, target: Any, resolution: float = 1.0, random_state: Seed = 0) -> None:
        super().__init__(target, resolution, random_state)

    def _measure(self, generator: Any) -> Measurement:
        if self._draws.p <= 2:
            return self._by_refining(self._draws, generator)
        return self._by_transport(generator, 1.0, math.inf)


class HolderError(_Error):
    """A measure of the Hölder distance from one target to a generator or a sample.

    The distance is that of `holder_distance`. Call the measure as you would a `W1Error`, to get a
    `Measurement`. It works for p up to 10.

    Parameters
    ----------
    target : Target
        The true law, on the unit cube. Its points are kept between calls.
    b : float
        The smoothness of the test functions: b ≤ 1, or b ≤ 2 at p = 1, or b = 2 at p = 2.
    resolution : float, default 1
        From 1 to 16. A value of 2 asks for half the measure's own error, and takes longer.
    random_state : int or numpy.random.Generator, default 0
        Seeds the points that stand for both laws.
    """

    def __init__(
        self, target: Any, b: float, resolution: float = 1.0, random_state: Seed = 0
    ) -> None:
        super().__init__(target, resolution, random_state)
        self._b = check_holder(b, self._draws.p)

    def _measure(self, generator: Any) -> Measurement:
        if self._b > 1:
            return self._above_noise(lambda count: self._by_programme(generator, count))
        if self._b == 1 and self._draws.p <= 2:
            # It is W1 as long as no point lies beyond the cap.
            reach = CAP / math.sqrt(self._draws.p) - 0.5
            with suppress(OutOfReachError):
                if (
                    drawing_method(generator)
                    or np.abs(self._points(generator, 0) - 0.5).max() <= reach
                ):
                    return self._by_refining(self._draws.within(reach), generator)
        return self._by_transport(generator, self._b, CAP)

    def _by_programme(self, generator: Any, count: int) -> tuple[float, float, float, float]:
        own, reference = self._points(generator, count), self._draws.of_target(count)
        masses = np.repeat([1 / len(own), -1 / count], [len(own), count])
        points = np.concatenate([own, reference])
        bracket = smooth_ipm(points, masses, self._b, _LOOSER / self._resolution)
        # The surrogate is quick, and about as large as the IPM or larger.
        sets = [reference, own] if drawing_method(generator) else [reference]
        noises = [
            2.0 ** (-level * self._b) * np.abs(sum(_moments(z, level)[1] for z in sets)).sum()
            for level in range(_NOISE_LEVELS)
        ]
        return *bracket, sum(noises)


class SurrogateError(_Error):
    """A measure of the spline surrogate from one target to a generator or a sample.

    The surrogate is that of `spline_surrogate`. It has the Hölder distance's rate, but not its
    value. Call the measure as you would a `W1Error`, to get a `Measurement`. It works for p up
    to 5.

    Parameters
    ----------
    target : Target
        The true law, on the unit cube. Its points are kept between calls.
    b : float
        The smoothness of the test functions, below 4.
    resolution : float, default 1
        From 1 to 16. A value of 2 asks for half the measure's own error, and takes longer.
    random_state : int or numpy.random.Generator, default 0
        Seeds the points that stand for both laws.
    """

    _most_points = 2**20

    def __init__(
        self, target: Any, b: float, resolution: float = 1.0, random_state: Seed = 0
    ) -> None:
        super().__init__(target, resolution, random_state)
        self._b = check_surrogate(b, self._draws.p)
        self._moments: dict[tuple[int, int], Array] = {}

    def _measure(self, generator: Any) -> Measurement:
        from simulations.distances.holder.splines import surrogate_sum

        def read(count: int) -> tuple[float, float, float, float]:
            own, is_drawn = self._points(generator, count), bool(drawing_method(generator))

            def gaps(level: int) -> Array:
                if (count, level) not in self._moments:
                    self._moments[count, level] = _moments(self._draws.of_target(count), level)
                difference = _moments(own, level, is_drawn) - self._moments[count, level]
                return np.asarray(np.abs(difference).sum(axis=1))

            value, noise = surrogate_sum(gaps, self._b, self._draws.p)
            # From p = 3 on the noise is a sum over so many splines that it hardly varies.
            return value, value, value, noise / 2 if self._draws.p > 2 else noise

        return self._above_noise(read)


def _moments(points: Array, level: int, is_drawn: bool = True) -> Array:
    """The splines' means, and half their gap between the halves of drawn points, which is noise."""
    from simulations.distances.holder.splines import spline_moments

    parts = np.split(points, 2) if is_drawn else [points]
    first, *rest = (spline_moments(z, np.full(len(z), 1 / len(points)), level) for z in parts)
    return np.array([first + rest[0], first - rest[0]] if rest else [first, np.zeros_like(first)])
