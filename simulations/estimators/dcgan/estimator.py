"""`ImageGAN`: Algorithm 1 with DCGAN networks, with checkpoints and saved models."""

import contextlib
import hashlib
import inspect
import json
import time
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from pathlib import Path
from typing import ClassVar, Literal, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from pydantic import BaseModel, ValidationError
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from simulations.aggregators import median
from simulations.aggregators.median import block_size
from simulations.data.images.image_set import PIXELS, ImageSet, as_bytes, as_rows, to_pixels
from simulations.devices import check_device
from simulations.estimators.dcgan import networks, training
from simulations.estimators.dcgan.in_studies import InStudies
from simulations.estimators.dcgan.networks import LATENT_DIM, make_generator
from simulations.estimators.dcgan.training import ImageSettings, Trainer, under
from simulations.estimators.momgan.estimator import DivergenceError
from simulations.io.array_files import read_arrays, write_arrays
from simulations.io.files import prepare_folder
from simulations.validation import (
    Array,
    Seed,
    as_finite,
    check_memory,
    first_problem,
    positive_number,
    random_generator,
    whole_fit,
    whole_number,
)

_SAMPLED_AT_ONCE = 500
_LARGEST_PIXEL = 1e12
# A checkpoint belongs to the code that made it.
_TRAINING_CODE = "".join(map(inspect.getsource, (median, networks, training))).encode()


class _Header(BaseModel):
    format_version: Literal[1]
    image_settings: ImageSettings


