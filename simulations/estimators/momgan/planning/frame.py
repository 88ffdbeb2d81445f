"""Frames: the change of coordinates between the data and what the networks see."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from simulations.validation import Array, Mask, as_finite

# Points further out are as far as single precision can square.
_WORKING_LIMIT = 1e9
_MOST_BOX_COLUMNS = 5
_CELLS = 64
_KNOTS = 1025
_CENTRAL_TRIM = 0.1
_MOST_TRIM = 0.4
_FENCE = 3.0
_NEAR_MISS = 0.25
EDGE_SCORE = 4.5
"""The normal score that a quantile frame puts at 1."""

Box = tuple[ArrayLike, ArrayLike]


@dataclass(frozen=True)
class BoxFrame:
    """The networks see the box from `low` to `high` as [-1, 1]^p."""

    low: Array
    high: Array

    @classmethod
    def from_support(cls, support: Box, p: int) -> Self:
        try:
            low, high = (np.broadcast_to(as_finite("support", end), p).copy() for end in support)
            if not (low < high).all():
                raise ValueError("empty box")
        except (TypeError, ValueError) as error:
            raise ValueError(
                "support must be None or (low, high) with low < high, each a finite number or one "
                f"per column ({p}), got {support!r}"
            ) from error
        return cls(low, high)

    @classmethod
    def around(cls, points: Array) -> Self:
        """The range of each column, far values aside."""
        near = ~far_values(points)
        return cls(
            points.min(axis=0, where=near, initial=np.inf),
            points.max(axis=0, where=near, initial=-np.inf),
        )

    def taking_in(self, points: Array) -> Self:
        """Stretched over those of the points that only just miss it, which the median may judge."""
        near = points[(np.abs(self.to_working(points)) <= 1 + 2 * _NEAR_MISS).all(axis=1)]
        ends = np.vstack([self.low, self.high, near])
        return type(self)(ends.min(axis=0), ends.max(axis=0))

    def to_working(self, points: Array) -> Array:
        half_width = self.high / 2 - self.low / 2
        with np.errstate(over="ignore"):
            working = (points - (self.low + half_width)) / np.where(half_width > 0, half_width, 1)
        return working.clip(-_WORKING_LIMIT, _WORKING_LIMIT)

    def from_working(self, working: Array) -> Array:
        half_width = self.high / 2 - self.low / 2
        return self.low + half_width + working * half_width


@dataclass(frozen=True)
class QuantileFrame:
    """The networks see each column's normal scores, over `EDGE_SCORE`.

    `knots` (knots, p) holds the values at evenly spaced points of [-1, 1]. Beyond them, a column
    runs on as it would in a box. A `discrete` column takes only the values of its knots. The
    latents are Gaussian, and `mixing` (p, p) gives them the scores' covariance.
    """

    knots: Array
    discrete: Mask
    mixing: Array

    @classmethod
    def around(cls, bulk: Array, doubted: int) -> Self:
        """Up to `doubted` far values at each end of a column have no say in its knots."""
        n, p = bulk.shape
        ordered = np.sort(bulk, axis=0)
        discrete = _is_discrete(ordered)
        trusted = ~far_values(ordered, doubted)
        trusted[doubted : n - doubted] = True
        knots = np.column_stack(
            [_knots(ordered[:, j], trusted[:, j], discrete[j]) for j in range(p)]
        )
        working = cls(knots, discrete, np.eye(p)).to_working(bulk).clip(-1, 1)
        variances, axes = np.linalg.eigh(working.T @ working / n)
        return cls(knots, discrete, axes * np.sqrt(variances.clip(0)) @ axes.T)

    def to_working(self, points: Array) -> Array:
        """Tied values are spread at random over the scores that lead to them."""
        grid, rng = _grid(), np.random.default_rng(0)
        box = BoxFrame(self.knots[0], self.knots[-1])
        inside = points.clip(box.low, box.high)
        working = box.to_working(points) - box.to_working(inside)
        scaled_knots, scaled = box.to_working(self.knots), box.to_working(inside)
        for j, (knots, values) in enumerate(zip(scaled_knots.T, scaled.T, strict=True)):
            first, last = knots.searchsorted(values), knots.searchsorted(values, "right") - 1
            tied = last > first
            scores = np.interp(values, knots, grid)
            levels = special.ndtr(EDGE_SCORE * (grid[[first[tied], last[tied]]] + _half_steps()))
            scores[tied] = special.ndtri(rng.uniform(*levels)) / EDGE_SCORE
            working[:, j] += np.where(working[:, j] == 0, scores, np.sign(working[:, j]))
        return working

    def from_working(self, working: Array) -> Array:
        grid, inside = _grid(), working.clip(-1, 1)
        beyond = (working - inside) * (self.knots[-1] / 2 - self.knots[0] / 2)
        points = np.empty_like(working)
        for j, knots in enumerate(self.knots.T):
            if self.discrete[j]:
                points[:, j] = knots[np.rint((inside[:, j] + 1) * (_KNOTS - 1) / 2).astype(int)]
            else:
                points[:, j] = np.interp(inside[:, j], grid, knots) + beyond[:, j]
        return points


Frame = BoxFrame | QuantileFrame


def fills_box(bulk: Array) -> bool:
    """Whether a box suits the rows: few columns, and none with tails, ties or a narrow peak."""
    n, p = bulk.shape
    if p > _MOST_BOX_COLUMNS or not n or _is_discrete(np.sort(bulk, axis=0)).any():
        return False
    working = BoxFrame(bulk.min(axis=0), bulk.max(axis=0)).to_working(bulk)
    low, high = np.quantile(working, [0.1, 0.9], axis=0)
    fullest = max(np.histogram(column, _CELLS, (-1, 1))[0].max() for column in working.T)
    return bool((high - low >= 1).all() and fullest <= n / 10 + math.sqrt(n))


def far_values(points: Array, doubted: int = 0) -> Mask:
    """Values more than three central ranges beyond their column's central range.

    That range leaves out a tenth of the points at each end, or `doubted` if that is more, up to
    two fifths.
    """
    n = len(points)
    doubted = min(doubted, int(_MOST_TRIM * n), max(n - 2, 0) // 2)

    def trimmed_range(count: int) -> Array:
        ends = [count, n - 1 - count]
        return np.partition(points, ends, axis=0)[ends]

    central = trimmed_range(max(int(_CENTRAL_TRIM * n), doubted))
    # A column that is constant in its centre, such as a rare indicator, needs a wider look.
    low, high = np.where(central[1] > central[0], central, trimmed_range(doubted))
    with np.errstate(over="ignore"):
        reach = _FENCE * (high - low)
        return np.asarray((points < low - reach) | (points > high + reach))


def _is_discrete(ordered: Array) -> Mask:
    return np.asarray(1 + (ordered[1:] > ordered[:-1]).sum(axis=0) <= math.sqrt(len(ordered)))


def _grid() -> Array:
    return np.linspace(-1, 1, _KNOTS)


def _half_steps() -> Array:
    return np.array([[-1 / (_KNOTS - 1)], [1 / (_KNOTS - 1)]])


def _knots(ordered: Array, trusted: Mask, discrete: bool) -> Array:
    """A sorted column's quantiles, continued past its ends at the slope of its last few values."""
    scores = special.ndtri((trusted.nonzero()[0] + 0.5) / len(ordered)) / EDGE_SCORE
    ordered = ordered[trusted]
    n = len(ordered)
    if discrete:
        return np.asarray(ordered[(special.ndtr(EDGE_SCORE * _grid()) * n).astype(int)])
    knots = np.interp(_grid(), scores, ordered)
    few = min(3, n - 1)
    for end, inner in (0, few), (-1, -1 - few):
        slope = (ordered[end] - ordered[inner]) / (scores[end] - scores[inner])
        outside = (_grid() - scores[end]) * scores[end] > 0
        knots[outside] += slope * (_grid()[outside] - scores[end])
    # A column of one sign, such as a length or a price, keeps it.
    return knots.clip(0 if ordered[0] >= 0 else -np.inf, 0 if ordered[-1] <= 0 else np.inf)
