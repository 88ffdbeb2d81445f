"""What a worker is given, and what it gives back."""

import uuid
from dataclasses import dataclass, field
from typing import Any

import torch

from simulations.sources import is_our_module, source_digest
from simulations.studies.define.run_data import Purpose, draw_data, run_seed
from simulations.studies.identify.fingerprint import Reach
from simulations.studies.identify.libraries import OUR_CODE
from simulations.studies.run.units import Unit
from simulations.studies.store.records import Record
from simulations.validation import Array


@dataclass(frozen=True)
class Part:
    """A piece, with what it reaches and its fingerprint's digest."""

    label: str
    piece: Any
    reach: Reach = field(default_factory=Reach)
    digest: str = ""

    @property
    def generators(self) -> list[Any]:
        return self.reach.generators


@dataclass(frozen=True)
class Task:
    """A unit, with all that another process needs to do it."""

    unit: Unit
    method: Part
    target: Part
    contamination: Part
    metrics: dict[int, Part]
    stack_width: int
    launch: uuid.UUID
    keeps_models: bool = False
    code: str = OUR_CODE
    dtype: torch.dtype = field(default_factory=torch.get_default_dtype)

    def __str__(self) -> str:
        return (
            f"{self.method.label!r} on {self.target.label!r}, n = {self.unit.first.n}, "
            f"seeds {self.unit.seeds}"
        )

    @property
    def parts(self) -> list[Part]:
        return [self.method, self.target, self.contamination, *self.metrics.values()]

    def has_same_code_here(self) -> bool:
        """Whether this process has the client's engine, and its code for each piece."""
        return self.code == OUR_CODE and all(
            is_our_module(module) and source_digest(module) == digest
            for part in self.parts
            for module, digest in part.reach.our_modules.items()
        )

    def death(self, cause: str) -> Death:
        return Death(self.unit.first.method, self.unit.first.n, f"{self} ({cause})")

    def data(self, seed: int) -> tuple[Array, Array]:
        generators = self.target.generators + self.contamination.generators
        pieces = self.target.piece, self.contamination.piece
        return draw_data(*pieces, self.unit.first.n, seed, generators)

    def seed_for(self, purpose: Purpose, seed: int) -> int:
        return run_seed(purpose, self.target.piece.p, self.unit.first.n, seed)


@dataclass(frozen=True)
class Death:
    """A task that ended the process that it ran in, or tried to."""

    method: int
    n: int
    report: str


@dataclass
class Outcome:
    """What a unit finished, and the first exception that it met."""

    records: list[Record] = field(default_factory=list)
    models: dict[int, bytes] = field(default_factory=dict)
    """The safetensors file of each seed's fit, if it is to be kept."""
    crash: Exception | None = None
    fatal: Death | None = None
