import math
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

import simulations as sim

GAUSSIAN, ONE, TWO = sim.Gaussian(3), sim.LinearModel(3, 1), sim.LinearModel(3, 2)
LOCATION = sim.LocationError(), "location_"
SCATTER = sim.ScatterError(), "covariance_"
REGRESSION = sim.RegressionError(), "coef_"


@pytest.mark.parametrize(
    ("loss", "target", "right", "error", "wrong"),
    [
        (
            LOCATION,
            GAUSSIAN,
            [
                3,
            ],
            12,
            [[], [1], [3, 1], [3, 3]],
        ),
        (LOCATION, sim.Gaussian(1), [], 4, [[3]]),
        (SCATTER, GAUSSIAN, [3, 3], 25, [[], [3], [1, 3], [2, 3, 3]]),
        (SCATTER, sim.Gaussian(1), [], 1, [[2, 2]]),
        (REGRESSION, ONE, [3], 3, [[], [3, 1]]),
        (REGRESSION, ONE, [1, 3], 3, [[2, 3]]),
        (REGRESSION, TWO, [2, 3], 6, [[3], [1, 3], [3, 2]]),
    ],
)
def test_an_estimate_is_never_broadcast(loss, target, right, error, wrong):
    metric, name = loss

    def measured(shape, value=2.0):
        return metric(SimpleNamespace(**{name: np.full(shape, value)}), target)

    assert measured(right) == pytest.approx(error)
    assert math.isnan(measured(right, np.nan))
    for shape in wrong:
        with pytest.raises(ValueError, match=f"needs {name} of shape"):
            measured(shape)


@pytest.mark.parametrize(
    ("loss", "target"), [(LOCATION, GAUSSIAN), (SCATTER, GAUSSIAN), (REGRESSION, ONE)]
)
def test_a_sample_has_its_targets_columns(loss, target):
    with pytest.raises(ValueError, match="sample must have shape"):
        loss[0](np.arange(9.0), target)


def study(method, metric, target=GAUSSIAN):
    methods = {"it": method, "clean": sim.CleanSample()}
    return sim.Study(targets=target, methods=methods, metrics={"loss": metric}, n=30, seeds=2, b=())


@pytest.mark.parametrize(
    ("method", "metric", "target", "needed"),
    [
        (sim.TukeyMedian(), sim.ScatterError(), GAUSSIAN, "covariance_"),
        (sim.MoMGAN(), sim.LocationError(), GAUSSIAN, "location_"),
        (sim.SampleMean(), sim.RegressionError(), ONE, "coef_"),
        # What these two were told would pass for an estimate with no error.
        (sim.JSGAN(scatter="identity"), sim.ScatterError(), GAUSSIAN, "covariance_"),
        (sim.MinCovDet(assume_centered=True), sim.LocationError(), GAUSSIAN, "location_"),
        (LinearRegression(), sim.LocationError(), ONE, "moments"),
        (sim.SampleMean(), sim.FID(), GAUSSIAN, "ImageSet"),
        (sim.TukeyMedian(), sim.KID(), sim.ImageSet.from_arrays(np.zeros((50, 784))), "sample"),
    ],
)
def test_a_metric_that_does_not_suit_is_refused_before_any_fit(method, metric, target, needed):
    with pytest.raises(ValueError, match=f"metric 'loss' does not suit method 'it'.*{needed}"):
        study(method, metric, target)


class Twos:
    def fit(self, X):
        self.location_ = np.full(X.shape[1], 2.0)


class WithCovariance(sim.CoordinatewiseMedian):
    def fit(self, X):
        self.covariance_ = 3 * np.eye(X.shape[1])


def test_a_users_estimator_may_set_its_estimates_in_fit_alone():
    assert sim.run_study(study(Twos(), sim.LocationError())).means["mean"][0] == pytest.approx(12)
    assert sim.run_study(study(WithCovariance(), sim.ScatterError())).means["mean"][0] == 4


def test_a_users_pieces_may_have_the_hooks():
    class Declared(Twos):
        def estimated_attributes(self):
            return ("location_",)

    class Choosy:
        def __call__(self, fitted, target, rng):
            return 0

        def check_suits(self, method, target):
            raise ValueError(f"it needs p = 1, got {target.p}")

    with pytest.raises(ValueError, match="a Declared that estimates `location_`"):
        study(Declared(), sim.ScatterError())
    with pytest.raises(ValueError, match="it needs p = 1, got 3"):
        study(Twos(), Choosy())
