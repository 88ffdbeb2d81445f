"""Text files as people save them give the same points, or a message with the cause."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest

import simulations as sim

POINTS = [[0.5, -1.25], [2.0, 1e-3], [0.1, 4.0]]
CLEAN = "x,y\n0.5,-1.25\n2,1e-3\n0.1,4\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
R_TABLE = '"x" "y"\n"1" 0.5 -1.25\n"2" 2 0.001\n"3" 0.1 4\n'
R_CSV2 = '"";"x";"y"\n"1";0,5;-1,25\n"2";2;0,001\n"3";0,1;4\n'


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("\n", "\r\n", 2),
        "\n,\n" + CLEAN.replace("\n", "\n,\n  \n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", ",\n").replace("y,", "y"),
        CLEAN.replace(",", " , "),
        ",x,y\r,0.5,-1.25\r\r,2,1e-3\r,0.1,4\r",
        '"x","y"\n"0.5","-1.25"\n2,1e-3\n0.1,4',
        '"x","y"\n"0,5","-1,25"\n"2","0,001"\n"0,1","4"',
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", "   "),
        CLEAN.replace("-1.25", "−1.25"),
        GERMAN,
        GERMAN.replace(";", "\t"),
        GERMAN.replace(";", " "),
        "sep=;\n" + GERMAN,
        "My data\n" + CLEAN,
        "My data,\n" + CLEAN,
        "Heights, spring, 2020\n" + GERMAN,
        "Heights, spring\n\n" + CLEAN,
        "Heights in spring 2020\n" + CLEAN.replace(",", " "),
        "Exported,2020-03-01\nRows,3\n" + CLEAN,
        "# made by hand\n# " + CLEAN,
        "# " + CLEAN.replace(",", " "),
        R_TABLE,
        R_TABLE.replace(" ", "\t"),
        R_TABLE.replace(" ", ","),
        R_TABLE.replace('"', ""),
        R_TABLE.replace(".", ","),
        R_TABLE.replace('"1"', '"17"'),
        re.sub(r'"(\d)"', r'"Mazda RX\1, red"', R_TABLE),
        R_CSV2,
        R_CSV2.replace(",", ".").replace(";", ","),
    ],
)
def test_files_that_need_no_option(read, text):
    assert read(text).to_numpy().tolist() == POINTS
    assert list(read(text)) == ["x", "y"]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN[4:], {}),
        ("\ufeff" + CLEAN[4:], {}),
        ("My data\n" + CLEAN[4:], {}),
        (GERMAN[4:], {}),
        (CLEAN.replace(",", ";"), {"sep": ";"}),
        (CLEAN.replace(",", "\t"), {"sep": "tab"}),
        (CLEAN.replace(",", ":"), {"sep": ":"}),
        (GERMAN, {"decimal": ","}),
        (GERMAN[4:], {"sep": ";", "decimal": ","}),
        (CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
        (CLEAN.replace("x,y", "0,1"), {"header": True}),
        ("My data\n" + CLEAN.replace("x,y", "2019,2020"), {"header": True}),
        ("Heights, spring\n" + CLEAN, {"skip": 1}),
        ("7;7;7\n" + CLEAN, {"skip": 1}),
        (",y,x,id\n0,-1.25,0.5,a\n1,1e-3,2,b\n2,4,0.1,c\n", {"columns": ["x", "y"]}),
        ("a;b,0.5,-1.25\nc;d,2,1e-3\ne;f,0.1,4\n", {"columns": [2, 3]}),
        ('x,y,z\n0.5,-1.25,"a\nb"\n2,1e-3,\n0.1,4,1 May', {"columns": np.array(["x", "y"])}),
        (R_TABLE, {"sep": "space", "columns": ["x", "y"]}),
    ],
)
def test_options_and_files_without_names(read, text, options):
    assert read(text, **options).to_numpy().tolist() == POINTS


@pytest.mark.parametrize(
    ("text", "options", "points"),
    [
        ("body weight\n1.5\n2\n\n\n", {}, [[1.5], [2]]),
        ("My data\n\nx\n1.5\n2\n", {}, [[1.5], [2]]),
        ("My data\nx\n1.5\n2\n", {}, [[1.5], [2]]),
        ('"x"\n0,5\n1,25\n', {}, [[0.5], [1.25]]),
        ("x\n0,5\n1,05\n", {}, [[0.5], [1.05]]),
        ("x\n0,5\n3\n", {}, [[0.5], [3]]),
        ('"x"\n"1" 1.5\n"2" 2\n', {}, [[1.5], [2]]),
        ("0,5\n1,25\n", {"decimal": ","}, [[0.5], [1.25]]),
        ("0,5\n1,25\n", {"sep": ","}, [[0, 5], [1, 25]]),
        ("0,5\n1,25\n", {"decimal": "."}, [[0, 5], [1, 25]]),
        ("x,y\n0,5\n1,25\n", {}, [[0, 5], [1, 25]]),
        ("4,5\n" * 99 + "7,-2\n", {}, [[4, 5]] * 99 + [[7, -2]]),
        ("4,5\n7,-2\n", {}, [[4, 5], [7, -2]]),
        ("0,5;1,5\n2,5;3,5\n", {}, [[0.5, 1.5], [2.5, 3.5]]),
        ("x;y\n1,125;2,250\n", {}, [[1.125, 2.25]]),
        ("x;y\n1.125;987\n", {"decimal": ","}, [[1125, 987]]),
        ("x;y\n1.125;987\n", {"decimal": "."}, [[1.125, 987]]),
        ("x;y\n1.081,5;2\u00a0000,25\n", {}, [[1081.5, 2000.25]]),
        ('x,y\n"1,081.5",2.5\n', {}, [[1081.5, 2.5]]),
        ("x;y\n" + "7;3\n" * 300 + "1,5;2\n", {}, [[7, 3]] * 300 + [[1.5, 2]]),
        ("NA,K\n1.5,2\n", {}, [[1.5, 2]]),
        ("True,False\n,\nFalse,True\n", {}, [[1, 0], [0, 1]]),
    ],
)
def test_single_columns_and_marks_in_numbers(read, text, options, points):
    assert read(text, **options).to_numpy().tolist() == points


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x\n0,5\n1,25\n", "decimal comma; give --sep , or --decimal ,"),
        ("0,5\n1,25\n", "decimal comma"),
        ('"x"\n0,5\n1,25\n2,7\n', "decimal comma"),
        ("+0,5\n3,5e-05\n", "decimal comma"),
        ("Weight, kg\n1,25\n2,50\n", "decimal comma"),
        ("x,y\n0,5,1,25\n2,5,3,75\n", "shorter than its rows"),
        ("x;y\n1.125;987\n", "thousands separator; give --decimal . for decimals"),
        ('x,y\n"1,125",987\n', "thousands separator; give --decimal , for decimals"),
        ("x\n1 125\n987\n", "spaces between thousands"),
        ('x,y\n0.5,1.5\n"1,125",2.5\n', "'1,125' in data row 2; give --decimal"),
        (GERMAN.replace("0,1", "0.1"), "'0.1' in data row 3"),
        (CLEAN.replace("x,y", "0,1"), "--header or --no-header"),
        (CLEAN.replace("x,y", "x,2020"), "--header or --no-header"),
        ("0,1,2\n5,7,9\n", "--header or --no-header"),
        ("2019,2020\n" + "0.5,1.5\n" * 5 + "9,0.5\n", "--header or --no-header"),
        ("about 1.5\n2.5\n3.5\n", "--header or --no-header"),
        ("65kg\n25\n35\n", "--header or --no-header"),
        ("６５．５\n2.5\n3.5\n", "--header or --no-header"),
        ("My data\n\n1.5\n2.5\n", "--skip if the line above is a title"),
        ("net pay\n1 125\n2 500\n", "spaces between thousands"),
        ("(1.5)\n2.5\n3.5\n", "--header or --no-header"),
        ("Heights, spring\n" + CLEAN, "--skip 1 if the first is a title"),
        (CLEAN.replace("y\n", "y\ncm,kg\n"), "row of units"),
        ("x\nunknown\n1.5\n2.5\n", "one row of names"),
        (CLEAN.replace("x,y", "x,x"), "a name of its own"),
        (CLEAN + "1,2,3\n", "differ in length: line 5"),
        (CLEAN + "1\n", "differ in length: line 5"),
        ("x,y\n" + "0.5,2\n" * 300 + "1,2,3\n", "differ in length: line 302"),
        ("1.5,2\n1.5,2,3\n4.5,5,6\n7.5,8,9\n", "differ in length: line 1"),
        ("1.5\n" + CLEAN[4:], "differ in length: line 1"),
        ("1.5,2.5\n" + CLEAN, "'x' in data row 2"),
        (CLEAN + "Source: me\n", "line 5, 'Source: me'"),
        (CLEAN + '"1,2\n', "quote"),
        (CLEAN.replace("0.5", "oops"), "'oops' in data row 1"),
        (CLEAN.replace("1e-3", "inf"), "'inf' in data row 2"),
        (CLEAN.replace("1e-3", "1_000"), "'1_000' in data row 2"),
        (CLEAN.encode("utf-16"), "--encoding"),
        (CLEAN.encode("utf-16-le"), "--encoding"),
        (CLEAN.replace("x", "é").encode("cp1252"), "--encoding"),
        (CLEAN.replace(",", ":"), "--sep"),
        ("x,y\n", "no rows"),
        ("", "no rows"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_with_its_cause(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "row", "rest"),
    [
        ('x\n1.5\n""\n2.5\n', 2, [0, 2]),
        ("x\n1.5\n\n2.5\n", 2, [0, 2]),
        ("x,\n1.5,\n,\n2.5,\n", 2, [0, 2]),
        ("x\n\n1.5\n2.5\n", 1, [1, 2]),
        ('x\n1.5\n2.5\n""\n', 3, [0, 1]),
        ('""\n1.5\n2.5\n', 1, [1, 2]),
        ("NA\n1.5\n2.5\n", 1, [1, 2]),
        ("nan\n1.5\n2.5\n", 1, [1, 2]),
        ("NA,7\n1.5,8\n2.5,9\n", 1, [1, 2]),
        ("NA,NA\n1.5,8\n2.5,9\n", 1, [1, 2]),
        (",7.5\n1.5,8\n2.5,9\n", 1, [1, 2]),
        ("x,y\nNA,NA\n1.5,8\n2.5,9\n", 1, [1, 2]),
        ("x;y\n1,5;8\n7;#N/A\n2,5;9\n", 2, [0, 2]),
        (",x\n0,1.5\n1,\n2,2.5\n", 2, [0, 2]),
    ],
)
def test_a_missing_value_is_refused_or_left_out_on_request(read, text, row, rest):
    with pytest.raises(ValueError, match=f"in data row {row}; .*--drop-missing"):
        read(text)
    table = read(text, drop_missing=True)
    assert table.iloc[:, 0].to_dict() == dict(zip(rest, [1.5, 2.5], strict=True))
    assert f"1 row with missing values: data row {row}" in table.attrs["left_out"]


def test_a_remark_is_no_header_and_the_table_can_be_changed(read):
    table = read("# Source: me\n1.5\n2.5\n")
    table.loc[0, 1] = 7
    assert table.to_dict("list") == {1: [7, 2.5]}


def test_text_is_never_dropped_as_missing(read):
    with pytest.raises(ValueError, match=r"'2\.5kg' in data row 2"):
        read("x\n1.5\n2.5kg\n", drop_missing=True)


def test_a_short_row_is_refused_even_if_its_gap_is_not_chosen(read):
    with pytest.raises(ValueError, match="differ in length: line 3"):
        read("x y z\n1.5 2 3\n1.5 3\n2.5 4 5\n", columns=["x", "y"])


def test_a_title_and_a_row_with_no_values_are_reported(read, caplog):
    table = read("My data\n" + CLEAN.replace("2,1e-3", ",") + ",\n")
    assert table.attrs["left_out"] == ["the title 'My data'", "1 row with no values: data row 2"]
    assert table.index.tolist() == [0, 2]
    assert "t.csv: left out the title 'My data'" in caplog.text


@pytest.mark.parametrize("sep", [",", ";", "\t", " "])
def test_what_pandas_writes_is_read_back_exactly(read, sep):
    rng = np.random.default_rng(0)
    for n, p, decimal, index, title in itertools.product(
        (2, 300), (2, 5), ".,", (False, True), ("", "The results of 12 May at all sites\n")
    ):
        table = pd.DataFrame(rng.normal(size=(n, p)) * 10.0 ** rng.integers(-8, 9, p))
        table = table.add_prefix("v ")
        text = table.to_csv(sep=sep, decimal=decimal, index=index)
        assert read(title + text).equals(table), title + text[:200]


@pytest.mark.parametrize("name", ["a*.csv", "a[1].csv", "it's; --.csv", "http:a.csv", "y=1.csv"])
def test_a_path_is_only_a_path(tmp_path, name):
    (tmp_path / "a1.csv").write_text("x;y\n7;7\n")
    try:
        (tmp_path / name).write_text(CLEAN)
    except OSError:
        pytest.skip("not a file name on this system")
    assert sim.read_table(tmp_path / name).to_numpy().tolist() == POINTS


@pytest.mark.parametrize(
    "options",
    [
        {"sep": ";;"},
        {"decimal": ";"},
        {"header": 0},
        {"columns": "xy"},
        {"columns": ["x", "x"]},
        {"encoding": "zip"},
        {"skip": -1},
        {"totals": True},
        {"row_numbers": "no"},
    ],
)
def test_bad_options_are_named(read, options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must"):
        read(CLEAN, **options)


def test_one_long_line_does_not_fill_the_memory(read):
    with pytest.raises(ValueError, match="GiB of memory"):
        read("x,y" + "," * 50_000 + "\n" + "1.5,2\n" * 50_000)
