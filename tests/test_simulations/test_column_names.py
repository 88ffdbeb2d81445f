"""The order of a data frame's columns never changes a result."""

from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import simulations as sim
from simulations.column_names import column_names, in_column_order, matching_columns

RNG = np.random.default_rng(0)
X, Y = (pd.DataFrame(RNG.random((40, 2)) * [1, 0.2], columns=["x", "y"]) for _ in range(2))


def labelled(labels):
    return pd.DataFrame([range(len(labels))], columns=labels)


@pytest.mark.parametrize(
    ("wanted", "own", "order"),
    [
        (["x", "y"], ["y", "x"], [1, 0]),
        (["x", "y"], [" Y", "X"], [1, 0]),
        (["x", "X"], ["X", "x"], [1, 0]),
        (["=a", "b"], ["b", "'=a"], [1, 0]),
        (["x", "x"], ["x", "x"], [0, 1]),
        (["0", "1"], [1, 0], [1, 0]),
        ([2019, 2020], [2020, 2019], [1, 0]),
        ([True, False], [False, True], [1, 0]),
        ([("a", 1), ("a", 2)], pd.MultiIndex.from_tuples([("a", 2), ("a", 1)]), [1, 0]),
        ([0, 1], [1, 2], [0, 1]),
        (["0", "1"], ["y", "x"], [0, 1]),
        (["x", "y"], [3, 2], [0, 1]),
        (None, ["y", "x"], [0, 1]),
    ],
)
def test_columns_go_by_name_where_both_have_names(wanted, own, order):
    assert in_column_order(wanted, labelled(own)).iloc[0].tolist() == order


@pytest.mark.parametrize(
    ("wanted", "own"),
    [
        (["x", "y"], ["a", "b"]),
        (["x", "y"], ["y", "z"]),
        (["x", "y"], ["x", "y", "z"]),
        (["x", "y"], ["2019", "2020"]),
        (["x", "x", "y"], ["y", "x", "x"]),
        (["ab", "AB"], ["Ab", "aB"]),
        ([2019, 2020], [2020, 2021]),
    ],
)
def test_other_names_are_refused(wanted, own):
    with pytest.raises(ValueError, match="the same column names"):
        in_column_order(wanted, labelled(own))


def test_arrays_have_no_names_and_arrow_tables_do():
    array = Y.to_numpy()
    assert column_names(array) is None
    assert matching_columns(X, array) is array
    assert matching_columns(array, Y) is Y
    assert matching_columns(X, pa.table(Y[["y", "x"]])).column_names == ["x", "y"]


@pytest.mark.parametrize(
    "distance",
    [
        sim.wasserstein,
        partial(sim.holder_distance, b=0.5),
        lambda *tables: sim.holder_bracket(*tables).value,
        partial(sim.spline_surrogate, b=3),
        sim.frechet_distance,
        sim.kernel_distance,
    ],
)
def test_every_distance_matches_columns_by_name(distance):
    swapped = Y[["y", "x"]].rename(columns=str.upper)
    assert distance(X, swapped) == pytest.approx(distance(X.to_numpy(), Y.to_numpy()), rel=1e-12)
    assert distance(X, swapped.to_numpy()) > 2 * abs(distance(X, swapped))
    with pytest.raises(ValueError, match="the same column names"):
        distance(X, Y.add_prefix("other "))


def test_a_review_and_a_search_match_columns_by_name():
    gan = sim.MoMGAN(steps=0, random_state=0).fit(X)
    assert sim.review_fit(gan, X[["y", "x"]]).data.equals(X)
    search = partial(sim.search_blocks, gan, X, candidates=[1], repeats=2, random_state=0)
    assert search(Y[["y", "x"]]).table.equals(search(Y).table)
    for call in partial(sim.review_fit, gan), search:
        with pytest.raises(ValueError, match="the same column names"):
            call(X.add_prefix("other "))
