"""A study, set against what its folder already holds."""

import uuid
from dataclasses import replace
from os import PathLike
from pathlib import Path

from simulations.studies.description import describe
from simulations.studies.fingerprint import Fingerprint
from simulations.studies.fitting import Part, Task
from simulations.studies.metrics import Distance
from simulations.studies.result import StudyResult
from simulations.studies.store import Record, Store
from simulations.studies.study import KINDS, Study
from simulations.studies.units import Shard, Unit, plan_units

Folder = str | PathLike[str]


class Launch:
    """A study's pieces as they stand now, its units, and the records that its folder has."""

    def __init__(self, study: Study, out: Folder | None, shard: Shard | None = None) -> None:
        if not isinstance(study, Study):
            raise ValueError(f"study must be a Study, got {study!r}")
        self.pieces = study.pieces()
        self._prints = prints = {
            kind: [Fingerprint(v.piece) for v in found] for kind, found in self.pieces.items()
        }
        self.description = describe(study, self.pieces, prints)
        self.fingerprints = [fingerprint for found in prints.values() for fingerprint in found]
        self.units = plan_units(self.description, self.pieces["method"], shard)
        self.keys = {self.description.key(run) for run in self.description.runs()}
        self.store = None if out is None else Store(Path(out).expanduser())
        self.records: dict[str, Record] = {}
        self._id = uuid.uuid4()
        self.read_new_records()

    def read_new_records(self) -> bool:
        new = self.store.read(self.keys - self.records.keys()) if self.store else {}
        self.records |= new
        return bool(new)

    def note_changes_from_running(self) -> None:
        for fingerprint in self.fingerprints:
            fingerprint.note_changes_from_running()

    def result(self) -> StudyResult:
        return StudyResult.from_records(self.description, self.records)

    def task(self, unit: Unit) -> Task:
        def part(kind: str, place: int) -> Part:
            variant = self.pieces[kind][place]
            return Part(variant.label, variant.piece, self._prints[kind][place].generators)

        method, target, contamination = (part(k, getattr(unit.first, k)) for k in KINDS[:3])
        metrics = {run.metric: part("metric", run.metric) for run in unit.runs.values()}
        for place, metric in metrics.items():
            if isinstance(metric.piece, Distance):
                metrics[place] = replace(metric, label=metric.piece.name_at(target.piece.p))
        width = self.description.stack_width
        return Task(unit, method, target, contamination, metrics, width, self._id)
