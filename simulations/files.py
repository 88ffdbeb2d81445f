"""Output folders, and files that are either written whole or not at all."""

import os
import tempfile
import uuid
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame


def prepare_folder(folder: str | PathLike[str], names: Iterable[str]) -> Path:
    """Create `folder` and check that the named files can be written there."""
    path = Path(folder).expanduser()
    try:
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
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
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)
