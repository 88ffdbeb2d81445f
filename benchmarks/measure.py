"""How true `W1Error` reads: against known errors, and against itself at twice the resolution."""

import math
from dataclasses import replace

import numpy as np

import simulations as sim

CENTRE_TO_SQUARE = (math.sqrt(2) + math.asinh(1)) / 6


class Mapped:
    def __init__(self, target, function):
        self.sobol = lambda count: function(target.sobol(count, 7))


def snapped(cells):
    return Mapped(sim.Uniform(2), lambda x: (np.floor(x * cells) + 0.5) / cells)


def known_errors():
    holder, square = sim.HolderTarget(2), sim.Uniform(2)
    sample = holder.sample(512, 0)
    zigzag = Mapped(sim.Uniform(1), lambda t: np.hstack([t, np.abs(t * 14 % 2 - 1)]))
    cases = {
        "centre of the square": (square, [[0.5, 0.5]], CENTRE_TO_SQUARE),
        "shift by 0.003": (holder, Mapped(holder, lambda x: x + np.array([18e-4, -24e-4])), 0.003),
        "snapped to 64²": (square, snapped(64), CENTRE_TO_SQUARE / 64),
        "snapped to 2048²": (square, snapped(2048), CENTRE_TO_SQUARE / 2048),
        "zigzag of 14 legs": (square, zigzag, 1 / 42),
        "sample of 512": (holder, sample, sim.wasserstein(sample, holder.sobol(2**15))),
    }
    for name, (target, generator, truth) in cases.items():
        read = sim.W1Error(target)(generator)
        print(
            f"{name:21} truth {truth:.5f}  reads {read.value:.5f}  "
            f"[{read.low:.5f}, {read.high:.5f}]  {read.status}"
        )


def doubled_resolution():
    study = replace(sim.rates_study(seeds=4), stack_width=4)
    coarse, fine = (sim.run_study(replace(study, resolution=r), workers=2) for r in (1, 2))
    for name, table in (("error", "runs"), ("mean", "means")):
        change = (getattr(fine, table)[name] / getattr(coarse, table)[name] - 1).abs()
        print(
            f"Doubling the resolution, over {len(change)} {table}: largest change "
            f"{change.max():.1%}, median {change.median():.2%}, {change.isna().sum()} unresolved"
        )


if __name__ == "__main__":
    known_errors()
    doubled_resolution()
