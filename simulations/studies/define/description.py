"""A plain record of what a study was: enough to find its results, and to caption them."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from simulations.data.holder import HolderTarget
from simulations.estimators.clean_sample import CleanSample
from simulations.estimators.momgan.estimator import MoMGAN
from simulations.metrics.distance import Distance
from simulations.sources import digest
from simulations.studies.define.study import KINDS, NO_OUTLIERS, Study
from simulations.studies.define.sweep import Value, Variant, full_label, text_of
from simulations.studies.identify.fingerprint import Fingerprint
from simulations.studies.identify.inputs import Inputs
from simulations.studies.identify.libraries import OUR_CODE, versions
from simulations.validation import positive_number

_IN_WORDS = {
    "blocks", "outliers", "screen", "snap", "partition", "critic", "bounded", "support", "frame",
    "latent_dim", "fixed_latents", "device", "random_state",
}  # fmt: skip
_SYMBOLS = {"radius": "r", "spectral_bound": "M"}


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
    smoothness: float | None = None
    """Of a target's density."""
    names_at: dict[int, str] | None = None
    """A distance's name at each p, as it may be a surrogate at some."""

    @property
    def label(self) -> str:
        return full_label(self.name, self.values)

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
    width = int(study.stack_width)
    return Description(described, study.sizes, study.seed_list, width, OUR_CODE, versions())


def _describe(
    kind: str, variant: Variant, fingerprint: Fingerprint, dimensions: list[int]
) -> Piece:
    piece = variant.piece
    facts: dict[str, Any] = {"summary": text_of(piece)}
    if kind == "target":
        facts["p"] = int(piece.p)
        if isinstance(piece, HolderTarget):
            facts["smoothness"] = float(piece.smoothness)
    elif kind == "metric" and getattr(piece, "b", None) is not None:
        facts["b"] = positive_number("a metric's b", piece.b)
        if isinstance(piece, Distance):
            facts["names_at"] = {p: piece.name_at(p) for p in dimensions}
    elif kind == "contamination":
        facts["meets_a1"] = piece is None or bool(piece.meets_a1)
        facts["summary"] = NO_OUTLIERS if piece is None else facts["summary"]
    elif isinstance(piece, CleanSample):
        facts |= {"summary": "the data before contamination", "is_reference": True}
    elif isinstance(piece, MoMGAN):
        facts["summary"] = _summarise(piece)
    return Piece(variant.name, variant.values, fingerprint=fingerprint.digest, **facts)


def _summarise(gan: MoMGAN) -> str:
    if gan.steps == 0:
        return "the generator before its first step"
    is_plain = gan.blocks == 1
    parts = [f"K = {_of_n(gan.blocks)}" + ("" if is_plain else f" {gan.partition}")]
    if gan.outliers is not None:
        parts.append(f"told outliers = {_of_n(gan.outliers)}")
    if is_plain:
        parts.append("no median, no screening")
    else:
        parts.append("screening and the median" if gan.screen else "the median alone, no screening")
    parts.append(f"{gan.critic} critic ({'bounded' if gan.bounded else 'unbounded'})")
    is_cube = gan.support is not None and all(np.all(np.equal(gan.support[i], i)) for i in (0, 1))
    held = "the cube" if is_cube else "a box"
    parts.append("free generator" if gan.support is None else f"generator held in {held}")
    if gan.frame == "quantile":
        parts.append("quantile frame")
    if gan.snap is True:
        parts.append("signs and whole numbers kept")
    if gan.latent_dim is not None:
        parts.append(f"latent dimension {gan.latent_dim}")
    if gan.fixed_latents is not None:
        parts.append(f"m = {gan.fixed_latents} fixed latents")
    for name, value in gan.get_params().items():
        if name not in _IN_WORDS and value is not None:
            text = f"{value:g}" if isinstance(value, float) else value
            parts.append(f"{_SYMBOLS.get(name, name)} = {text}")
    return ", ".join(parts)


def _of_n(option: object) -> str:
    return f"{getattr(option, '__name__', 'f').strip('<>')}(n)" if callable(option) else str(option)
