"""A set of images, as the target of a study. Studies see rows of 784 pixels in [-1, 1]."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simulations.validation import Array, Seed, as_finite, random_generator, whole_number

SIDE = 28
PIXELS = SIDE * SIDE
Bytes = NDArray[np.uint8]
_HELD_OUT = 5


def as_rows(name: str, images: NDArray[np.generic]) -> NDArray[np.generic]:
    if not images.size or [size for size in images.shape[1:] if size != 1] not in (
        [SIDE, SIDE],
        [PIXELS],
    ):
        raise ValueError(f"{name} must have shape (n, 28, 28) or (n, 784), got {images.shape}")
    return images.reshape(len(images), PIXELS)


def as_bytes(name: str, images: ArrayLike) -> Bytes:
    """Rows of grey levels, from whole numbers up to 255 or from fractions."""
    array = np.asarray(images)
    if array.dtype != np.uint8 or array.max(initial=0) == 1:
        values = as_finite(name, array)
        levels = values * 255 if values.max() <= 1 else values
        if values.min() < 0 or values.max() > 255 or (values.max() > 1 and (values % 1).any()):
            raise ValueError(
                f"{name} must hold whole numbers from 0 to 255, or fractions from 0 to 1, got "
                f"values from {values.min():g} to {values.max():g}; undo any normalisation"
            )
        array = levels.round()
    return np.ascontiguousarray(as_rows(name, array), np.uint8)


def to_pixels(levels: Bytes) -> Array:
    return levels / 127.5 - 1


def to_bytes(pixels: Array) -> Bytes:
    """As a screen would show them, with whatever lies outside [-1, 1] clipped."""
    return np.asarray(((pixels.clip(-1, 1) + 1) * 127.5).round(), np.uint8)


@dataclass(frozen=True, eq=False, repr=False)
class ImageSet:
    """A set of grey 28 × 28 images, as the target of a study.

    Make one with `read_images`, `download_images` or `ImageSet.from_arrays`, which check the data.

    Parameters
    ----------
    name : str
        What captions call the set.
    train : ndarray of uint8, shape (n, 784)
        The training images, as grey levels from 0 to 255.
    test : ndarray of uint8, shape (m, 784)
        The images that are held out.
    labels : ndarray of int, shape (n,), optional
        The class of each training image.

    Attributes
    ----------
    p : int
        The number of pixels, 784.
    """

    name: str
    train: Bytes
    test: Bytes
    labels: NDArray[np.int64] | None = None
    p: ClassVar[int] = PIXELS

    @classmethod
    def from_arrays(
        cls,
        images: ArrayLike,
        labels: ArrayLike | None = None,
        test: ArrayLike | None = None,
        name: str = "images",
    ) -> ImageSet:
        """Make a set from arrays of images.

        Parameters
        ----------
        images : array_like of shape (n, 28, 28) or (n, 784)
            Whole numbers from 0 to 255, or fractions from 0 to 1.
        labels : array_like of shape (n,), optional
            The class of each image.
        test : array_like, optional
            Two or more other images to hold out. By default a fifth of `images` is held out. It is
            a fixed random fifth, as files are often sorted.
        name : str, default "images"
            What captions call the set.

        Returns
        -------
        ImageSet
            The checked set.
        """
        train = as_bytes("images", images)
        known = None if labels is None else as_finite("labels", labels).astype(np.int64).ravel()
        if known is not None and len(known) != len(train):
            raise ValueError(f"{len(train)} images need as many labels, got {len(known)}")
        if test is not None:
            held = as_bytes("test", test)
            if len(held) < 2 or np.array_equal(held, train):
                raise ValueError("test must be two or more images other than the training ones")
            return cls(name, train, held, known)
        if len(train) < 2 * _HELD_OUT:
            raise ValueError(f"at least {2 * _HELD_OUT} images are needed, got {len(train)}")
        spare, kept = np.split(
            np.random.default_rng(0).permutation(len(train)), [len(train) // _HELD_OUT]
        )
        return cls(name, train[kept], train[spare], None if known is None else known[kept])

    def sample(self, n: int, random_state: Seed = None) -> Array:
        """Draw training images at random, without replacement.

        Parameters
        ----------
        n : int
            The number of images, at most the size of the training set.
        random_state : int or numpy.random.Generator, optional
            The source of randomness. By default each call differs.

        Returns
        -------
        ndarray of shape (n, 784)
            An image in each row, with pixels in [-1, 1].
        """
        if whole_number("n", n) > len(self.train):
            raise ValueError(f"{self.name} has {len(self.train)} training images, and n is {n}")
        return to_pixels(
            self.train[random_generator(random_state).permutation(len(self.train))[:n]]
        )

    def of_class(self, label: int) -> Bytes:
        """Select the training images of one class.

        Parameters
        ----------
        label : int
            The class. The set must have labels, and some images with this one.

        Returns
        -------
        ndarray of uint8, shape (k, 784)
            Their grey levels, from 0 to 255.
        """
        if self.labels is None or label not in self.labels:
            raise ValueError(f"{self.name} needs labels, with some images of class {label}")
        return np.asarray(self.train[self.labels == label])

    def __repr__(self) -> str:
        return f"{self.name} ({len(self.train)} training and {len(self.test)} test images)"
