"""What a fit settles before it trains: K, the frame, the settings, and the memory it needs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from simulations.gan.frame import BoxFrame, Frame, QuantileFrame, fills_box
from simulations.gan.ramps import RAMPS
from simulations.gan.ridge_blocks import table_rows
from simulations.gan.settings import Settings, resolve_settings
from simulations.gan.suspects import auto_blocks, far_values, suspect_rows
from simulations.validation import Array, check_keys, check_memory, whole_number

MAX_COLUMNS = 1024
_LARGEST_VALUE = 1e300


def plan_fit(parameters: Mapping[str, Any], points: Array) -> tuple[Settings, Frame]:
    """`parameters` are those of a `MoMGAN`."""
    n, p = points.shape
    if p > MAX_COLUMNS:
        raise ValueError(f"X may have at most {MAX_COLUMNS} columns, got {p}; rows are points")
    check_memory(f"a fit to {n} × {p} values", _data_bytes(n, p))
    options = {name: value for name, value in parameters.items() if name != "random_state"}
    support = options.pop("support")
    options["confined"] = support is not None
    automatic = _is_auto(options["blocks"])
    blocks = 1 if automatic else whole_number("blocks", options["blocks"])
    check_keys("MoMGAN", [str(options["frame"])], ["auto", "box", "quantile"], noun="frame")
    may_need_quantiles = options["frame"] != "box" and support is None
    is_plain = not automatic and blocks == 1
    if is_plain and may_need_quantiles:
        bulk = points[~far_values(points).any(axis=1)]
    elif automatic or may_need_quantiles:
        bulk = points[~suspect_rows(points, blocks)]
    else:
        bulk = points
    if np.median(np.abs(points), axis=0).max() > _LARGEST_VALUE:
        raise ValueError(f"the bulk of X must lie within ±{_LARGEST_VALUE:g}; rescale it")
    suspects = n - len(bulk)
    options["blocks"] = auto_blocks(suspects, n) if automatic else blocks
    if _is_auto(options["frame"]):
        suits = options["critic"] != "clipped" and options["latent_dim"] in (None, p)
        options["frame"] = (
            "quantile" if may_need_quantiles and suits and not fills_box(bulk) else "box"
        )

    settings = resolve_settings(options, n, p)
    check_stack_memory(settings, n, p, replicas=1)
    if settings.frame == "quantile":
        if is_plain:
            return settings, QuantileFrame.around(points, 0)
        # K may allow for more outliers than were seen.
        return settings, QuantileFrame.around(
            bulk, max((settings.blocks - 1) // 2 - 2 * suspects, 0)
        )
    if support is None:
        return settings, BoxFrame.around(points, settings.blocks)
    frame = BoxFrame.from_support(support, p)
    if not ((frame.low <= points) & (points <= frame.high)).all(axis=1).any():
        raise ValueError(f"support must hold some of the data, got {support!r}")
    return settings, frame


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
    what = "this fit" if replicas == 1 else f"a stack of {replicas} such fits"
    check_memory(what, replicas * (_data_bytes(n, p) + generator + latents + critic))


def _data_bytes(n: int, p: int) -> int:
    return 80 * n * p


def _network_bytes(ends: int, width: int, depth: int, batch: int) -> int:
    """Parameters with their optimiser's copies, and a batch's activations with their gradients."""
    return 56 * width * (ends + (depth - 1) * width) + 16 * batch * (ends + width * depth)


def _is_auto(option: object) -> bool:
    return isinstance(option, str) and option == "auto"
