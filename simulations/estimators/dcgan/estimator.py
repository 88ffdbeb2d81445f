"""`ImageGAN`: Algorithm 1 with DCGAN networks, with checkpoints and saved models."""

import contextlib
import copy
import hashlib
import json
import time
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from pydantic import BaseModel, ValidationError
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from simulations.aggregators.median import block_size
from simulations.aggregators.weighing import Aggregator, rehearse
from simulations.data.images.image_set import PIXELS, ImageSet, as_bytes, as_rows, to_pixels
from simulations.devices import check_device
from simulations.estimators.dcgan.in_studies import InStudies
from simulations.estimators.dcgan.networks import LATENT_DIM, make_generator
from simulations.estimators.dcgan.training import ImageSettings, Trainer, under
from simulations.estimators.history import (
    Callback,
    DivergenceError,
    HasHistory,
    ShowsProgress,
    call_back,
    check_observers,
    diverged,
    history_arrays,
    history_of,
    is_recorded,
    progress_bar,
    stored_history,
)
from simulations.estimators.plugins import aggregator_from, as_stored, from_stored, name_of
from simulations.estimators.sampling import Sampling
from simulations.io.array_files import read_arrays, write_arrays
from simulations.io.files import prepare_folder
from simulations.sources import source_digest
from simulations.validation import (
    Array,
    Seed,
    as_finite,
    check_memory,
    draw_seed,
    first_problem,
    positive_number,
    random_generator,
    whole_fit,
    whole_number,
)

_SAMPLED_AT_ONCE = 500
_LARGEST_PIXEL = 1e12
# A checkpoint belongs to the code that made it.
_TRAINING_CODE = source_digest(Trainer.__module__)


class _Header(BaseModel):
    format_version: Literal[1]
    image_settings: ImageSettings
    aggregator: Any = None


