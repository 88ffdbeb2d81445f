"""The random parts of one run, which come from p, n and the seed alone."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

import numpy as np
import torch

from simulations.data.contamination import Contamination
from simulations.data.targets import Target
from simulations.distances.error import drawn_points
from simulations.validation import Array, as_points

_GLOBAL_STATE = threading.RLock()


class Purpose(IntEnum):
    DATA = 0
    OUTLIERS = 1
    FIT = 2
    METRIC = 3


def run_rng(purpose: Purpose, p: int, n: int, seed: int) -> np.random.Generator:
    return np.random.default_rng([purpose, p, n, seed])


def run_seed(purpose: Purpose, p: int, n: int, seed: int) -> int:
    return int(run_rng(purpose, p, n, seed).integers(2**32))


def draw_data(
    target: Target, contamination: Contamination | None, n: int, seed: int
) -> tuple[Array, Array]:
    """The clean sample of one run, and the sample that the estimators see."""
    p = target.p
    with seeded_globals(run_seed(Purpose.DATA, p, n, seed)):
        drawn = target.sample(n, run_rng(Purpose.DATA, p, n, seed))
        clean = as_points("the target's sample", drawn_points("the target", drawn, n, p)).copy()
        if contamination is None:
            return clean, clean.copy()
        spoilt = contamination.contaminate(clean.copy(), run_rng(Purpose.OUTLIERS, p, n, seed))
    observed = as_points("the contaminated sample", spoilt, p)
    if len(observed) != n:
        raise ValueError(f"a contamination must keep all {n} rows, got {len(observed)}")
    return clean, observed


@contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Makes users' code repeat even if it draws from the global generators, and restores them."""
    legacy, generator = np.random.mtrand._rand, torch.default_generator
    with _GLOBAL_STATE:
        states = random.getstate(), legacy.get_state(), generator.get_state()
        random.seed(seed)
        legacy.seed(seed)
        generator.manual_seed(seed)
        try:
            yield
        finally:
            random.setstate(states[0])
            legacy.set_state(states[1])
            generator.set_state(states[2])
