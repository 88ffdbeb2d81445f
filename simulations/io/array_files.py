"""Arrays in a safetensors file, under a checksum and with a JSON header."""

import hashlib
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from simulations.io.files import write_atomically
from simulations.validation import first_problem

_KEY = "momgan"


def write_arrays(path: str | PathLike[str], header: BaseModel, arrays: dict[str, Any]) -> None:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    text = header.model_dump_json()
    write_atomically(Path(path), save(arrays, {_KEY: text, "sha256": _digest(text, arrays)}))


def read_arrays[AnyHeader: BaseModel](
    path: str | PathLike[str], kind: type[AnyHeader], model: str
) -> tuple[AnyHeader, dict[str, Any]]:
    try:
        with safe_open(Path(path).expanduser(), "numpy") as file:
            metadata = file.metadata() or {}
            if _KEY not in metadata:
                raise SafetensorError("it holds some other model")
            header = kind.model_validate_json(metadata[_KEY])
            arrays = file.get_tensors()
        if metadata.get("sha256") != _digest(metadata[_KEY], arrays):
            raise SafetensorError("its checksum is wrong, so it has been damaged")
    except (OSError, SafetensorError, ValidationError) as error:
        cause = first_problem(error) if isinstance(error, ValidationError) else error
        raise ValueError(f"{str(path)!r} must be a saved {model}: {cause}") from None
    return header, arrays


def _digest(text: str, arrays: dict[str, Any]) -> str:
    content = b"".join(arrays[name].tobytes() for name in sorted(arrays))
    return hashlib.sha256(text.encode() + content).hexdigest()
