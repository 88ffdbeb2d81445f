"""What every public estimator owes its users: scikit-learn's checks, and whole fits."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import check_is_fitted

import simulations as sim

pytestmark = pytest.mark.usefixtures("short_games")

QUICK = {
    sim.SampleMean: {},
    sim.CoordinatewiseMedian: {},
    sim.MinCovDet: {},
    sim.TukeyMedian: {},
    sim.DeepestRegression: {},
    sim.MatrixDepthCovariance: {},
    sim.FGAN: {"divergence": "kl"},
    sim.JSGAN: {},
    sim.TVGAN: {},
    sim.MoMGAN: {"steps": 2},
    sim.ImageGAN: {"blocks": 1, "steps": 1, "width": 1, "batch_size": 2, "critic_steps": 1},
}
every_estimator = pytest.mark.parametrize("kind", QUICK)
FLAT = {"check_fit1d": "A flat array is one column, as data on the line are the commonest case."}


def made(kind, **options):
    return kind(**QUICK[kind] | options)


def test_no_public_estimator_is_left_out():
    public = (getattr(sim, name) for name in sim.__all__)
    assert {x for x in public if isinstance(x, type) and issubclass(x, BaseEstimator)} == {*QUICK}


def failures(estimator, expected):
    results = check_estimator(
        estimator, expected_failed_checks=expected, on_skip=None, on_fail=None
    )
    return {own["check_name"]: own for own in results if own["status"] in ("failed", "xfail")}


@pytest.mark.parametrize("kind", [kind for kind in QUICK if kind is not sim.ImageGAN])
def test_scikit_learns_checks(kind):
    assert failures(made(kind), FLAT).keys() == FLAT.keys()


class TiledImageGAN(sim.ImageGAN):
    """The checks make tables of a few columns. This repeats each row until it is an image."""

    def fit(self, X, y=None):
        table = np.asarray(X)
        if (
            table.ndim == 2
            and table.size
            and table.dtype.kind in "fiu"
            and np.isfinite(table).all()
        ):
            X = np.tanh(np.tile(table, 784)[:, :784].astype(float))
            X[:, 0] = -1
        return super().fit(X)


def test_scikit_learns_checks_on_images():
    pixels = "An image has 784 features, whatever the table that it was made from."
    expected = {
        "check_n_features_in": pixels,
        "check_n_features_in_after_fitting": pixels,
        "check_dtype_object": "It fits a table of objects, which is not made into images.",
        "check_fit2d_1sample": "A batch needs two images, and the message counts images.",
    }
    assert failures(TiledImageGAN(**QUICK[sim.ImageGAN]), expected).keys() == expected.keys()


def data_for(kind):
    rng = np.random.default_rng(0)
    if kind is sim.ImageGAN:
        return (rng.uniform(-1, 1, (4, 784)),)
    return rng.random((30, 2)), rng.random(30)


@every_estimator
def test_a_saved_fit_opens_whole(kind, tmp_path):
    X, *y = data_for(kind)
    table = X if kind is sim.ImageGAN else pd.DataFrame(X, columns=["a", "b"])
    (estimator := made(kind).fit(table, *y)).save(tmp_path / "model")
    loaded = kind.load(tmp_path / "model")
    assert loaded.get_params() == estimator.get_params()
    fitted = {name for name in vars(estimator) if name.endswith("_")}
    assert {name for name in vars(loaded) if name.endswith("_")} == fitted
    for name in fitted:
        if isinstance(own := getattr(estimator, name), np.ndarray | float | int):
            np.testing.assert_array_equal(getattr(loaded, name), own)
    if hasattr(loaded, "sample") and kind is not sim.ImageGAN:
        np.testing.assert_array_equal(loaded.sample(3), estimator.sample(3))
    if hasattr(loaded, "predict"):
        np.testing.assert_array_equal(loaded.predict(table[["b", "a"]]), estimator.predict(table))
    other = sim.TukeyMedian if kind is sim.SampleMean else sim.SampleMean
    with pytest.raises(ValueError, match=f"must be a saved {other.__name__}"):
        other.load(tmp_path / "model")


@every_estimator
def test_a_refused_refit_keeps_the_earlier_fit_whole(kind):
    X, *y = data_for(kind)
    estimator = made(kind).fit(X, *y)
    before = pickle.dumps(estimator)
    with pytest.raises(ValueError, match="finite"):
        estimator.fit(X * np.nan, *y)
    assert pickle.dumps(estimator) == before
    if hasattr(estimator, "random_state"):
        # This is noticed later than bad data are.
        before = pickle.dumps(estimator.set_params(random_state=-1))
        with pytest.raises(ValueError, match="random_state"):
            estimator.fit(X if kind is sim.ImageGAN else X[:, :1], *y)
        assert pickle.dumps(estimator) == before
        with pytest.raises(ValueError, match="random_state"):
            (unfitted := clone(estimator)).fit(X, *y)
        with pytest.raises(NotFittedError):
            check_is_fitted(unfitted)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (sim.JSGAN, {"learning_rate": 1e30}),
        (sim.MoMGAN, {"learning_rate": 1e30, "steps": 30}),
        (sim.ImageGAN, {"learning_rate": 1e37, "steps": 30}),
    ],
)
def test_a_refit_that_diverges_leaves_no_estimate_to_be_taken_for_its_own(kind, options):
    X = data_for(kind)[0]
    estimator = made(kind, random_state=0).fit(X).set_params(**options)
    with pytest.raises(FloatingPointError):
        estimator.fit(X)
    with pytest.raises(NotFittedError):
        estimator.sample(1)


@pytest.mark.parametrize(
    ("kind", "fit"), [(sim.MoMGAN, sim.fit_stack), (sim.JSGAN, sim.JSGAN.fit_side_by_side)]
)
def test_a_refused_member_leaves_its_whole_stack_as_it_was(kind, fit):
    X = data_for(kind)[0]
    gans = [made(kind).fit(X) for _ in range(2)]
    before = pickle.dumps(gans)
    with pytest.raises(ValueError, match="rescale"):
        fit(gans, [2 * X, X * (1e305 if kind is sim.MoMGAN else 1e200)])
    assert pickle.dumps(gans) == before


@pytest.mark.parametrize("kind", [kind for kind in QUICK if kind is not sim.CoordinatewiseMedian])
def test_a_table_that_is_far_too_wide_is_refused(kind):
    X = np.random.default_rng(0).normal(size=(10, 100_000))
    with pytest.raises(ValueError, match=r"GiB|columns|shape"):
        made(kind).fit(X, X[:, 0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sim.halfspace_depth(np.zeros(10**5), np.ones((3, 10**5))), "GiB"),
        (lambda: sim.matrix_depth(1, np.ones((3, 10**5))), "GiB"),
        (lambda: sim.regression_depth(np.ones(10**5), np.ones((3, 10**5)), [1, 2, 3]), "GiB"),
        (lambda: sim.regression_depth([1e300], [1e300, 2e300], [1, 2]), "float64"),
        (lambda: sim.halfspace_depth(*[np.ones((50_000, 3))] * 2), "fewer points"),
        (lambda: sim.SampleMean().fit([[10**400], [1]]), "real numbers"),
        (lambda: sim.SampleMean().fit([1, 2]).sample(10**400), "GiB"),
        (lambda: sim.JSGAN(width=10**400).fit([1, 2, 4]), "GiB"),
        (lambda: sim.JSGAN(learning_rate=10**400).fit([1, 2, 4]), "finite number"),
        (lambda: sim.MatrixDepthCovariance(beta=10**400).fit([1, 2, 4]), "finite number"),
        (lambda: sim.tv_landscape(10**400), "finite number"),
    ],
)
def test_oversized_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
