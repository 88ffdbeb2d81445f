"""A plain record of what a study was: enough to find its results, and to caption them."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

from simulations.estimators.protocol import ask, hook, says
from simulations.sources import digest, is_our_module
from simulations.studies.define.study import KINDS, NO_OUTLIERS, Study
from simulations.studies.define.sweep import Value, Variant, full_label, text_of
from simulations.studies.identify.fingerprint import Fingerprint
from simulations.studies.identify.inputs import Inputs
from simulations.studies.identify.libraries import OUR_CODE, versions
from simulations.validation import check_cell_text, positive_number


@dataclass(frozen=True)
class Piece:
    name: str
    values: dict[str, Value]
    """What a sweep gave it."""
    summary: str
    """A few words for a caption."""
    fingerprint: str
    p: int | None = None
    b: float | None = None
    meets_a1: bool | None = None
    is_reference: bool | None = None
    """Whether a method was given the clean data."""
    shipped_as: str | None = None
    """The name of a method's class, if that is one of this package's."""
    smoothness: float | None = None
    """Of a target's density."""
    names_at: dict[int, str] | None = None
    """A metric's label at each p, if it names itself."""
    surrogate_at: list[int] | None = None
    """The p at which a metric only stands in for the distance of the rate."""
    refined_at: list[int] | None = None
    """The p at which a metric's value is far more accurate than its bracket."""
    is_share: bool | None = None

    @property
    def label(self) -> str:
        return full_label(self.name, self.values)

    def label_at(self, p: int) -> str:
        return (self.names_at or {}).get(p, self.label)

    def label_without(self, axis: str) -> str:
        return full_label(self.name, {k: v for k, v in self.values.items() if k != axis})


class Run(NamedTuple):
    """A row of the table of runs. Pieces are given by their place in the description."""

    method: int
    target: int
    contamination: int
    metric: int
    n: int
    seed: int


@dataclass(frozen=True)
class Description:
    pieces: dict[str, list[Piece]]
    """The methods, targets, contaminations and metrics, under the singular of each word."""
    n: list[int]
    seeds: list[int]
    stack_width: int
    code: str
    versions: dict[str, str]
    changed_inputs: Inputs | None = None
    """The files and variables that some stored run found otherwise, as they are for this study."""

    def runs(self) -> Iterator[Run]:
        places = [range(len(self.pieces[kind])) for kind in KINDS]
        return itertools.starmap(Run, itertools.product(*places, self.n, self.seeds))

    def pieces_of(self, run: Run) -> dict[str, Piece]:
        return {kind: self.pieces[kind][getattr(run, kind)] for kind in KINDS}

    def key(self, run: Run) -> str:
        """Names a run by all that its result depends on, which leaves out labels and order."""
        fingerprints = [piece.fingerprint for piece in self.pieces_of(run).values()]
        return digest(self.code, *fingerprints, run.n, run.seed, self.stack_width)

    def outline(self) -> dict[str, object]:
        """What the study is, apart from the code that ran it."""
        pieces = {
            kind: [(piece.label, piece.p, piece.summary) for piece in found]
            for kind, found in self.pieces.items()
        }
        return {**pieces, "n": self.n, "list of seeds": self.seeds}


def describe(
    study: Study, pieces: dict[str, list[Variant]], fingerprints: dict[str, list[Fingerprint]]
) -> Description:
    dimensions = sorted({int(variant.piece.p) for variant in pieces["target"]})
    described = {
        kind: [
            _describe(kind, *pair, dimensions)
            for pair in zip(found, fingerprints[kind], strict=True)
        ]
        for kind, found in pieces.items()
    }
    _check_labels_differ(described["metric"], dimensions)
    width = int(study.stack_width)
    return Description(described, study.sizes, study.seed_list, width, OUR_CODE, versions())


def _describe(
    kind: str, variant: Variant, fingerprint: Fingerprint, dimensions: list[int]
) -> Piece:
    piece = variant.piece
    facts: dict[str, Any] = {"summary": text_of(piece)}
    if kind == "method":
        facts |= _method_facts(piece)
    elif kind == "target":
        facts |= {"p": int(piece.p), "smoothness": _smoothness(piece)}
    elif kind == "metric":
        facts |= _metric_facts(variant, dimensions)
    else:
        facts["meets_a1"] = piece is None or bool(piece.meets_a1)
        facts["summary"] = NO_OUTLIERS if piece is None else facts["summary"]
    return Piece(variant.name, variant.values, fingerprint=fingerprint.digest, **facts)


def _method_facts(method: object) -> dict[str, Any]:
    kind, summary = type(method), ask(method, "caption", default=text_of(method))
    if not isinstance(summary, str):
        raise ValueError(f"`caption()` of a {kind.__name__} must give text, got {summary!r}")
    facts = {"shipped_as": kind.__name__ if is_our_module(kind.__module__) else None}
    if not says(method, "takes_clean_data"):
        return facts | {"summary": summary}
    summary = (summary and f"{summary}, fitted to ") + "the data before contamination"
    return facts | {"summary": summary, "is_reference": True}


def _smoothness(target: object) -> float | None:
    smoothness = getattr(target, "smoothness", None)
    is_number = isinstance(smoothness, Real) and 0 < float(smoothness) < float("inf")
    return positive_number("smoothness", smoothness) if is_number else None


def _metric_facts(variant: Variant, dimensions: list[int]) -> dict[str, Any]:
    metric = variant.piece
    facts: dict[str, Any] = {
        "is_share": says(metric, "is_share"),
        "surrogate_at": [p for p in dimensions if ask(metric, "is_surrogate_at", p)],
        "refined_at": [p for p in dimensions if ask(metric, "is_refined_at", p)],
    }
    if getattr(metric, "b", None) is not None:
        facts["b"] = positive_number("a metric's b", metric.b)
    if label_at := hook(metric, "label_at"):
        facts["names_at"] = {
            p: full_label(check_cell_text("a metric's label", label_at(p)), variant.values)
            for p in dimensions
        }
    return facts


def _check_labels_differ(metrics: list[Piece], dimensions: list[int]) -> None:
    """Two metrics under one label would be averaged together."""
    for p in dimensions:
        ((label, count),) = Counter(metric.label_at(p) for metric in metrics).most_common(1)
        if count > 1:
            raise ValueError(
                f"the metrics need different labels, got {label!r} {count} times at p = {p}"
            )
