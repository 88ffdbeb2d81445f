import numpy as np
import pytest

import bounds


@pytest.mark.parametrize("b", [0.25, 1, 2.5])
@pytest.mark.parametrize("p", [1, 2, 3, 784])
def test_rate_is_the_larger_of_the_two_powers(b, p):
    sizes = [1, 7, 4096, 10**18]
    expected = [max(n ** (-b / p), n**-0.5) for n in sizes]
    np.testing.assert_allclose(bounds.rate(np.array(sizes), b=b, p=p), expected, rtol=1e-14)


def test_arguments_broadcast_and_scalars_stay_floats():
    assert bounds.rate([[64], [4096]], p=[2, 3, 6]).shape == (2, 3)
    assert type(bounds.rate(10**30, p=3)) is float
    assert bounds.rate(10**30, p=3) == pytest.approx(1e-10, abs=0, rel=1e-12)


@pytest.mark.parametrize(
    ("name", "value"),
    [("n", 0), ("n", 0.5), ("n", np.nan), ("n", "many"), ("b", 0), ("b", -1), ("p", 1.5)],
)
def test_bad_arguments_are_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        bounds.rate(**{"n": 10, name: value})


@pytest.mark.parametrize(("b", "p", "beta"), [(1, 5, 2), (1, 1, 3), (0.5, 784, 0.1)])
def test_minimax_rate_balances_bias_and_variance(b, p, beta):
    n, bandwidth = 1e12, np.geomspace(1e-7, 1, 400_001)
    log_variance = (b - p / 2) * np.log(bandwidth) - np.log(n) / 2
    balance = np.exp(np.maximum((b + beta) * np.log(bandwidth), log_variance).min())
    rate = bounds.minimax_rate(n, b, p, smoothness=beta)
    assert rate == pytest.approx(max(balance, n**-0.5), rel=1e-3)
    assert rate <= bounds.rate(n, b, p)
