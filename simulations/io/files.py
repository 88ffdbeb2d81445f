"""Output folders, and files that are either written whole or not at all."""

import os
import time
import uuid
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame

# Windows' codes for "access is denied" and "in use by another process".
_HELD_OPEN = 5, 32
_PAUSES = 0.01, 0.03, 0.1, 0.3, 1, 2, 4


def prepare_folder(folder: str | PathLike[str], names: Iterable[str]) -> Path:
    """Create `folder` and check that the named files can be written there."""
    path = Path(folder).expanduser()
    try:
        path.mkdir(parents=True, exist_ok=True)
        # On Windows, `tempfile` takes a lack of access for a taken name, and tries billions more.
        probe = _temporary_file(path)
        probe.touch(exist_ok=False)
        probe.unlink()
        for name in names:
            if (path / name).exists():
                (path / name).open("ab").close()
    except OSError as error:
        raise ValueError(
            f"the output folder must be writable, got {str(path)!r}: {error}"
        ) from error
    return path


def csv_bytes(table: DataFrame) -> bytes:
    return table.to_csv(index=False, lineterminator="\n").encode()


def write_atomically(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one, even after a power cut or with several writers."""
    path = path.expanduser()
    temporary = _temporary_file(path.parent)
    try:
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _replace(temporary, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)


def _temporary_file(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex}.tmp"


def _replace(new: Path, old: Path) -> None:
    """Windows refuses while a reader, or a virus scanner, has either file open."""
    for pause in (*_PAUSES, None):
        try:
            new.replace(old)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _HELD_OPEN:
                raise
            if pause is None:
                cause = "close the program that has this file open, and try again"
                raise PermissionError(error.errno, cause) from None
            time.sleep(pause)
