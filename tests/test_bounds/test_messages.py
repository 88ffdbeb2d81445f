import math

import mpmath
import pytest

import bounds
from bounds.engine.special_functions import LogBinomial

THEOREM = bounds.Setting(
    n=10**4, p=2, b=1, K=200, n_o=10, r=1, M=1, L_D=2, L_G=2, C_p=1, z_norm=1, t=3
)


@pytest.mark.parametrize("outliers", [40, [1, 2, 40, 50]])
def test_a_broken_hypothesis_says_what_is_needed_and_what_was_given(outliers):
    result = bounds.sharp_bound(THEOREM.replace(K=5, n_o=outliers), distance="w1")
    assert result.caveats == [
        "Needs n_o < ⌈K/2⌉, so that most blocks are free of outliers; got n_o = 40 and K = 5."
    ]


@pytest.mark.parametrize(
    ("form", "changes", "needed", "given"),
    [
        ("printed", {"K": 16}, "η > 1/2", "eta = 0.375 (from K = 16 and n_o = 10)"),
        ("printed", {"eta": 1}, "A.2", "eta = 1"),
        ("printed", {"K": 201}, "K to divide n", "K = 201 and n = 10000"),
        ("printed", {"a": 1.0000001}, "the activation ReLU", "a = 1.0000001"),
        ("printed", {"B": 2}, "B ≤ 1", "B = 2"),
        ("printed", {"N_D": 5}, "a critic with N_D ≥ 6", "N_D = 5"),
        ("printed", {"C_p": 0.001}, "C_p² n > 1", "C_p = 0.001 and n = 10000"),
        ("repaired", {"norms_measured": 1}, "r and M to be fixed", "norms_measured = 1"),
        ("repaired", {}, "a positive generator_error", "no generator_error"),
        ("repaired", {"generator_error": 0}, "a positive generator_error", "generator_error = 0"),
        ("repaired", {"approximation_error": 9}, "𝓔 ≤ A", "approximation_error = 9"),
    ],
)
def test_each_hypothesis_of_the_theorem_names_its_values(form, changes, needed, given):
    caveats = bounds.theorem_3_1(THEOREM.replace(**changes), form).caveats
    (caveat,) = [text for text in caveats if text.startswith(f"Needs {needed}")]
    assert given in caveat.partition("; got ")[2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: bounds.most_outliers(bounds.sharp_bound, THEOREM.replace(n=10**3999), 0.1),
            "got n",
        ),
        (lambda: bounds.best_K(bounds.sharp_bound, THEOREM.replace(n=10**3999)), "got n"),
        (lambda: bounds.required_n(bounds.theorem_3_1, THEOREM.replace(r=10**3999), 1), "got r"),
        (lambda: THEOREM.replace(b=1e-200), "got 1e-200"),
        (lambda: THEOREM.replace(n=math.nan), "got NaN"),
    ],
)
def test_input_that_would_never_finish_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("chosen", [0, 1, 7, 10**20, 10**45 // 2, 10**45 - 3])
def test_stirlings_series_gives_the_binomial_coefficient(chosen):
    with mpmath.workprec(600):
        expected = mpmath.log(mpmath.binomial(10**45, chosen))
        found = LogBinomial.exact(mpmath.mpf(10**45), mpmath.mpf(chosen))
        assert abs(found - expected) <= 1e-35 * expected


def test_huge_parameters_give_their_limits():
    huge = THEOREM.replace(n=10**3999, K=10**3998)
    assert bounds.theorem_3_1(huge).probability == pytest.approx(1 - math.exp(-3))
    assert bounds.sharp_bound(huge).value > bounds.sharp_bound(huge.replace(K=1)).value
    assert bounds.sharp_bound(THEOREM.replace(t=10**3999)).probability == 1
