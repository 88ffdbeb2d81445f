"""A study, set against what its folder already holds."""

import uuid
from collections import defaultdict
from dataclasses import replace
from os import PathLike
from pathlib import Path

from simulations.estimators.protocol import can_save
from simulations.studies.define.description import describe
from simulations.studies.define.study import KINDS, Study
from simulations.studies.identify.fingerprint import Fingerprint
from simulations.studies.identify.inputs import UNSTEADY, StateReader, agree, current_states
from simulations.studies.run.fitting import end_launch
from simulations.studies.run.tasks import Part, Task
from simulations.studies.run.units import Shard, Unit, plan_units, unfinished
from simulations.studies.store.models import Models
from simulations.studies.store.records import Record, Store
from simulations.studies.summarise.result import StudyResult
from simulations.validation import check_flag

Folder = str | PathLike[str]


class Launch:
    """A study's pieces as they stand now, its units, and the records that its folder has."""

    def __init__(
        self,
        study: Study,
        out: Folder | None,
        shard: Shard | None = None,
        read_states: StateReader = current_states,
        keep_models: bool = False,
    ) -> None:
        """`read_states` gives the inputs' present states, on the machine where the fits run."""
        if not isinstance(study, Study):
            raise ValueError(f"study must be a Study, got {study!r}")
        if check_flag("keep_models", keep_models) and out is None:
            raise ValueError("keep_models needs a folder to keep them in, got out=None")
        self.pieces = study.pieces()
        self._is_kept = [keep_models and can_save(v.piece) for v in self.pieces["method"]]
        self._prints = prints = {
            kind: [Fingerprint(v.piece) for v in found] for kind, found in self.pieces.items()
        }
        self.description = describe(study, self.pieces, prints)
        self.fingerprints = [fingerprint for found in prints.values() for fingerprint in found]
        self.units = plan_units(self.description, self.pieces["method"], shard)
        self.keys = {self.description.key(run) for run in self.description.runs()}
        self.store = None if out is None else Store(Path(out).expanduser())
        self.models = None if out is None else Models(Path(out).expanduser())
        self.records: dict[str, Record] = {}
        self.id = uuid.uuid4()
        self._read_states, self._states, self._changed = read_states, dict[str, str](), set[str]()
        self.read_new_records()
        changed = {name: self._states[name] for name in sorted(self._changed)}
        self.description = replace(self.description, changed_inputs=changed or None)

    @property
    def has_users_code(self) -> bool:
        return any(fingerprint.reach.needs_watching for fingerprint in self.fingerprints)

    def unfinished_units(self) -> list[Unit]:
        """A fit that lacks its model is measured again too, so that the tables are that model's."""
        finished = set(self.records)
        for unit in self.units:
            if self._is_kept[unit.first.method]:
                for seed in unit.seeds:
                    keys = {key for key, run in unit.runs.items() if run.seed == seed} & finished
                    if not any(self._needs_no_model(self.records[key]) for key in keys):
                        finished -= keys
        return unfinished(self.units, finished)

    def _needs_no_model(self, record: Record) -> bool:
        return not record.has_converged or bool(self.models and self.models.file_of(record))

    def read_new_records(self) -> bool:
        """Take those whose inputs are still what they were."""
        found = self.store.read(self.keys - self.records.keys()) if self.store else []
        if unknown := {name for record in found for name in record.inputs} - self._states.keys():
            self._states |= self._read_states(sorted(unknown))
        count = len(self.records)
        for record in found:
            changed = {n for n, state in record.inputs.items() if state != self._states[n]}
            self._changed |= {name for name in changed if record.inputs[name] != UNSTEADY}
            if not changed:
                self.records[record.key] = record
        return len(self.records) > count

    def drop_runs_that_disagree(self) -> list[str]:
        """Forget the runs that read an earlier version of a file, and give those files."""
        states = defaultdict(set)
        for record in self.records.values():
            for name, state in record.inputs.items():
                if name.startswith("file ") and state != UNSTEADY:
                    states[name].add(state)
        names = sorted(name for name, found in states.items() if len(found) > 1)
        if names:
            now = self._read_states(names)
            self._states |= now
            self.records = {k: r for k, r in self.records.items() if agree(r.inputs, now)}
            changed = (self.description.changed_inputs or {}) | now
            self.description = replace(self.description, changed_inputs=changed)
        return [name.removeprefix("file ") for name in names]

    def end(self) -> None:
        """Call this after any task has run in this process."""
        inputs = end_launch(self.id)
        for fingerprint in self.fingerprints:
            fingerprint.note_changes_from_running(inputs)

    def result(self) -> StudyResult:
        return StudyResult.from_records(self.description, self.records)

    def task(self, unit: Unit) -> Task:
        p = self.pieces["target"][unit.first.target].piece.p

        def part(kind: str, place: int) -> Part:
            label = self.description.pieces[kind][place].label_at(p)
            found = self._prints[kind][place]
            return Part(label, self.pieces[kind][place].piece, found.reach, found.digest)

        method, target, contamination = (part(k, getattr(unit.first, k)) for k in KINDS[:3])
        metrics = {run.metric: part("metric", run.metric) for run in unit.runs.values()}
        width, is_kept = self.description.stack_width, self._is_kept[unit.first.method]
        return Task(unit, method, target, contamination, metrics, width, self.id, is_kept)
