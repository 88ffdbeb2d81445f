"""A finished study, and its folder."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Literal, Self

import pandas as pd
from pydantic import BaseModel, ValidationError

from simulations.studies.description import Description
from simulations.studies.files import prepare_folder, write_atomically
from simulations.studies.summary import fit_slopes, mean_errors

RESULT_FILES = ("runs.csv", "means.csv", "slopes.csv", "study.json")


class _Manifest(BaseModel):
    format_version: Literal[1]
    runs_sha256: str
    study: Description


@dataclass(frozen=True, eq=False)
class StudyResult:
    """`runs` has a row per fit; `means` and `slopes` summarise it."""

    runs: pd.DataFrame
    description: Description

    @cached_property
    def means(self) -> pd.DataFrame:
        return mean_errors(self.runs)

    @cached_property
    def slopes(self) -> pd.DataFrame:
        return fit_slopes(self.runs)

    def save(self, folder: str | PathLike[str]) -> None:
        path = prepare_folder(folder, RESULT_FILES)
        tables = [
            table.to_csv(index=False, lineterminator="\n").encode()
            for table in (self.runs, self.means, self.slopes)
        ]
        manifest = _Manifest(
            format_version=1, runs_sha256=_digest(tables[0]), study=self.description
        )
        contents = [*tables, manifest.model_dump_json(indent=2).encode() + b"\n"]
        for name, content in zip(RESULT_FILES, contents, strict=True):
            write_atomically(path / name, content)

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> Self:
        """Open a saved folder, to tabulate or draw it again without training."""
        path = Path(folder)
        try:
            manifest = _Manifest.model_validate_json((path / "study.json").read_bytes())
            table = (path / "runs.csv").read_bytes()
        except OSError as error:
            raise ValueError(f"{str(path)!r} must hold a saved study: {error}") from error
        except ValidationError as error:
            first = error.errors()[0]
            raise ValueError(
                f"{path / 'study.json'} must be a study of format version 1: "
                f"{'.'.join(map(str, first['loc']))} {first['msg']}"
            ) from None
        if _digest(table) != manifest.runs_sha256:
            raise ValueError(
                f"{path / 'runs.csv'} was edited, cut short or saved again by another program "
                "since the study wrote it; restore it, or run the study again"
            )
        runs = pd.read_csv(
            BytesIO(table),
            dtype={"method": "str", "blocks": "Int64"},
            keep_default_na=False,
            na_values=[""],
        )
        return cls(runs, manifest.study)


def _digest(table: bytes) -> str:
    """Line endings are left out of account, as git may change them."""
    return hashlib.sha256(b"\n".join(table.splitlines())).hexdigest()
