"""Turns the options of a `MoMGAN` into its settings, with the critic's recipe for the rest."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from pydantic import ValidationError

from simulations.aggregators.median import block_size
from simulations.estimators.momgan.parts import Parts
from simulations.estimators.momgan.settings import MOST_BATCH, Settings

_OF_SOME_CRITICS = {
    "directions", "critic_width", "critic_depth", "critic_steps", "critic_learning_rate",
    "batch_size", "clip",
}  # fmt: skip


def resolve_settings(options: Mapping[str, Any], parts: Parts, n: int, p: int) -> Settings:
    """Fill the options that are None from the critic's recipe, for n points in dimension p."""
    given = {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in options.items()
        if value is not None
    }
    recipe = parts.critic.recipe(p, given["blocks"], given["frame"])
    _check_used(given, recipe, parts)
    if parts.generator is not None:
        recipe["skip"] = False
    if given.get("fixed_latents") == "n":
        given["fixed_latents"] = n
    given["device"] = _device_name(given.get("device"))
    try:
        settings = Settings(**{"latent_dim": p, "latents": parts.critic.latents, **recipe, **given})
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        raise ValueError(f"{name}: {first['msg']}, got {given.get(name)!r}") from None
    if "skip" not in given and settings.latent_dim < p:
        settings = settings.model_copy(update={"skip": False})
    block_size(n, settings.blocks)
    if settings.skip and settings.latent_dim < p:
        raise ValueError(
            f"a skip connection needs latent_dim of at least p = {p}, got {settings.latent_dim}"
        )
    if settings.frame == "quantile" and not allows_quantiles(options, parts, p):
        raise ValueError(
            "frame='quantile' needs a critic other than the clipped one, no support, and "
            "latent_dim = p"
        )
    return settings


def allows_quantiles(options: Mapping[str, Any], parts: Parts, p: int) -> bool:
    is_free = not options["confined"] and options["latent_dim"] in (None, p)
    return is_free and parts.critic.takes_quantiles


def _check_used(given: Mapping[str, Any], recipe: Mapping[str, Any], parts: Parts) -> None:
    critic = f"the {given['critic']} critic"
    if "batch_size" in recipe and given["blocks"] > MOST_BATCH:
        raise ValueError(
            f"{critic} takes K up to {MOST_BATCH}, got {given['blocks']}; "
            "the ridge critic takes any"
        )
    bounds = {"radius", "spectral_bound"}
    unused = {
        critic: (_OF_SOME_CRITICS - recipe.keys())
        | (bounds if parts.critic.needs_autograd else set()),
        "a generator of your own": {"generator_width", "generator_depth", *bounds}
        if parts.generator is not None
        else set(),
    }
    for owner, names in unused.items():
        if found := sorted(names & given.keys()):
            raise ValueError(f"{owner} has no use for {', '.join(found)}")


def _device_name(device: Any) -> str:
    try:
        return str(torch.device(device))
    except (RuntimeError, TypeError) as error:
        raise ValueError(f"device must be such as 'cpu' or 'cuda', got {device!r}") from error
