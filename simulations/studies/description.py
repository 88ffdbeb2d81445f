"""A plain record of what a study was, for its saved folder and for captions."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np

from simulations.gan.estimator import MoMGAN
from simulations.studies.study import CleanSample, Study

_PACKAGES = ("momgan-bounds", "numpy", "scipy", "torch")


@dataclass(frozen=True)
class MethodDescription:
    summary: str
    """A few words for a caption."""
    is_reference: bool
    settings: dict[int, dict[str, Any]]
    """For a `MoMGAN`, its resolved settings at each p, on the largest n and the first seed."""


@dataclass(frozen=True)
class Description:
    targets: dict[int, str]
    contamination: str
    meets_a1: bool
    methods: dict[str, MethodDescription]
    n: list[int]
    seeds: list[int]
    resolution: float
    stack_width: int
    versions: dict[str, str]


def describe(study: Study) -> Description:
    contamination = study.contamination
    return Description(
        targets={p: _text(target) for p, target in study.target_by_dimension.items()},
        contamination="no outliers" if contamination is None else _text(contamination),
        meets_a1=contamination is None or bool(contamination.meets_a1),
        methods={name: _describe_method(method, study) for name, method in study.methods.items()},
        n=study.sizes,
        seeds=study.seed_list,
        resolution=float(study.resolution),
        stack_width=int(study.stack_width),
        versions={package: version(package) for package in _PACKAGES},
    )


def _describe_method(method: object, study: Study) -> MethodDescription:
    if isinstance(method, CleanSample):
        return MethodDescription("the data before contamination", True, {})
    if not isinstance(method, MoMGAN):
        return MethodDescription(_text(method), False, {})
    settings = {
        p: method.plan(study.data(p, study.sizes[-1], study.seed_list[0])[1])[0].model_dump()
        for p in study.target_by_dimension
    }
    return MethodDescription(_summarise(method), False, settings)


def _summarise(gan: MoMGAN) -> str:
    if gan.steps == 0:
        return "the generator before its first step"
    parts = [f"K = {gan.blocks}" + ("" if gan.blocks == 1 else f" {gan.partition}")]
    parts.append(f"{gan.critic} critic ({'bounded' if gan.bounded else 'unbounded'})")
    is_cube = gan.support is not None and all(np.all(np.equal(gan.support[i], i)) for i in (0, 1))
    held = "the cube" if is_cube else "a box"
    parts.append("free generator" if gan.support is None else f"generator held in {held}")
    if gan.latent_dim is not None:
        parts.append(f"latent dimension {gan.latent_dim}")
    if gan.fixed_latents is not None:
        parts.append(f"m = {gan.fixed_latents} fixed latents")
    limits = {"r": gan.radius, "M": gan.spectral_bound}
    parts += [f"{name} = {limit:g}" for name, limit in limits.items() if limit is not None]
    return ", ".join(parts)


def _text(piece: object) -> str:
    """How a piece prints itself, or its class's name where that would be a memory address."""
    text = str(piece)
    return type(piece).__name__ if " at 0x" in text else text
