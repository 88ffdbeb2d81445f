"""Where torch runs, and on how many threads."""

from collections.abc import Iterator
from contextlib import contextmanager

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
