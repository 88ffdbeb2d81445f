"""What a convergence study consists of."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import RegressorMixin, clone
from sklearn.pipeline import Pipeline

from simulations.data.contamination import Contamination
from simulations.data.targets import Target
from simulations.distances.against_target.sampling import checked_target_points
from simulations.estimators.clean_sample import CleanSample
from simulations.estimators.momgan.estimator import MoMGAN
from simulations.estimators.protocol import Estimator
from simulations.metrics.distance import Distance, EmpiricalLaw, Metric
from simulations.studies.define.run_data import draw_data
from simulations.studies.define.sweep import MAX_VARIANTS, Sweep, Variant, limited_list, variants
from simulations.studies.trainers import check_plan
from simulations.validation import (
    Array,
    check_cell_text,
    check_memory,
    takes_arguments,
    whole_number,
)

MAX_N = 10**6
MAX_RUNS = 10**6
NO_OUTLIERS = "no outliers"
KINDS = ("method", "target", "contamination", "metric")


def is_regressor(method: object) -> bool:
    return isinstance(method, RegressorMixin) or (
        isinstance(method, Pipeline) and is_regressor(method[-1])
    )


@dataclass(frozen=True, kw_only=True)
class Study:
    """Every method on every target, contamination, sample size and seed, by every metric.

    All methods see the same data. Any piece may be a `Sweep`.

    Parameters
    ----------
    targets : a target, a list of them, or a mapping from names to them.
    methods : estimators, or `CleanSample()`, by the name that tables and figures show.
    n : the sample sizes.
    seeds : the seeds, or how many to take from 0.
    contamination : None for clean data; or one, a list, or a mapping from names.
    b : the smoothness of the distance's test functions: one value, several or none. 1 is W1.
    metrics : further errors by name, each a function `(generator, target, rng)`. One that has
        `check_suits(method, target)` is shown each unfitted method and each target before any
        fit, and raises a ValueError for those that it cannot measure.
    resolution : of the distances; see `W1Error`.
    stack_width : how many seeds of a `MoMGAN` or an f-GAN train side by side. It changes the
        rounding, and so the exact results.
    """

    targets: Target | Sweep | Sequence[Any] | Mapping[str, Any]
    methods: Mapping[str, Any]
    n: int | Sequence[int] = (64, 256, 1024, 4096, 16384)
    seeds: int | Sequence[int] = 16
    contamination: Contamination | Sweep | Sequence[Any] | Mapping[str, Any] | None = None
    b: float | Sequence[float] = 1
    metrics: Mapping[str, Metric | Sweep] | None = None
    resolution: float = 1.0
    stack_width: int = 8

    def __post_init__(self) -> None:
        for name in "targets", "n", "seeds", "contamination", "b":
            if isinstance(getattr(self, name), Iterator):
                object.__setattr__(self, name, limited_list(name, getattr(self, name), MAX_RUNS))
        whole_number("stack_width", self.stack_width)
        if max(self.sizes) > MAX_N:
            raise ValueError(f"n must be at most {MAX_N}, got {max(self.sizes)}")
        pieces = self.pieces()
        counts = [*map(len, pieces.values()), len(self.sizes), self._seed_count()]
        if math.prod(counts) > MAX_RUNS:
            axes = (*KINDS, "size", "seed")
            grid = " × ".join(f"{count} {axis}s" for count, axis in zip(counts, axes, strict=True))
            raise ValueError(
                f"a study has at most {MAX_RUNS:,} runs, got {math.prod(counts):,}: {grid}"
            )
        self._rehearse(pieces)

    @property
    def sizes(self) -> list[int]:
        return _distinct("n", self.n, least=1)

    @property
    def seed_list(self) -> list[int]:
        if isinstance(self.seeds, Iterable):
            return _distinct("seeds", self.seeds, least=0)
        return list(range(self.seeds))

    def pieces(self) -> dict[str, list[Variant]]:
        """The variants of each of the `KINDS`, with sweeps expanded, as they stand now."""
        if not isinstance(self.methods, Mapping) or not self.methods:
            raise ValueError(f"methods must map names to estimators, got {self.methods!r}")
        if not isinstance(self.metrics, Mapping | None):
            raise ValueError(f"metrics must map names to functions, got {self.metrics!r}")
        smoothnesses = self.b if isinstance(self.b, Iterable) else [self.b]
        distances = [Distance(b, self.resolution) for b in smoothnesses]
        contaminations = [
            replace(v, name=NO_OUTLIERS) if v.piece is None and v.name == "None" else v
            for v in _expand(self.contamination)
        ]
        pieces = {
            "method": [replace(v, piece=_in_a_box(v.piece)) for v in _expand(self.methods)],
            "target": _expand(self.targets, is_target=True),
            "contamination": contaminations,
            "metric": _expand(distances) + _expand(self.metrics or {}),
        }
        for kind, found in pieces.items():
            _check_variants(kind, found)
        return pieces

    def _seed_count(self) -> int:
        if isinstance(self.seeds, range) and self.seeds:
            return len(self.seeds)
        if isinstance(self.seeds, Iterable):
            return len(self.seed_list)
        return whole_number("seeds", self.seeds)

    def _rehearse(self, pieces: dict[str, list[Variant]]) -> None:
        """Data sets of the extreme sizes bring out bad pieces and settings before any training."""
        seed, extremes = self.seed_list[0], sorted({self.sizes[0], self.sizes[-1]})
        distances = [v.piece for v in pieces["metric"] if isinstance(v.piece, Distance)]
        has_clean_sample = any(isinstance(v.piece, CleanSample) for v in pieces["method"])
        for method in pieces["method"]:
            _check_suits(method, pieces["target"], bool(distances))
        _check_metrics(pieces)
        planned = set()
        for target, contamination, n in itertools.product(
            [v.piece for v in pieces["target"]], pieces["contamination"], extremes
        ):
            check_memory(f"a sample of {extremes[-1]} × {target.p}", 80 * extremes[-1] * target.p)
            for distance in distances:
                distance.against(target)
                if has_clean_sample and n > (most := distance.largest_sample(target.p)):
                    raise ValueError(
                        f"{distance} at p = {target.p} takes a clean n of up to {most}, got {n}"
                    )
            clean, observed = draw_data(target, contamination.piece, n, seed)
            if distances:
                checked_target_points(clean, n, target.p)
            if observed.shape not in planned:
                planned.add(observed.shape)
                for method in pieces["method"]:
                    self._check_plan(method, observed)

    def _check_plan(self, method: Variant, observed: Array) -> None:
        try:
            check_plan(method.piece, observed, self.stack_width)
        except ValueError as error:
            raise ValueError(f"method {method.label!r}: {error}") from None


def _check_suits(method: Variant, targets: list[Variant], has_distances: bool) -> None:
    if has_distances and not (
        isinstance(method.piece, CleanSample) or hasattr(method.piece, "sample")
    ):
        raise ValueError(
            f"method {method.label!r} needs `sample(count)` for the distances; without them, give "
            "b=() and metrics such as LocationError()"
        )
    if is_regressor(method.piece) and not all(hasattr(t.piece, "responses") for t in targets):
        raise ValueError(
            f"method {method.label!r} is a regressor, and needs a LinearModel as target"
        )


def _check_metrics(pieces: dict[str, list[Variant]]) -> None:
    choosy = [metric for metric in pieces["metric"] if hasattr(metric.piece, "check_suits")]
    for metric, method, target in itertools.product(choosy, pieces["method"], pieces["target"]):
        unfitted = method.piece
        if isinstance(unfitted, CleanSample):
            unfitted = EmpiricalLaw(np.empty((0, target.piece.p)), 0)
        try:
            metric.piece.check_suits(unfitted, target.piece)
        except ValueError as error:
            raise ValueError(
                f"metric {metric.label!r} does not suit method {method.label!r} on "
                f"{target.label!r}: {error}"
            ) from None


def _expand(entries: Any, name: Any = None, is_target: bool = False) -> list[Variant]:
    if isinstance(entries, Mapping):
        named = [(check_cell_text("a name", key), entry) for key, entry in entries.items()]
    elif isinstance(entries, list | tuple):
        named = [(name, entry) for entry in entries]
    else:
        return variants(name, entries, is_target)
    return [variant for key, entry in named for variant in _expand(entry, key, is_target)]


def _in_a_box(method: Any) -> Any:
    """What a quantile frame or snapping gained would be credited to the networks."""
    if type(method) is not MoMGAN:
        return method
    frame = "box" if method.frame == "auto" else method.frame
    snap = False if method.snap == "auto" else method.snap
    return clone(method).set_params(frame=frame, snap=snap, random_state=None)


_NEEDS = {
    "method": "must be an object with `fit(X)`",
    "target": "must have `p` and `sample(n, rng)`",
    "contamination": "must be None or have `contaminate(points, rng)` and `meets_a1`",
    "metric": "must be a function `(generator, target, rng)`",
}


def _check_variants(kind: str, found: list[Variant]) -> None:
    if not 0 < len(found) <= MAX_VARIANTS:
        raise ValueError(f"a study needs from 1 to {MAX_VARIANTS} {kind}s, got {len(found)}")
    for variant in found:
        if isinstance(variant.piece, type) or not _is_kind(kind, variant.piece):
            raise ValueError(f"each {kind} {_NEEDS[kind]}, got {variant.piece!r}")
        for text in variant.label, *variant.values.values():
            if isinstance(text, str):
                check_cell_text(f"the name of a {kind}", text)
    dimensions = [whole_number("p", v.piece.p) if kind == "target" else 0 for v in found]
    (label, _), count = Counter(zip([v.label for v in found], dimensions, strict=True)).most_common(
        1
    )[0]
    if count > 1:
        raise ValueError(f"the {kind}s need different names, got {label!r} {count} times")


def _is_kind(kind: str, piece: object) -> bool:
    if kind == "metric":
        return isinstance(piece, Distance) or takes_arguments(piece, 3)
    if kind == "method":
        return isinstance(piece, Estimator | CleanSample)
    return isinstance(piece, Target if kind == "target" else Contamination | None)


def _distinct(name: str, values: Any, least: int) -> list[int]:
    listed = limited_list(name, values, MAX_RUNS) if isinstance(values, Iterable) else [values]
    # TOML and Python both read 1e4 as a float.
    wholes = (int(x) if isinstance(x, float) and x.is_integer() else x for x in listed)
    numbers = sorted(whole_number(name, value, least) for value in wholes)
    if len(set(numbers)) < len(numbers):
        raise ValueError(f"{name} must be one or more different numbers, got {numbers}")
    return numbers
