import json
import re
from pathlib import Path

import numpy as np
import pytest

import bounds
import paper_checks as checks
from figures.report import _draw_formula
from momgan.cli import main
from paper_checks.paper.ascent import NetworkClass, ascended_complexity
from paper_checks.paper.medians import mean_absolute_sum

CLAIMS = {claim.id: claim for claim in checks.all_claims()}
PAGE = (Path(__file__).parents[2] / "docs/findings.md").read_text("utf-8")
DOCUMENTED = dict(re.findall(r"^\| `([\w.-]+)` \| (\w+)", PAGE, re.MULTILINE))
# These train or search for seconds each. `momgan check` runs them.
SLOW = {
    name
    for name, claim in CLAIMS.items()
    if "ridge critic" in claim.reading or "must not grow" in claim.reading
}


def finding(name):
    (outcome,) = checks.run_claims([CLAIMS[name]])
    assert not outcome.error, outcome.error
    return outcome.finding


def test_every_result_and_erratum_has_a_claim_and_a_row_in_the_findings():
    assert {erratum for claim in CLAIMS.values() for erratum in claim.errata} == {
        f"E{i}" for i in range(1, 25)
    }
    results = "theorem-3.1 proposition-3.1 proposition-3.2 corollary-3.1"
    results += " lemma-3.1 lemma-3.2 lemma-6.1 lemma-6.2"
    assert {*results.split(), "remark-1", "remark-2", "remark-3", "algorithm-1"} <= CLAIMS.keys()
    assert DOCUMENTED.keys() == CLAIMS.keys()


@pytest.mark.parametrize("name", sorted(CLAIMS.keys() - SLOW))
def test_the_findings_page_has_the_computed_verdict(name):
    assert finding(name).verdict == DOCUMENTED[name]


@pytest.mark.parametrize(
    ("name", "value", "bound"),
    [
        ("theorem-3.1", 0.1835, 0.0369),
        ("theorem-3.1-no-biases", 0.5, 0.0260),
        ("remark-2-proof", 651, 0.65),
        ("proposition-3.2-generator", 1 / 16, 0),
        ("symmetrisation", 7.96, 10),
    ],
)
def test_witnesses_have_their_known_values(name, value, bound):
    numbers = finding(name).numbers
    assert (numbers["value"], numbers["bound"]) == pytest.approx((value, bound), rel=2e-3)


def test_a_verdict_follows_the_bound_that_it_checks(monkeypatch):
    true = bounds.proposition_3_1
    monkeypatch.setattr(
        bounds,
        "proposition_3_1",
        lambda s, rademacher: true(s.replace(sigma2=1e-9), rademacher=1e-6),
    )
    assert finding("proposition-3.1").verdict == "refuted"


def test_the_sharp_bound_without_its_outliers_is_refuted(monkeypatch):
    true = bounds.sharp_bound
    monkeypatch.setattr(bounds, "sharp_bound", lambda setting: true(setting.replace(n_o=0)))
    assert finding("sharp-bound").verdict == "refuted"


def test_ascent_finds_the_complexity_where_it_has_a_closed_form():
    # On one repeated point a network is a number, of at most the product of its layers' norms.
    found, error = ascended_complexity(
        NetworkClass(2, 6, 3**0.5, 5), np.ones((9, 1)), 60, np.random.default_rng(0)
    )
    assert found == pytest.approx(mean_absolute_sum(9) / 9, abs=3 * error)


USERS = """
import paper_checks as checks

print("noise")
TEXT = "<script>alert(1)</script> & [bold]$x$"

@checks.claim("mine", TEXT, where=TEXT, reading=TEXT, formula='"><script>\\\\nonsense{')
def mine(trial):
    plot = checks.Plot(TEXT + "$^", TEXT, {TEXT: ([1, 2], [3, 4])})
    return checks.check_witness(TEXT, trial.rng.random(), 0).showing(plot)

@checks.claim("broken", "It divides by zero.")
def broken(trial):
    return 1 / 0
"""


def test_a_users_claims_stay_text_and_a_crash_is_reported(tmp_path, capsys):
    (tmp_path / "mine.py").write_text(USERS)
    arguments = [str(tmp_path / "mine.py"), "E18", "--json", "--workers", "1"]
    assert main(["check", *arguments, "--out", str(tmp_path)]) == 1
    captured = capsys.readouterr()
    records = json.loads(captured.out)
    assert [(r["id"], r["verdict"]) for r in records] == [
        ("mine", "refuted"),
        ("broken", "crashed"),
        ("holder-is-w1", "refuted"),
    ]
    assert "broken (ZeroDivisionError" in captured.err
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in page
    assert page.count("&lt;script&gt;alert(1)") >= 5
    assert set(re.findall(r'(?:src|href)="(#|data:|[^"]*)', page)) == {"#", "data:"}
    assert json.loads((tmp_path / "checks.json").read_text())[0]["numbers"] == records[0]["numbers"]


def test_the_command_exits_0_on_a_refutation_and_2_on_an_unknown_claim(capsys):
    assert main(["check", "lemma-3.2", "--workers", "1"]) == 0
    assert "0.7959" in capsys.readouterr().out
    assert main(["check", "lemma-3.3"]) == 2
    assert "did you mean" in capsys.readouterr().err


def test_every_formula_can_be_drawn():
    assert [c.id for c in CLAIMS.values() if c.formula and _draw_formula(c.formula).problem] == []
