"""How long training will take, from the time of a few steps."""

import time
from collections.abc import Callable

_FEW_STEPS, _MORE_STEPS = 16, 80


def seconds_for_steps(train: Callable[[int], object], steps: int) -> float:
    """About how long `train(steps)` takes, if each step costs the same."""

    def timed(count: int) -> float:
        start = time.perf_counter()
        train(count)
        return time.perf_counter() - start

    # The first call may also compile.
    short, long = min(timed(_FEW_STEPS), timed(_FEW_STEPS)), timed(_MORE_STEPS)
    per_step = max(long - short, 0) / (_MORE_STEPS - _FEW_STEPS)
    return max(short + per_step * (steps - _FEW_STEPS), 0)
