from functools import partial

import numpy as np
from plain_jsgan import plain_location
from sklearn import covariance

import simulations as sim
from cases.case import case, require, rng

ROWS = "{:,} × {}"


def rows(n, p):
    mixture = sim.HuberMixture(sim.GaussianCluster(6), 0.15)
    return mixture.contaminate(sim.Gaussian(p).sample(n, rng()), rng())


def fitting(estimator, n, p):
    return partial(estimator.fit, rows(n, p))


@case("JSGAN: location", ROWS, (3000, 15), (30_000, 70), peer="the plain loop", warm_up=(600, 2))
def _(n, p):
    X = rows(n, p)
    return lambda: sim.JSGAN(scatter="identity", random_state=0).fit(X), lambda: plain_location(X)


def beside_mcd(estimator, n, p):
    X = rows(n, p)
    return lambda: estimator.fit(X), lambda: covariance.MinCovDet(random_state=0).fit(X)


MCD = {"peer": "scikit-learn's MinCovDet"}
case("FGAN: Hellinger", ROWS, (700, 3), (13_000, 20), **MCD)(
    partial(beside_mcd, sim.FGAN("hellinger", random_state=0))
)
for name in "JSGAN", "TVGAN", "MatrixDepthCovariance", "MinCovDet":
    case(name, ROWS, (700, 3), (13_000, 20), **MCD)(
        partial(beside_mcd, getattr(sim, name)(random_state=0))
    )
case("TukeyMedian: exact", ROWS, (70, 2), (70_000, 2))(partial(fitting, sim.TukeyMedian()))
case("TukeyMedian: by search", ROWS, (300, 4), (13_000, 20))(partial(fitting, sim.TukeyMedian()))


@case("DeepestRegression", ROWS, (70, 2), (7000, 7))
def _(n, p):
    X = rows(n, p)
    return lambda: sim.DeepestRegression().fit(X[:, 1:], X[:, 0])


@case("CoordinatewiseMedian", ROWS, (70, 2), (230_000, 20), peer="numpy", tolerance=1e-12)
def _(n, p):
    X = rows(n, p)
    return lambda: sim.CoordinatewiseMedian().fit(X).location_, lambda: np.median(X, axis=0)


@case("SampleMean", ROWS, (70, 2), (230_000, 20), peer="scikit-learn", tolerance=1e-9)
def _(n, p):
    X = rows(n, p)
    return (
        lambda: sim.SampleMean().fit(X).covariance_,
        lambda: covariance.EmpiricalCovariance().fit(X).covariance_,
    )


@case("halfspace_depth", ROWS + ", 7 points", (70, 2), (900, 3), peer="data-depth", tolerance=1e-9)
def _(n, p):
    require("depth", "`pip install --no-deps data-depth`")
    from depth.model.multivariate import halfspace

    X = rows(n, p)
    return lambda: sim.halfspace_depth(X[:7], X), lambda: halfspace(X[:7], X)


@case("regression_depth", ROWS, (70, 2), (70_000, 7))
def _(n, p):
    X = rows(n, p)
    return lambda: sim.regression_depth(np.zeros(p - 1), X[:, 1:], X[:, 0], 0)


@case("matrix_depth", ROWS, (70, 2), (70_000, 7))
def _(n, p):
    return partial(sim.matrix_depth, 0.5, rows(n, p))


@case("LocationError, ScatterError, RegressionError", ROWS, (70, 2), (70_000, 30))
def _(n, p):
    X, gaussian, model = rows(n, p), sim.Gaussian(p), sim.LinearModel(p - 1)
    losses = (
        (sim.LocationError(), gaussian),
        (sim.ScatterError(), gaussian),
        (sim.RegressionError(), model),
    )
    return lambda: [loss(X, target) for loss, target in losses]


@case("tv_landscape", "distance {}", 1, 70)
def _(distance):
    return partial(sim.tv_landscape, distance)
