"""The docstring check of `make lint` can fail, and its filters choose what they say."""

import runpy
from dataclasses import dataclass
from pathlib import Path

import pytest

import bounds

pytest.importorskip("numpydoc", reason="it is in the dev extra only")
SCRIPT = runpy.run_path(str(Path(__file__).parents[1] / ".ci/check_docstrings.py"))


def test_a_method_that_loses_its_sections_fails(monkeypatch, capsys):
    assert SCRIPT["main"](["bounds.Setting"]) == 0
    monkeypatch.setattr(bounds.Setting.replace, "__doc__", "A changed copy.")
    assert SCRIPT["main"](["bounds.Setting"]) == 1
    output = capsys.readouterr().out
    assert "bounds.Setting.replace: PR01" in output
    assert "bounds.Setting.replace: RT01" in output


def test_a_record_must_describe_each_field():
    @dataclass
    class Record:
        """Two numbers.

        Attributes
        ----------
        first : int
            The first.
        """

        first: int
        second: int

    Record.__init__.__module__ = "bounds"
    (problem,) = SCRIPT["problems"]("Record", Record)
    assert "PR01 Parameters {'second'}" in problem


def test_a_filter_is_a_whole_name_or_a_module():
    assert list(SCRIPT["chosen_things"](["bounds.rate"])) == [bounds.rate]
    assert bounds.minimax_rate in SCRIPT["chosen_things"](["bounds.rates"])
    assert SCRIPT["main"](["bounds.rat"]) == 2
