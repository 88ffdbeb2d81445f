"""The estimators whose seeds train side by side. Subclasses may fit otherwise, and run alone."""

from collections.abc import Callable, Sequence
from typing import Any

from simulations.gan.estimator import MoMGAN, fit_stack
from simulations.huber.fgan import FGAN, JSGAN, TVGAN, fit_fgans

STACKED: dict[type, Callable[[Sequence[Any], Sequence[Any]], list[bool]]] = {
    MoMGAN: fit_stack,
    **dict.fromkeys((FGAN, JSGAN, TVGAN), fit_fgans),
}
