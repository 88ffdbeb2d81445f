"""Every choice that one fit depends on, checked and with no default left open."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bounds.statement import check_choice
from simulations.aggregators.median import block_size

Critic = Literal["ridge", "deep", "clipped"]
Partition = Literal["reshuffled", "fixed", "ordered"]
FrameKind = Literal["box", "quantile"]
Count = Annotated[int, Field(ge=1)]
Size = Annotated[int, Field(ge=1, le=4096)]
Depth = Annotated[int, Field(ge=1, le=64)]
_MOST_BATCH = 2**16
Batch = Annotated[int, Field(ge=1, le=_MOST_BATCH)]
Positive = Annotated[float, Field(gt=0, le=1e30)]


class Settings(BaseModel):
    """The options of `MoMGAN`. Those that the critic does not use keep the values below."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    critic: Critic
    blocks: Count
    partition: Partition
    bounded: bool
    confined: bool
    frame: FrameKind
    generator_width: Size
    generator_depth: Depth
    latent_dim: Size
    skip: bool
    fixed_latents: Annotated[int, Field(ge=1, le=10**7)] | None = None
    radius: Positive | None = None
    spectral_bound: Positive | None = None
    steps: Annotated[int, Field(ge=0)]
    learning_rate: Positive
    latent_batch: Batch
    device: str
    directions: Size = 1
    critic_width: Size = 1
    critic_depth: Depth = 1
    critic_steps: Count = 1
    critic_learning_rate: Positive = 1.0
    batch_size: Batch = 1
    clip: Positive = 1.0
    block_places: Count = 1
    """What a network critic's median block is filled up to, whatever K the data lead to."""

    def batch_block(self, n: int) -> int:
        """How many of n points a block of a network critic's batch holds."""
        return min(self.batch_size, n) // self.blocks

    def shared(self) -> Settings:
        """What the members of one stack have in common."""
        return self.model_copy(update={"blocks": 1, "batch_size": 1, "block_places": 1})


def resolve_settings(options: Mapping[str, Any], n: int, p: int) -> Settings:
    """Fill the options that are None from the critic's recipe, for n points in dimension p."""
    given = {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in options.items()
        if value is not None
    }
    critic = given.get("critic", "")
    recipes = _recipes(p, given["blocks"], given["frame"])
    check_choice("critic", critic, *recipes)
    if critic != "ridge" and given["blocks"] > _MOST_BATCH:
        raise ValueError(
            f"the {critic} critic takes K up to {_MOST_BATCH}, got {given['blocks']}; "
            "the ridge critic takes any"
        )
    recipe = recipes[critic]
    unused = (given.keys() & set().union(*recipes.values())) - recipe.keys()
    if unused:
        raise ValueError(f"the {critic} critic has no use for {', '.join(sorted(unused))}")
    if given.get("fixed_latents") == "n":
        given["fixed_latents"] = n
    given["device"] = _device_name(given.get("device"))
    try:
        settings = Settings(**{"latent_dim": p, **recipe, **given})
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        raise ValueError(f"{name}: {first['msg']}, got {given.get(name)!r}") from None
    if "skip" not in given and settings.latent_dim < p:
        settings = settings.model_copy(update={"skip": False})
    _check_consistent(settings, n, p)
    return settings


def _recipes(p: int, blocks: int, frame: FrameKind) -> dict[str, dict[str, Any]]:
    recipes: dict[str, dict[str, Any]] = {
        "ridge": {
            "generator_width": 32,
            "generator_depth": 4,
            "skip": True,
            "steps": 1500 if p == 1 else 3000,
            "learning_rate": 6e-3,
            "latent_batch": 256 if p == 1 else 512,
            "directions": 1 if p == 1 else min(48 * (p - 1), 2048),
        },
        "deep": {
            "generator_width": 32,
            "generator_depth": 3,
            "skip": True,
            "steps": 5000 if p == 1 else 10_000,
            "learning_rate": 1.5e-4,
            "latent_batch": 256,
            "critic_width": 32,
            "critic_depth": 4,
            "critic_steps": 1,
            "critic_learning_rate": 2e-4,
            "batch_size": max(min(128 * blocks, 4096), blocks),
        },
        "clipped": {
            "generator_width": 32,
            "generator_depth": 2,
            "skip": False,
            "steps": 4000,
            "learning_rate": 2e-4,
            "latent_batch": 64,
            "critic_width": 32,
            "critic_depth": 2,
            "critic_steps": 5,
            "critic_learning_rate": 2e-4,
            # The paper's blocks hold 16 points. Smaller ones leave a far larger bias.
            "batch_size": max(min(16 * max(blocks, 4), 4096), blocks),
            "clip": 0.1,
        },
    }
    if frame == "quantile":
        recipes["ridge"]["learning_rate"] = 2e-3
        if p > 5:
            recipes["ridge"] |= {"generator_width": 128, "generator_depth": 3}
            recipes["deep"] |= {"generator_width": 128, "steps": 5000, "learning_rate": 1e-4}
            recipes["deep"] |= {
                "critic_width": 128,
                "critic_depth": 2,
                "critic_learning_rate": 1e-3,
            }
    return recipes


def _check_consistent(settings: Settings, n: int, p: int) -> None:
    block_size(n, settings.blocks)
    if settings.skip and settings.latent_dim < p:
        raise ValueError(
            f"a skip connection needs latent_dim of at least p = {p}, got {settings.latent_dim}"
        )
    if settings.frame == "quantile" and (
        settings.confined or settings.critic == "clipped" or settings.latent_dim != p
    ):
        raise ValueError(
            "frame='quantile' needs the ridge or deep critic, no support, and latent_dim = p"
        )
    if settings.critic != "ridge":
        if settings.batch_size < settings.blocks:
            raise ValueError(
                f"batch_size must be at least blocks = {settings.blocks}, got {settings.batch_size}"
            )
    elif p == 1 and settings.directions > 1:
        raise ValueError(f"a line has one direction, got directions={settings.directions}")
    elif settings.directions < p:
        raise ValueError(f"directions must be at least p = {p}, got {settings.directions}")


def _device_name(device: Any) -> str:
    try:
        return str(torch.device(device))
    except (RuntimeError, TypeError) as error:
        raise ValueError(f"device must be such as 'cpu' or 'cuda', got {device!r}") from error
