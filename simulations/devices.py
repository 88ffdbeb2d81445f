"""Where torch runs, and the settings that make its results repeat."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch


def check_device(device: str) -> None:
    """Apart from the other checks, as a cluster may have a device that its client lacks."""
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(
            f"device must be one that torch can use here, such as 'cpu', got {device!r}"
        ) from error


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """These tensors are too small to share out, and rounding must not depend on the cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def repeatable(device: str | torch.device) -> Iterator[None]:
    """On CUDA, add in a fixed order and in full float32, and then restore the user's settings.

    By default a GPU adds in whatever order its threads finish, and rounds convolutions to TF32.
    """
    if torch.device(device).type != "cuda":
        yield
        return
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # Older CUDA versions need it.
    cudnn: Any = torch.backends.cudnn
    products = torch.backends.cuda.matmul, cudnn.conv
    precisions, benchmark = [kind.fp32_precision for kind in products], cudnn.benchmark
    mode = torch.get_deterministic_debug_mode()
    try:
        torch.set_deterministic_debug_mode("error")
        cudnn.benchmark = False
        for kind in products:
            kind.fp32_precision = "ieee"
        yield
    finally:
        torch.set_deterministic_debug_mode(mode)
        cudnn.benchmark = benchmark
        for kind, precision in zip(products, precisions, strict=True):
            kind.fp32_precision = precision


@contextmanager
def seeded_torch(seed: int, device: torch.device) -> Iterator[None]:
    """Modules draw their first weights, and dropout its masks, from torch's global generators."""
    devices = [] if device.type == "cpu" else [device]
    with torch.random.fork_rng(devices, device_type=device.type if devices else "cuda"):
        torch.default_generator.manual_seed(seed)
        if devices:
            state = torch.Generator(device).manual_seed(seed).get_state()
            torch.get_device_module(device).set_rng_state(state, device)
        yield
