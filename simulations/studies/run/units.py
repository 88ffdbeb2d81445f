"""Cuts a study into units of work, and units into shards."""

import re
from collections.abc import Container
from dataclasses import dataclass, field

from simulations.estimators.protocol import is_stacked, says
from simulations.studies.define.description import Description, Run
from simulations.studies.define.sweep import Variant

Shard = str | tuple[int, int]


@dataclass
class Unit:
    """Runs, by their keys, that share a method, a law of the data, an n and a stack."""

    runs: dict[str, Run] = field(default_factory=dict)

    @property
    def first(self) -> Run:
        return next(iter(self.runs.values()))

    @property
    def seeds(self) -> list[int]:
        return sorted({run.seed for run in self.runs.values()})


def plan_units(
    description: Description, methods: list[Variant], shard: Shard | None = None
) -> list[Unit]:
    """The costliest come first, so that no worker is left with a long one at the end.

    A unit's shard depends on neither the order of the grid nor on what is finished.
    """
    index, count = _parse_shard(shard)
    units: dict[tuple[object, ...], Unit] = {}
    is_instant = [says(method.piece, "fits_instantly") for method in methods]
    is_grouped = [is_instant[place] or is_stacked(v.piece) for place, v in enumerate(methods)]
    for run in description.runs():
        method, target, contamination, _ = description.pieces_of(run).values()
        stack = run.seed // description.stack_width if is_grouped[run.method] else run.seed
        cost = not is_instant[run.method], target.p, run.n
        place = *cost, target.fingerprint, contamination.fingerprint, method.fingerprint, -stack
        units.setdefault(place, Unit()).runs[description.key(run)] = run
    return [units[place] for place in sorted(units, reverse=True)][(index - 1) % count :: count]


def unfinished(units: list[Unit], finished: Container[str]) -> list[Unit]:
    rests = (Unit({k: run for k, run in unit.runs.items() if k not in finished}) for unit in units)
    return [unit for unit in rests if unit.runs]


def fit_count(units: list[Unit]) -> int:
    return sum(len(unit.seeds) for unit in units)


def _parse_shard(shard: Shard | None) -> tuple[int, int]:
    text = "/".join(map(str, shard)) if isinstance(shard, tuple) else shard
    match = re.fullmatch(r"(\d+)/(\d+)", "1/1" if text is None else str(text))
    if not match or not int(match[1]) <= int(match[2]) > 0:
        raise ValueError(f"shard must be i/k, with i from 1 to k or from 0 to k - 1, got {shard!r}")
    return int(match[1]), int(match[2])
