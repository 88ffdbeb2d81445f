"""What an edit to this project's own source does to stored fits and to compiled loops."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import simulations
from simulations.registry import by_word

DIGESTS = """
import simulations as sim
from simulations.studies.identify.fingerprint import Fingerprint
from simulations.studies.identify.libraries import OUR_CODE
def reads(): return sim.read_table("x.csv")
def draws(): return sim.Uniform(1)
print(OUR_CODE, *(Fingerprint(piece).digest for piece in (sim.MoMGAN(), reads, draws)))
"""


@pytest.fixture
def copy(tmp_path):
    for package in "simulations", "bounds":
        source = Path(simulations.__file__).parents[1] / package
        shutil.copytree(source, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def output(folder, program):
    return subprocess.check_output([sys.executable, "-c", program], cwd=folder, text=True).split()


def edit(file, change):
    file.write_text(change(file.read_text("utf-8")), "utf-8", newline="\r\n")


def test_only_an_edit_to_code_that_a_run_uses_discards_it(copy):
    before = output(copy, DIGESTS)
    reader = copy / f"{simulations.read_table.__module__.replace('.', '/')}.py"
    edit(reader, lambda text: text + "NEW = 1\n")
    edit(copy / "simulations/studies/summarise/display.py", lambda text: text + "NEW = 1\n")
    trainer = copy / "simulations/estimators/momgan/critics/ramps.py"
    edit(trainer, lambda text: "# A comment.\n\n" + text.replace('"""', '"""In short: ', 1))
    after = output(copy, DIGESTS)
    assert [old == new for old, new in zip(before, after, strict=True)] == [True, True, False, True]
    edit(trainer, lambda text: text.replace("RAMPS = 64", "RAMPS = 32"))
    edited = output(copy, DIGESTS)
    assert [old == new for old, new in zip(after, edited, strict=True)] == [True, False, True, True]


def test_the_code_of_a_fit_has_every_part_that_a_word_can_name(copy):
    """The registry imports those by name, which a digest of the source cannot follow."""
    estimator = simulations.MoMGAN.__module__
    program = f"from simulations.sources import source_digest; print(source_digest({estimator!r}))"
    named = [piece for kind in ("critic", "aggregator") for piece in by_word(kind).values()]
    modules = {"estimators.momgan.training.trainer", *(piece.module for piece in named)}
    digests = output(copy, program)
    for module in modules:
        edit(copy / f"simulations/{module.replace('.', '/')}.py", lambda text: text + "NEW = 1\n")
        digests += output(copy, program)
        assert digests[-1] != digests[-2], module


def test_a_compiled_loop_follows_an_edit_to_its_callee_in_another_file(copy):
    header = "from simulations.compiled import compiled\n"
    (copy / "simulations/caller.py").write_text(
        f"{header}from simulations.callee import inner\n@compiled\ndef outer(): return inner()\n"
    )
    program = "from simulations.caller import outer; print(outer(), len(outer.stats.cache_hits))"
    seen = []
    for value in "1", "1", "22":
        source = f"{header}@compiled\ndef inner(): return {value}\n"
        if not seen or value == "22":
            (copy / "simulations/callee.py").write_text(source)
        seen.append(output(copy, program))
    assert seen == [["1", "0"], ["1", "1"], ["22", "0"]]
