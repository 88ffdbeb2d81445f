"""A fitted generator's file: safetensors arrays, with the rest as JSON in its header."""

import hashlib
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from simulations.files import write_atomically
from simulations.gan.frame import BoxFrame, Frame, QuantileFrame
from simulations.gan.networks import Layer
from simulations.gan.settings import Settings
from simulations.gan.trainer import Trained
from simulations.validation import first_problem

AnyHeader = TypeVar("AnyHeader", bound=BaseModel)
_KEY = "momgan"
_FRAMES: dict[str, type[Frame]] = {"box": BoxFrame, "quantile": QuantileFrame}


class Header(BaseModel):
    format_version: Literal[1]
    parameters: dict[str, Any]
    settings: Settings
    columns: list[str] | None
    sampling_state: dict[str, Any]


def write_model(path: str | PathLike[str], header: Header, trained: Trained, frame: Frame) -> None:
    arrays = {f"frame.{field.name}": getattr(frame, field.name) for field in fields(frame)}
    for network, layers in ("generator", trained.generator), ("critic", trained.critic or []):
        for index, (weights, biases) in enumerate(layers):
            arrays |= {f"{network}.{index}.weights": weights, f"{network}.{index}.biases": biases}
    write_arrays(path, header, arrays)


def write_arrays(path: str | PathLike[str], header: BaseModel, arrays: dict[str, Any]) -> None:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    text = header.model_dump_json()
    write_atomically(Path(path), save(arrays, {_KEY: text, "sha256": _digest(text, arrays)}))


def read_arrays(
    path: str | PathLike[str], kind: type[AnyHeader], model: str
) -> tuple[AnyHeader, dict[str, Any]]:
    try:
        with safe_open(Path(path), "numpy") as file:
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


def read_model(path: str | PathLike[str]) -> tuple[Header, Trained, Frame]:
    header, arrays = read_arrays(path, Header, "MoMGAN")

    def layers(network: str) -> list[Layer]:
        count = sum(name.startswith(network) for name in arrays) // 2
        return [
            (arrays[f"{network}.{i}.weights"], arrays[f"{network}.{i}.biases"])
            for i in range(count)
        ]

    kind = _FRAMES[header.settings.frame]
    frame = kind(*(arrays[f"frame.{field.name}"] for field in fields(kind)))
    return header, Trained(layers("generator"), layers("critic") or None), frame


def _digest(text: str, arrays: dict[str, Any]) -> str:
    content = b"".join(arrays[name].tobytes() for name in sorted(arrays))
    return hashlib.sha256(text.encode() + content).hexdigest()
