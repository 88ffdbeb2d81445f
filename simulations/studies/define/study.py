"""What a convergence study consists of."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from simulations.data.contamination import Contamination
from simulations.data.targets import Target
from simulations.estimators.protocol import Estimator, ask, hook
from simulations.metrics.distance import Distance
from simulations.metrics.protocol import Metric
from simulations.studies.define.rehearsal import rehearse
from simulations.studies.define.sweep import MAX_VARIANTS, Sweep, Variant, limited_list, variants
from simulations.validation import check_cell_text, takes_arguments, whole_number

MAX_N = 10**6
MAX_RUNS = 10**6
NO_OUTLIERS = "no outliers"
KINDS = ("method", "target", "contamination", "metric")


@dataclass(frozen=True, kw_only=True)
class Study:
    """Every method on every target, contamination, sample size and seed, by every metric.

    All methods see the same data. Any piece may be a `Sweep`. Pieces that do not suit one another
    are refused here, before any training.

    Parameters
    ----------
    targets : target, list or mapping
        The laws of the clean data: one, several, or several by name. Each has its own p.
    methods : mapping
        Estimators, by the names that tables and figures show. `CleanSample()` is the reference.
    n : int or sequence of int
        The sample sizes.
    seeds : int or sequence of int
        The seeds, or how many to take from 0.
    contamination : contamination, list or mapping, optional
        How the data are spoilt: one way, several, or several by name. None is clean data.
    b : float or sequence of float
        The smoothness of the distance's test functions: one value, several, or `()` for no
        distance. 1 is W1.
    metrics : mapping, optional
        Further errors by name, each a function `(generator, target, rng)`.
        `help(simulations.metrics.protocol)` lists their optional hooks.
    resolution : float
        How finely the distances are measured, from 1 to 16; see `W1Error`.
    stack_width : int
        How many seeds train side by side, for estimators that can. It changes the rounding, and so
        the exact results.

    Examples
    --------
    >>> import simulations as sim
    >>> methods = {"Clean": sim.CleanSample()}
    >>> study = Study(targets=sim.Uniform(1), methods=methods, n=[99, 9], seeds=3)
    >>> study.sizes, study.seed_list
    ([9, 99], [0, 1, 2])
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
        rehearse(pieces, self.sizes, self.seed_list[0], self.stack_width)

    @property
    def sizes(self) -> list[int]:
        """The sample sizes, in increasing order."""
        return _distinct("n", self.n, least=1)

    @property
    def seed_list(self) -> list[int]:
        """The seeds, in increasing order."""
        if isinstance(self.seeds, Iterable):
            return _distinct("seeds", self.seeds, least=0)
        return list(range(self.seeds))

    def pieces(self) -> dict[str, list[Variant]]:
        """List the study's pieces as they stand now, with sweeps expanded.

        Returns
        -------
        dict
            For each of "method", "target", "contamination" and "metric", a list of variants. Each
            has its `label`, its `piece`, and the `values` that a sweep gave it.
        """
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
            "method": [replace(v, piece=_adapted(v.piece)) for v in _expand(self.methods)],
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


def _expand(entries: Any, name: Any = None, is_target: bool = False) -> list[Variant]:
    if isinstance(entries, Mapping):
        named = [(check_cell_text("a name", key), entry) for key, entry in entries.items()]
    elif isinstance(entries, list | tuple):
        named = [(name, entry) for entry in entries]
    else:
        return variants(name, entries, is_target)
    return [variant for key, entry in named for variant in _expand(entry, key, is_target)]


def _adapted(method: Any) -> Any:
    """A class that was given in place of an estimator is left to be refused."""
    return method if isinstance(method, type) else ask(method, "for_study", default=method)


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
        return bool(hook(piece, "prepare_against")) or takes_arguments(piece, 3)
    if kind == "method":
        return isinstance(piece, Estimator)
    return isinstance(piece, Target if kind == "target" else Contamination | None)


def _distinct(name: str, values: Any, least: int) -> list[int]:
    listed = limited_list(name, values, MAX_RUNS) if isinstance(values, Iterable) else [values]
    # TOML and Python both read 1e4 as a float.
    wholes = (int(x) if isinstance(x, float) and x.is_integer() else x for x in listed)
    numbers = sorted(whole_number(name, value, least) for value in wholes)
    if len(set(numbers)) < len(numbers):
        raise ValueError(f"{name} must be one or more different numbers, got {numbers}")
    return numbers
