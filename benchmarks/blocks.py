"""The median alone: its automatic K against the best in hindsight, and under extreme scales."""

import joblib
import numpy as np
import pandas as pd
from scipy import special

import simulations as sim

N, SEEDS = 4096, range(1600, 1616)
OUTLIERS = {"clean": 0, "5": 5, "√n": 64, "2%": 81}


class Bell(sim.Uniform):
    """A Gaussian, narrow enough for the unit cube. Its tails bring in the quantile frame."""

    def transform(self, uniform):
        return 0.5 + special.ndtri(uniform) / 16


CASES = {
    "Hölder, p = 1": (sim.HolderTarget(1), {}),
    "Hölder, p = 2": (sim.HolderTarget(2), {}),
    "Beta, p = 1": (sim.BetaMixture(1, (2, 1, 1), (2, 12, 6), (9, 4, 14)), {}),
    "Gaussian, p = 1": (Bell(1), {}),
    "Gaussian, p = 2": (Bell(2), {}),
    "Hölder, p = 1, bounded critic": (sim.HolderTarget(1), {"bounded": True}),
}


class Unscaled:
    def __init__(self, gan, scale, shift):
        self.sobol = lambda count: (gan.sobol(count) - shift) / scale


def mean_error(case, count, blocks="auto", distance=1000, scale=1, shift=0):
    target, options = CASES[case]
    outliers = sim.Outliers(sim.FarCluster(distance), count=count)
    data = [outliers.contaminate(target.sample(N, seed), seed) * scale + shift for seed in SEEDS]
    gans = [sim.MoMGAN(blocks, screen=False, random_state=seed, **options) for seed in SEEDS]
    if not all(sim.fit_stack(gans, data)):
        return np.inf
    measure = sim.W1Error(target)
    return np.mean([measure(Unscaled(gan, scale, shift)).value for gan in gans])


def against_hindsight(case, outliers):
    count = OUTLIERS[outliers]
    rivals = [int(k * count) + 1 for k in (0, 2, 3, 4, 6, 8)] if count else [1, 3, 5, 11, 21]
    errors = pd.Series({blocks: mean_error(case, count, blocks) for blocks in rivals})
    best, auto = errors.min(), mean_error(case, count)
    ratios = {"auto / best": auto / best, "K = 1 / best": errors[1] / best}
    return {"case": case, "outliers": outliers, "best K": errors.idxmin(), **ratios}


def under_extremes(case):
    changes = {
        "1e6 X + 1e9": {"scale": 1e6, "shift": 1e9},
        "1e-6 X": {"scale": 1e-6},
        "outliers at 1e30": {"distance": 1e30},
    }
    plain = mean_error(case, 5)
    return {"case": case} | {k: mean_error(case, 5, **v) / plain for k, v in changes.items()}


if __name__ == "__main__":
    for jobs in (
        [joblib.delayed(against_hindsight)(case, name) for case in CASES for name in OUTLIERS],
        [joblib.delayed(under_extremes)(case) for case in list(CASES)[:4]],
    ):
        print(pd.DataFrame(joblib.Parallel(2)(jobs)).round(2).to_string(index=False), flush=True)
