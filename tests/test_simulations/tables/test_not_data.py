"""Row numbers and totals are never read as data, and data are not taken for them."""

import numpy as np
import pandas as pd
import pytest

from simulations.io.tables.row_numbers import Verdict, judge_column
from simulations.io.tables.totals import looks_like_totals

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.normal([10, 5], 1, (60, 2)).round(3), columns=["x", "y"])
INDICES = {
    "from 0": np.arange(60),
    "from 1": np.arange(1, 61),
    "shuffled": RNG.permutation(60),
    "filtered": np.sort(RNG.choice(150, 60, replace=False)),
    "sampled": RNG.choice(150, 60, replace=False),
}


@pytest.mark.parametrize("index", INDICES)
@pytest.mark.parametrize("name", ["", "Unnamed: 0", "...1", "id", "ID", "patient_id", "rowid"])
def test_labelled_row_numbers_are_left_out(read, name, index):
    table = read(TABLE.set_axis(INDICES[index]).to_csv(index_label=name))
    assert table.equals(TABLE)
    assert "numbers or labels the rows" in table.attrs["left_out"][0]


@pytest.mark.parametrize("index", INDICES)
@pytest.mark.parametrize("name", ["index", "X", "No.", "#", None])
def test_likely_row_numbers_are_left_out_or_refused(read, name, index):
    text = TABLE.set_axis(INDICES[index]).to_csv(index_label=name, header=bool(name))
    if name and index not in ("filtered", "sampled"):
        assert read(text).equals(TABLE)
    else:
        with pytest.raises(ValueError, match=r"may hold row numbers .*--row-numbers drop"):
            read(text)
    assert np.array_equal(read(text, row_numbers="drop"), TABLE)
    assert np.array_equal(read(text, row_numbers="keep"), np.c_[INDICES[index], TABLE])


def test_other_forms_of_row_numbers(read):
    assert read(TABLE.reset_index(names="Unnamed: 0").to_csv()).equals(TABLE)
    assert read(TABLE.assign(id=range(60)).to_csv(index=False)).equals(TABLE)
    assert read(pd.concat([TABLE, TABLE]).to_csv()).shape == (120, 2)
    assert np.array_equal(read(pd.DataFrame(TABLE.to_numpy()).to_csv()), TABLE)
    assert np.array_equal(read(pd.Series(TABLE.x.to_numpy()).to_csv()), TABLE[["x"]])
    assert read(TABLE.to_csv(index_label="id"), columns=["id", "x"])["id"].tolist() == [*range(60)]
    assert list(read(TABLE.to_csv(), row_numbers="keep")) == ["Unnamed: 0", "x", "y"]
    with pytest.raises(ValueError, match="'Proband' may hold row numbers"):
        read(TABLE.to_csv(index_label="Proband"))


@pytest.mark.parametrize(
    "table",
    [
        *(
            TABLE.reset_index(names=name)
            for name in ("t", "time", "Day", "time (s)", "week_number")
        ),
        pd.DataFrame({"year": range(1960, 2020), "y": TABLE.y}),
        pd.DataFrame({"x": range(60), "y": TABLE.y}),
        pd.DataFrame({"X": INDICES["sampled"], "Y": TABLE.y}),
        pd.DataFrame({"index": TABLE.x, "ID": TABLE.y, "lipid": INDICES["sampled"]}),
        pd.DataFrame({"id": range(60)}),
        pd.DataFrame({"yes": [126, 908, 913], "no": [100, 688, 747]}),
        pd.DataFrame({"a": [1, 2, 3], "b": [4, 5, 9]}),
        pd.DataFrame({"a": [1, 1, 2], "b": [0, 0, 0]}),
        pd.DataFrame({"a": [1.5, 1.5], "b": [2.25, 2.25]}),
        pd.DataFrame({"a": [1.25, -1.25, 0], "b": [-2.75, 2.75, 0]}),
        pd.DataFrame(np.zeros((9, 9))).add_prefix("v"),
        pd.DataFrame(np.eye(9)).add_prefix("v"),
        pd.concat([TABLE, TABLE[:1] * 1e6], ignore_index=True),
    ],
)
def test_honest_tables_are_read_whole(read, table):
    found = read(table.to_csv(index=False))
    assert found.equals(table.astype(float))
    assert found.attrs["left_out"] == []


