from functools import partial

import numpy as np
import sympy

import bounds
from cases.case import case, rng

SETTING = bounds.Setting(
    n=300_000, p=3, b=0.8, K=150, n_o=7, r=2, M=1.1, a=1, B=1, L_D=3, L_G=3, N_D=40, N_G=90, C_p=1,
    z_norm=1, t=4, C=1, responses=2,
)  # fmt: skip
RESULTS = {
    name: getattr(bounds, name)
    for name in (
        "theorem_3_1", "proposition_3_1", "proposition_3_2", "corollary_3_1", "lemma_3_1",
        "lemma_3_2", "lemma_6_1", "lemma_6_2", "sharp_bound", "depth_deviation",
    )
} | {"talk_rate": partial(bounds.talk_rate, "tukey-median")}  # fmt: skip


def sizes(count):
    return np.geomspace(3e3, 7e9, count)


def formula(result, count):
    """The peer is numpy code with every other number worked into it beforehand, and no checks."""
    n = sizes(count)
    expression = result(SETTING.replace(n=n)).expr
    plain = sympy.lambdify(bounds.symbols.n, expression, ["scipy", "numpy"])
    return lambda: result(SETTING.replace(n=n)).value, lambda: np.broadcast_to(plain(n), count)


for name, result in RESULTS.items():
    case(name, "{:,} values of n", 7, 700_000, peer="lambdified numpy", tolerance=1e-8)(
        partial(formula, result)
    )


@case("rate, rate_exponent, minimax_rate", "{:,} values", 7, 700_000, peer="numpy", tolerance=1e-12)
def _(count):
    n = sizes(count)
    return (
        lambda: [bounds.rate(n, 1, 3), bounds.minimax_rate(n, 1, 3, smoothness=1)],
        lambda: [n ** -(1 / 3), n**-0.4],
    )


@case(
    "Setting, Result: one setting", "n = {:.0e}", 3e3, 7e200, peer="sympy's evalf", tolerance=1e-8
)
def _(n):
    result = bounds.theorem_3_1(SETTING.replace(n=n))
    known = {symbol: sympy.Float(float(x)) for symbol, x in result.setting.numbers.items()}
    known |= {bounds.PARAMETERS[name].symbol: x for name, x in result.derived.items()}
    return (
        lambda: bounds.theorem_3_1(SETTING.replace(n=n)).value,
        lambda: result.formula.subs(known).evalf(),
    )


@case("Asymptotics", "{}", "lemma_3_2", "theorem_3_1")
def _(name):
    return lambda: RESULTS[name](SETTING).asymptotics(K=0.5)


@case("best_K", "n = {:,}", 300, 3000, peer="a loop over K", tolerance=1e-12)
def _(n):
    setting, w1 = SETTING.replace(n=n), partial(bounds.sharp_bound, distance="w1")
    return (
        lambda: bounds.best_K(w1, setting).value,
        lambda: min(range(1, n + 1), key=lambda K: w1(setting.replace(K=K)).value),
    )


@case("required_n", "error {}", 0.9, 1e-4)
def _(error):
    return lambda: bounds.required_n(bounds.sharp_bound, SETTING, error)


@case("most_outliers, at_confidence", "n = {:.0e}", 3e5, 7e12)
def _(n):
    return lambda: bounds.most_outliers(bounds.sharp_bound, SETTING.replace(n=n), 0.7)


@case("smallest_networks", "n = {:.0e}", 3e3, 7e12)
def _(n):
    return lambda: bounds.smallest_networks(SETTING.replace(n=n))


@case("network_constants, measured_parameters", "width {}", 24, 700, peer="numpy", tolerance=1e-9)
def _(width):
    layers = list(rng().normal(size=(3, width, width)))
    return (
        lambda: bounds.measured_parameters(layers)["M"],
        lambda: max(np.linalg.norm(layer, 2) for layer in layers),
    )
