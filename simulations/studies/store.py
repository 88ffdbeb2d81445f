"""A folder of records, one file for each finished run."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from simulations.distances.measurement import Status
from simulations.files import write_atomically

RECORDS = "records"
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
    settings: dict[str, Any] | None
    """Those of a `MoMGAN`, as resolved."""
    device: str | None
    fit_seconds: float
    measure_seconds: float
    versions: dict[str, str]


class Store:
    """Records are never changed or removed, so any number of processes can share a folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / RECORDS
        self._reserve: Any = None

    def keys(self) -> set[str]:
        return {path.stem for path in self._folder.glob("*.json")}

    def read(self, keys: Iterable[str]) -> dict[str, Record]:
        """The records that are there and whole. A damaged one counts as missing."""
        records = {}
        for key in self.keys().intersection(keys):
            try:
                record = Record.model_validate_json((self._folder / f"{key}.json").read_bytes())
            except ValidationError:
                continue
            if record.key == key:
                records[key] = record
        return records

    @contextmanager
    def reserving(self, records: int) -> Iterator[None]:
        """Hold back some of the disk, to store the runs in progress if the rest fills up."""
        self._folder.mkdir(exist_ok=True)
        with tempfile.TemporaryFile(dir=self._folder) as self._reserve:
            # Random, so that a compressing disk holds it too.
            self._reserve.write(
                os.urandom(_BYTES_PER_RECORD * min(records, _MOST_RESERVED_RECORDS))
            )
            self._reserve.flush()
            yield

    def write(self, record: Record) -> OSError | None:
        """Gives the first error if it took the reserve to write this. The run should then stop."""
        path, content = self._folder / f"{record.key}.json", record.model_dump_json().encode()
        try:
            write_atomically(path, content)
        except OSError as error:
            self._reserve.close()
            write_atomically(path, content)
            return error
        return None
