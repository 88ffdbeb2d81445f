from functools import partial

import numpy as np
import ot
from scipy import linalg, stats
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import polynomial_kernel

import simulations as sim
from cases.case import case, rng

SETS = "{:,} against {:,} points, p = {:,}"
EXACT = {"peer": "POT's emd2", "tolerance": 1e-7}


def point_sets(n, m, p):
    source = rng()
    return source.beta(2, 3, (n, p)), source.beta(3, 3, (m, p))


def emd(costs, x_weights=(), y_weights=()):
    return ot.emd2(np.array(x_weights), np.array(y_weights), costs, numItermax=2**40)


@case("wasserstein", SETS, (70, 90, 2), (3100, 3700, 4), **EXACT)
def _(*size):
    x, y = point_sets(*size)
    return lambda: sim.wasserstein(x, y), lambda: emd(cdist(x, y))


@case("wasserstein: wide, weighted", SETS, (30, 40, 700), (230, 270, 6000), **EXACT)
def _(n, m, p):
    (x, y), weights = point_sets(n, m, p), [rng().dirichlet(np.ones(size)) for size in (n, m)]
    return (
        lambda: sim.wasserstein(x, y, *weights),
        lambda: emd(ot.dist(x, y, metric="euclidean"), *weights),
    )


def on_the_line(peer, *size):
    x, y = (points[:, 0] for points in point_sets(*size))
    return lambda: sim.wasserstein(x, y), lambda: peer(x, y)


for label, peer in (
    ("scipy", stats.wasserstein_distance),
    ("POT's emd2_1d", partial(ot.emd2_1d, metric="euclidean")),
):
    line = case(
        "wasserstein: line", SETS, (70, 90, 1), (700_000, 230_000, 1), peer=label, tolerance=1e-7
    )
    line(partial(on_the_line, peer))


@case("holder_distance: b = 0.7", SETS, (70, 90, 2), (2300, 2900, 3), **EXACT)
def _(*size):
    x, y = point_sets(*size)
    return lambda: sim.holder_distance(x, y, 0.7), lambda: emd(cdist(x, y) ** 0.7)


@case("holder_bracket: b = 2", SETS, (70, 90, 1), (70_000, 90_000, 2))
def _(*size):
    return partial(sim.holder_bracket, *point_sets(*size), 2)


@case("spline_surrogate", SETS, (70, 90, 1), (70_000, 90_000, 4))
def _(*size):
    return partial(sim.spline_surrogate, *point_sets(*size), 1.5)


def error(measure, b, n, p):
    target = sim.BetaMixture(p)
    points = target.sample(n, rng())
    return (
        lambda: measure(target)(points).value,
        lambda: emd(cdist(points, target.sobol(4 * n)) ** b),
    )


# The peer's reference is 4n points, which is far coarser than ours.
ROUGH = {"peer": "POT's emd2 to 4n Sobol points", "tolerance": 0.1}
case("W1Error", "a sample of {:,}, p = {}", (300, 2), (2300, 2), **ROUGH)(
    partial(error, sim.W1Error, 1)
)
case("HolderError: b = 0.7", "a sample of {:,}, p = {}", (300, 3), (2300, 3), **ROUGH)(
    partial(error, partial(sim.HolderError, b=0.7), 0.7)
)


@case("SurrogateError", "a sample of {:,}, p = {}", (300, 2), (23_000, 4))
def _(n, p):
    points = sim.BetaMixture(p).sample(n, rng())
    return lambda: sim.SurrogateError(sim.BetaMixture(p), 1.5)(points)


FEATURES = "{:,} × {:,} features"


def features(n, d):
    """Correlated, with variances that fall as a power, as a network's do."""
    source = rng()
    mixing = source.normal(size=(d, d)) / np.arange(1, d + 1)[:, None] ** 0.5
    return np.maximum(source.normal(size=(2, n, d)) @ mixing, 0)


@case("frechet_distance", FEATURES, (900, 150), (5000, 1500), peer="eigenvalues", tolerance=1e-6)
def _(*size):
    F, G = features(*size)

    def plain():  # It is twice as fast as the usual `sqrtm`.
        a, b = np.cov(F.T), np.cov(G.T)
        shift, roots = F.mean(0) - G.mean(0), np.sqrt(linalg.eigvals(a @ b))
        return shift @ shift + np.trace(a + b) - 2 * roots.sum().real

    return lambda: sim.frechet_distance(F, G), plain


@case("kernel_distance", FEATURES, (300, 150), (3500, 700), peer="scikit-learn", tolerance=1e-6)
def _(n, d):
    F, G = features(n, d)

    def plain():
        within = (polynomial_kernel(side) for side in (F, G))
        means = sum((kernel.sum() - kernel.trace()) / (n * (n - 1)) for kernel in within)
        return means - 2 * polynomial_kernel(F, G).mean()

    return lambda: sim.kernel_distance(F, G), plain
