"""A fitted generator's file: safetensors arrays, with the rest as JSON in its header."""

from dataclasses import fields
from os import PathLike
from typing import Any, Literal

from pydantic import BaseModel

from simulations.array_files import read_arrays, write_arrays
from simulations.gan.frame import BoxFrame, Frame, QuantileFrame
from simulations.gan.networks import Layer
from simulations.gan.settings import Settings
from simulations.gan.trainer import Trained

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
