"""The sharp bound against brute force, exact probabilities and simulation."""

import itertools
import math
from functools import partial, reduce

import numpy as np
import ot
import pytest
from scipy import optimize, signal, special, stats
from scipy.spatial.distance import cdist

import bounds


def mean_error_bound(n, p, b=1, form="tight"):
    setting = bounds.Setting(n=n, p=p, b=b, K=1, n_o=0, t=1)
    return bounds.sharp_bound(setting, form).details["w_n"]


@pytest.mark.parametrize(("p", "b"), [(1, 0.3), (2, 1), (3, 0.5), (9, 1)])
@pytest.mark.parametrize("n", [1, 50, 10**4, 10**12])
def test_the_dyadic_bound_is_the_minimum_over_depths(n, p, b):
    def radius(j):
        return (math.sqrt(p) * 2.0 ** (-j - 1)) ** b

    chains = [
        sum(radius(j) * math.sqrt((2 ** (j * p) - 1) / n) for j in range(1, depth + 1))
        + 2 * radius(depth)
        for depth in range(1, 61)
    ]
    dyadic = mean_error_bound(n, p, b, "dyadic")
    assert dyadic == pytest.approx(min(2, p ** (b / 2), *chains), rel=1e-12)
    assert mean_error_bound(n, p, b) <= dyadic


@pytest.mark.parametrize(("p", "n"), [(2, 20), (2, 300), (3, 300), (3, 10**4), (4, 10**4)])
def test_the_fourier_bound_is_just_above_its_lattice_sum(p, n):
    # counts[j] is the number of points of Z^p with squared length j + 1.
    reach = 600
    on_axis = np.bincount(np.arange(-reach, reach + 1) ** 2)
    counts = np.rint(reduce(signal.fftconvolve, [on_axis] * p))[1 : reach**2]
    frequency = np.pi**2 * np.arange(1, len(counts) + 1)

    def bound(scale):
        spectrum = (counts * np.exp(-frequency * scale**2) / frequency).sum()
        return 2 * scale * stats.chi.mean(p) + math.sqrt(spectrum / n)

    best = optimize.minimize_scalar(bound, bounds=(1 / reach, 0.4), options={"xatol": 1e-7}).fun
    assert best <= mean_error_bound(n, p) <= 1.03 * best


@pytest.mark.parametrize(("p", "side"), [(1, 2), (1, 200), (2, 2), (2, 30), (3, 10)])
@pytest.mark.parametrize("b", [0.5, 1])
def test_simulated_mean_errors_are_below_the_bound(p, side, b):
    grid = np.array(list(itertools.product(np.linspace(0, 1, side), repeat=p)))
    law, costs = np.full(len(grid), 1 / len(grid)), np.minimum(cdist(grid, grid) ** b, 2)
    draws = np.random.default_rng(0).multinomial(100, law, size=400 if side == 2 else 8) / 100
    mean = np.mean([ot.emd2(draw, law, costs) for draw in draws])
    assert 0.04 < mean / mean_error_bound(100, p, b) < 1


@pytest.mark.parametrize(("blocks", "outliers"), [(1, 0), (5, 2), (9, 2), (10, 3), (41, 10)])
def test_exact_miss_probability_for_a_fair_coin(blocks, outliers):
    size, delta = 400, 0.05
    setting = bounds.Setting(n=blocks * size, p=1, b=1, K=blocks, n_o=outliers, delta=delta)

    def miss(threshold):
        """Each outlier sinks one block; the median misses if enough of the others are low."""
        low = stats.binom.cdf(math.ceil(size * (0.5 - threshold)) - 1, size, 0.5)
        return stats.binom.sf(math.ceil(blocks / 2) - outliers - 1, blocks - outliers, low)

    tau = bounds.sharp_bound(setting, distance="w1").value / 2
    assert 2 * miss(tau) <= delta < miss(tau / 4)


def test_branch_a_solves_its_binomial_equation():
    setting = bounds.Setting(n=2500, p=1, b=1, K=25, n_o=4, delta=0.01)
    tau = bounds.sharp_bound(setting).details["tau_A"]
    assert bounds.sharp_bound(setting).log_details["tau_A"] == pytest.approx(math.log(tau))
    level = math.exp(-200 * (tau - 0.05) ** 2)
    assert special.bdtrc(13 - 4 - 1, 25, level) == pytest.approx(0.01)


def test_branch_a_stays_safe_where_scipy_s_quantile_is_wrong():
    blocks = 200_000_001
    setting = bounds.Setting(n=100 * blocks, p=1, b=1, K=blocks, n_o=blocks // 2 - 999, delta=0.05)
    level = math.exp(-200 * (bounds.sharp_bound(setting).details["tau_A"] - 0.05) ** 2)
    assert stats.binom.sf(999, blocks, level) <= 0.0501


def test_true_w1_needs_a_sane_majority_and_the_holder_distance_does_not():
    setting = bounds.Setting(n=10**5, p=9, b=1, K=[20, 21], n_o=10, delta=0.05)
    w1, holder = bounds.sharp_bound(setting, distance="w1"), bounds.sharp_bound(setting)
    assert (w1.is_guarantee.tolist(), w1.value[0], w1.trivial[0]) == ([False, True], math.inf, 3)
    assert (holder.is_guarantee.tolist(), holder.trivial[0]) == ([True, True], 2)
    assert bounds.sharp_bound(setting.replace(b=1.5)).value.tolist() == [math.inf] * 2


def test_the_optional_terms(base):
    bare = bounds.sharp_bound(base)
    assert "- model_error - optimisation_error" in bare.quantity
    parts = {"model_error": 1, "optimisation_error": 10, "approximation_error": 100}
    whole = bounds.sharp_bound(base.replace(**parts, generator_lipschitz=5, m=100, t=2))
    latents = 2 * 5 * (0.05 + 0.1)
    assert whole.value - whole.terms["statistical"] == pytest.approx(211 + latents)
    assert whole.probability == pytest.approx(1 - 2 * math.exp(-2))
    assert whole.quantity == "d_H(μ, Q̂)"


def test_it_is_of_use_where_the_printed_bound_is_not(base):
    assert bounds.theorem_3_1(base.replace(sigma2=0.25)).value == pytest.approx(12.3, abs=0.05)
    assert bounds.best_K(bounds.sharp_bound, base).result.value < 0.057 / 2
    assert bounds.best_K(partial(bounds.sharp_bound, distance="w1"), base).result.value < 0.09
