"""What a convergence study consists of."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from simulations.data.contamination import Contamination
from simulations.data.targets import Target
from simulations.distances.error import W1Error, checked_target_points
from simulations.gan.estimator import MoMGAN
from simulations.validation import Array, as_points, whole_number

MAX_N = 10**6
MAX_SEEDS = 10**5
_DATA, _OUTLIERS, _FIT = range(3)


@runtime_checkable
class Estimator(Protocol):
    """A study fits a copy, after setting its `random_state` if it has one."""

    def fit(self, X: Array, /) -> object: ...

    def sample(self, count: int, /) -> Array: ...


@dataclass(frozen=True)
class CleanSample:
    """The reference method: the empirical law of the sample before it was contaminated."""


@dataclass(frozen=True, kw_only=True)
class Study:
    """Every method on every target, sample size and seed. All methods see the same data.

    Parameters
    ----------
    targets : a target, or one for each dimension p.
    methods : estimators, or `CleanSample()`, by the name that tables and figures show.
    n : the sample sizes.
    seeds : the seeds, or how many to take from 0.
    contamination : None for clean data.
    b : the smoothness of the distance's test functions. Errors are W1, so it must be 1.
    resolution : of the error measure; see `W1Error`.
    stack_width : how many seeds of a `MoMGAN` train side by side. It changes the rounding, and so
        the exact results.
    """

    targets: Target | Sequence[Target]
    methods: Mapping[str, Estimator | CleanSample]
    n: Sequence[int] = (64, 256, 1024, 4096, 16384)
    seeds: int | Sequence[int] = 16
    contamination: Contamination | None = None
    b: float = 1
    resolution: float = 1.0
    stack_width: int = 8

    def __post_init__(self) -> None:
        for name in "targets", "n", "seeds":
            if isinstance(getattr(self, name), Iterator):
                object.__setattr__(self, name, list(getattr(self, name)))
        if self.b != 1:
            raise ValueError(f"errors are measured in W1, so b must be 1, got {self.b!r}")
        whole_number("stack_width", self.stack_width)
        if max(self.sizes) > MAX_N:
            raise ValueError(f"n must be at most {MAX_N}, got {max(self.sizes)}")
        if not isinstance(self.contamination, Contamination | None):
            raise ValueError(
                "contamination must be None or have `contaminate(points, rng)` and `meets_a1`, "
                f"such as Outliers(FarCluster(), count=5), got {self.contamination!r}"
            )
        self._check_methods()
        # One data set of each shape brings out bad targets, contaminations and settings now.
        for p, target in self.target_by_dimension.items():
            W1Error(target, self.resolution)
            for n in self.sizes:
                _, observed = self.data(p, n, self.seed_list[0])
                for name, method in self.methods.items():
                    if isinstance(method, MoMGAN):
                        _check_plan(name, method, observed)

    @property
    def sizes(self) -> list[int]:
        return _distinct("n", self.n, least=1)

    @property
    def seed_list(self) -> list[int]:
        if isinstance(self.seeds, Iterable):
            return _distinct("seeds", self.seeds, least=0)
        if whole_number("seeds", self.seeds) > MAX_SEEDS:
            raise ValueError(f"seeds must be at most {MAX_SEEDS}, got {self.seeds}")
        return list(range(self.seeds))

    @property
    def target_by_dimension(self) -> dict[int, Target]:
        targets = list(self.targets) if isinstance(self.targets, Sequence) else [self.targets]
        if not targets or not all(isinstance(target, Target) for target in targets):
            raise ValueError(
                f"each target must have `p` and `sample(n, rng)`, got {self.targets!r}"
            )
        dimensions = _distinct("the targets' p", [target.p for target in targets], least=1)
        return dict(zip(dimensions, sorted(targets, key=lambda target: target.p), strict=True))

    def data(self, p: int, n: int, seed: int) -> tuple[Array, Array]:
        """The clean sample of one run, and the sample that the estimators see."""
        drawn = self.target_by_dimension[p].sample(n, np.random.default_rng([_DATA, p, n, seed]))
        clean = checked_target_points(drawn, n, p)
        if self.contamination is None:
            return clean, clean.copy()
        rng = np.random.default_rng([_OUTLIERS, p, n, seed])
        observed = as_points(
            "the contaminated sample", self.contamination.contaminate(clean.copy(), rng), p
        )
        if len(observed) != n:
            raise ValueError(f"a contamination must keep all {n} rows, got {len(observed)}")
        return clean, observed

    @staticmethod
    def fit_seed(p: int, n: int, seed: int) -> int:
        """The `random_state` of every estimator in one run."""
        return int(np.random.default_rng([_FIT, p, n, seed]).integers(2**32))

    def _check_methods(self) -> None:
        if not isinstance(self.methods, Mapping) or not self.methods:
            raise ValueError(f"methods must map names to estimators, got {self.methods!r}")
        for name, method in self.methods.items():
            if not (
                isinstance(name, str) and name.isprintable() and name.strip()[:1] not in "=+-@"
            ):
                raise ValueError(
                    "a method's name must be one line of text that does not start with =, +, - or "
                    f"@, which spreadsheets would run as a formula, got {name!r}"
                )
            if isinstance(method, type) or not isinstance(method, Estimator | CleanSample):
                raise ValueError(
                    f"method {name!r} must be an object with `fit(X)` and `sample(count)`, "
                    f"got {method!r}"
                )


def _check_plan(name: str, gan: MoMGAN, observed: Array) -> None:
    try:
        gan.plan(observed)
    except ValueError as error:
        raise ValueError(f"method {name!r}: {error}") from None


def _distinct(name: str, values: Any, least: int) -> list[int]:
    listed = list(values) if isinstance(values, Iterable) else [values]
    numbers = sorted(whole_number(name, value, least) for value in listed)
    if not numbers or len(set(numbers)) < len(numbers):
        raise ValueError(f"{name} must be one or more different numbers, got {numbers}")
    return numbers
