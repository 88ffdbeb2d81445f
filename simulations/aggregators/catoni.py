"""An M-estimator of the blocks' centre, with Catoni's bounded influence function."""

from dataclasses import dataclass

import torch
from torch import Tensor

from simulations.validation import positive_number

# The median absolute deviation of a standard Gaussian.
_GAUSSIAN_DEVIATION = 0.6744897501960817
_NEWTON_STEPS = 4


@dataclass(frozen=True)
class Catoni:
    """An aggregator whose weights fall smoothly with a block's distance from the centre.

    The centre μ solves Σ ψ((s - μ) / h) = 0 over the scores s. Here ψ is odd, is
    -log(1 - x + x²/2) on [0, 1], and is constant beyond. The weights are the derivatives of μ in
    the scores for a fixed h, so a block further than h from μ gets none.

    Parameters
    ----------
    reach : float, default 2.5
        The distance h, in standard deviations of the scores, as their median absolute deviation
        estimates those. It is at least 1.

    Examples
    --------
    >>> Catoni()(torch.tensor([3.0, 900.0, 1.0, 2.0, 4.0])).round(decimals=2)
    tensor([0.2800, 0.0000, 0.1900, 0.2600, 0.2700])
    """

    reach: float = 2.5

    def __post_init__(self) -> None:
        if positive_number("reach", self.reach) < 1:
            raise ValueError(f"reach must be at least 1, got {self.reach!r}")

    def __call__(self, scores: Tensor) -> Tensor:
        offsets = scores - _middle(scores)
        # Where most scores tie, the least positive scale gives those all the weight.
        scale = _middle(offsets.abs()).mul_(self.reach / _GAUSSIAN_DEVIATION)
        offsets = offsets / scale.clamp_min_(torch.finfo(scores.dtype).tiny)
        is_tied = scale <= torch.finfo(scores.dtype).tiny
        for _ in range(_NEWTON_STEPS):
            influence, slope = _influence(offsets)
            move = influence.sum(-1, keepdim=True) / slope.sum(-1, keepdim=True)
            offsets = offsets - move.clamp_(-0.25, 0.25).masked_fill_(is_tied, 0)
        slope = _influence(offsets)[1]
        return slope / slope.sum(-1, keepdim=True)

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


def _middle(values: Tensor) -> Tensor:
    return values.kthvalue(values.shape[-1] // 2 + 1, dim=-1, keepdim=True).values


def _influence(offsets: Tensor) -> tuple[Tensor, Tensor]:
    """ψ and its derivative."""
    rest = 1 - offsets.abs().clamp_max_(1)
    inner = (1 + rest.square()) / 2
    return inner.log().copysign_(offsets), rest / inner
