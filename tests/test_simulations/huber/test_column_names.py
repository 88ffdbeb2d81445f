"""Labelled input in another order gives what plain arrays give in the right one."""

import numpy as np
import pandas as pd
import pytest

import simulations as sim

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal([0, 5], [1, 3], (40, 2)), columns=["a", "b"])
Y = pd.DataFrame(
    X.to_numpy() @ [[1, 0], [2, -1]] + RNG.normal([0, 3], 1, (40, 2)), columns=["u", "v"]
)
LOCATION = pd.Series({"a": 0.0, "b": 5.0})
SCATTER = pd.DataFrame([[0.5, 0.1], [0.1, 4]], index=X.columns, columns=X.columns)
COEF = pd.DataFrame([[1, 2], [0, -1]], index=Y.columns, columns=X.columns)
INTERCEPT = pd.Series({"u": 0, "v": 3})


def started(location, scatter):
    return sim.JSGAN(location_init=location, covariance_init=scatter, random_state=0).fit(X)


CALLS = {
    "points": lambda f: sim.halfspace_depth(f(X), X),
    "one point": lambda f: sim.halfspace_depth(f(LOCATION), X),
    "matrix and location": lambda f: sim.matrix_depth(f(SCATTER), X, f(LOCATION)),
    "coefficients": lambda f: sim.regression_depth(f(COEF.loc["u"]), X, Y["u"], 0),
    "many responses": lambda f: sim.regression_depth(f(COEF), X, Y, f(INTERCEPT)),
    "mahalanobis": lambda f: sim.SampleMean().fit(X).mahalanobis(f(X)),
    "likelihood": lambda f: sim.SampleMean().fit(X).score(f(X)),
    "predict": lambda f: sim.DeepestRegression().fit(X, Y["u"]).predict(f(X)),
    "R²": lambda f: sim.DeepestRegression().fit(X, Y).score(f(X), f(Y)),
    "start": lambda f: started(f(LOCATION), f(SCATTER)).covariance_,
}


def reversed_labels(table):
    if table.ndim == 1:
        return table.iloc[::-1]
    return table.iloc[:, ::-1] if len(table) > 2 else table.iloc[::-1, ::-1]


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_labels_are_matched_or_refused(call):
    expected = np.asarray(call(np.asarray))
    assert np.asarray(call(reversed_labels)) == pytest.approx(expected, rel=1e-12)
    with pytest.raises(ValueError, match="same column names"):
        call(lambda table: table.add_prefix("other "))


def test_a_matrix_with_named_columns_alone_has_its_rows_in_their_order():
    matrix = reversed_labels(SCATTER).reset_index(drop=True)
    assert sim.matrix_depth(matrix, X, LOCATION) == sim.matrix_depth(SCATTER.to_numpy(), X, [0, 5])


def test_columns_that_are_only_numbered_go_by_position():
    fitted = sim.SampleMean().fit(pd.DataFrame(X.to_numpy()))
    assert fitted.mahalanobis(X) == pytest.approx(fitted.mahalanobis(X.to_numpy()))


def test_responses_whose_rows_were_sorted_alone_are_refused():
    y = Y["u"].sort_values()
    for call in (
        sim.DeepestRegression().fit,
        sim.DeepestRegression().fit(X, Y["u"]).score,
        lambda X, y: sim.regression_depth([1, 2], X, y),
    ):
        with pytest.raises(ValueError, match="rows in one order"):
            call(X, y)
