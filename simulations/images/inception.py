"""Inception features, through timm, which the `images` extra installs."""

import functools
import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from simulations.devices import check_device
from simulations.images.image_set import SIDE, Bytes
from simulations.validation import Array, whole_number

MODEL = "inception_v3.tv_in1k"
_SMALLEST_SIDE, _LARGEST_SIDE = 75, 299
_PIXELS_AT_ONCE = 600_000


@dataclass(frozen=True)
class InceptionFeatures:
    """The 2048 pooled features of torchvision's Inception v3, on images resized to `side`.

    These are not the TensorFlow weights behind published FIDs, so values compare only with others
    from the same `side`. `weights` is a local safetensors file to use in place of the download.
    """

    side: int = _LARGEST_SIDE
    weights: str | None = None
    device: str = "cpu"
    _digest: str | None = field(default=None, init=False, repr=False)
    """Of the file, so that stored results follow its content."""

    def __post_init__(self) -> None:
        if whole_number("side", self.side, _SMALLEST_SIDE) > _LARGEST_SIDE:
            raise ValueError(f"side must be at most {_LARGEST_SIDE}, got {self.side}")
        if self.weights is not None and Path(self.weights).is_file():
            with Path(self.weights).open("rb") as file:
                object.__setattr__(self, "_digest", hashlib.file_digest(file, "sha256").hexdigest())

    def load(self) -> Any:
        """The network. Call this before training, to learn at once if it cannot be had."""
        return _network(self.weights, self._digest, self.device)

    def __call__(self, images: Bytes) -> Array:
        network, features = self.load(), []
        mean, spread = (
            torch.tensor(network.pretrained_cfg[k], device=self.device).float()[:, None, None]
            for k in ("mean", "std")
        )
        with torch.inference_mode():
            squares = torch.tensor(images).view(-1, 1, SIDE, SIDE)
            for part in torch.split(squares, _PIXELS_AT_ONCE // self.side**2):
                grey = torch.nn.functional.interpolate(
                    part.to(self.device).float() / 255, self.side, mode="bilinear"
                )
                coloured = ((grey - mean) / spread).contiguous(memory_format=torch.channels_last)
                features.append(network(coloured).cpu())
        return np.asarray(torch.cat(features).numpy(), np.float64)

    def __str__(self) -> str:
        return f"Inception v3 at {self.side} × {self.side}"


@functools.cache
def _network(weights: str | None, _digest: str | None, device: str) -> Any:
    check_device(device)
    try:
        import timm
    except (ImportError, RuntimeError, OSError) as error:
        raise ValueError(
            f"FID and KID need timm and a torchvision that suits this torch ({error}); install "
            "them with `pip install '.[images]'`, best in a new environment"
        ) from None
    overlay = None if weights is None else {"file": weights}
    try:
        with torch.random.fork_rng([]):
            network = timm.create_model(
                MODEL, pretrained=True, num_classes=0, pretrained_cfg_overlay=overlay
            )
    except (
        Exception
    ) as error:  # The hub, its client and the file formats each have their own kinds.
        raise ValueError(
            f"the weights of timm/{MODEL} could not be loaded ({str(error).splitlines()[0]}); go "
            "online once, or give that model's model.safetensors with --weights"
        ) from None
    return network.eval().float().to(device, memory_format=torch.channels_last)
