from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bounds

BOUNDS = [
    bounds.theorem_3_1,
    partial(bounds.theorem_3_1, form="repaired"),
    partial(bounds.proposition_3_1, form="repaired", variant="markov"),
    bounds.sharp_bound,
    partial(bounds.sharp_bound, distance="w1"),
]


@pytest.mark.parametrize("bound", BOUNDS)
@settings(max_examples=6)
@given(n=st.integers(10**3, 10**11), p=st.integers(1, 4))
def test_required_n_inverts_the_bound(base, bound, n, p):
    setting = base.replace(n=n, p=p)
    error = bounds.at_confidence(bound, setting, 0.95).value
    answer = bounds.required_n(bound, setting, error)
    assert n - 200 < answer.value <= n
    assert answer.result.value <= error
    assert answer.result.probability >= 0.95
    assert bounds.at_confidence(bound, setting.replace(n=answer.value - 1), 0.95).value > error


@pytest.mark.parametrize("bound", BOUNDS)
@settings(max_examples=6)
@given(outliers=st.integers(0, 40))
def test_most_outliers_inverts_the_bound(base, bound, outliers):
    error = bounds.at_confidence(bound, base.replace(n_o=outliers), 0.9).value
    assert bounds.most_outliers(bound, base, error, confidence=0.9).value == outliers


@pytest.mark.parametrize("bound", BOUNDS)
@pytest.mark.parametrize("outliers", [0, 10, 3000])
def test_best_k_agrees_with_trying_every_k(base, bound, outliers):
    setting = base.replace(n=40_000, n_o=outliers)
    every = bounds.at_confidence(bound, setting.replace(K=np.arange(1, 40_001)), 0.95)
    least = every.value[every.probability >= 0.95].min()
    assert bounds.best_K(bound, setting).result.value == pytest.approx(least, rel=1e-12)


def test_the_least_k_for_95_percent(base):
    assert bounds.best_K(bounds.theorem_3_1, base.replace(n_o=0, n=10**9, m=10**30)).value == 132


def test_an_answer_beyond_float64(base):
    answer = bounds.required_n(bounds.theorem_3_1, base.replace(p=784), 2)
    # The approximation term alone: 12 · 784 / (n^(1/784) - 1) = 2.
    assert answer.value / 4705**784 == pytest.approx(1, rel=1e-9)


@given(n=st.integers(30, 10**15), p=st.integers(1, 784), depth=st.integers(2, 9))
@settings(max_examples=10)
def test_smallest_networks_meet_the_condition_with_nothing_to_spare(n, p, depth):
    sizes = bounds.smallest_networks(bounds.Setting(n=n, p=p, n_o=10, C_p=3, L_G=depth))

    def generator_fits(width):
        spare = width - p - 1
        return spare >= 6 * p and 2 * (n - 12) <= spare * (spare // (6 * p)) * (depth // 2)

    def critic_fits(width):
        return width >= 6 and 9 * n <= (2 * width) ** 2

    for fits, width in (generator_fits, sizes["N_G"]), (critic_fits, sizes["N_D"]):
        assert (fits(width), fits(width - 1)) == (True, False)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda s: bounds.required_n(bounds.theorem_3_1, s.replace(K=35), 1), "no n up to"),
        (lambda s: bounds.required_n(bounds.sharp_bound, s.replace(eps=0.1), 0.01), "no n up to"),
        (lambda s: bounds.required_n(bounds.sharp_bound, s.replace(K=None), 1), r"needs K \("),
        (lambda s: bounds.required_n(bounds.sharp_bound, s, -1), "error must"),
        (lambda s: bounds.most_outliers(bounds.sharp_bound, s, 1e-6), "even without outliers"),
        (lambda s: bounds.best_K(bounds.theorem_3_1, s.replace(n=100, K=1)), "no K up to 100"),
        (lambda s: bounds.best_K(bounds.sharp_bound, s, 95), "confidence must"),
        (lambda s: bounds.best_K(bounds.sharp_bound, s.replace(p=[1, 2])), "single numbers"),
        (lambda s: bounds.smallest_networks(s.replace(C_p=None)), r"needs C_p \("),
    ],
)
def test_questions_without_an_answer(base, ask, message):
    with pytest.raises(ValueError, match=message):
        ask(base)


@pytest.mark.parametrize(("blocks", "error"), [(1, 0.11), (21, 0.15056)])
def test_required_n_finds_a_window_between_two_outliers(blocks, error):
    setting = bounds.Setting(p=1, K=blocks, eps=0.001, delta=0.05)
    sizes = np.arange(blocks, 20_000)
    first = sizes[BOUNDS[-1](setting.replace(n=sizes)).value <= error][0]
    assert bounds.required_n(BOUNDS[-1], setting, error).value == first


def test_the_setting_s_delta_is_the_default_confidence(base):
    answer = bounds.required_n(bounds.sharp_bound, base.replace(delta=0.001), 0.1)
    assert answer.result.probability == pytest.approx(0.999)


def test_most_outliers_of_a_huge_sample(base):
    answer = bounds.most_outliers(bounds.sharp_bound, base.replace(n=10**60, K=1), 0.1)
    assert answer.value / 10**60 == pytest.approx(0.025)