@dataclass(eq=False, repr=False)
class ImageGAN(InStudies, HasHistory, Sampling, BaseEstimator):  # type: ignore[misc]
    """MoM-GAN for 28 × 28 grey images. `blocks=1` is the WGAN.

    Parameters
    ----------
    blocks : int, default 4
        K, the number of blocks of each batch. Images left over are dropped.
    aggregator : str or callable, default "median"
        Turns the critic's block means into block weights, as in `MoMGAN`.
    partition : {"reshuffled", "ordered"}, default "reshuffled"
        Blocks are dealt anew at each step, or are runs of the batch.
    batches : {"shuffled", "consecutive"}, default "shuffled"
        Batches are shuffled anew in each epoch, or are fixed runs of rows in a fresh order.
    width : int, default 8
        The number of channels next to the image. The other layers have twice and four times it.
    steps : int, default 3000
        The number of the generator's steps.
    critic_steps : int, default 3
        The number of the critic's steps for each of those, h_d.
    learning_rate : float, default 1e-3
        The α of Algorithm 1.
    clip : float, default 0.05
        Its bound c on each parameter of the critic.
    batch_size : int, default 64
        Its number w of images in a batch.
    checkpoints : str or path, optional
        A folder. A fit stores its state there now and then and at its end, and goes on from the
        state that has its data, settings and seed.
    checkpoint_seconds : float, default 60
        The time between checkpoints.
    callback : callable, optional
        Called with a `TrainingStep` at each step of `history_`, as in `MoMGAN`.
    progress : bool or "auto", default "auto"
        Whether to show a progress bar. "auto" shows one in a terminal or a notebook.
    device : str, default "cpu"
        The torch device to train on.
    random_state : int or numpy.random.Generator, optional
        Makes `fit`, and the calls to `sample` after it, repeatable.

    Attributes
    ----------
    generator_ : torch.nn.Module
        The trained generator.
    history_ : pandas.DataFrame
        Up to about a hundred steps of the training; see `figures.training_figure`.
    settings_ : ImageSettings
        The options, as checked.
    """

    blocks: int = 4
    _: KW_ONLY
    aggregator: str | Aggregator = "median"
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
    callback: Callback | None = None
    progress: ShowsProgress = "auto"
    device: str = "cpu"
    random_state: Seed = None
    not_in_fingerprint: ClassVar = ("checkpoints", "checkpoint_seconds", "progress")

    def plan(self, n: int) -> ImageSettings:
        """Check the options, without training.

        Parameters
        ----------
        n : int
            The number of images.

        Returns
        -------
        ImageSettings
            What `fit` would use.
        """
        given = {name: getattr(self, name) for name in ImageSettings.model_fields}
        aggregator, given["aggregator"] = aggregator_from(self.aggregator), name_of(self.aggregator)
        check_observers(self.callback, self.progress)
        try:
            settings = ImageSettings(**given)
        except ValidationError as error:
            raise ValueError(first_problem(error)) from None
        block_size(settings.batch_size, settings.blocks)
        rehearse(aggregator, settings.blocks)
        positive_number("checkpoint_seconds", self.checkpoint_seconds)
        if n < settings.batch_size:
            raise ValueError(f"a batch needs {settings.batch_size} images, got {n}")
        if self.checkpoints is not None and self.random_state is None:
            raise ValueError("checkpoints need a random_state, or no fit could find its own")
        return settings

    def fit(self, X: ArrayLike | ImageSet, y: None = None) -> Self:
        """Train the generator. A refused fit keeps any earlier one, and a diverged one leaves none.

        Parameters
        ----------
        X : ImageSet, or array of shape (n, 784) or (n, 28, 28)
            Integers up to 255, or floats whose bulk is in [-1, 1].
        y : None
            Not used.

        Returns
        -------
        ImageGAN
            This estimator.
        """
        with whole_fit(self):
            self._train(*self._resumed(X))
        return self

    def _train(self, trainer: Trainer, file: Path | None) -> None:
        def is_stopped_by(callback: Callback) -> bool:
            now = copy.deepcopy(trainer.generator).cpu().eval()

            def sample(count: int) -> Array:
                return _images(now, count, random_generator(0))

            return call_back(callback, trainer.history[-1], steps, sample)

        stored_at, steps = time.monotonic(), trainer.settings.steps
        with progress_bar(steps, self.progress) as advance:
            while not trainer.is_done:
                if not trainer.step():
                    raise diverged(history_of(trainer.history))
                advance(trainer.steps_done)
                if (
                    self.callback
                    and is_recorded(trainer.steps_done, steps)
                    and is_stopped_by(self.callback)
                ):
                    break
                is_due = time.monotonic() - stored_at >= self.checkpoint_seconds
                if file and (trainer.is_done or is_due):
                    _write(file, trainer.settings, trainer.state())
                    stored_at = time.monotonic()
        self._adopt(trainer.settings, trainer.state(), trainer.seed)

    def recover(self, X: ArrayLike | ImageSet) -> bool:
        """Take the result of `fit(X)` from its checkpoint, if that is finished.

        Parameters
        ----------
        X : ImageSet or array
            The images, as for `fit`.

        Returns
        -------
        bool
            Whether it was finished.
        """
        trainer, _ = self._resumed(X, "cpu")
        if trainer.is_done:
            self._adopt(trainer.settings, trainer.state(), trainer.seed)
        return trainer.is_done

    def _resumed(
        self, X: ArrayLike | ImageSet, device: str | None = None
    ) -> tuple[Trainer, Path | None]:
        rows = _training_rows(X)
        settings, seed = self.plan(len(rows)), draw_seed(self.random_state)
        check_device(device or self.device)
        aggregator = aggregator_from(self.aggregator)
        trainer = Trainer(settings, rows, seed, device or self.device, aggregator)
        if file := self._checkpoint(settings, rows, seed):
            # A missing or damaged checkpoint costs time and nothing else.
            with contextlib.suppress(ValueError):
                trainer.restore(_read(file)[1])
        return trainer, file

    def sample(self, n_samples: int = 1, random_state: Seed = None) -> Array:
        """Draw independent images.

        Parameters
        ----------
        n_samples : int, default 1
            The number of images.
        random_state : int or numpy.random.Generator, optional
            By default each call goes on from the last.

        Returns
        -------
        array of shape (n_samples, 784)
            Pixels in [-1, 1].
        """
        rng = self._rng_for(random_state)
        return _images(self.generator_, n_samples, rng)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the generator, its settings and its history to one safetensors file.

        Parameters
        ----------
        path : str or path
            The file, which is replaced.
        """
        check_is_fitted(self)
        history = {name: torch.tensor(own) for name, own in history_arrays(self._history).items()}
        weights = self.generator_.state_dict(prefix="generator.")
        _write(Path(path), self.settings_, weights | history, as_stored(self.aggregator))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open a saved model, or the generator of a checkpoint. It needs no GPU.

        Parameters
        ----------
        path : str or path
            The file.

        Returns
        -------
        ImageGAN
            The fitted estimator.
        """
        header, tensors = _read(Path(path))
        settings = header.image_settings
        gan = cls(**settings.model_dump())
        gan.aggregator = from_stored("aggregator", header.aggregator or settings.aggregator)
        gan._adopt(settings, tensors, None)
        return gan

    def _adopt(self, settings: ImageSettings, tensors: dict[str, Tensor], seed: int | None) -> None:
        with torch.random.fork_rng([]):
            generator = make_generator(settings.width, torch.Generator())
        generator.load_state_dict(under("generator.", tensors))
        self.settings_, self.generator_ = settings, generator.eval().requires_grad_(False)
        self._history, self.n_features_in_ = stored_history(tensors), PIXELS
        self._seed_sampling(seed)

    def _checkpoint(self, settings: ImageSettings, rows: Tensor, seed: int) -> Path | None:
        if self.checkpoints is None:
            return None
        facts = [settings.model_dump(), seed, torch.__version__, torch.device(self.device).type]
        # An aggregator of the user's is known by what it does.
        weights = rehearse(aggregator_from(self.aggregator), settings.blocks).tolist()
        digest = hashlib.sha256(json.dumps([_TRAINING_CODE, *facts, weights]).encode())
        digest.update(rows.numpy().data)
        name = f"{digest.hexdigest()[:32]}.safetensors"
        return prepare_folder(self.checkpoints, [name]) / name

    def __str__(self) -> str:
        return (
            f"K = {self.blocks}, DCGAN of width {self.width}, {self.steps} steps, "
            f"α = {self.learning_rate:g}, c = {self.clip:g}, h_d = {self.critic_steps}"
        ) + ("" if (name := name_of(self.aggregator)) == "median" else f", {name} aggregator")


def _images(generator: torch.nn.Module, n_samples: int, rng: np.random.Generator) -> Array:
    count = whole_number("n_samples", n_samples)
    check_memory(f"a sample of {count} images", 16 * PIXELS * count)
    latents = torch.from_numpy(rng.standard_normal((count, LATENT_DIM), np.float32))
    with torch.inference_mode():
        images = torch.cat([generator(part) for part in torch.split(latents, _SAMPLED_AT_ONCE)])
    if not images.isfinite().all():
        raise DivergenceError("the generator gives NaN; lower the learning rate")
    return images.flatten(1).double().numpy()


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


def _write(
    path: Path, settings: ImageSettings, tensors: dict[str, Tensor], aggregator: Any = None
) -> None:
    header = _Header(format_version=1, image_settings=settings, aggregator=aggregator)
    write_arrays(path, header, {name: tensor.cpu().numpy() for name, tensor in tensors.items()})


def _read(path: Path) -> tuple[_Header, dict[str, Tensor]]:
    header, arrays = read_arrays(path, _Header, "ImageGAN")
    return header, {name: torch.tensor(array) for name, array in arrays.items()}
