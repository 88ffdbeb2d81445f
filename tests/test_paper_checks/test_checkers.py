"""Each kind of check is given a right statement, a wrong one, and one that it cannot judge."""

import math

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy import stats

import paper_checks as checks
import simulations as sim
from paper_checks.proving import is_proved
from paper_checks.ranges import Axis
from paper_checks.tails import clopper_pearson

x, y = sympy.symbols("x y")
POSITIVE = {x: (0, math.inf), y: (0, math.inf)}


@pytest.mark.parametrize(
    ("left", "right", "domain", "verdict"),
    [
        (x * y, (x**2 + y**2) / 2, POSITIVE, "proved"),
        (x * y, 0.499999 * (x**2 + y**2), POSITIVE, "refuted"),
        (sympy.sqrt(x + y), sympy.sqrt(x) + sympy.sqrt(y), POSITIVE, "proved"),
        (sympy.Max(x, y), x + y, POSITIVE, "proved"),
        (x + y, sympy.Max(x, y), POSITIVE, "refuted"),
        (sympy.log(1 + x), x, POSITIVE, "supported"),
        (sympy.log(x), x**0.1, {x: (1, math.inf)}, "refuted"),
        (x, x**2, {x: range(-50, 50)}, "supported"),
        (x, x**2, {x: (-50, 50)}, "refuted"),
        (sympy.Rational(1, 10**10), (x - 0.37) ** 2, {x: (0, 1)}, "refuted"),
        (sympy.sqrt(x), 5, {x: (-1, 1)}, "inconclusive"),
        (sympy.exp(-(10**6) * x), 1 / (1 + x) ** 1000, {x: (0, 10**6)}, "supported"),
        (3, 2, {}, "refuted"),
        (sympy.sin(x) ** 2 + sympy.cos(x) ** 2 - 1, 0, {x: (0, 3)}, "supported"),
        (sympy.exp(-x / 8), 2**200 * sympy.exp(-x / 7), {x: (1, 10**6)}, "refuted"),
        (2, x ** (1 / 3), {x: (8, 27)}, "supported"),
        (sympy.log(x, 2), sympy.ceiling(sympy.log(x, 2)), {x: range(2, 1025)}, "supported"),
        (x, sympy.exp(sympy.exp(x)), {x: (0, math.inf)}, "supported"),
    ],
)
def test_inequalities(left, right, domain, verdict):
    finding = checks.check_inequality(left, right, domain)
    assert finding.verdict == verdict
    if verdict == "refuted":
        at = {
            symbol: finding.numbers["counterexample"][str(symbol)]
            for symbol in sympy.sympify(left - right).free_symbols
        }
        assert sympy.sympify(left - right).subs(at) > 0


def test_no_false_polynomial_inequality_is_proved():
    rng, grid, proved = np.random.default_rng(0), np.linspace(-1, 2, 3001), 0
    for _ in range(60):
        coefficients = rng.integers(-2, 6, 4).tolist()
        if is_proved(
            sympy.Integer(0), sympy.Poly(coefficients, x).as_expr(), {x: Axis(x, (-1, 2)).images()}
        ):
            proved += 1
            assert np.polyval(coefficients, grid).min() >= -1e-12
    assert proved >= 5


def test_identities():
    assert (
        checks.check_identity((x + y) ** 2, x**2 + 2 * x * y + y**2, POSITIVE).verdict == "proved"
    )
    assert checks.check_identity(x**2 + y**2, (x + y) ** 2, POSITIVE).verdict == "refuted"


def coin_means(count, rng):
    return rng.binomial(100, 0.5, count) / 100 - 0.5


@pytest.mark.parametrize(
    ("failure", "trials", "verdict"),
    [
        (math.exp(-2 * 100 * 0.1**2), 10_000, "supported"),
        (math.exp(-8 * 100 * 0.1**2), 10_000, "refuted"),
        (math.exp(-2 * 100 * 0.1**2), 10, "inconclusive"),
        (stats.binom.sf(60, 100, 0.5), 10_000, "inconclusive"),
        (2, 10, "vacuous"),
    ],
)
def test_hoeffdings_bound_and_one_with_too_small_a_constant(failure, trials, verdict):
    assert (
        checks.check_tail_bound(coin_means, 0.1 + 1e-9, failure, trials=trials).verdict == verdict
    )