DRAWS = {
    "digits": lambda rng, shape: rng.integers(10, size=shape),
    "binary": lambda rng, shape: rng.integers(2, size=shape),
    "rare counts": lambda rng, shape: rng.poisson(0.3, shape),
    "signed": lambda rng, shape: rng.normal(size=shape).round(1),
    "skewed": lambda rng, shape: rng.lognormal(1, 2, shape).round(),
    "Cauchy": lambda rng, shape: rng.standard_cauchy(shape).round(2),
}


@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
def test_false_alarms_are_rare(draw):
    rng = np.random.default_rng(1)
    shapes = [(n, p) for n in (2, 3, 4, 6, 10, 50) for p in (1, 2, 3, 10)] * 40
    tables = [draw(rng, shape).astype(float) for shape in shapes]
    alarms = [looks_like_totals(t) or judge_column(t, 0, None) is not Verdict.DATA for t in tables]
    assert sum(alarms) <= 2


def with_totals(table, digits=3):
    return pd.concat([table, table.sum().round(digits).to_frame("Total").T])


@pytest.mark.parametrize(
    "table",
    [
        with_totals(TABLE),
        with_totals(TABLE, digits=0),
        with_totals(TABLE[["x"]], digits=1),
        with_totals(TABLE).round(1),
        with_totals(TABLE[:3]),
        with_totals(TABLE[["x"]][:10].round()),
        with_totals(TABLE - 7.5),
        with_totals(TABLE * 1e5, digits=-3),
        with_totals((TABLE > 5).astype(int)),
        with_totals(TABLE.assign(z=0)),
        with_totals(TABLE).assign(z=[*TABLE.y, TABLE.y.mean()]),
    ],
)
def test_totals_are_refused_unless_they_are_labelled(read, table):
    text = table.to_csv(index=False)
    with pytest.raises(
        ValueError, match=rf"data row {len(table)}, holds the totals.*--totals drop"
    ):
        read(text)
    assert np.array_equal(read(text, totals="drop"), table[:-1])
    assert np.array_equal(read(text, totals="keep"), table)
    for name in "", "id":
        labelled = read(table.to_csv(index_label=name))
        assert np.array_equal(labelled, table[:-1])
        assert f"1 row of totals: data row {len(table)}" in labelled.attrs["left_out"]


def test_other_forms_of_totals(read):
    assert read(TABLE.to_csv(index=False) + f"Total:,{TABLE.y.sum():.1f}\n").equals(TABLE)
    named = with_totals(TABLE).to_csv(index_label="site")
    assert read(named, columns=["y"]).equals(TABLE[["y"]])
    assert read(with_totals(TABLE).rename({"Total": ""}).to_csv(), totals="drop").equals(TABLE)
    assert read(TABLE.to_csv(index=False), totals="drop", row_numbers="drop").equals(TABLE)


@pytest.mark.parametrize(("label", "row"), [("Total", 59), ("Mean", 59), ("Subtotal", 30)])
def test_a_label_without_the_sums_is_refused(read, label, row):
    text = TABLE.rename({row: label}).to_csv()
    with pytest.raises(ValueError, match=f"data row {row + 1} may hold totals, by the label"):
        read(text)
    assert read(text, totals="keep").equals(TABLE)
    assert read(text, totals="drop").equals(TABLE.drop(row))


@pytest.mark.parametrize(
    "labels", [["mean", "std"], ["Total", "Mean", "SD"], ["count", "mean", "std", "25%", "max"]]
)
@pytest.mark.parametrize("is_above", [False, True])
def test_a_block_of_summaries_is_refused_and_dropped_whole(read, labels, is_above):
    block = pd.DataFrame(1.5, labels, TABLE.columns)
    text = pd.concat([block, TABLE] if is_above else [TABLE, block]).to_csv()
    with pytest.raises(ValueError, match="--totals drop"):
        read(text)
    assert np.array_equal(read(text, totals="drop"), TABLE)


def test_a_state_or_a_person_is_no_summary(read):
    assert np.array_equal(read(TABLE.rename({0: "Max", 59: "SD"}).to_csv()), TABLE)