@dataclass(eq=False, repr=False)
class ImageGAN(InStudies, BaseEstimator):  # type: ignore[misc]
    """MoM-GAN for 28 × 28 grey images. `blocks=1` is the WGAN.

    Parameters
    ----------
    blocks : K, the number of blocks of each batch. Images left over are dropped.
    partition : the blocks are "reshuffled" at each step, or "ordered" runs of the batch.
    batches : "shuffled" anew in each epoch, or fixed runs of "consecutive" rows in a fresh order.
    width : the number of channels next to the image. The other layers have twice and four times it.
    steps, critic_steps : of the generator, and of the critic for each of those (h_d).
    learning_rate, clip, batch_size : α, c and w.
    checkpoints : a folder. A fit stores its state there every `checkpoint_seconds` and at its end,
        and goes on from the state that has its data, settings and seed.
    device : the torch device to train on.
    random_state : makes `fit`, and the calls to `sample` after it, repeatable.
    """

    blocks: int = 4
    _: KW_ONLY
    partition: Literal["reshuffled", "ordered"] = "reshuffled"
    batches: Literal["shuffled", "consecutive"] = "shuffled"
    width: int = 8
    steps: int = 3000
    critic_steps: int = 3
    learning_rate: float = 1e-3
    clip: float = 0.05
    batch_size: int = 64
    checkpoints: str | PathLike[str] | None = None
    checkpoint_seconds: float = 60.0
    device: str = "cpu"
    random_state: Seed = None
    not_in_fingerprint: ClassVar = ("checkpoints", "checkpoint_seconds")

    def plan(self, n: int) -> ImageSettings:
        """The checked settings for `n` images."""
        given = {name: getattr(self, name) for name in ImageSettings.model_fields}
        try:
            settings = ImageSettings(**given)
        except ValidationError as error:
            raise ValueError(first_problem(error)) from None
        block_size(settings.batch_size, settings.blocks)
        positive_number("checkpoint_seconds", self.checkpoint_seconds)
        if n < settings.batch_size:
            raise ValueError(f"a batch needs {settings.batch_size} images, got {n}")
        if self.checkpoints is not None and self.random_state is None:
            raise ValueError("checkpoints need a random_state, or no fit could find its own")
        return settings

    def fit(self, X: ArrayLike | ImageSet, y: None = None) -> Self:
        """Train on an `ImageSet`, on integers up to 255, or on floats whose bulk is in [-1, 1].

        A fit that is refused keeps any earlier fit, and one that diverges leaves none.
        """
        with whole_fit(self):
            self._train(*self._resumed(X))
        return self

    def _train(self, trainer: Trainer, file: Path | None) -> None:
        stored_at = time.monotonic()
        while not trainer.is_done:
            if not trainer.step():
                raise DivergenceError("training ended in NaN or infinity; lower the learning rate")
            if file and (
                trainer.is_done or time.monotonic() - stored_at >= self.checkpoint_seconds
            ):
                _write(file, trainer.settings, trainer.state())
                stored_at = time.monotonic()
        self._adopt(trainer.settings, trainer.generator.state_dict(), trainer.seed)

    def recover(self, X: ArrayLike | ImageSet) -> bool:
        """Take `fit(X)` from its checkpoint if that is finished, and say whether it was."""
        trainer, _ = self._resumed(X, "cpu")
        if trainer.is_done:
            self._adopt(trainer.settings, trainer.generator.state_dict(), trainer.seed)
        return trainer.is_done

    def _resumed(
        self, X: ArrayLike | ImageSet, device: str | None = None
    ) -> tuple[Trainer, Path | None]:
        rows = _training_rows(X)
        settings, seed = (
            self.plan(len(rows)),
            int(random_generator(self.random_state).integers(2**63)),
        )
        check_device(device or self.device)
        trainer = Trainer(settings, rows, seed, device or self.device)
        if file := self._checkpoint(settings, rows, seed):
            # A missing or damaged checkpoint costs time and nothing else.
            with contextlib.suppress(ValueError):
                trainer.restore(_read(file)[1])
        return trainer, file

    def sample(self, n_samples: int = 1, random_state: Seed = None) -> Array:
        """Rows (n_samples, 784) of pixels in [-1, 1]."""
        check_is_fitted(self)
        count = whole_number("n_samples", n_samples)
        check_memory(f"a sample of {count} images", 16 * PIXELS * count)
        rng = self._sampling_rng if random_state is None else random_generator(random_state)
        latents = torch.from_numpy(rng.standard_normal((count, LATENT_DIM), np.float32))
        with torch.inference_mode():
            images = torch.cat(
                [self.generator_(part) for part in torch.split(latents, _SAMPLED_AT_ONCE)]
            )
        if not images.isfinite().all():
            raise DivergenceError("the generator gives NaN; lower the learning rate")
        return images.flatten(1).double().numpy()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the generator and its settings to one safetensors file."""
        check_is_fitted(self)
        _write(Path(path), self.settings_, self.generator_.state_dict(prefix="generator."))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open a saved model, or the generator of a checkpoint. It needs no GPU."""
        settings, tensors = _read(Path(path))
        gan = cls(**settings.model_dump())
        gan._adopt(settings, under("generator.", tensors), None)
        return gan

    def _adopt(self, settings: ImageSettings, weights: dict[str, Tensor], seed: int | None) -> None:
        with torch.random.fork_rng([]):
            generator = make_generator(settings.width, torch.Generator())
        generator.load_state_dict(weights)
        self.settings_, self.generator_ = settings, generator.eval().requires_grad_(False)
        self.n_features_in_ = PIXELS
        self._sampling_rng = np.random.default_rng(seed)

    def _checkpoint(self, settings: ImageSettings, rows: Tensor, seed: int) -> Path | None:
        if self.checkpoints is None:
            return None
        facts = [settings.model_dump(), seed, torch.__version__, torch.device(self.device).type]
        digest = hashlib.sha256(_TRAINING_CODE + json.dumps(facts).encode())
        digest.update(rows.numpy().data)
        name = f"{digest.hexdigest()[:32]}.safetensors"
        return prepare_folder(self.checkpoints, [name]) / name

    def __str__(self) -> str:
        return (
            f"K = {self.blocks}, DCGAN of width {self.width}, {self.steps} steps, "
            f"α = {self.learning_rate:g}, c = {self.clip:g}, h_d = {self.critic_steps}"
        )


def _training_rows(X: ArrayLike | ImageSet) -> Tensor:
    array = X.train if isinstance(X, ImageSet) else X
    if np.asarray(array).dtype.kind in "biu":
        array = to_pixels(as_bytes("X", array))
    pixels = np.asarray(as_rows("X", as_finite("X", array)), np.float64)
    if pixels.min() >= 0 or np.median(np.abs(pixels[:: len(pixels) // 1000 + 1]).max(1)) > 1.001:
        raise ValueError(
            "float images must be in [-1, 1] with black at -1, but for outliers; for 0 to 1 or 0 "
            "to 255, give ImageSet.from_arrays(X) or integers"
        )
    return torch.from_numpy(
        pixels.clip(-_LARGEST_PIXEL, _LARGEST_PIXEL).astype(np.float32, order="C")
    )


def _write(path: Path, settings: ImageSettings, tensors: dict[str, Tensor]) -> None:
    header = _Header(format_version=1, image_settings=settings)
    write_arrays(path, header, {name: tensor.cpu().numpy() for name, tensor in tensors.items()})


def _read(path: Path) -> tuple[ImageSettings, dict[str, Tensor]]:
    header, arrays = read_arrays(path, _Header, "ImageGAN")
    return header.image_settings, {name: torch.tensor(array) for name, array in arrays.items()}
