"""Points from a target and from a generator, checked, for measuring one against the other."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from simulations.validation import Array, Seed, as_real, draw_seed, signature_of


class DivergedError(FloatingPointError):
    """A generator gave NaN or infinity."""


class OutOfReachError(Exception):
    """A generator gave a point further out than `Draws.within` allows."""


class Draws:
    """The target's points are kept between calls. Each `batch` is independent of the others."""

    def __init__(self, target: Any, random_state: Seed) -> None:
        if drawing_method(target) is None or not hasattr(target, "p"):
            raise ValueError(
                f"target must have `p` and `sample(n, rng)`, got {type(target).__name__}"
            )
        self.p: int = target.p
        self._target, self._seed = target, draw_seed(random_state)
        self._kept: dict[tuple[int, int], Array] = {}
        self._reach = np.inf

    def within(self, reach: float) -> Draws:
        """The same draws, for a generator that must stay within `reach` of the cube's centre."""
        limited = copy.copy(self)
        limited._reach = reach
        return limited

    def of_target(self, count: int, batch: int = 0) -> Array:
        if (count, batch) not in self._kept:
            rng = np.random.default_rng(self._seed + 2 * batch)
            self._kept[count, batch] = draw_target(self._target, count, rng)
        return self._kept[count, batch]

    def of_generator(self, generator: Any, count: int, batch: int = 0) -> Array:
        draw: Any = drawing_method(generator)
        seed = (self._seed + 2 * batch + 1) % 2**32
        is_seeded = "random_state" in signature_of(draw).parameters
        drawn = draw(count, random_state=seed) if is_seeded else draw(count)
        points = drawn_points("the generator", drawn, count, self.p)
        if not np.isfinite(points).all():
            raise DivergedError
        if max(points.max() - 0.5, 0.5 - points.min()) > self._reach:
            raise OutOfReachError
        return _unordered(generator, points, np.random.default_rng([seed, 1]))


def draw_target(target: Any, count: int, rng: np.random.Generator) -> Array:
    draw: Any = drawing_method(target)
    return _unordered(target, checked_target_points(draw(count, rng), count, target.p), rng)


def _unordered(source: Any, points: Array, rng: np.random.Generator) -> Array:
    """Noise is read from the gap between runs of points, and a mixture may come sorted by part."""
    if _drawing_name(source) == "sobol":
        return points
    return points.take(rng.permutation(len(points)), axis=0)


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
    name = _drawing_name(source)
    return None if name is None else getattr(source, name)


def _drawing_name(source: Any) -> str | None:
    # A data frame has a `sample` method too, but it is a set of points.
    if hasattr(source, "__array__"):
        return None
    # A subclass that overrides `sample` has a law that an inherited `sobol` knows nothing of.
    for owner in source, *type(source).__mro__:
        for name in "sobol", "sample":
            if getattr(owner, "__dict__", {}).get(name) is not None:
                return name
    return None


def drawn_points(source: str, drawn: Any, count: int, p: int) -> Array:
    points = as_real(f"the sample of {source}", drawn)
    if points.shape not in ((count, p), (count,) if p == 1 else None):
        raise ValueError(f"{source} must give shape ({count}, {p}), got {points.shape}")
    return np.ascontiguousarray(points.reshape(count, p))
