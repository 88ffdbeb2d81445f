"""What is run again and what is not, after interruptions, edits and a full disk."""

import errno
import importlib
import json
import sys
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

import simulations as sim
from simulations.studies.define import description
from simulations.studies.store import records as store

FITS = []


@dataclass
class Shifted:
    shift: float = 0.0

    def fit(self, X):
        FITS.append(len(X))
        self.centre = X.mean() + self.shift

    def sample(self, count):
        return np.full((count, 1), self.centre)


def gap(generator, target, rng):
    return abs(generator.sample(1).item() - 0.5)


def study_of(method=None, **changes):
    defaults = {"targets": sim.Uniform(1), "n": [8, 32], "seeds": 3, "metrics": {"gap": gap}}
    return sim.Study(b=(), **{"methods": {"m": method or Shifted()}} | defaults | changes)


def new_fits(study, folder, **options):
    seen = []
    sim.run_study(study, folder, progress=lambda done, _: seen.append(done), **options)
    return seen[-1] - seen[0]


def test_only_what_is_missing_runs_whatever_the_order_and_names(tmp_path):
    FITS.clear()
    first = sim.run_study(study_of(methods={"a": Shifted(), "b": Shifted(1)}), tmp_path)
    assert len(FITS) == 12
    wider = study_of(methods={"B": Shifted(1), "A": Shifted()}, n=[32, 16, 8], seeds=[3, 2, 1, 0])
    result = sim.run_study(wider, tmp_path)
    assert len(FITS) == 24
    pd.testing.assert_frame_equal(result.runs, sim.run_study(wider).runs, check_exact=True)
    (earlier,) = (tmp_path / "earlier").iterdir()
    pd.testing.assert_frame_equal(sim.StudyResult.load(earlier).runs, first.runs, check_exact=True)


@pytest.mark.parametrize(
    "change",
    [
        {"methods": {"m": Shifted(0.1)}},
        {"targets": {"Uniform(p=1)": sim.BetaMixture(1)}},
        {"contamination": {"no outliers": sim.Outliers(count=1)}},
        {"metrics": {"gap": lambda *_: 1.0}},
    ],
)
def test_changed_settings_run_again_and_the_old_records_stay(tmp_path, change):
    assert new_fits(study_of(), tmp_path) == 6
    assert new_fits(study_of(**change), tmp_path) == 6
    assert new_fits(study_of(), tmp_path) == 0


def test_a_change_in_our_code_runs_again_but_the_old_folder_still_opens(tmp_path, monkeypatch):
    sim.run_study(study_of(), tmp_path)
    (tmp_path / "runs.csv").unlink()
    monkeypatch.setattr(description, "OUR_CODE", "later")
    assert sim.StudyResult.load(tmp_path).missing == 0
    assert new_fits(study_of(), tmp_path) == 6


NOTEBOOK = """
import functools
import numpy as np
import own_helper
CONFIG = {"shift": 0.1}
TABLE = np.array([0.2])
@functools.cache
def helper(): return 0.3
class Base:
    offset = 0.4
    @property
    def inherited(self): return 0.5
def maker(closed):
    class Own(Base):
        def fit(self, X, default=0.6):
            import own_lazy
            parts = [CONFIG["shift"] * one for one in [1]], TABLE[0], helper(), self.offset
            more = self.inherited, default, closed, own_helper.f(), own_lazy.K
            self.c = np.hstack([*parts, *more]).sum()
        def sample(self, count): return np.full((count, 1), self.c)
    return Own()
method = maker(0.7)
"""
MODULES = {"own_helper": "DEEP = 0.8\ndef f(): return DEEP", "own_lazy": "K = 0.9"}


@pytest.mark.parametrize("workers", [1, 2])
def test_an_edit_to_anything_that_a_piece_reaches_runs_again(tmp_path, monkeypatch, workers):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def error_after_editing(old, new):
        for name, source in MODULES.items():
            (tmp_path / f"{name}.py").write_text(source.replace(old, new))
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        cell = {"__name__": "__main__"}
        exec(NOTEBOOK.replace(old, new), cell)
        study = study_of(cell["method"], n=8, seeds=2)
        fits = new_fits(study, tmp_path / "out", workers=workers)
        return fits, sim.collect_study(study, tmp_path / "out").runs.error[0]

    assert error_after_editing("", "") == (2, pytest.approx(4))
    assert error_after_editing("\nclass Base", "\n# A comment.\nclass Base")[0] == 0
    for digit in range(1, 10):
        edited = error_after_editing(f"0.{digit}", f"{digit}.{digit}")
        assert edited == (2, pytest.approx(4 + digit)), digit


@pytest.mark.parametrize("damage", [b"", b"\0" * 300, b'{"format_version": 1, "ke', b"\xff"])
def test_a_damaged_record_is_the_only_one_redone(tmp_path, damage):
    sim.run_study(study_of(), tmp_path)
    table = (tmp_path / "runs.csv").read_bytes()
    (tmp_path / "runs.csv").write_bytes(table[:99])
    next((tmp_path / "records").iterdir()).write_bytes(damage)
    assert sim.StudyResult.load(tmp_path).missing == 1
    assert new_fits(study_of(), tmp_path) == 1
    assert (tmp_path / "runs.csv").read_bytes() == table


