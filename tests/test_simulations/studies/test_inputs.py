"""A stored run is used again exactly when all that it depended on is unchanged."""

import importlib
import os
import shutil
import sys
from pathlib import Path

import pytest

import simulations as sim

PRELUDE = """
import functools, glob, importlib, os, sqlite3, subprocess, sys, tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
import numba, numpy as np, pandas as pd, pyarrow.csv, pyarrow.dataset
import statsmodels.formula.api as smf
import simulations as sim
"""
# Each gives a `level()` that is the number in level.txt, in the environment, or in place of LEVEL.
READERS = {
    "open": "def level(): return float(Path('level.txt').read_text())",
    "numpy": "def level(): return np.loadtxt('level' + '.txt')",
    "our reader": "def level(): return sim.read_table('level.txt').iloc[0, 0]",
    "a compiled library": """
def level():
    options = pyarrow.csv.ReadOptions(column_names=["x"])
    return pyarrow.csv.read_csv(f"level.{'txt'}", options)["x"][0].as_py()""",
    "another program": """
def level():
    script = "import sys; print(open(sys.argv[1]).read())"
    return float(subprocess.check_output([sys.executable, "-Sc", script, "level.txt"]))""",
    "a thread": """
def level():
    with ThreadPoolExecutor(1) as pool: return pool.submit(np.loadtxt, "level.txt").result()""",
    "a cached function": """
@functools.cache
def level(): return float(Path("level.txt").read_text())
level()""",
    "a dictionary as a cache": """
KEPT = {}
def level():
    if not KEPT: KEPT["x"] = float(Path("level.txt").read_text())
    return KEPT["x"]""",
    "a list of files": """
def level():
    names = pyarrow.csv.ReadOptions(column_names=["x"])
    columns = pyarrow.dataset.CsvFileFormat(read_options=names)
    return pyarrow.dataset.dataset(["level.txt"], format=columns).to_table()["x"][0].as_py()""",
    "a file's size": "def level(): return (os.path.getsize('own_x.py') - 8) / 4",
    "a variable as bytes": "def level(): return float(os.environb[b'OWN_VALUE'])",
    "a listing": "def level(): return len(glob.glob('parts/*')) / 4",
    "a file's presence": "def level(): return 0.75 if os.path.exists('parts/2') else 0.25",
    "a path's presence": "def level(): return 0.75 if Path('parts/2').is_file() else 0.25",
    "a variable": "def level(): return float(os.environ['OWN_VALUE'])",
    "a variable with a default": "def level(): return float(os.getenv('OWN_OPTION', 0.25))",
    "pandas' eval": """
A = LEVEL
def level(): return pd.DataFrame({"x": [0]}).eval("x + @A")[0]""",
    "a name that is put together": """
A1, FORMULA = LEVEL, "x + @A{}"
def level(): return pd.DataFrame({"x": [0]}).eval(FORMULA.format(1))[0]""",
    "a model's formula": """
def scaled(x): return x / LEVEL
def level():
    table = pd.DataFrame({"x": [1.0, 2, 3], "y": [1.0, 2, 3]})
    return smf.ols("y ~ 0 + scaled(x)", table).fit().params.iloc[0]""",
    "eval": """
def hidden(): return LEVEL
def level(): return eval("neddih"[::-1])()""",
    "globals": """
A = LEVEL
def level(): return globals()[chr(65)]""",
    "a ufunc": """
add = np.frompyfunc(lambda x: x + LEVEL, 1, 1)
def level(): return add(0)""",
    "numba": """
@numba.njit
def level(): return LEVEL""",
    "a module imported by name": "def level(): return importlib.import_module('own_' + 'x').X",
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield
    sys.modules.pop("own_x", None)


def set_level(level, monkeypatch):
    Path("level.txt").write_text(f"{level}\n")
    Path("own_x.py").write_text(f"X = {level}" + "0" * int(4 * level))
    sys.modules.pop("own_x", None)
    importlib.invalidate_caches()
    shutil.rmtree("parts", ignore_errors=True)
    Path("parts").mkdir()
    for part in range(int(4 * level)):
        Path("parts", str(part)).touch()
    monkeypatch.setenv("OWN_VALUE", str(level))
    monkeypatch.setenv("OWN_OPTION", str(level))
    if level == 0.25:
        monkeypatch.delenv("OWN_OPTION")


def metric_from(source):
    cell = {"__name__": "__main__"}
    exec(f"{PRELUDE}{source}\ndef metric(*_): return float(level())", cell)
    return cell["metric"]


def study_of(metric, n=(4, 8), **changes):
    settings = {"targets": sim.Uniform(1), "methods": {"m": sim.CleanSample()}, "seeds": 1}
    return sim.Study(n=n, b=(), metrics={"level": metric}, **settings | changes)


def run(study, **options):
    """The number of new fits, and the errors."""
    seen = []
    result = sim.run_study(study, "out", progress=lambda done, _: seen.append(done), **options)
    assert result.runs.equals(sim.StudyResult.load("out").runs)
    return seen[-1] - seen[0], result.runs.error.round(9).tolist()


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("name", READERS)
def test_a_change_is_seen_and_the_earlier_runs_are_kept(name, workers, monkeypatch):
    for level, fits in (0.25, 2), (0.25, 0), (0.75, 2), (0.75, 0), (0.25, 0):
        set_level(level, monkeypatch)
        study = study_of(metric_from(READERS[name].replace("LEVEL", str(level))))
        assert run(study, workers=workers) == (fits, [level] * 2), (level, fits)


def test_a_run_that_uses_what_an_earlier_launch_cached_depends_on_its_file(monkeypatch):
    set_level(0.25, monkeypatch)
    metric = metric_from(READERS["a dictionary as a cache"])
    assert run(study_of(metric, n=[4]))[0] == 1
    assert run(study_of(metric))[0] == 1
    set_level(0.75, monkeypatch)
    assert run(study_of(metric_from(READERS["a dictionary as a cache"]))) == (2, [0.75] * 2)


def test_only_the_runs_that_read_a_file_are_done_again():
    class Reads:
        def __init__(self, path):
            self.path = path

        def fit(self, X):
            self.level = float(Path(self.path).read_text())

    Path("a").write_text("1")
    Path("b").write_text("2")
    study = study_of(lambda fit, *_: fit.level, methods={"a": Reads("a"), "b": Reads("b")})
    assert run(study) == (4, [1, 1, 2, 2])
    Path("b").write_text("3")
    assert sim.collect_study(study, "out").missing == 2
    assert sim.forecast_study(study, "out").finished == 2
    assert run(study) == (2, [1, 1, 3, 3])
    (earlier,) = Path("out/earlier").iterdir()
    for folder, errors in (earlier, [1, 1, 2, 2]), (Path("out"), [1, 1, 3, 3]):
        assert sim.StudyResult.load(folder).runs.error.tolist() == errors
        (folder / "runs.csv").unlink()
        assert sim.StudyResult.load(folder).runs.error.tolist() == errors


WRITERS = {
    "a log": "def level():\n    with open('log', 'a') as f: return f.write('x')",
    "a counter": """
Path("count").write_text("0")
def level(): return Path("count").write_text(str(int(Path("count").read_text()) + 1))""",
    "a temporary folder": """
def level():
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/x.npy", 1)
        return np.load(f"{folder}/x.npy")""",
    "a file as a cache": """
def level():
    if not os.path.exists("kept.npy"): np.save("kept.npy", 1)
    return np.load("kept.npy")""",
    "a database": """
def level():
    database = sqlite3.connect("log.db")
    database.executescript("create table if not exists t (x); insert into t values (1)")
    database.close()
    return 1""",
}


@pytest.mark.parametrize("name", WRITERS)
def test_what_a_run_writes_is_no_input(name):
    study = study_of(metric_from(WRITERS[name]))
    assert [run(study), run(study)] == [(2, [1, 1]), (0, [1, 1])]


def test_a_class_can_excuse_variables_and_folders(monkeypatch):
    class Logged:
        not_in_fingerprint = "OWN_JOB", "folder"

        def __init__(self, folder):
            self.folder = folder

        def fit(self, X):
            self.note = os.environ["OWN_JOB"] + Path(self.folder, "note").read_text()

    for job, fits in ("one", 2), ("two", 0):
        monkeypatch.setenv("OWN_JOB", job)
        Path("notes").mkdir(exist_ok=True)
        Path("notes/note").write_text(job)
        assert run(study_of(lambda *_: 1, methods={"m": Logged("notes")}))[0] == fits


def test_no_record_holds_a_variables_value(monkeypatch):
    monkeypatch.setenv("OWN_VALUE", "0.123456")
    run(study_of(metric_from("def level(): return len(os.environ['OWN_VALUE'])")))
    text = "".join(path.read_text() for path in Path("out/records").iterdir())
    assert "variable OWN_VALUE" in text
    assert "0.123456" not in text


def test_a_file_edited_during_a_study_never_gives_a_mixed_table(monkeypatch):
    set_level(0.25, monkeypatch)
    study = study_of(metric_from(READERS["open"]))

    def edit(done, _):
        if done == 1:
            set_level(0.75, monkeypatch)

    with pytest.raises(OSError, match=r"level\.txt changed while the study ran"):
        sim.run_study(study, "out", progress=edit)
    assert sim.StudyResult.load("out").runs.error.fillna(0).tolist() == [0.75, 0]
    assert run(study) == (1, [0.75] * 2)


SCRIPT = """
from dataclasses import dataclass
from typing import NamedTuple
import pydantic, torch
class Pair(NamedTuple):
    x: float = 1
class Model(pydantic.BaseModel):
    x: float = 1
@dataclass
class Settings:
    x: float = 1
def level() -> NotImported:
    class Inner:
        x: float = 1
    torch.nn.Linear(1, 1).eval()
    return Pair().x * Model().x * Settings().x * Inner.x
"""


@pytest.mark.parametrize("edit", ["# A comment.\n", "\n" * 300, "weight = training = 2\n"])
def test_an_edit_that_changes_nothing_for_the_piece_keeps_its_runs(edit):
    assert run(study_of(metric_from(SCRIPT)))[0] == 2
    assert run(study_of(metric_from(edit + SCRIPT)))[0] == 0
