"""What a result says about itself."""

import math

import numpy as np
import pytest
import sympy

import bounds
from bounds import symbols


def test_what_is_left_out_stays_a_symbol(base):
    names = {"n", "m", "p", "b", "K", "eps", "eta", "r", "M", "sigma2", "L_D", "L_G", "C_p", "t"}
    symbolic = bounds.theorem_3_1()
    assert set(map(str, symbolic.expr.free_symbols)) == names | {"x_norm", "z_norm"}
    assert r"\varepsilon" in symbolic.latex()
    assert bounds.lemma_3_2(base.replace(r=None, x_norm=1)).expr.free_symbols == {symbols.r}


@pytest.mark.parametrize("bound", [bounds.theorem_3_1, bounds.sharp_bound])
def test_the_expression_can_be_lambdified(base, bound):
    result = bound(base.replace(n=np.array([10**3, 10**6])))
    function = sympy.lambdify(symbols.n, result.expr, "scipy")
    np.testing.assert_allclose([function(1e3), function(1e6)], result.value, rtol=1e-10)


def test_the_expression_at_awkward_sizes(base):
    setting = base.replace(p=784, n=10**30 + 7, L_D=100, r=1.2345678912345, b=0.37)
    for result in bounds.theorem_3_1(setting), bounds.sharp_bound(setting):
        assert float(result.expr) == pytest.approx(result.value)
    over_k = bounds.theorem_3_1(setting.replace(K=[200])).expr
    assert float(over_k.subs(symbols.K, 200)) == pytest.approx(bounds.theorem_3_1(setting).value)


def test_terms_add_up_and_the_largest_is_named(base):
    result = bounds.theorem_3_1(base.replace(p=[2, 40]))
    np.testing.assert_allclose(sum(result.terms.values()), result.value)
    assert result.dominant.tolist() == ["median of means", "approximation"]


def test_derived_parameters_and_missing_ones(base):
    derived = bounds.theorem_3_1(base).derived
    expected = {
        "eta": 0.95,
        "m": 1e5,
        "x_norm": 2**0.5,
        "sigma2": 1,
        "eps": 1e-4,
        "t": math.log(20),
    }
    assert derived == pytest.approx(expected)
    with pytest.raises(bounds.MissingParameterError, match=r"C_p \(.*z_norm \(") as error:
        _ = bounds.theorem_3_1(base.replace(C_p=None, z_norm=None)).value
    assert error.value.names == ["C_p", "z_norm"]


@pytest.mark.parametrize(
    ("changes", "name", "status"),
    [
        ({}, "A.1", "not checkable"),
        ({"eta": 0.95}, "A.2", "met"),
        ({"eta": 0.99}, "A.2", "not checkable"),
        ({"eta": 1}, "A.2", "broken"),
        ({"eta": 1, "n": 10**5 + 10}, "A.2", "not checkable"),
        ({"K": 21}, "η > 1/2", "met"),
        ({"K": 20}, "η > 1/2", "broken"),
        ({"eta": 0.4}, "η > 1/2", "broken"),
        ({"C_p": 0.001}, "C_p² n > 1", "broken"),
        ({"K": 199}, "K divides n", "broken"),
        ({"B": 2}, "B ≤ 1", "broken"),
        ({"N_D": 159}, "(3.1)", "not checkable"),
        ({"N_D": 158}, "(3.1)", "broken"),
        ({"N_D": 159, "N_G": 2000}, "(3.1)", "met"),
        ({"N_G": 14}, "generator's shape", "broken"),
    ],
)
def test_hypotheses(base, changes, name, status):
    assert bounds.theorem_3_1(base.replace(**changes)).conditions[name] == status
    arrays = base.replace(**{key: [value] for key, value in {"r": 1, **changes}.items()})
    assert bounds.theorem_3_1(arrays).conditions[name].tolist() == [status]


def test_the_printed_theorem_is_never_a_guarantee_and_the_repaired_one_must_earn_it(base):
    shown = base.replace(generator_error=0.01, approximation_error=0.01, r=30, N_D=999, N_G=2000)
    printed, repaired = bounds.theorem_3_1(shown), bounds.theorem_3_1(shown, "repaired")
    assert "broken" not in printed.conditions.values()
    assert not printed.is_guarantee
    assert (repaired.is_guarantee, repaired.caveats, repaired.terms["generator"]) == (
        True,
        [],
        0.01,
    )
    for spoilt in (
        {"generator_error": None},
        {"generator_error": 0},
        {"approximation_error": None},
        {"approximation_error": 0},
        {"a": 0.25},
        {"approximation_error": 0.5},
        {"norms_measured": 1},
        {"B": 2},
    ):
        result = bounds.theorem_3_1(shown.replace(**spoilt), "repaired")
        assert (result.is_guarantee, len(result.caveats)) == (False, 1)


def test_a_small_radius_refutes_the_approximation_hypothesis(base):
    setting = base.replace(p=4, n=1e24, r=[1, 100], approximation_error=1e-9)
    assert bounds.theorem_3_1(setting, "repaired").conditions["𝓔 ≤ A"].tolist() == ["broken", "met"]


def test_vacuous_by_value_or_by_probability(base):
    setting = base.replace(n=[1e5, 1e10, 1e10], K=[200, 200, 35], n_o=0, t=30)
    assert bounds.theorem_3_1(setting).is_vacuous.tolist() == [True, False, True]


