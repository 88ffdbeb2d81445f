"""A study's fitted models: safetensors files, each named by its own checksum."""

import hashlib
import tempfile
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, deserialize

from simulations.io.files import write_atomically
from simulations.studies.store.records import Record

MODELS = "models"


def model_bytes(estimator: Any) -> bytes:
    """What its `save` writes. A worker sends that to its client, as they may share no disk."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "model.safetensors")
        estimator.save(file)
        names = sorted(path.name for path in Path(folder).iterdir())
        needed = f"`save(path)` of a {type(estimator).__name__} must write one safetensors file"
        if names != [file.name] or not file.is_file():
            raise ValueError(f"{needed} at that path, got {names or 'none'}")
        content = file.read_bytes()
    try:
        deserialize(content)  # type: ignore[no-untyped-call]
    except SafetensorError as error:
        raise ValueError(f"{needed}, got another format ({error})") from None
    return content


class Models:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / MODELS

    def write(self, content: bytes) -> str:
        """Gives the checksum, by which a record names the model."""
        self._folder.mkdir(exist_ok=True)
        write_atomically(self._file(checksum := _checksum(content)), content)
        return checksum

    def file_of(self, record: Record) -> Path | None:
        """A damaged model counts as missing."""
        if record.model is None or not (file := self._file(record.model)).is_file():
            return None
        return file if _checksum(file.read_bytes()) == record.model else None

    def _file(self, checksum: str) -> Path:
        return self._folder / f"{checksum}.safetensors"


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
