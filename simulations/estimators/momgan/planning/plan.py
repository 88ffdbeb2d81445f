"""What a fit settles before it trains: K, the frame, the settings, and the memory it needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from simulations.aggregators.weighing import chooses_one, own_method, rehearse
from simulations.devices import one_torch_thread, seeded_torch
from simulations.estimators.history import check_observers
from simulations.estimators.momgan.parts import Parts
from simulations.estimators.momgan.planning.defence import Defence, OddRows, plan_defence
from simulations.estimators.momgan.planning.frame import (
    BoxFrame,
    Frame,
    QuantileFrame,
    far_values,
    fills_box,
)
from simulations.estimators.momgan.planning.options import allows_quantiles, resolve_settings
from simulations.estimators.momgan.planning.snapping import Snapping
from simulations.estimators.momgan.settings import Settings
from simulations.estimators.momgan.training.generator import Fitted, generate, generator_module
from simulations.estimators.plugins import name_of
from simulations.nn.networks import network_bytes
from simulations.screening.rows import allowance_of, check_table_size, odd_rows
from simulations.validation import Array, Mask, check_flag, check_keys, check_memory, whole_number

_LARGEST_VALUE = 1e300


@dataclass(frozen=True)
class Plan:
    settings: Settings
    frame: Frame
    snapping: Snapping
    set_aside: Mask


def plan_fit(
    parameters: Mapping[str, Any], points: Array, find_odd: OddRows = odd_rows
) -> tuple[Plan, Parts, Mask]:
    """The plan, its parts, and the rows that its frame doubts. `parameters` are a `MoMGAN`'s."""
    n, p = points.shape
    check_table_size(points)
    if np.median(np.abs(points), axis=0).max() > _LARGEST_VALUE:
        raise ValueError(f"the bulk of X must lie within ±{_LARGEST_VALUE:g}; rescale it")
    options = {name: value for name, value in parameters.items() if name != "random_state"}
    check_observers(options.pop("callback"), options.pop("progress"))
    parts = Parts.of(options)
    options |= {name: name_of(options[name]) for name in ("critic", "aggregator")}
    if parts.generator is not None:
        given = options["latent_dim"] and whole_number("latent_dim", options["latent_dim"])
        with seeded_torch(0, torch.device("cpu")):
            options["latent_dim"] = generator_module(parts.generator, p, given)[1]
        options["generator"] = name_of(parts.generator)
    support, snap = options.pop("support"), options.pop("snap")
    snaps = _is_auto(snap) or check_flag("snap, unless it is 'auto',", snap)
    screen, outliers = check_flag("screen", options.pop("screen")), options.pop("outliers")
    check_keys("MoMGAN", [str(options["frame"])], ["auto", "box", "quantile"], noun="frame")
    defence = plan_defence(points, options["blocks"], outliers, screen, find_odd)
    _check_aggregator(parts.aggregator, defence.blocks, 0 if screen else allowance_of(outliers, n))
    trusted = points[~defence.doubted]
    options["confined"] = support is not None
    if _is_auto(options["frame"]):
        options["frame"] = _frame_for(trusted, defence, options, parts)
    settings = _settings_for(options, parts, defence, n, p)
    check_stack_memory(settings, parts, n, p, replicas=1)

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
    return Plan(settings, frame, snapping, defence.set_aside), parts, defence.doubted


def check_plan(parameters: Mapping[str, Any], points: Array, replicas: int) -> None:
    """Refuse what a fit would refuse. The search for odd rows is slow, and refuses nothing."""
    plan, parts, _ = plan_fit(parameters, points, lambda *_: np.zeros(0, np.int64))
    check_stack_memory(plan.settings, parts, len(points), points.shape[1], replicas)


def training_points(points: Array, plan: Plan, doubted: Mask) -> Array:
    """The rows that are kept, as the networks see them."""
    working = plan.frame.to_working(points[~plan.set_aside])
    is_doubted = doubted[~plan.set_aside]
    if isinstance(plan.frame, QuantileFrame) and is_doubted.any():
        # Its tails run on past the trusted rows. As in a box, what lies beyond those is outside.
        low, high = working[~is_doubted].min(axis=0), working[~is_doubted].max(axis=0)
        working += (working > high) * (1 - high).clip(0) - (working < low) * (1 + low).clip(0)
    return working


def generated_points(generator: Fitted, plan: Plan, uniform: Array) -> Array:
    """Points in the data's own coordinates, from uniform points (n, latent dimension)."""
    with one_torch_thread():
        working = generate(generator, plan.settings, plan.frame, uniform)
    points = plan.snapping.apply(plan.frame.from_working(working))
    if plan.settings.confined and isinstance(plan.frame, BoxFrame):
        return points.clip(*plan.snapping.inside(plan.frame.low, plan.frame.high))
    return points


def check_stack_memory(settings: Settings, parts: Parts, n: int, p: int, replicas: int) -> None:
    s, replicas = settings, 1 if parts.needs_autograd else replicas
    generator = network_bytes(
        s.latent_dim + p, s.generator_width, s.generator_depth, s.latent_batch
    )
    # Random batches are drawn 32 at a time, and copied once.
    latents = s.latent_dim * (256 * s.latent_batch + 48 * (s.fixed_latents or 0))
    what = "this fit" if replicas == 1 else f"a stack of {replicas} such fits"
    check_memory(what, replicas * (80 * n * p + generator + latents + parts.critic.memory(s, n, p)))


def _check_aggregator(aggregator: Any, blocks: int, outliers: int | None) -> None:
    """`outliers` is the number that the aggregator alone is told to withstand."""
    withstands = own_method(aggregator, "withstands")
    most = withstands(blocks) if withstands else blocks
    if outliers and most < outliers:
        raise ValueError(
            f"without screening the aggregator must withstand {outliers} spoilt blocks, but "
            f"{name_of(aggregator)} withstands {most} of K = {blocks}; give more blocks or another "
            "aggregator"
        )
    if not chooses_one(aggregator):
        rehearse(aggregator, blocks)


def _frame_for(trusted: Array, defence: Defence, options: Mapping[str, Any], parts: Parts) -> str:
    if not allows_quantiles(options, parts, trusted.shape[1]):
        return "box"
    bulk = trusted[~far_values(trusted).any(axis=1)] if defence.blocks == 1 else trusted
    return "box" if fills_box(bulk) else "quantile"


def _settings_for(
    options: dict[str, Any], parts: Parts, defence: Defence, n: int, p: int
) -> Settings:
    settings = fewest = resolve_settings(options | {"blocks": defence.blocks}, parts, n, p)
    if parts.mixes_blocks and defence.fewest_blocks != defence.blocks:
        fewest = resolve_settings(options | {"blocks": defence.fewest_blocks}, parts, n, p)
    return parts.critic.checked(settings, n, p, fewest)


def _is_auto(option: object) -> bool:
    return isinstance(option, str) and option == "auto"