@pytest.mark.parametrize("form", ["printed", "repaired"])
@pytest.mark.parametrize(
    "own",
    [lambda size: 3 / math.sqrt(size), 3 / sympy.sqrt(sympy.Symbol("n"))],
    ids=["def", "sympy"],
)
def test_the_user_s_own_complexity(form, own):
    setting = bounds.Setting(n=[10**4, 10**6], K=100, n_o=0, B=1, sigma2=0)
    deviation = bounds.proposition_3_1(setting, form, rademacher=own)
    np.testing.assert_allclose(deviation.value, [9.6, 0.96])
    assert deviation.is_guarantee.all()
    gap = bounds.proposition_3_2(setting.replace(n=10**4), form, rademacher=own)
    assert gap.value == pytest.approx(0.06 + 9.6 + 0.1)
    assert not gap.is_guarantee


def test_a_constant_complexity_and_bad_ones():
    setting = bounds.Setting(n=10**4, K=100, n_o=0, B=1, sigma2=0)
    assert bounds.proposition_3_1(setting, rademacher=[0.5, 1]).value.tolist() == [16, 32]
    for bad in -1, lambda size: math.nan, lambda size: None, sympy.Symbol("k"), 1 / symbols.n - 1:
        with pytest.raises(ValueError, match="rademacher"):
            _ = bounds.proposition_3_1(setting, rademacher=bad).value


def test_lemma_3_1_on_given_parts():
    parts = bounds.Setting(
        approximation_error=1, deviation=10, generator_gap=100, latent_error=1000
    )
    result = bounds.lemma_3_1(parts)
    assert (result.value, result.probability, result.is_guarantee) == (2112, 1, True)


def test_bad_arguments(base):
    with pytest.raises(ValueError, match="printed, repaired"):
        bounds.theorem_3_1(base, "fixed")
    with pytest.raises(ValueError, match="Setting"):
        bounds.theorem_3_1({"n": 3})
    with pytest.raises(ValueError, match="needs form='repaired'"):
        bounds.proposition_3_1(base, variant="markov")


@pytest.mark.parametrize(
    ("bound", "form"),
    [
        (bounds.theorem_3_1, "printed"),
        (bounds.theorem_3_1, "repaired"),
        (bounds.sharp_bound, "dyadic"),
        (bounds.sharp_bound, "tight"),
    ],
)
@pytest.mark.parametrize(("p", "b"), [(1, 1), (1, 0.25), (2, 1), (5, 0.5)])
@pytest.mark.parametrize(
    "powers", [{}, {"K": 0.25, "n_o": 0.25}, {"K": 0.75, "m": 0.5}, {"r": 0.125, "M": 0.0625}]
)
def test_orders_are_the_slopes_at_huge_n(base, bound, form, p, b, powers):
    def log_terms(digits):
        grown = {"m": 1, "K": 0, "n_o": 0, "r": 0, "M": 0} | powers
        values = {name: 10 ** int(digits * power) for name, power in grown.items()}
        values["K"] *= 8
        terms = bound(base.replace(n=10**digits, p=p, b=b, **values), form).terms
        return {name: float(sympy.log(term)) for name, term in terms.items()}

    orders = bound(base.replace(p=p, b=b), form).asymptotics(**powers)
    low, high = log_terms(160), log_terms(288)
    for name, order in orders.terms.items():
        expected = order.power * 128 * math.log(10) + order.log_power * math.log(288 / 160)
        assert high[name] - low[name] == pytest.approx(expected, abs=0.2), name


def test_asymptotics_of_a_fixed_fraction_of_outliers():
    setting = bounds.Setting(p=1, b=1)
    printed = bounds.theorem_3_1(setting).asymptotics(K=1, n_o=1)
    assert (printed.total, printed.dominant) == ((0.5, 0), ["median of means"])
    assert bounds.theorem_3_1(setting, "repaired").asymptotics(K=1, n_o=1).total == (0, 0)
    assert bounds.sharp_bound(setting).asymptotics(n_o=0.75).total == (-0.25, 0)
    with pytest.raises(ValueError, match="at least as fast"):
        bounds.theorem_3_1(setting).asymptotics(n_o=0.5)
    with pytest.raises(ValueError, match="needs b ≤ 1"):
        bounds.sharp_bound(setting.replace(b=2)).asymptotics()
    with pytest.raises(ValueError, match=r"needs p \("):
        bounds.theorem_3_1().asymptotics()


def test_asymptotics_respect_the_setting(base):
    assert bounds.sharp_bound(base.replace(eps=0.1)).asymptotics().total == (0, 0)
    with pytest.raises(ValueError, match="needs η > 1/2"):
        bounds.theorem_3_1(base.replace(eta=0.4)).asymptotics()
    with pytest.raises(ValueError, match="needs n_o <"):
        bounds.sharp_bound(base.replace(K=1), distance="w1").asymptotics()
    n = symbols.n
    own = bounds.proposition_3_1(base, rademacher=sympy.log(n) * n ** -sympy.Rational(1, 3))
    assert own.asymptotics().total == (-1 / 3, 1)
    with pytest.raises(ValueError, match="not known"):
        bounds.proposition_3_1(base, rademacher=sympy.sqrt(n + 1) - sympy.sqrt(n)).asymptotics()
