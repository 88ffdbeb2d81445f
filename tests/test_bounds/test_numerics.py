"""Nothing overflows, rounds wrongly, or comes out as NaN."""

import math
from functools import partial

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bounds

PAPER = [
    partial(bound, form=form)
    for bound in (
        bounds.theorem_3_1,
        bounds.lemma_3_1,
        bounds.corollary_3_1,
        bounds.proposition_3_1,
        bounds.proposition_3_2,
        bounds.lemma_3_2,
        bounds.lemma_6_1,
        bounds.lemma_6_2,
    )
    for form in ("printed", "repaired")
]
SHARP = [bounds.sharp_bound, partial(bounds.sharp_bound, distance="w1")]


def both_ways(bound, setting, name):
    """The result at a single value of `name`, and at an array that holds it."""
    return bound(setting), bound(setting.replace(**{name: np.array([setting.given[name]])}))


@pytest.mark.parametrize(("p", "root"), [(3, 10), (6, 10), (5, 7), (7, 3), (3, 10**5), (2, 77)])
@pytest.mark.parametrize("short_by", [0, 1])
def test_floors_at_perfect_powers(p, root, short_by):
    width = root**p * 2 ** (p - 1) - short_by
    setting = bounds.Setting(N_D=width, L_D=2, p=p, b=1)
    side = next(k for k in range(4 * root**2, 0, -1) if k**p <= (2 * width) ** 2)
    for result in both_ways(bounds.lemma_6_2, setting, "N_D"):
        assert result.value * side == pytest.approx(6 * p, rel=1e-14)


@pytest.mark.parametrize("power", [3, 29, 31, 52])
@pytest.mark.parametrize("offset", [-1, 0, 1])
def test_ceiling_of_log2_at_powers_of_two(power, offset):
    width = 2**power + offset
    for result in both_ways(bounds.lemma_6_2, bounds.Setting(N_D=width, L_D=2, p=1, b=1), "N_D"):
        assert result.details["width"] / (147 * width) == pytest.approx(power + (offset > 0))


def test_whole_quotients_and_fractions_of_outliers_do_not_round_down():
    blocks = np.arange(1, 2000)
    setting = bounds.Setting(n=blocks * 49, K=blocks, eta=1, sigma2=1, rademacher=0)
    np.testing.assert_allclose(bounds.proposition_3_1(setting, "repaired").value, 4 / 24.5**0.5)
    for eps in 0.29, np.arange(50) / 100, np.float32([0.29, 0.07]):
        result = bounds.sharp_bound(bounds.Setting(n=100, eps=eps))
        np.testing.assert_array_equal(result.derived["n_o"], np.rint(np.multiply(eps, 100)))


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.int64])
def test_integer_arrays_do_not_wrap(dtype):
    array = np.array([100], dtype=dtype)
    setting = bounds.Setting(n=array, r=1, M=array, a=1, L_D=array, x_norm=1)
    assert bounds.lemma_3_2(setting).value == pytest.approx(2e200, rel=1e-12)


@pytest.mark.parametrize("exponent", [4, 60, -4, -60])
def test_values_beyond_float64_come_as_mpmath_numbers_and_logarithms(exponent):
    setting = bounds.Setting(n=10**30, r=1, M=10.0**exponent, a=1, L_D=100, p=784)
    single, array = both_ways(bounds.lemma_3_2, setting, "M")
    expected = 560 * mpmath.mpf(10) ** (100 * exponent - 15)
    assert abs(single.value / expected - 1) < 1e-12
    for result in single, array:
        assert result.log_value == pytest.approx(float(mpmath.log(expected)), rel=1e-13)


def test_an_overflow_on_the_way_does_not_reach_the_value():
    setting = bounds.Setting(n=1, r=1e-300, M=[1e4, 1e-3], a=1, L_D=100, x_norm=[1, 1e308])
    np.testing.assert_allclose(bounds.lemma_3_2(setting).value, [2e101, 2e-291], rtol=1e-12)


