"""What a study knows of this package's own trainers: how they stack, plan and are timed."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from sklearn.base import clone

from simulations.devices import one_torch_thread
from simulations.estimators.dcgan.estimator import ImageGAN
from simulations.estimators.fgan.estimator import FGAN, JSGAN, TVGAN, fit_fgans
from simulations.estimators.momgan.estimator import MoMGAN, fit_stack
from simulations.estimators.momgan.parts import Parts
from simulations.estimators.momgan.planning.plan import check_stack_memory
from simulations.validation import Array

TRAINERS = MoMGAN, FGAN, ImageGAN
"""Each has a `device`."""

STACKED: dict[type, Callable[[Sequence[Any], Sequence[Any]], list[bool]]] = {
    MoMGAN: fit_stack,
    **dict.fromkeys((FGAN, JSGAN, TVGAN), fit_fgans),
}
"""Their seeds train side by side. Subclasses may fit otherwise, and run alone."""

STEPPED = MoMGAN, ImageGAN
"""They take a number of steps that is known in advance."""

_PROBE_STEPS = 16, 80


def check_plan(method: object, observed: Array, stack_width: int) -> None:
    """Refuse settings that a fit to `observed` would refuse, without training."""
    if isinstance(method, FGAN):
        method.plan(observed, stack_width)
    elif isinstance(method, ImageGAN):
        clone(method).set_params(random_state=0).plan(len(observed))
    elif isinstance(method, MoMGAN):
        settings, _ = method.plan(observed)
        check_stack_memory(
            settings, Parts.of(method._options()), len(observed), observed.shape[1], stack_width
        )


def stepped_seconds(gan: MoMGAN | ImageGAN, observed: Array, stack_width: int) -> float:
    """The time of a whole stack, or of one image fit, from that of a few steps."""

    def timed(steps: int) -> float:
        stack = [clone(gan).set_params(steps=steps) for _ in range(stack_width)]
        start = time.perf_counter()
        if isinstance(gan, MoMGAN):
            fit_stack(stack, [observed] * stack_width)
        else:
            with one_torch_thread():
                stack[0].set_params(checkpoints=None).fit(observed[: gan.batch_size])
        return time.perf_counter() - start

    few, more = _PROBE_STEPS
    short, long = min(timed(few), timed(few)), timed(more)
    per_step = max(long - short, 0) / (more - few)
    steps = gan.plan(observed)[0].steps if isinstance(gan, MoMGAN) else gan.steps
    return max(short + per_step * (steps - few), 0)
