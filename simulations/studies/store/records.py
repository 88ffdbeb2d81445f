"""A folder of records, one file for each finished run."""

import os
import tempfile
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from simulations.distances.measurement import Status
from simulations.io.files import prepare_folder, write_atomically
from simulations.sources import digest
from simulations.studies.identify.inputs import UNSTEADY, Inputs, agree

RECORDS = "records"
_RUNNING = ".running"
_BYTES_PER_RECORD = 8192
_MOST_RESERVED_RECORDS = 1024


class Record(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="strings")

    format_version: Literal[1] = 1
    key: str
    pieces: dict[str, str]
    n: int
    seed: int
    error: float
    error_low: float
    error_high: float
    status: Status
    has_converged: bool = True
    """Of the fit. The status is also "diverged" if only the metric was not finite."""
    settings: dict[str, Any] | None
    """Those of the estimator, as resolved."""
    model: Annotated[str, Field(pattern="^[0-9a-f]{32}$")] | None = None
    """The checksum of the fitted model, if that was kept."""
    device: str | None
    fit_seconds: float
    measure_seconds: float
    versions: dict[str, str]
    inputs: Inputs = {}
    """What the run read, such as files. Runs with one key and other inputs are kept apart."""

    @property
    def file_name(self) -> str:
        variant = f"-{digest(*sorted(self.inputs.items()))}" if self.inputs else ""
        return f"{self.key}{variant}.json"


class Store:
    """Records are written whole and never removed, so many processes can share a folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / RECORDS
        self._reserve: Any = None

    def read(self, keys: Collection[str]) -> list[Record]:
        """The records that are there and whole, oldest first. A damaged one counts as missing."""
        paths = [p for p in self._folder.glob("*.json") if p.stem.partition("-")[0] in keys]
        records = []
        for path in sorted(paths, key=lambda p: p.stat().st_mtime_ns if "-" in p.stem else 0):
            with suppress(ValidationError):
                record = Record.model_validate_json(path.read_bytes())
                records += [record] if record.file_name == path.name else []
        return records

    def read_consistent(self, keys: Collection[str], inputs: Inputs) -> dict[str, Record]:
        """A record for each key, such that all agree with `inputs` and with one another."""
        known, records = dict(inputs), {}
        for record in self.read(keys):
            steady = {name: state for name, state in record.inputs.items() if state != UNSTEADY}
            if record.key not in records and agree(steady, known):
                records[record.key] = record
                known |= steady
        return records

    def abandoned_runs(self) -> list[Path]:
        """The marks of runs that were killed, or that are still going in another process."""
        return list(self._folder.parent.glob(f"*{_RUNNING}"))

    @contextmanager
    def marked_as_running(self) -> Iterator[None]:
        """Leaves a mark behind if this process dies, so that the next one can take care."""
        mark = self._folder.parent / f".{uuid.uuid4().hex}{_RUNNING}"
        mark.touch()
        try:
            yield
        finally:
            mark.unlink(missing_ok=True)

    @contextmanager
    def reserving(self, records: int) -> Iterator[None]:
        """Hold back some of the disk, to store the runs in progress if the rest fills up."""
        prepare_folder(self._folder, [])
        with tempfile.TemporaryFile(dir=self._folder) as self._reserve:
            # Random, so that a compressing disk holds it too.
            self._reserve.write(
                os.urandom(_BYTES_PER_RECORD * min(records, _MOST_RESERVED_RECORDS))
            )
            self._reserve.flush()
            yield

    def write(self, record: Record) -> OSError | None:
        """Gives the first error if it took the reserve to write this. The run should then stop."""
        path, content = self._folder / record.file_name, record.model_dump_json().encode()
        try:
            write_atomically(path, content)
        except OSError as error:
            self._reserve.close()
            write_atomically(path, content)
            return error
        return None
