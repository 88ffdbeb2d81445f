"""The paper's pollution, which acts on batches."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from simulations.data.contamination import check_noise, drawn_noise
from simulations.data.images.image_set import as_bytes, to_pixels
from simulations.data.noise import Noise
from simulations.validation import (
    Array,
    Seed,
    as_points,
    random_generator,
    real_number,
    whole_number,
)


class ImageNoise:
    """Outliers drawn with replacement from other images, such as those of the digit 3.

    The outliers have pixels in [-1, 1], like the sample of an `ImageSet`.

    Parameters
    ----------
    images : array_like of shape (n, 28, 28) or (n, 784)
        Whole numbers from 0 to 255, or fractions from 0 to 1.
    name : str, default "other images"
        What captions call them.
    """

    def __init__(self, images: ArrayLike, name: str = "other images") -> None:
        self.images, self.name = as_bytes("images", images), name

    def __call__(self, count: int, p: int, rng: np.random.Generator) -> Array:
        return to_pixels(self.images[rng.integers(len(self.images), size=count)])

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class BatchPollution:
    """The contamination of the paper's image experiments, which acts on batches.

    A batch is a run of consecutive rows. Some batches are polluted, and the others stay clean. The
    rows are chosen without looking at them, so the paper's assumption A.1 holds.

    Parameters
    ----------
    noise : callable
        The law of the outliers. The call `noise(count, p, rng)` gives an array (count, p).
    share : float
        The share of a polluted batch that is replaced. The count is rounded at random, so that its
        mean is `share` times `batch_size`.
    probability : float, default 0.5
        The chance that a batch is polluted.
    batch_size : int, default 64
        The number of rows in a batch.
    blocks : int, default 1
        The number of equal runs of rows that each batch is cut into.
    block_share : float, default 1
        The share of those blocks that get the outliers. They are chosen at random.

    Attributes
    ----------
    polluted_blocks : int
        The number of those blocks: `block_share` times `blocks`, rounded down.
    """

    noise: Noise
    share: float
    probability: float = 0.5
    batch_size: int = 64
    blocks: int = 1
    block_share: float = 1.0
    meets_a1: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_noise(self.noise)
        for name in "share", "probability", "block_share":
            real_number(name, getattr(self, name), 0, 1)
        size = whole_number("batch_size", self.batch_size) // whole_number("blocks", self.blocks)
        if self.share * self.batch_size > size * self.polluted_blocks:
            raise ValueError(
                f"{self.polluted_blocks} block(s) of {size} cannot hold "
                f"{self.share * self.batch_size:g} outliers"
            )

    @property
    def polluted_blocks(self) -> int:
        return math.floor(self.block_share * self.blocks + 1e-9)

    def contaminate(self, points: ArrayLike, random_state: Seed = None) -> Array:
        """Pollute batches at random. Any rows after the last whole batch stay clean.

        Parameters
        ----------
        points : array_like of shape (n, p)
            The clean sample. It is not changed.
        random_state : int or numpy.random.Generator, optional
            The source of randomness. By default each call differs.

        Returns
        -------
        ndarray of shape (n, p)
            A copy, with the outliers in place of some rows.
        """
        result, rng = as_points("points", points).copy(), random_generator(random_state)
        size, rows = self.batch_size // self.blocks, [np.empty(0, np.intp)]
        for start in range(0, len(result) - self.batch_size + 1, self.batch_size):
            if rng.random() < self.probability:
                count = math.floor(self.share * self.batch_size + rng.random())
                blocks = rng.permutation(self.blocks)[: self.polluted_blocks]
                # Dealt round the chosen blocks, so that each gets its part.
                places = rng.permutation(size)[:, None] + size * blocks
                rows.append(start + places.ravel()[:count])
        if len(chosen := np.concatenate(rows)):
            result[chosen] = drawn_noise(self.noise, len(chosen), result.shape[1], rng)
        return result

    def __str__(self) -> str:
        where = f", in {self.polluted_blocks} of {self.blocks} blocks" if self.blocks > 1 else ""
        return (
            f"{self.share:.3%}".replace(".000%", "%")
            + f" from {self.noise} in {self.probability:.0%} of the batches{where}"
        )