def test_changing_an_array_later_does_not_change_its_setting():
    sizes = np.array([10.0, 20.0])
    setting = bounds.Setting(n=sizes)
    sizes *= 2
    assert setting.n.tolist() == setting.replace(p=1).n.tolist() == [10, 20]


def test_arrays_longer_than_a_chunk_and_of_two_axes(base):
    sizes, radii = np.arange(200, 50_200), np.array([[1], [2]])
    values = bounds.theorem_3_1(base.replace(n=sizes, r=radii)).value
    assert values.shape == (2, 50_000)
    assert values[1, -1] == pytest.approx(bounds.theorem_3_1(base.replace(n=50_199, r=2)).value)


@pytest.mark.parametrize("bound", PAPER + SHARP)
@given(
    digits=st.integers(1, 30),
    K=st.integers(1, 10),
    eps=st.sampled_from([0, 1e-9, 0.1, 0.49]),
    p=st.sampled_from([1, 2, 3, 784]),
    b=st.sampled_from([0.01, 0.5, 1, 2, 7.5]),
    r=st.sampled_from([0, 1e-3, 1, 1e4]),
    L_D=st.sampled_from([1, 2, 100]),
    C_p=st.sampled_from([0.01, 0.1, 1]),
    t=st.sampled_from([1e-9, 3, 1e4]),
)
def test_any_valid_setting_gives_one_real_answer_both_ways(base, bound, digits, **values):
    setting = base.replace(n=10**digits, M=values["r"], N_D=8, **values)
    arrays = bounds.Setting(**{name: [value] for name, value in setting.given.items()})
    single, array = bound(setting), bound(arrays)
    assert single.value >= 0
    assert array.log_value[0] == pytest.approx(single.log_value, rel=1e-9, abs=1e-9)
    assert array.probability[0] == pytest.approx(single.probability, abs=1e-12)
    if single.value == math.inf:
        assert "broken" in single.conditions.values()
        assert single.is_vacuous
        assert not single.is_guarantee


@pytest.mark.parametrize("bound", PAPER[:12] + SHARP)
@pytest.mark.parametrize(
    ("name", "values", "direction"),
    [
        ("n", st.integers(200, 10**12), -1),
        ("n_o", st.integers(0, 120), 1),
        ("r", st.floats(0, 100), 1),
        ("t", st.floats(0.01, 100), 1),
    ],
    ids=["n", "n_o", "r", "t"],
)
@given(data=st.data())
def test_monotonicity(base, bound, name, values, direction, data):
    pair = sorted(data.draw(st.tuples(values, values)))[::direction]
    smaller, larger = bound(base.replace(**{name: pair})).value
    assert smaller <= larger * (1 + 1e-12)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"n": 10, "K": 11}, "K must be at most n, got K=11 and n=10"),
        ({"n": [20, 10], "K": 11}, "K must be at most n, got K=11 and n=10"),
        ({"eps": 0.5}, r"eps must be a number in \[0, 0.5\)"),
        ({"n": 10, "n_o": 5}, "less than n/2"),
        ({"r": -1}, "r must be"),
        ({"r": [1, np.nan]}, "r must be"),
        ({"r": math.inf}, "r must be"),
        ({"r": math.nan}, "r must be"),
        ({"r": 1j}, "r must be"),
        ({"r": "1"}, "r must be"),
        ({"r": []}, "r must be"),
        ({"K": 2.5}, "whole number"),
        ({"eta": 0}, "eta must be"),
        ({"Eta": 0.9}, "did you mean eta"),
        ({"sigma": 1}, "did you mean sigma2"),
        ({"eps": 0.1, "n_o": 3}, "one of eps and n_o"),
        ({"n": [1, 2], "p": [1, 2, 3]}, "broadcast"),
        ({"n": np.ones((10**5, 1)), "p": np.ones(10**5)}, "at most"),
        ({"n": 10**5000}, "at most 4000 digits"),
        ({"N_D": np.array([2**60 + 1])}, "one at a time"),
    ],
)
def test_impossible_settings(values, message):
    with pytest.raises(ValueError, match=message):
        bounds.Setting(**values)
