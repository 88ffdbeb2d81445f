"""The median of means, equation (2.1)."""

from dataclasses import dataclass
from typing import Any, overload

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from simulations.validation import as_finite, whole_number


@dataclass(frozen=True)
class Median:
    """The paper's aggregator: all the weight goes to the block with the ⌈K/2⌉-th smallest score.

    Examples
    --------
    >>> Median()(torch.tensor([3.0, 900.0, 1.0]))
    tensor([1., 0., 0.])
    """

    def __call__(self, scores: Tensor) -> Tensor:
        return torch.zeros_like(scores).scatter_(-1, self.choose(scores)[..., None], 1)

    def choose(self, scores: Tensor) -> Tensor:
        """Find the one block that gets weight, so that a trainer can leave out the others.

        Parameters
        ----------
        scores : tensor of shape (..., K)
            The critic's mean on each block.

        Returns
        -------
        tensor of shape (...)
            The index of the median block.
        """
        return scores.kthvalue((scores.shape[-1] + 1) // 2, dim=-1).indices

    def withstands(self, blocks: int) -> int:
        """Count the blocks that may be spoilt without ruining the result.

        Parameters
        ----------
        blocks : int
            The number of blocks, K.

        Returns
        -------
        int
            The largest number below K / 2.
        """
        return (blocks - 1) // 2


@overload
def median_of_means(values: Tensor, blocks: int) -> Tensor: ...
@overload
def median_of_means(values: ArrayLike, blocks: int) -> float: ...
def median_of_means(values: Tensor | ArrayLike, blocks: int) -> Tensor | float:
    """Take the ⌈K/2⌉-th smallest mean of K equal blocks of consecutive values.

    For even K that is the lower median. Values left over after K blocks are dropped from the end.

    Parameters
    ----------
    values : array or tensor of shape (n,)
        Finite numbers. A tensor may also have shape (n, 1), as a critic's output has.
    blocks : int
        The number of blocks, K.

    Returns
    -------
    float or tensor
        A tensor for a tensor, on the same device and with its gradient.

    Examples
    --------
    >>> median_of_means([1, 3, 10, 20, 0, 0, 500, 500], blocks=4)
    2.0
    >>> values = torch.tensor([1.0, 3, 10, 20, 500, 500], requires_grad=True)
    >>> median_of_means(values, blocks=3).backward()
    >>> values.grad
    tensor([0.0000, 0.0000, 0.5000, 0.5000, 0.0000, 0.0000])
    """
    if not isinstance(values, Tensor):
        means = _block_means(as_finite("values", values), blocks)
        return float(means[int(Median().choose(torch.from_numpy(means)))])
    if not values.isfinite().all():
        raise ValueError("values must be finite, got NaN or infinity")
    column = values.squeeze(1) if values.ndim == 2 else values
    of_blocks: Tensor = _block_means(
        column if column.is_floating_point() else column.float(), blocks
    )
    return of_blocks[Median().choose(of_blocks.detach())]


def _block_means(column: Any, blocks: int) -> Any:
    """Of an array or a tensor."""
    if column.ndim != 1:
        raise ValueError(f"values must have shape (n,), got {tuple(column.shape)}")
    size = block_size(len(column), blocks)
    rows = column[: size * blocks].reshape(blocks, size)
    with np.errstate(over="ignore", invalid="ignore"):
        means = rows.mean(1)
    # Dividing first keeps the sum of huge values finite.
    return means if abs(means).max() < np.inf else (rows / size).sum(1)


def block_size(n: int, blocks: int) -> int:
    if whole_number("blocks", blocks) > n:
        raise ValueError(f"blocks (K) must be at most the number of points, {n}, got {blocks}")
    return n // blocks
