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
    """Outliers drawn from other images, such as the digit 3."""

    def __init__(self, images: ArrayLike, name: str = "other images") -> None:
        self.images, self.name = as_bytes("images", images), name

    def __call__(self, count: int, p: int, rng: np.random.Generator) -> Array:
        return to_pixels(self.images[rng.integers(len(self.images), size=count)])

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class BatchPollution:
    """Each run of `batch_size` rows has, with `probability`, a `share` replaced by `noise`.

    The count is rounded at random, so that its mean is `share` times the batch size. With `blocks`,
    the outliers fall only in `block_share` of that many runs of the batch, rounded down.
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
