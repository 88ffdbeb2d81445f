"""A fitted generator's file: safetensors arrays, with the rest as JSON in its header."""

from collections.abc import Mapping
from dataclasses import fields
from os import PathLike
from typing import Any, Literal

import numpy as np
import torch
from pydantic import BaseModel
from torch import nn

from simulations.data.sobol import sobol_points
from simulations.devices import seeded_torch
from simulations.estimators.history import history_arrays, stored_history
from simulations.estimators.momgan.planning.frame import BoxFrame, Frame, QuantileFrame
from simulations.estimators.momgan.planning.plan import Plan
from simulations.estimators.momgan.planning.snapping import Snapping
from simulations.estimators.momgan.settings import Settings
from simulations.estimators.momgan.training.generator import arrays_of, generate
from simulations.estimators.momgan.training.trainer import Trained
from simulations.io.array_files import read_arrays, write_arrays
from simulations.nn.modules import built_module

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
    for role, network in ("generator", trained.generator), ("critic", trained.critic):
        arrays |= {f"{role}.{name}": array for name, array in arrays_of(network).items()}
    if isinstance(trained.generator, nn.Module):
        arrays["probe"] = _probe(trained.generator, plan)
    write_arrays(path, header, arrays | history_arrays(trained.history))


def read_model(
    path: str | PathLike[str], modules: Mapping[str, Any]
) -> tuple[Header, Trained, Plan]:
    """`modules` has the user's "generator" and "critic", or None, to put stored weights in."""
    header, arrays = read_arrays(path, Header, "MoMGAN")

    def part(name: str, kind: Any) -> Any:
        return kind(*(arrays[f"{name}.{field.name}"] for field in fields(kind)))

    def network(role: str) -> Any:
        prefix = f"{role}.module."
        state = {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}
        if modules[role] is not None:
            return _filled_module(role, modules[role], len(snapping.whole), state)
        count = 0 if state else sum(name.startswith(f"{role}.") for name in arrays) // 2
        layers = [
            (arrays[f"{role}.{i}.weights"], arrays[f"{role}.{i}.biases"]) for i in range(count)
        ]
        return layers or None

    if "screen" in header.parameters:
        snapping, set_aside = part("snapping", Snapping), arrays["outliers"]
    else:
        # Such a file comes from a fit that neither screened nor snapped, and does not record n.
        header.parameters |= {"screen": False, "snap": False}
        p = len(arrays[f"generator.{header.settings.generator_depth}.biases"])
        snapping, set_aside = Snapping.none(p), np.zeros(0, dtype=bool)
    trained = Trained(network("generator"), network("critic"), stored_history(arrays))
    if trained.generator is None:
        raise ValueError(
            f"{str(path)!r} holds the weights of your {header.settings.generator} but not its "
            "code; give the module, or what makes it, as in `MoMGAN.load(path, generator=Mine)`. "
            "`load_model` takes that as `functools.partial(MoMGAN.load, generator=Mine)`"
        )
    frame = part("frame", _FRAMES[header.settings.frame])
    plan = Plan(header.settings, frame, snapping, set_aside)
    if "probe" in arrays and not np.allclose(
        _probe(trained.generator, plan), arrays["probe"], atol=1e-3
    ):
        raise ValueError(
            "the generator must be the module that was saved: this one takes its weights, but "
            "gives other points"
        )
    return header, trained, plan


def _probe(generator: Any, plan: Plan) -> Any:
    """A few of its points, by which the same module is known again."""
    return generate(
        generator, plan.settings, plan.frame, sobol_points(16, plan.settings.latent_dim)
    )


def _filled_module(role: str, given: Any, p: int, state: dict[str, Any]) -> nn.Module:
    with seeded_torch(0, torch.device("cpu")):
        module = built_module(role, given, p)
    try:
        module.load_state_dict({name: torch.tensor(array) for name, array in state.items()})
    except RuntimeError as error:
        cause = " ".join(str(error).split())[:300]
        raise ValueError(f"the {role} must be the module that was saved: {cause}") from None
    return module.eval()
