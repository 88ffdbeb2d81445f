"""Workbooks, parquet files and arrays follow the same rules as text."""

import datetime
import sys
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest

import simulations as sim

TABLE = pd.DataFrame(np.random.default_rng(0).normal(9, 1, (20, 2)).round(3), columns=["x", "y"])
ROWS = [["x", "y"], *TABLE.to_numpy().tolist()]


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "t.XLSX")
        return tmp_path / "t.XLSX"

    return save


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [["My data"], [], *ROWS],
        [[], *([None, *row] for row in ROWS)],
        [[str(cell).replace(".", ",") for cell in row] for row in ROWS],
        [["id", *ROWS[0]], *([n, *row] for n, row in enumerate(ROWS[1:])), ["Total", *TABLE.sum()]],
    ],
)
def test_a_sheet_reads_as_text_does(workbook, rows):
    assert sim.read_table(workbook(data=rows)).equals(TABLE)


def test_sheets_without_a_header_or_with_rows_to_skip(workbook):
    assert np.array_equal(sim.read_table(workbook(data=ROWS[1:])), TABLE)
    assert sim.read_table(workbook(data=[[], [1, 2], *ROWS]), skip=2).equals(TABLE)


def test_one_of_several_sheets_must_be_named(workbook):
    assert sim.read_table(workbook(notes=[["Made in 2020"]], data=ROWS)).equals(TABLE)
    file = workbook(old=ROWS[:5], new=ROWS)
    with pytest.raises(ValueError, match=r"several of its sheets, .*'old', 'new'.*--sheet"):
        sim.read_table(file)
    with pytest.raises(ValueError, match="no sheet 'neu'; did you mean 'new'"):
        sim.read_table(file, sheet="neu")
    assert sim.read_table(file, sheet="new").equals(TABLE)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["x"], [1.5], [], [2.5]], "an empty cell in data row 2"),
        ([["x"], [1.5], ["#DIV/0!"]], "in data row 2"),
        ([["x", "y"], [1.5, "=1+1"], [2.5, 3]], "an empty cell in data row 1"),
        ([["x", "y"], [1.5, datetime.date(2020, 1, 2)], [2.5, 3]], "'2020-01-02"),
        ([*ROWS, list(TABLE.sum())], "holds the totals"),
        ([], "no rows"),
    ],
)
def test_what_a_sheet_is_refused_for(workbook, rows, message):
    with pytest.raises(ValueError, match=message):
        sim.read_table(workbook(data=rows))


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        TABLE.set_axis(np.arange(20) ** 2),
        TABLE.rename(index="row {}".format),
        TABLE.reset_index(names="id"),
        TABLE.astype("Float64"),
        TABLE.map(lambda value: Decimal(str(value))),
        pd.concat([TABLE.rename(index=str), TABLE.sum().to_frame("Total").T]),
    ],
)
def test_parquet_reads_as_text_does(tmp_path, table):
    table.to_parquet(tmp_path / "t[1].parquet")
    assert sim.read_table(tmp_path / "t[1].parquet").equals(TABLE)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ([1.5, 2.5, None], "an empty cell in data row 3"),
        (pd.date_range("2020", periods=3), "'2020-01-01"),
        (pd.to_timedelta([1, 2, 3], "D"), "'1 days"),
        ([[1.5], [2.5], [3.5]], "one value"),
    ],
)
def test_what_parquet_is_refused_for(tmp_path, column, message):
    pd.DataFrame({"x": column}).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(ValueError, match=message):
        sim.read_table(tmp_path / "t.parquet")


def test_npy_is_read_and_never_unpickled(tmp_path):
    np.save(tmp_path / "a.npy", TABLE)
    assert sim.read_table(tmp_path / "a.npy").equals(TABLE.set_axis([1, 2], axis=1))
    np.save(tmp_path / "a.npy", TABLE.reset_index())
    with pytest.raises(ValueError, match="row numbers"):
        sim.read_table(tmp_path / "a.npy")
    np.save(tmp_path / "a.npy", np.array([{}], dtype=object))
    with pytest.raises(ValueError, match="Python objects"):
        sim.read_table(tmp_path / "a.npy")


@pytest.mark.parametrize(
    ("suffix", "module"), [("xlsx", "python_calamine"), ("parquet", "pyarrow")]
)
def test_a_damaged_file_and_a_missing_extra_are_named(tmp_path, monkeypatch, suffix, module):
    file = tmp_path / f"t.{suffix}"
    file.write_text("x,y\n1,2\n")
    with pytest.raises(ValueError, match=f"not in the {suffix} format"):
        sim.read_table(file)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ValueError, match=r"\.\[tables\]"):
        sim.read_table(file)


@pytest.mark.parametrize("option", [{"sheet": "a"}, {"skip": 1}])
def test_an_option_for_another_format_changes_nothing(tmp_path, option):
    """`momgan distance` gives both of its files the same options."""
    TABLE.to_parquet(tmp_path / "t.parquet")
    assert sim.read_table(tmp_path / "t.parquet", **option).equals(TABLE)


def test_small_files_that_would_unpack_to_huge_tables_are_refused(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(ValueError, match="1,000,000 rows and 16,384 columns"):
        sim.read_table(tmp_path / "far.xlsx")

    monkeypatch.setattr("simulations.io.tables.grid.MAX_FILE_BYTES", 2**20)
    monkeypatch.setattr("simulations.validation.MAX_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2**21))
    pd.DataFrame({"x": np.zeros(10**5)}).to_parquet(tmp_path / "t.parquet")
    (tmp_path / "t.csv").write_bytes(bytes(2**21))
    for name, message in ("xlsx", "1 MiB unpacked"), ("parquet", "100,000 rows"), ("csv", "1 MiB,"):
        with pytest.raises(ValueError, match=message):
            sim.read_table(tmp_path / f"t.{name}")
