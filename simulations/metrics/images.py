"""What a study measures on generated images, against its `ImageSet`'s test images."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from simulations.data.contamination import drawn_noise
from simulations.data.images.image_set import PIXELS, Bytes, ImageSet, as_rows, to_bytes
from simulations.data.noise import Noise
from simulations.distances.features import frechet_distance, kernel_distance
from simulations.metrics.inception import InceptionFeatures
from simulations.validation import Array, as_finite, as_real, whole_number

Features = Callable[[Bytes], Array]
_EXAMPLES = 1000
_MOST_REMEMBERED = 3
# Features cost far more than the distances, and every fit is set against the same test images.
_remembered: dict[tuple[InceptionFeatures, bytes], Array] = {}


def _features_of(features: Features, images: Bytes) -> Array:
    if not isinstance(features, InceptionFeatures):
        found = as_real("the features", features(images))
        if found.ndim != 2 or len(found) != len(images):
            raise ValueError(
                f"the features of {len(images)} images must have shape ({len(images)}, d), got "
                f"{found.shape}"
            )
        return found
    key = features, hashlib.sha256(images.data).digest()
    _remembered[key] = _remembered.pop(key) if key in _remembered else features(images)
    while len(_remembered) > _MOST_REMEMBERED:
        del _remembered[next(iter(_remembered))]
    return _remembered[key]


def generated_images(generator: Any, count: int) -> Bytes:
    """A sample, as a generator, gives each of its images once at most."""
    count = min(count, len(np.asarray(generator))) if hasattr(generator, "__array__") else count
    drawn = as_rows(
        "the generator's sample", as_finite("the generator's sample", generator.sample(count))
    )
    return to_bytes(np.asarray(drawn, np.float64))


class _ImageMetric:
    def check_suits(self, method: object, target: object) -> None:
        """Raise a ValueError if this metric cannot measure the method against the target.

        Parameters
        ----------
        method : object
            An unfitted estimator.
        target : object
            A target of the study.
        """
        if not hasattr(target, "test"):
            raise ValueError(f"it needs an ImageSet as target, got {target}")
        if not hasattr(method, "sample"):
            raise ValueError(f"it needs a method with `sample(count)`, got {type(method).__name__}")


@dataclass(frozen=True)
class _FeatureDistance(_ImageMetric):
    features: Features = field(default_factory=InceptionFeatures)
    count: int = 10_000

    def __post_init__(self) -> None:
        whole_number("count", self.count, 2)

    def _both(self, generator: Any, target: ImageSet) -> tuple[Array, Array]:
        # In a fixed random order, as the test images may be sorted by label.
        test = target.test[np.random.default_rng(0).permutation(len(target.test))[: self.count]]
        return _features_of(self.features, test), _features_of(
            self.features, generated_images(generator, self.count)
        )


@dataclass(frozen=True)
class FID(_FeatureDistance):
    """The Fréchet distance between the features of generated images and of test images.

    It is biased upwards at a small count, so compare values at one count only.

    Parameters
    ----------
    features : callable
        Any function from images, as bytes (n, 784), to features (n, d). The default is Inception's.
    count : int
        The number of generated images, and the most test images.
    """

    def __call__(self, generator: Any, target: ImageSet, rng: object = None) -> float:
        return frechet_distance(*self._both(generator, target))


@dataclass(frozen=True)
class KID(_FeatureDistance):
    """The kernel distance between the features of generated images and of test images.

    Unlike FID it is unbiased at any count.

    Parameters
    ----------
    features : callable
        Any function from images, as bytes (n, 784), to features (n, d). The default is Inception's.
    count : int
        The number of generated images, and the most test images.
    """

    def __call__(self, generator: Any, target: ImageSet, rng: object = None) -> float:
        return kernel_distance(*self._both(generator, target))


@dataclass(frozen=True)
class PollutionShare(_ImageMetric):
    """The share of generated images that look like the pollution.

    Parameters
    ----------
    noise : object
        The law of the polluting images, such as `GaussianNoise()`.
    count : int
        The number of generated images.
    """

    noise: Noise
    count: int = 10_000
    is_share: ClassVar = True

    def __post_init__(self) -> None:
        whole_number("count", self.count)

    def __call__(self, generator: Any, target: ImageSet, rng: object = None) -> float:
        return float(self.flags(generated_images(generator, self.count), target).mean())

    def flags(self, images: Bytes, target: ImageSet) -> Any:
        """Say which images are nearer, in pixels, to an example of the noise than to a test image.

        Parameters
        ----------
        images : ndarray of uint8, shape (n, 784)
            The images to judge.
        target : ImageSet
            Its test images are the clean examples.

        Returns
        -------
        ndarray of bool, shape (n,)
            True for an image that looks like the pollution.
        """
        rng = np.random.default_rng(0)
        clean = target.test[rng.permutation(len(target.test))[:_EXAMPLES]]
        noisy = to_bytes(drawn_noise(self.noise, len(clean), PIXELS, rng))
        examples = np.vstack([clean, noisy]).astype(np.float32)
        return pairwise_distances_argmin(images.astype(np.float32), examples) >= len(clean)
