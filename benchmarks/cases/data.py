from functools import partial

import numpy as np
import pandas as pd

import simulations as sim
from cases.case import case, rng

POINTS = {"unit": "{:,} points", "small": 70, "large": 700_000}


def beta_mixture(source, n):
    second = source.random((n, 1)) < 0.3
    return source.beta(np.where(second, 9, 3), np.where(second, 5, 10), (n, 3))


def linear_model(source, n):
    x = source.standard_normal((n, 3))
    return np.column_stack([x, x.sum(axis=1) + source.standard_normal(n)])


HOLDER = sim.HolderTarget(3)
CEILING = HOLDER.density(HOLDER.sobol(256)).max()


def by_rejection(source, n):
    kept = []
    while sum(map(len, kept)) < n:
        points = source.random((n, 3))
        kept.append(points[source.random(n) * CEILING < HOLDER.density(points)])
    return np.vstack(kept)[:n]


TARGETS = {
    "Uniform": (sim.Uniform(3), "numpy", lambda source, n: source.random((n, 3))),
    "BetaMixture": (sim.BetaMixture(3), "numpy", beta_mixture),
    "HolderTarget": (HOLDER, "rejection sampling", by_rejection),
    "Gaussian": (
        sim.Gaussian(3),
        "numpy",
        lambda source, n: source.multivariate_normal(np.zeros(3), np.eye(3), n),
    ),
    "LinearModel": (sim.LinearModel(3), "numpy", linear_model),
}
NOISES = {
    "FarCluster": (sim.FarCluster(), "standard_normal"),
    "GaussianCluster": (sim.GaussianCluster(3), "standard_normal"),
    "GaussianNoise": (sim.GaussianNoise(), "standard_normal"),
    "CauchyNoise": (sim.CauchyNoise(), "standard_cauchy"),
    "ParetoNoise": (sim.ParetoNoise(), "standard_exponential"),
    "Corner": (sim.Corner(), "random"),
}


def sampling(target, plain, n):
    return lambda: target.sample(n, rng()), lambda: plain(rng(), n)


def contaminating(contamination, draw, n):
    points = rng().random((n, 3))

    def plain():
        spoilt, source = points.copy(), rng()
        spoilt[source.choice(n, n // 10, replace=False)] = getattr(source, draw)((n // 10, 3))

    return lambda: contamination.contaminate(points, rng()), plain


for name, (target, peer, plain) in TARGETS.items():
    case(name, **POINTS, peer=peer)(partial(sampling, target, plain))
for name, (noise, draw) in NOISES.items():
    outliers = sim.Outliers(noise, fraction=0.1)
    case(f"Outliers, {name}", **POINTS, peer="numpy")(partial(contaminating, outliers, draw))
mixture = sim.HuberMixture(sim.GaussianNoise(), 0.1)
case("HuberMixture", **POINTS, peer="numpy")(partial(contaminating, mixture, "standard_normal"))


@case("Adversary", **POINTS)
def _(n):
    points = rng().random((n, 3))
    return lambda: sim.Adversary(fraction=0.1).contaminate(points)


@case("read_table", "{:,} rows of 6", 70, 300_000, peer="pandas", tolerance=1e-12)
def _(n):
    pd.DataFrame(rng().normal(size=(n, 6)), columns=list("abcdef")).to_csv("t.csv", index=False)
    return lambda: sim.read_table("t.csv"), lambda: pd.read_csv("t.csv")


@case("read_table, decimal commas", "{:,} rows of 6", 70, 300_000, peer="pandas", tolerance=1e-12)
def _(n):
    marks = {"sep": ";", "decimal": ","}
    table = pd.DataFrame(rng().normal(size=(n, 6)), columns=list("abcdef"))
    table.to_csv("t.csv", index=False, **marks)
    return lambda: sim.read_table("t.csv"), lambda: pd.read_csv("t.csv", **marks)
