"""Ways to replace some points of a sample by outliers.

Assumption A.1 allows any outliers, provided that the points left alone are independent draws from
the target. Each contamination says in `meets_a1` whether that is so.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import ClassVar, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist

from simulations.data.noise import FarCluster, Noise
from simulations.validation import (
    Array,
    Seed,
    as_points,
    random_generator,
    real_number,
    round_down,
    takes_arguments,
    whole_number,
)

_MAX_ADVERSARY_DIMENSION = 12


@runtime_checkable
class Contamination(Protocol):
    """What a study asks of a way to contaminate data. Any object with these members will do.

    Attributes
    ----------
    meets_a1 : bool
        Whether the rows left alone are still independent draws from the target, as the paper's
        assumption A.1 requires.
    """

    @property
    def meets_a1(self) -> bool: ...

    def contaminate(self, points: Array, random_state: np.random.Generator, /) -> Array:
        """Replace some rows by outliers.

        Parameters
        ----------
        points : ndarray of shape (n, p)
            The clean sample. It must not be changed.
        random_state : numpy.random.Generator
            The only source of randomness to use.

        Returns
        -------
        ndarray of shape (n, p)
            A copy, with the outliers in place of some rows.
        """


@dataclass(frozen=True, kw_only=True)
class _Amount:
    """How many outliers: a `count`, a `fraction` of n, or a `rule` of n. All round down."""

    count: int | None = None
    fraction: float | None = None
    rule: Callable[[int], float] | None = None

    def __post_init__(self) -> None:
        given = [name for name in ("count", "fraction", "rule") if getattr(self, name) is not None]
        if len(given) != 1:
            raise ValueError(f"give exactly one of count, fraction and rule, got {given or 'none'}")
        if self.count is not None:
            whole_number("count", self.count, least=0)
        elif self.fraction is not None:
            real_number("fraction", self.fraction, 0, 1)
        elif not takes_arguments(self.rule, 1):
            raise ValueError(f"rule must be a function of n, such as math.sqrt, got {self.rule!r}")

    def outlier_count(self, n: int) -> int:
        """Work out how many rows are replaced.

        Parameters
        ----------
        n : int
            The size of the sample.

        Returns
        -------
        int
            The number of outliers, rounded down.
        """
        if self.count is not None:
            count = self.count
        elif self.rule is not None:
            count = round_down(real_number(f"rule({n})", self.rule(n), 0))
        else:
            count = math.floor(Fraction(str(self.fraction)).limit_denominator(10**9) * n)
        if count > n:
            raise ValueError(f"cannot replace {count} points of a sample of {n}")
        return count

    def _describe_amount(self) -> str:
        if self.rule is not None:
            return "√n" if self.rule in (math.sqrt, np.sqrt) else f"{_name(self.rule)}(n)"
        return str(self.count) if self.fraction is None else f"{100 * self.fraction:g}%"


@dataclass(frozen=True)
class Outliers(_Amount):
    """A contamination that replaces rows chosen at random by draws from a noise law.

    Give exactly one of `count`, `fraction` and `rule`. The other rows stay independent draws from
    the target, so the paper's assumption A.1 holds.

    Parameters
    ----------
    noise : callable, default FarCluster()
        The law of the outliers. The call `noise(count, p, rng)` gives an array (count, p).
    count : int, optional
        The number of outliers.
    fraction : float, optional
        Their share of the n rows. The number is rounded down.
    rule : callable, optional
        Their number as a function of n, such as `math.sqrt`. It is rounded down.

    Examples
    --------
    >>> Outliers(FarCluster(distance=1000), rule=math.sqrt).outlier_count(4096)
    64
    """

    noise: Noise = field(default_factory=FarCluster)
    meets_a1: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        check_noise(self.noise)

    def contaminate(self, points: ArrayLike, random_state: Seed = None) -> Array:
        """Replace rows chosen at random by outliers.

        Parameters
        ----------
        points : array_like of shape (n, p)
            The clean sample. It is not changed.
        random_state : int or numpy.random.Generator, optional
            The source of randomness. By default each call differs.

        Returns
        -------
        ndarray of shape (n, p)
            A copy, with the outliers in place of some rows.
        """
        clean, rng = as_points("points", points), random_generator(random_state)
        return _replace(clean, self.outlier_count(len(clean)), self.noise, rng)

    def __str__(self) -> str:
        return f"{self._describe_amount()} outliers {_describe_noise(self.noise)}"


@dataclass(frozen=True)
class HuberMixture:
    """Huber's contamination, in which each row is an outlier with a fixed probability.

    Given which rows those are, the others are independent draws from the target. So the paper's
    assumption A.1 holds, with a random number of outliers.

    Parameters
    ----------
    noise : callable
        The law of the outliers. The call `noise(count, p, rng)` gives an array (count, p).
    fraction : float
        The probability ε that a row is replaced.
    """

    noise: Noise
    fraction: float
    meets_a1: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_noise(self.noise)
        real_number("fraction", self.fraction, 0, 1)

    def contaminate(self, points: ArrayLike, random_state: Seed = None) -> Array:
        """Replace each row by an outlier, independently, with probability `fraction`.

        Parameters
        ----------
        points : array_like of shape (n, p)
            The clean sample. It is not changed.
        random_state : int or numpy.random.Generator, optional
            The source of randomness. By default each call differs.

        Returns
        -------
        ndarray of shape (n, p)
            A copy, with the outliers in place of some rows.
        """
        clean, rng = as_points("points", points), random_generator(random_state)
        return _replace(clean, rng.binomial(len(clean), self.fraction), self.noise, rng)

    def __str__(self) -> str:
        return f"Huber's mixture with {100 * self.fraction:g}% {_describe_noise(self.noise)}"


@dataclass(frozen=True, kw_only=True)
class Adversary(_Amount):
    """A contamination that sees the data, and moves the rows that cost most in W1 to one corner.

    Moving points x_i to one place z changes the sample by exactly Σ‖x_i - z‖ / n in W1. The
    adversary picks the corner of the unit cube, and the points, that make this largest. It tries
    every corner, so p is at most 12.

    Give exactly one of `count`, `fraction` and `rule`. The rows left alone depend on the data, so
    the paper's assumption A.1 fails.

    Parameters
    ----------
    count : int, optional
        The number of outliers.
    fraction : float, optional
        Their share of the n rows. The number is rounded down.
    rule : callable, optional
        Their number as a function of n, such as `math.sqrt`. It is rounded down.
    distance : float, default 0
        How far beyond the corner the outliers lie, along its diagonal.
    blocks : int, optional
        Tells it that the blocks are this many runs of consecutive rows. It then deals its outliers
        evenly over a bare majority of them, which is enough to move the median.

    Examples
    --------
    >>> Adversary(count=1).contaminate([0.1, 0.5, 0.7]).ravel().tolist()
    [1.0, 0.5, 0.7]
    """

    distance: float = 0.0
    blocks: int | None = None
    meets_a1: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        real_number("distance", self.distance, 0, 1e100)
        if self.blocks is not None:
            whole_number("blocks", self.blocks)

    def contaminate(self, points: ArrayLike, random_state: Seed = None) -> Array:
        """Move the most harmful rows to one corner.

        Parameters
        ----------
        points : array_like of shape (n, p)
            The clean sample. It is not changed.
        random_state : int or numpy.random.Generator, optional
            Not used, as the attack involves no chance.

        Returns
        -------
        ndarray of shape (n, p)
            A copy, with the outliers in place of some rows.
        """
        result = as_points("points", points).copy()
        n, p = result.shape
        if p > _MAX_ADVERSARY_DIMENSION:
            raise ValueError(
                f"the adversary tries every corner, so p is at most {_MAX_ADVERSARY_DIMENSION}, "
                f"got {p}"
            )
        if (self.blocks or 1) > n:
            raise ValueError(f"blocks must be at most the number of points, {n}, got {self.blocks}")
        count = self.outlier_count(n)
        reach = 0.5 + self.distance / np.sqrt(p)

        def attack(signs: tuple[int, ...]) -> tuple[float, NDArray[np.intp], Array]:
            corner = 0.5 + reach * np.array(signs)
            harm = cdist(result, corner[None])[:, 0]
            victims = self._victims(harm, count)
            return harm[victims].sum(), victims, corner

        attacks = map(attack, itertools.product((-1, 1), repeat=p))
        _, victims, corner = max(attacks, key=lambda outcome: outcome[0])
        result[victims] = corner
        return result

    def _victims(self, harm: Array, count: int) -> NDArray[np.intp]:
        """The rows that are replaced."""
        # The worst rows suffice: each one that the blocks take first leaves one fewer to find.
        worst = np.flatnonzero(harm >= np.partition(harm, -count)[-count])
        by_harm = worst[np.argsort(-harm[worst], kind="stable")]
        if self.blocks is None:
            return by_harm[:count]
        size = len(harm) // self.blocks
        rows = np.argsort(-harm[: size * self.blocks].reshape(self.blocks, size), axis=1)
        rows += size * np.arange(self.blocks)[:, None]
        majority = np.argsort(-harm[rows[:, 0]])[: self.blocks // 2 + 1]
        first = rows[majority].T.ravel()
        return np.concatenate([first, by_harm[~np.isin(by_harm, first)]])[:count]

    def __str__(self) -> str:
        place = f"{self.distance:g} beyond a corner" if self.distance else "a corner"
        return f"{self._describe_amount()} of the points moved to {place} by an adversary"


def check_noise(noise: object) -> None:
    if isinstance(noise, type) or not callable(noise):
        raise ValueError(
            f"noise must be a law such as FarCluster() or a function (count, p, rng), got {noise!r}"
        )


def _replace(clean: Array, count: int, noise: Noise, rng: np.random.Generator) -> Array:
    result = clean.copy()
    if count:
        outliers = drawn_noise(noise, count, clean.shape[1], rng)
        result[rng.choice(len(clean), count, replace=False)] = outliers
    return result


def drawn_noise(noise: Noise, count: int, p: int, rng: np.random.Generator) -> Array:
    outliers = as_points("the noise", noise(count, p, rng), p)
    if len(outliers) != count:
        raise ValueError(f"the noise was asked for {count} points and gave {len(outliers)}")
    return outliers


def _describe_noise(noise: Noise) -> str:
    if isinstance(noise, FarCluster):
        return f"at distance {noise.distance:g}"
    return f"from {_name(noise)}"


def _name(function: object) -> str:
    return str(getattr(function, "__name__", function))
