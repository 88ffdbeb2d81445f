"""Inception features, through timm, which the `images` extra installs."""

import functools
import hashlib
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import torch

from simulations.data.images.image_set import SIDE, Bytes
from simulations.devices import check_device, repeatable
from simulations.validation import Array, whole_number

MODEL = "inception_v3.tv_in1k"
_SMALLEST_SIDE, _LARGEST_SIDE = 75, 299
_PIXELS_AT_ONCE = 600_000


def _timm_version() -> str | None:
    try:
        return metadata.version("timm")
    except metadata.PackageNotFoundError:  # A cluster's client need not have it.
        return None


@dataclass(frozen=True)
class InceptionFeatures:
    """The 2048 pooled features of torchvision's Inception v3, as a function of images.

    These are not the TensorFlow weights behind published FIDs, so values compare only with others
    from the same `side`.

    Parameters
    ----------
    side : int
        Images are resized to this many pixels each way, from 75 to 299.
    weights : str, optional
        A local safetensors file to use in place of the download.
    device : str
        The torch device to run the network on.
    """

    side: int = _LARGEST_SIDE
    weights: str | None = None
    device: str = "cpu"
    _digest: str | None = field(default=None, init=False, repr=False)
    """Of the file, so that stored results follow its content."""
    _timm: str | None = field(default_factory=_timm_version, init=False, repr=False)
    """Its version, so that stored results follow the code of the network."""

    def __post_init__(self) -> None:
        if whole_number("side", self.side, _SMALLEST_SIDE) > _LARGEST_SIDE:
            raise ValueError(f"side must be at most {_LARGEST_SIDE}, got {self.side}")
        if self.weights is not None and Path(self.weights).is_file():
            with Path(self.weights).open("rb") as file:
                object.__setattr__(self, "_digest", hashlib.file_digest(file, "sha256").hexdigest())

    def load(self) -> Any:
        """Load the network. Call this before training, to learn at once if it cannot be had.

        Returns
        -------
        torch.nn.Module
            Inception v3, without its classifier.
        """
        if self._timm not in (None, here := _timm_version()) and here:
            raise ValueError(
                f"these features were set up with timm {self._timm}, and this process has {here}; "
                "give a cluster's client and workers the same version"
            )
        return _network(self.weights, self._digest, self.device)

    def __call__(self, images: Bytes) -> Array:
        network, features = self.load(), []
        mean, spread = (
            torch.tensor(network.pretrained_cfg[k], device=self.device).float()[:, None, None]
            for k in ("mean", "std")
        )
        with repeatable(self.device), torch.inference_mode():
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
    try:
        with torch.random.fork_rng([]):
            network = timm.create_model(MODEL, pretrained=weights is None, num_classes=0)
        given = None if weights is None else timm.models.load_state_dict(weights)
    # The hub, its client and the file formats each have their own kinds of error.
    except Exception as error:
        cause = next(iter(str(error).splitlines()), type(error).__name__)
        raise ValueError(
            f"the weights of timm/{MODEL} could not be loaded ({cause}); go online once, or give "
            "that model's model.safetensors with --weights"
        ) from None
    if given is not None:
        _check_weights(str(weights), given, network.state_dict())
        network.load_state_dict(given, strict=False)
    return network.eval().float().to(device).to(memory_format=torch.channels_last)


def _check_weights(file: str, given: Any, wanted: dict[str, torch.Tensor]) -> None:
    """timm would leave at random whatever a file lacks. Its classifier goes unused."""
    needed = [name for name in wanted if not name.endswith("num_batches_tracked")]
    found = [
        name for name in needed if getattr(given.get(name), "shape", None) == wanted[name].shape
    ]
    if len(found) < len(needed):
        raise ValueError(
            f"the weights must be those of timm/{MODEL}, got {file!r}, which has {len(found)} of "
            f"its {len(needed)} tensors; give that model's model.safetensors with --weights"
        )
