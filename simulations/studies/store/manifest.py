"""study.json, which says what study a folder holds."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from simulations.io.files import write_atomically
from simulations.studies.define.description import Description
from simulations.studies.store.migration import with_metric_roles
from simulations.validation import first_problem

MANIFEST, RUNS, EARLIER = "study.json", "runs.csv", "earlier"
_FIGURES = "rates", "exponents", "sweep-*"


class Manifest(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    format_version: Literal[1]
    runs_sha256: str | None = None
    study: Annotated[Description, AfterValidator(with_metric_roles)]


def read_manifest(folder: Path) -> Manifest:
    try:
        return Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except OSError as error:
        raise ValueError(f"{str(folder)!r} must hold a saved study: {error}") from error
    except ValidationError as error:
        raise ValueError(
            f"{folder / MANIFEST} must be a study of format version 1: {first_problem(error)}"
        ) from None


def write_manifest(folder: Path, description: Description, runs: bytes | None) -> None:
    checksum = None if runs is None else table_digest(runs)
    manifest = Manifest(format_version=1, runs_sha256=checksum, study=description)
    text = manifest.model_dump_json(indent=2, exclude_none=True)
    write_atomically(folder / MANIFEST, f"{text}\n".encode())


def home_of(folder: Path) -> Path:
    """Where a study's records and models are, even if it has been moved under `earlier`."""
    return folder.resolve().parents[1] if folder.resolve().parent.name == EARLIER else folder


def begin_study(folder: Path, description: Description) -> None:
    """Make the folder this study's. Another study that it held is kept under `earlier`."""
    old = {
        name: (folder / name).read_bytes() for name in (MANIFEST, RUNS) if (folder / name).exists()
    }
    try:
        if Manifest.model_validate_json(old.get(MANIFEST, b"")).study == description:
            return
    except ValidationError:
        pass
    if old:
        kept = folder / EARLIER / table_digest(b"".join(old.values()))[:12]
        kept.mkdir(parents=True, exist_ok=True)
        for name, content in old.items():
            write_atomically(kept / name, content)
        for figure in [path for stem in _FIGURES for path in folder.glob(f"{stem}.p[nd][gf]")]:
            with suppress(FileNotFoundError):  # Another shard has moved it.
                figure.replace(kept / figure.name)
    write_manifest(folder, description, None)


def table_digest(table: bytes) -> str:
    """Line endings are left out of account, as git may change them."""
    return hashlib.sha256(b"\n".join(table.splitlines())).hexdigest()
