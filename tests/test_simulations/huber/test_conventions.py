"""What all the estimators share: equivariance, scikit-learn's ways, and their place in studies."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, special, stats
from sklearn.base import clone
from sklearn.linear_model import LinearRegression

import simulations as sim

GAUSSIAN = [sim.JSGAN, sim.TVGAN, sim.MatrixDepthCovariance, sim.MinCovDet, sim.SampleMean]
X = sim.Outliers(sim.GaussianCluster(9), count=4).contaminate(sim.Gaussian(4).sample(30, 0), 0)


def made(kind):
    estimator = kind()
    return estimator.set_params(random_state=0) if hasattr(estimator, "random_state") else estimator


@pytest.mark.parametrize("kind", [*GAUSSIAN, sim.TukeyMedian, sim.CoordinatewiseMedian])
def test_estimates_follow_shifts_and_rescalings(kind):
    plain, scale = made(kind).fit(X), np.array([1e9, 1e-9, 1, 1e9])
    moved = clone(plain).fit(pd.DataFrame((X + 100) * scale, columns=list("abcd")))
    moved = pickle.loads(pickle.dumps(moved))
    assert moved.location_ / scale - 100 == pytest.approx(plain.location_, abs=0.02)
    assert (moved.n_features_in_, moved.feature_names_in_.tolist()) == (4, list("abcd"))
    if kind in GAUSSIAN:
        assert moved.covariance_ / np.outer(scale, scale) == pytest.approx(
            plain.covariance_, abs=0.05
        )
        distances = moved.mahalanobis(moved.sample(4000))
        assert stats.kstest(distances, stats.chi2(4).cdf).pvalue > 1e-3


def test_a_fixed_scatter_follows_shifts():
    gan = sim.JSGAN(scatter="identity", random_state=0)
    assert clone(gan).fit(X + 1e9).location_ - 1e9 == pytest.approx(gan.fit(X).location_, abs=0.01)
    assert np.array_equal(gan.covariance_, np.eye(4))


@pytest.mark.parametrize("features", [1, 3])
@pytest.mark.parametrize("method", ["exact", "directions"])
def test_regression_follows_shifts_and_rescalings(features, method):
    x, y, regression = X[:, :features], X[:, 3], sim.DeepestRegression(method=method)
    plain = regression.fit(x, y).predict(x)
    far = 1e9 * (x + 100)
    moved = regression.fit(far, 1e-9 * (y + 100)).predict(far)
    assert moved * 1e9 - 100 == pytest.approx(plain, abs=1e-6 if method == "exact" else 0.05)


@pytest.mark.parametrize("kind", [sim.JSGAN, sim.MatrixDepthCovariance, sim.MinCovDet])
def test_a_scatter_that_does_not_exist_is_refused(kind):
    with pytest.raises(ValueError, match="more rows than columns"):
        kind().fit(X[:4])
    with pytest.raises(ValueError, match="hyperplane"):
        kind().fit(np.column_stack([X[:, :2], X[:, 0] - X[:, 1]]))


def test_a_study_reports_the_worst_contamination_and_counts_fits_that_do_not_settle():
    study = sim.Study(
        targets=sim.Gaussian(2, location=1),
        methods={
            "mean": sim.SampleMean(),
            "JS": sim.JSGAN(scatter="identity"),
            "lost": sim.JSGAN(scatter="identity", location_init=500),
        },
        contamination=[sim.Outliers(sim.GaussianCluster(d, 0), fraction=0.1) for d in (100, 20)],
        metrics={"error": sim.LocationError(squared=False)},
        n=400,
        seeds=2,
        b=(),
        stack_width=2,
    )
    worst = sim.worst_case(sim.run_study(study)).set_index("method")
    assert worst.loc["mean", "mean"] == pytest.approx(0.1 * (100 - 2**0.5), abs=0.15)
    assert worst.loc["JS", "mean"] < 0.15
    assert worst.loc["lost", "diverged"] == 4


def test_a_study_hands_a_regressor_its_responses():
    methods = {"OLS": LinearRegression(fit_intercept=False), "clean": sim.CleanSample()}
    parts = {"methods": methods, "metrics": {"error": sim.RegressionError()}, "n": 100, "b": ()}
    means = sim.run_study(sim.Study(targets=sim.LinearModel(3, 2), seeds=60, **parts)).means["mean"]
    assert means[0] == pytest.approx(means[1])
    assert means[0] == pytest.approx(2 * 3 / (100 - 3 - 1), rel=0.2)
    with pytest.raises(ValueError, match="needs a LinearModel"):
        sim.Study(targets=sim.Gaussian(3), **parts)
    with pytest.raises(ValueError, match=r"give b=\(\)"):
        sim.Study(targets=sim.Uniform(2), methods={"Tukey": sim.TukeyMedian()})


def test_the_landscape_is_the_integral():
    landscape = sim.tv_landscape(3)
    location, slope = landscape.locations[40], landscape.slopes[80]

    def objective(intercept):
        x = np.linspace(-9, 12, 2000)
        excess = 0.8 * stats.norm.pdf(x) + 0.2 * stats.norm.pdf(x, 3) - stats.norm.pdf(x, location)
        return integrate.trapezoid(special.expit(slope * x + intercept) * excess, x)

    assert landscape.values[40, 80] == pytest.approx(
        max(map(objective, np.arange(-9, 3, 0.05))), abs=2e-4
    )
