"""What a fit settles before it trains: K, the frame, the settings, and the memory it needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulations.estimators.momgan.critics.ramps import RAMPS
from simulations.estimators.momgan.critics.ridge_blocks import table_rows
from simulations.estimators.momgan.planning.defence import Defence, plan_defence
from simulations.estimators.momgan.planning.frame import (
    BoxFrame,
    Frame,
    QuantileFrame,
    far_values,
    fills_box,
)
from simulations.estimators.momgan.planning.snapping import Snapping
from simulations.estimators.momgan.settings import Settings, resolve_settings
from simulations.screening.rows import check_table_size
from simulations.validation import Array, Mask, check_flag, check_keys, check_memory

_LARGEST_VALUE = 1e300


@dataclass(frozen=True)
class Plan:
    settings: Settings
    frame: Frame
    snapping: Snapping
    set_aside: Mask


def plan_fit(parameters: Mapping[str, Any], points: Array) -> tuple[Plan, Mask]:
    """The plan, and the rows that its frame doubts. `parameters` are those of a `MoMGAN`."""
    n, p = points.shape
    check_table_size(points)
    if np.median(np.abs(points), axis=0).max() > _LARGEST_VALUE:
        raise ValueError(f"the bulk of X must lie within ±{_LARGEST_VALUE:g}; rescale it")
    options = {name: value for name, value in parameters.items() if name != "random_state"}
    support, snap = options.pop("support"), options.pop("snap")
    snaps = _is_auto(snap) or check_flag("snap, unless it is 'auto',", snap)
    screen = check_flag("screen", options.pop("screen"))
    check_keys("MoMGAN", [str(options["frame"])], ["auto", "box", "quantile"], noun="frame")
    defence = plan_defence(points, options["blocks"], options.pop("outliers"), screen)
    trusted = points[~defence.doubted]
    options["confined"] = support is not None
    if _is_auto(options["frame"]):
        options["frame"] = _frame_for(trusted, defence, options)
    settings = _settings_for(options, defence, n, p)
    check_stack_memory(settings, n, p, replicas=1)

    frame: Frame
    if settings.frame == "quantile":
        # K may allow for more outliers than were seen.
        unseen = (settings.blocks - 1) // 2 - int(defence.doubted.sum())
        frame = QuantileFrame.around(trusted, max(unseen, 0))
    elif support is None:
        frame = BoxFrame.around(trusted).taking_in(points[defence.doubted & ~defence.set_aside])
    else:
        frame = BoxFrame.from_support(support, p)
        if not ((frame.low <= points) & (points <= frame.high)).all(axis=1).any():
            raise ValueError(f"support must hold some of the data, got {support!r}")
    snapping = Snapping.of(trusted) if snaps else Snapping.none(p)
    return Plan(settings, frame, snapping, defence.set_aside), defence.doubted


def training_points(points: Array, plan: Plan, doubted: Mask) -> Array:
    """The rows that are kept, as the networks see them."""
    working = plan.frame.to_working(points[~plan.set_aside])
    is_doubted = doubted[~plan.set_aside]
    if isinstance(plan.frame, QuantileFrame) and is_doubted.any():
        # Its tails run on past the trusted rows. As in a box, what lies beyond those is outside.
        low, high = working[~is_doubted].min(axis=0), working[~is_doubted].max(axis=0)
        working += (working > high) * (1 - high).clip(0) - (working < low) * (1 + low).clip(0)
    return working


def _frame_for(trusted: Array, defence: Defence, options: Mapping[str, Any]) -> str:
    p = trusted.shape[1]
    if (
        options["confined"]
        or options["critic"] == "clipped"
        or options["latent_dim"] not in (None, p)
    ):
        return "box"
    bulk = trusted[~far_values(trusted).any(axis=1)] if defence.blocks == 1 else trusted
    return "box" if fills_box(bulk) else "quantile"


def _settings_for(options: dict[str, Any], defence: Defence, n: int, p: int) -> Settings:
    settings = resolve_settings(options | {"blocks": defence.blocks}, n, p)
    if settings.critic == "ridge":
        return settings
    # Rounding follows a stack's longest block, and must not follow the other members' data.
    longest = resolve_settings(options | {"blocks": defence.fewest_blocks}, n, p).batch_block(n)
    return settings.model_copy(update={"block_places": longest})


def check_stack_memory(settings: Settings, n: int, p: int, replicas: int) -> None:
    s = settings
    generator = _network_bytes(
        s.latent_dim + p, s.generator_width, s.generator_depth, s.latent_batch
    )
    # Random batches are drawn 32 at a time, and copied once.
    latents = s.latent_dim * (256 * s.latent_batch + 48 * (s.fixed_latents or 0))
    if s.critic == "ridge":
        critic = 4 * RAMPS * table_rows(n, s) + s.directions * (40 * p + 16 * 1024)
    else:
        batch = min(s.batch_size, n) + s.latent_batch
        # The generator makes all of a step's practice batches in one pass.
        units = s.latent_dim + p + s.generator_width * s.generator_depth
        practice = 8 * units * s.latent_batch * s.critic_steps
        critic = _network_bytes(p, s.critic_width, s.critic_depth, batch) + practice
        critic += 16 * s.blocks * s.block_places
    what = "this fit" if replicas == 1 else f"a stack of {replicas} such fits"
    check_memory(what, replicas * (_data_bytes(n, p) + generator + latents + critic))


def _data_bytes(n: int, p: int) -> int:
    return 80 * n * p


def _network_bytes(ends: int, width: int, depth: int, batch: int) -> int:
    """Parameters with their optimiser's copies, and a batch's activations with their gradients."""
    return 56 * width * (ends + (depth - 1) * width) + 16 * batch * (ends + width * depth)


def _is_auto(option: object) -> bool:
    return isinstance(option, str) and option == "auto"
