"""The tables of a study, finished or not, and their files."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd

from bounds.choices import check_choice
from simulations.io.files import csv_bytes, prepare_folder, write_atomically
from simulations.studies.define.description import Description
from simulations.studies.store.manifest import (
    MANIFEST,
    RUNS,
    begin_study,
    home_of,
    read_manifest,
    table_digest,
    write_manifest,
)
from simulations.studies.store.records import RECORDS, Record, Store
from simulations.studies.summarise.display import latex_table
from simulations.studies.summarise.summary import Summary
from simulations.studies.summarise.table import blocks_of, runs_table, sweep_columns

TableName = Literal["means", "slopes", "local_slopes"]
_SUMMARIES: tuple[TableName, ...] = ("means", "slopes", "local_slopes")
RESULT_FILES = (
    RUNS,
    MANIFEST,
    *(f"{name}.{kind}" for name in _SUMMARIES for kind in ("csv", "tex")),
)
_MEASURED = ["error", "error_low", "error_high", "status", "blocks"]


@dataclass(frozen=True, eq=False)
class StudyResult:
    """The runs of a study, with the means and slopes that summarise them.

    Parameters
    ----------
    runs : DataFrame
        A row for each fit and metric. A run that has not finished has the status "missing".
    description : Description
        What the study was: its pieces, sizes and seeds, and the versions that ran it.
    """

    runs: pd.DataFrame
    description: Description

    @classmethod
    def from_records(cls, description: Description, records: Mapping[str, Record]) -> Self:
        """Tabulate stored runs.

        Parameters
        ----------
        description : Description
            The study.
        records : mapping
            The records that there are, by the keys of their runs.

        Returns
        -------
        StudyResult
            A run without a record has the status "missing".
        """
        found = [records.get(description.key(run)) for run in description.runs()]
        rows: list[tuple[Any, ...]] = [
            (r.error, r.error_low, r.error_high, r.status, blocks_of(r.settings))
            if r
            else (None, None, None, "missing", None)
            for r in found
        ]
        return cls(runs_table(description, pd.DataFrame(rows, columns=_MEASURED)), description)

    @property
    def missing(self) -> int:
        """The number of runs that have not finished."""
        return int((self.runs["status"] == "missing").sum())

    @property
    def swept(self) -> dict[str, tuple[str, str]]:
        """The column of each swept setting, with its kind of piece and the setting's name."""
        return sweep_columns(self.description)

    @property
    def means(self) -> pd.DataFrame:
        """A row for each curve and n: the mean error, its 95% interval, and the counts of fits."""
        return self._summary.means

    @property
    def slopes(self) -> pd.DataFrame:
        """A row for each curve: the slope of log mean error on log n, and its verdict."""
        return self._summary.slopes

    @property
    def local_slopes(self) -> pd.DataFrame:
        """The slopes between each pair of neighbouring sizes."""
        return self._summary.local_slopes

    @cached_property
    def _summary(self) -> Summary:
        return Summary(self.runs, list(self.swept))

    def to_latex(self, table: TableName = "slopes") -> str:
        """Write a summary as a LaTeX table.

        Parameters
        ----------
        table : {"means", "slopes", "local_slopes"}
            The summary to write.

        Returns
        -------
        str
            A `tabular` that needs the booktabs package.
        """
        check_choice("table", table, *_SUMMARIES)
        return latex_table(getattr(self, table))

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the tables, as CSV and LaTeX, and study.json. Kept models are not copied.

        Parameters
        ----------
        folder : str or path
            It is made if need be. Another study that it held is moved under `earlier`.
        """
        path = prepare_folder(folder, RESULT_FILES)
        begin_study(path, self.description)
        runs = csv_bytes(self.runs)
        write_atomically(path / RUNS, runs)
        write_manifest(path, self.description, runs)
        self.save_summaries(path)

    def save_summaries(self, folder: str | PathLike[str]) -> None:
        """Write the means and slopes alone, from which a study cannot be loaded.

        Parameters
        ----------
        folder : str or path
            It is made if need be.
        """
        path = prepare_folder(folder, [])
        for name in _SUMMARIES:
            write_atomically(path / f"{name}.csv", csv_bytes(getattr(self, name)))
            write_atomically(path / f"{name}.tex", self.to_latex(name).encode())

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> Self:
        """Open a study's folder, even while it runs, to tabulate or draw it without training.

        Parameters
        ----------
        folder : str or path
            One that `run_study` or `save` wrote, in this version or an earlier one.

        Returns
        -------
        StudyResult
            The runs that are finished so far.
        """
        path = Path(folder).expanduser()
        manifest = read_manifest(path)
        description = manifest.study
        table = (path / RUNS).read_bytes() if (path / RUNS).exists() else b""
        saved = None
        if table_digest(table) == manifest.runs_sha256:
            measured = pd.read_csv(BytesIO(table), usecols=_MEASURED)
            saved = cls(runs_table(description, measured), description)
            if not saved.missing:
                return saved
        home = home_of(path)
        if saved is None and manifest.runs_sha256 and not (home / RECORDS).is_dir():
            raise ValueError(
                f"{path / RUNS} was edited, cut short or saved again by another program, and there "
                f"is no {RECORDS} folder to rebuild it from; restore it, or run the study again"
            )
        keys = set(map(description.key, description.runs()))
        records = Store(home).read_consistent(keys, description.changed_inputs or {})
        stored = cls.from_records(description, records)
        return saved if saved and saved.missing < stored.missing else stored
