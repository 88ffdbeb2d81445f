"""Output folders, and files that are either written whole or not at all."""

import os
import tempfile
from collections.abc import Iterable
from os import PathLike
from pathlib import Path


def prepare_folder(folder: str | PathLike[str], names: Iterable[str]) -> Path:
    """Create `folder` and check that the named files can be written there."""
    path = Path(folder)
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


def write_atomically(path: Path, content: bytes) -> None:
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        temporary.write_bytes(content)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