@pytest.mark.parametrize("workers", [1, 2])
def test_a_crash_is_raised_and_not_stored_while_the_rest_is(tmp_path, workers):
    class Brittle(Shifted):
        def fit(self, X):
            if len(X) == 8 and (tmp_path / "broken").exists():
                raise KeyError("oops")
            super().fit(X)

    (tmp_path / "broken").touch()
    with pytest.raises(KeyError, match="in 'm' on"):
        sim.run_study(study_of(Brittle()), tmp_path, workers)
    partial = sim.StudyResult.load(tmp_path)
    assert partial.means[["fits", "missing"]].to_numpy().tolist() == [[0, 3], [3, 0]]
    (tmp_path / "broken").unlink()
    assert new_fits(study_of(Brittle()), tmp_path) == 3


def test_a_full_disk_stops_the_run_and_loses_no_finished_fit(tmp_path, monkeypatch):
    reserves, write, opener = [], store.write_atomically, store.tempfile.TemporaryFile

    def reserve(**options):
        reserves.append(opener(**options))
        return reserves[-1]

    def write_while_there_is_room(path, content):
        if len(list(path.parent.iterdir())) >= 2 and not reserves[-1].closed:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    FITS.clear()
    with monkeypatch.context() as patch:
        patch.setattr(store.tempfile, "TemporaryFile", reserve)
        patch.setattr(store, "write_atomically", write_while_there_is_room)
        with pytest.raises(OSError, match="No space"):
            sim.run_study(study_of(), tmp_path)
    assert len(FITS) == 3
    assert new_fits(study_of(), tmp_path) == 3


def test_a_diverged_fit_is_a_finished_one_with_its_settings(tmp_path):
    study = study_of(sim.MoMGAN(learning_rate=1e30, steps=30), n=32)
    assert (new_fits(study, tmp_path), new_fits(study, tmp_path)) == (3, 0)
    record = json.loads(next((tmp_path / "records").iterdir()).read_text())
    assert (record["status"], record["device"], record["settings"]["blocks"]) == (
        "diverged",
        "cpu",
        5,
    )
    assert record["fit_seconds"] > 0
    assert "torch" in record["versions"]
    assert "3/3" in (tmp_path / "slopes.tex").read_text()


def test_a_study_sees_a_method_that_was_changed_after_it_was_made(tmp_path):
    study = study_of(sim.MoMGAN(3, steps=2), n=32)
    sim.run_study(study, tmp_path)
    study.methods["m"].set_params(random_state=5)
    assert new_fits(study, tmp_path) == 0
    study.methods["m"].set_params(blocks=5)
    assert new_fits(study, tmp_path) == 3
    assert new_fits(replace(study, stack_width=3), tmp_path) == 3


CELLS = {
    "a named partial": """
def q(generator, target, rng, level): return level
metric = functools.update_wrapper(functools.partial(q, level=0.25), q)""",
    "a module as a value": """
import own_package.settings as settings
def read(module): return module.LEVEL
def metric(*_): return read(settings)""",
    "a package with a lock": """
import own_package.core
def metric(*_): return own_package.core.level()""",
    "an optional import": """
def metric(*_):
    try: import own_absent
    except ImportError: return 0.25""",
    "a read-only mapping": """
LEVELS = types.MappingProxyType({"a": 0.25})
def metric(*_): return LEVELS["a"]""",
    "a pydantic model": """
class Settings(pydantic.BaseModel): level: float = 0.25
def metric(*_): return Settings().level""",
    "scipy's laws": """
law = scipy.stats.uniform()
def metric(*_): return law.ppf(0.25)""",
}
PACKAGE = {
    "__init__": "",
    "settings": "LEVEL = 0.25",
    "core": "import threading, own_package.settings\nLOCK = threading.Lock()\n"
    "def level(): return own_package.settings.LEVEL",
}


@pytest.mark.parametrize("name", CELLS)
def test_less_usual_pieces_resume_and_see_edits(name, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "own_package").mkdir()
    for level, fits in ("0.25", 2), ("0.25", 0), ("0.75", 2):
        for module, source in PACKAGE.items():
            (tmp_path / f"own_package/{module}.py").write_text(source.replace("0.25", level))
            sys.modules.pop(f"own_package.{module}".removesuffix(".__init__"), None)
        importlib.invalidate_caches()
        np.random.seed()  # noqa: NPY002
        cell = {"__name__": "__main__"}
        exec(
            "import functools, types, pydantic, scipy.stats" + CELLS[name].replace("0.25", level),
            cell,
        )
        study = study_of(sim.CleanSample(), metrics={"m": cell["metric"]}, n=[4, 8], seeds=1)
        assert new_fits(study, tmp_path / "out", workers=2) == fits
        assert sim.StudyResult.load(tmp_path / "out").runs.error[0] == float(level)


def test_a_crashing_metric_does_not_cost_the_others(tmp_path):
    study = study_of(sim.MoMGAN(steps=2), n=32, metrics={"bad": lambda *_: 1 / 0, "gap": gap})
    with pytest.raises(ZeroDivisionError, match=r"test_store.py:\d+"):
        sim.run_study(study, tmp_path)
    assert sim.StudyResult.load(tmp_path).means.missing.tolist() == [3, 0]