def test_the_interval_and_the_power_are_the_binomials():
    assert clopper_pearson(7, 500) == pytest.approx(stats.binomtest(7, 500).proportion_ci(0.998))
    detectable = checks.check_tail_bound(coin_means, 1, 0.05, trials=400).numbers[
        "detectable_failure"
    ]
    refuting = next(k for k in range(400) if clopper_pearson(k, 400)[0] > 0.05)
    assert stats.binom.sf(refuting - 1, 400, detectable) == pytest.approx(0.9)


def errors_of_a_mean(seeds, sizes=(64, 16384)):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        [{"n": n, "error": abs(rng.normal(0, n**-0.5))} for n in sizes for _ in range(seeds)]
    )


def test_rates():
    runs = errors_of_a_mean(200)
    assert [checks.check_rate(runs, slope).verdict for slope in (-1 / 2, -1 / 3, -2 / 3)] == [
        "supported",
        "refuted",
        "refuted",
    ]
    assert [checks.check_rate(runs, slope, at_most=True).verdict for slope in (-1 / 3, -2 / 3)] == [
        "supported",
        "refuted",
    ]
    assert checks.check_rate(errors_of_a_mean(3, (64, 128)), -1 / 3).verdict == "inconclusive"
    stalling = pd.DataFrame(
        [{"n": 10**k, "error": s * (10.0**-k + 1e-4)} for k in (2, 4, 6) for s in (0.9, 1, 1.1)]
    )
    assert checks.check_rate(stalling, -1 / 2).verdict == "inconclusive"
    runs.loc[0, "error"] = np.nan
    assert checks.check_rate(runs, -1 / 2).verdict == "inconclusive"


def test_a_rate_against_a_study():
    study = sim.Study(
        targets=sim.Uniform(1),
        methods={"a": sim.CleanSample(), "b": sim.CleanSample()},
        n=[16, 4096],
        seeds=40,
    )
    result = sim.run_study(study)
    assert checks.check_rate(result, -1 / 2, method="a").verdict == "supported"
    assert checks.check_rate(result, -1 / 3, method="a").verdict == "refuted"
    with pytest.raises(ValueError, match="choose one curve"):
        checks.check_rate(result, -1 / 2)


def test_cases_witnesses_and_agreements():
    verdicts = [
        checks.check_cases("x", [1, 2], [3, 2]),
        checks.check_cases("x", [1, 2], [3, 1.99]),
        checks.check_cases("x", [0, 0], 1),
        checks.check_witness("x", 2, 1),
        checks.check_witness("x", 1, 1),
        checks.check_agreement("x", [1, 2], [1, 2.1], 0.2),
        checks.check_agreement("x", [1, 2], [1, 2.1], 0.05),
    ]
    assert [f.verdict[:3] for f in verdicts] == ["sup", "ref", "inc", "ref", "inc", "sup", "ref"]
    assert [f.as_step().verdict for f in verdicts[:3]] == ["supported", "gap", "inconclusive"]
    assert checks.all_of({"a": verdicts[0], "b": verdicts[2]}).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: checks.check_inequality(x, y, {x: (0, 1)}), "a range for y"),
        (lambda: checks.check_inequality("x", 1, {x: (0, 1)}), "sympy expression"),
        (lambda: checks.check_inequality(x, 1, {x: (1, 0)}), r"must be \(low, high\)"),
        (
            lambda: checks.check_inequality(sympy.Symbol("x", positive=True), 1, {x: (-1, 0)}),
            "contradicts",
        ),
        (lambda: checks.check_tail_bound(lambda count, rng: [1, 2], 1, 0.1), "must give 10000"),
        (
            lambda: checks.check_tail_bound(lambda count, rng: np.full(count, np.nan), 1, 0.1),
            "finite",
        ),
        (lambda: checks.check_rate([1, 2], -1), "columns n and error"),
        (lambda: checks.Claim("<b>", "says", print), "an id must be"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
