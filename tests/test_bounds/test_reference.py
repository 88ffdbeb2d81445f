"""Every value of reference_values.json, which was computed apart from this package."""

import json
import math
from functools import partial
from pathlib import Path

import mpmath
import numpy as np
import pytest
import sympy

import bounds

CASES = json.loads(Path(__file__).with_name("reference_values.json").read_text())["cases"]

# A key's bound, and which of its numbers the key holds.
SOURCES = {
    "gamma": (bounds.theorem_3_1, "gamma"),
    "approx": (bounds.theorem_3_1, "approximation_error"),
    "generator_capacity": (bounds.theorem_3_1, "generator_capacity"),
    "thm31_J": (bounds.theorem_3_1, "lipschitz"),
    "lemma61": (bounds.lemma_6_1, "value"),
    "lemma62_error": (bounds.lemma_6_2, "value"),
    **{f"lemma62_{name}": (bounds.lemma_6_2, name) for name in ("width", "depth", "lipschitz")},
    "lemma32": (bounds.lemma_3_2, "value"),
    "lemma32_no_bias": (partial(bounds.lemma_3_2, biases=False), "value"),
    "lemma31_assembled": (bounds.lemma_3_1, "value"),
    "prop31": (bounds.proposition_3_1, "value"),
    "prop31_markov": (partial(bounds.proposition_3_1, variant="markov"), "value"),
    "prop31_pooled": (partial(bounds.proposition_3_1, variant="pooled"), "value"),
    "prop32": (bounds.proposition_3_2, "value"),
    "cor31": (bounds.corollary_3_1, "value"),
    "thm31": (bounds.theorem_3_1, "value"),
    "bound": (bounds.sharp_bound, "value"),
    **{name: (bounds.sharp_bound, name) for name in ("tau_A", "tau_B", "tau_C", "w_n", "trivial")},
}
FORMS = {"printed": "printed", "repaired": "repaired", "sharp": "dyadic"}


def computed(key, group, setting):
    bound, field = SOURCES[key.removesuffix("_prob")]
    result = bound(setting, FORMS[group])
    if key.endswith("_prob"):
        return result.probability
    return getattr(result, field) if field in ("value", "trivial") else result.details[field]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_single_values(case):
    setting = bounds.Setting(**case["params"])
    for group in FORMS:
        for key, expected in case.get(group, {}).items():
            value = computed(key, group, setting)
            if expected is None:
                assert value == math.inf, key
            else:
                assert abs(value / mpmath.mpf(expected) - 1) < 1e-10, (group, key)
    status = bounds.theorem_3_1(setting).conditions["(3.1)"]
    assert status == ("met" if case["condition_3_1"] else "broken")


@pytest.mark.parametrize("group", FORMS)
def test_all_cases_at_once_as_arrays(group):
    cases = [case for case in CASES if group in case]
    setting = bounds.Setting(
        **{k: [case["params"][k] for case in cases] for k in CASES[0]["params"]}
    )
    for key in cases[0][group]:
        expected = [float(case[group][key] or "inf") for case in cases]
        np.testing.assert_allclose(computed(key, group, setting), expected, rtol=1e-10, err_msg=key)


@pytest.mark.parametrize("bound", [bounds.theorem_3_1, bounds.lemma_6_2, bounds.corollary_3_1])
@pytest.mark.parametrize("form", ["printed", "repaired"])
def test_sympy_s_own_arithmetic_gives_the_same_value(bound, form):
    for case in CASES[::4]:
        result = bound(bounds.Setting(**case["params"]), form)
        exact = {x: sympy.Rational(value) for x, value in result.setting.numbers.items()}
        assert float(result.formula.xreplace(exact)) == pytest.approx(result.value, rel=1e-12)
        assert float(result.expr) == pytest.approx(result.value, rel=1e-12)
