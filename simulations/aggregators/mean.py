"""The plain mean of the blocks."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Mean:
    """The aggregator of a WGAN: every block gets the same weight, so none is resisted.

    It differs from `blocks=1` in that the screening and the frame still follow K.

    Examples
    --------
    >>> Mean()(torch.tensor([3.0, 900.0]))
    tensor([0.5000, 0.5000])
    """

    def __call__(self, scores: Tensor) -> Tensor:
        return torch.full_like(scores, 1 / scores.shape[-1])

    def withstands(self, blocks: int) -> int:
        """Count the blocks that may be spoilt without ruining the result.

        Parameters
        ----------
        blocks : int
            The number of blocks, K.

        Returns
        -------
        int
            Zero.
        """
        return 0
