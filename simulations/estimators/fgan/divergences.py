"""The talk's four f-divergences, as games over a discriminator's logit v, an estimate of log(p/q).

The discriminator maximises E_p real(v) - E_q fake(v), and the generator minimises it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor
from torch.nn.functional import softplus

DivergenceName = Literal["js", "kl", "hellinger", "tv"]
_LARGEST_EXPONENT = 4.0


@dataclass(frozen=True)
class Divergence:
    """Each payoff is 0 at v = 0. The slopes are their derivatives, divided by that at v = 0."""

    real: Callable[[Tensor], Tensor]
    fake: Callable[[Tensor], Tensor]
    real_slope: Callable[[Tensor], Tensor]
    fake_slope: Callable[[Tensor], Tensor]
    damping: float = 0.0
    """The weight of v²/2 that the default discriminator pays, where the best v is infinite."""


def _exp(values: Tensor) -> Tensor:
    return values.clamp_max(_LARGEST_EXPONENT).exp_()


def _step(logit: Tensor) -> Tensor:
    return logit.sigmoid() - 0.5


def _bump(logit: Tensor) -> Tensor:
    return 1 - (logit / 2).tanh_().square_()


DIVERGENCES: dict[str, Divergence] = {
    "js": Divergence(
        lambda v: math.log(2) - softplus(-v),
        lambda v: softplus(v) - math.log(2),
        lambda v: 1 - (v / 2).tanh_(),
        lambda v: 1 + (v / 2).tanh_(),
    ),
    "kl": Divergence(lambda v: v, torch.expm1, torch.ones_like, _exp),
    "hellinger": Divergence(
        lambda v: -torch.expm1(-v / 2),
        lambda v: torch.expm1(v / 2),
        lambda v: _exp(-v / 2),
        lambda v: _exp(v / 2),
    ),
    "tv": Divergence(_step, _step, _bump, _bump, damping=0.1),
}
