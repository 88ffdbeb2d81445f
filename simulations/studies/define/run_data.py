"""The random parts of one run, which come from p, n and the seed alone."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from simulations.data.contamination import Contamination
from simulations.data.targets import Target
from simulations.distances.against_target.sampling import drawn_points
from simulations.studies.identify.isolation import copy_of, seeded
from simulations.validation import Array, as_points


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
    target: Target,
    contamination: Contamination | None,
    n: int,
    seed: int,
    generators: Sequence[Any] = (),
) -> tuple[Array, Array]:
    """The clean sample of one run, and the sample that the estimators see."""
    p = target.p
    target, contamination = copy_of((target, contamination), generators)
    with seeded(run_seed(Purpose.DATA, p, n, seed), generators):
        drawn = target.sample(n, run_rng(Purpose.DATA, p, n, seed))
        clean = as_points("the target's sample", drawn_points("the target", drawn, n, p)).copy()
        if contamination is None:
            return clean, clean.copy()
        spoilt = contamination.contaminate(clean.copy(), run_rng(Purpose.OUTLIERS, p, n, seed))
    observed = as_points("the contaminated sample", spoilt, p)
    if len(observed) != n:
        raise ValueError(f"a contamination must keep all {n} rows, got {len(observed)}")
    return clean, observed
