"""A fitted generator's file: safetensors arrays, with the rest as JSON in its header."""

from dataclasses import fields
from os import PathLike
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from simulations.estimators.momgan.planning.frame import BoxFrame, Frame, QuantileFrame
from simulations.estimators.momgan.planning.plan import Plan
from simulations.estimators.momgan.planning.snapping import Snapping
from simulations.estimators.momgan.settings import Settings
from simulations.estimators.momgan.training.trainer import Trained
from simulations.io.array_files import read_arrays, write_arrays
from simulations.nn.networks import Layer

_FRAMES: dict[str, type[Frame]] = {"box": BoxFrame, "quantile": QuantileFrame}


class Header(BaseModel):
    format_version: Literal[1]
    parameters: dict[str, Any]
    settings: Settings
    columns: list[str] | None
    sampling_state: dict[str, Any]


def write_model(path: str | PathLike[str], header: Header, trained: Trained, plan: Plan) -> None:
    arrays: dict[str, Any] = {"outliers": plan.set_aside}
    for name, part in ("frame", plan.frame), ("snapping", plan.snapping):
        arrays |= {f"{name}.{field.name}": getattr(part, field.name) for field in fields(part)}
    for network, layers in ("generator", trained.generator), ("critic", trained.critic or []):
        for index, (weights, biases) in enumerate(layers):
            arrays |= {f"{network}.{index}.weights": weights, f"{network}.{index}.biases": biases}
    write_arrays(path, header, arrays)


def read_model(path: str | PathLike[str]) -> tuple[Header, Trained, Plan]:
    header, arrays = read_arrays(path, Header, "MoMGAN")

    def layers(network: str) -> list[Layer]:
        count = sum(name.startswith(network) for name in arrays) // 2
        return [
            (arrays[f"{network}.{i}.weights"], arrays[f"{network}.{i}.biases"])
            for i in range(count)
        ]

    def part(name: str, kind: Any) -> Any:
        return kind(*(arrays[f"{name}.{field.name}"] for field in fields(kind)))

    trained = Trained(layers("generator"), layers("critic") or None)
    if "screen" in header.parameters:
        snapping, set_aside = part("snapping", Snapping), arrays["outliers"]
    else:
        # Such a file comes from a fit that neither screened nor snapped, and does not record n.
        header.parameters |= {"screen": False, "snap": False}
        snapping, set_aside = Snapping.none(len(trained.generator[-1][1])), np.zeros(0, dtype=bool)
    frame = part("frame", _FRAMES[header.settings.frame])
    return header, trained, Plan(header.settings, frame, snapping, set_aside)
