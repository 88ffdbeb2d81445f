"""The mean of the central blocks."""

from dataclasses import dataclass

import torch
from torch import Tensor

from simulations.validation import real_number, round_down


@dataclass(frozen=True)
class TrimmedMean:
    """An aggregator that drops the blocks at both ends, and weights the rest equally.

    Parameters
    ----------
    share : float, default 0.25
        The share of the blocks to drop at each end, from 0 to 0.5. It is rounded down to whole
        blocks, and at least one block is kept. The default suits K = 4 n_o + 1.

    Examples
    --------
    >>> TrimmedMean()(torch.tensor([3.0, 900.0, 1.0, 2.0]))
    tensor([0.5000, 0.0000, 0.0000, 0.5000])
    """

    share: float = 0.25

    def __post_init__(self) -> None:
        object.__setattr__(self, "share", real_number("share", self.share, 0, 0.5))

    def __call__(self, scores: Tensor) -> Tensor:
        blocks = scores.shape[-1]
        dropped = self.withstands(blocks)
        kept = scores.argsort(dim=-1, stable=True)[..., dropped : blocks - dropped]
        return torch.zeros_like(scores).scatter_(-1, kept, 1 / kept.shape[-1])

    def withstands(self, blocks: int) -> int:
        """Count the blocks that may be spoilt without ruining the result.

        Parameters
        ----------
        blocks : int
            The number of blocks, K.

        Returns
        -------
        int
            As many as are dropped at one end.
        """
        return min(round_down(self.share * blocks), (blocks - 1) // 2)
