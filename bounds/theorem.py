"""Lemma 3.1, which splits the error in four, and Theorem 3.1, which bounds each part."""

from dataclasses import replace
from functools import cache, partial

from sympy import And, Expr, Integer, exp, floor, sqrt

from bounds import symbols
from bounds.lemmas import (
    APPROXIMANT_SHAPE,
    approximant_lipschitz,
    approximation_constant,
    complexity,
)
from bounds.notation import (
    A_3,
    GENERATOR_FITS,
    GENERATOR_SHAPE,
    LATENT_LAW,
    RELU,
    UNIT_CRITIC,
    gamma,
    generator_capacity,
    holder_diameter,
)
from bounds.propositions import (
    GENERATOR_ERROR_KNOWN,
    block_hypotheses,
    complexity_term,
    generator_gap_terms,
    inlier_failure,
    printed_variance_term,
    quoted_failure,
)
from bounds.result import Result, as_setting
from bounds.setting import Setting
from bounds.statement import Form, Hypothesis, Statement, is_printed, larger
from bounds.symbols import L_D, L_G, N_D, B, C_p, a, b, m, n, p, r, sigma2, t, z_norm

CRITIC_FITS = n <= (N_D * L_D / C_p) ** 2

_QUANTITY = "d_H(μ, ĝ#ν)"
_FLAW = (
    "With r, M and the depths fixed in advance, the proof's explicit bound has counterexamples: "
    "networks without biases, and generators whose bounded weights keep them from the target."
)
_WEIGHTS = {"approximation_error": 2, "deviation": 1, "generator_gap": 1, "latent_error": 2}

_approximation = approximation_constant * (C_p ** (2 / p) * n ** (1 / p) - 1) ** -b


def lemma_3_1(setting: Setting | None = None, form: Form = "printed") -> Result:
    """d_H(μ, ĝ#ν) ≤ 2𝓔 + Δ + inf_g sup_d (MoM[d] - E d(g(z))) + 2 d(ν̂_m, ν). The lemma is correct.

    If the setting has any of the four parts (`approximation_error` aside), it needs them all:
    `approximation_error`, `deviation`, `generator_gap` and `latent_error`. Otherwise each part is
    filled with its bound in the given form. Unlike the printed theorem, this loses no factor.
    """
    setting = as_setting(setting)
    if setting.given.keys() & (_WEIGHTS.keys() - {"approximation_error"}):
        is_printed(form)  # Checks the form; the two are the same here.
        terms = {
            name: weight * symbols.PARAMETERS[name].symbol for name, weight in _WEIGHTS.items()
        }
        exact = Hypothesis("exact minimiser", "ĝ solves (2.3), over a symmetric class of critics")
        statement = Statement(
            "Lemma 3.1", form, _QUANTITY, terms, hypotheses=(exact,), trivial=holder_diameter
        )
        return Result(statement, setting)
    statement = _assembled(form, setting.generator_error is not None)
    return Result(replace(statement, name="Lemma 3.1"), setting)


def theorem_3_1(setting: Setting | None = None, form: Form = "printed") -> Result:
    """The error of MoM-GAN in the Hölder IPM, with high probability. It takes a = B = 1.

    The printed form is the last explicit line of the paper's proof, and is never a guarantee. The
    repaired form is Lemma 3.1 filled with the repaired bounds. It is a guarantee only when
    `generator_error` is given and `approximation_error` is shown to be small enough.

    >>> s = Setting(n=10**4, p=2, b=1, K=200, n_o=10, r=1, M=1, L_D=2, L_G=2, C_p=1, z_norm=1, t=3)
    >>> result = theorem_3_1(s)
    >>> round(result.value, 1), result.dominant, result.is_vacuous, result.is_guarantee
    (38.9, 'median of means', True, False)
    """
    setting = as_setting(setting)
    if is_printed(form):
        return Result(_last_line(), setting)
    return Result(_assembled(form, setting.generator_error is not None), setting)


def _latent_terms(form: Form) -> dict[str, Expr]:
    """The bound on d(ν̂_m, ν). d∘g has radius √2 r, which the paper takes as r."""
    square_radius = r**2 if is_printed(form) else 2 * r**2
    return {
        "latent complexity": 2 * complexity(form, m, L_D + L_G + 1, z_norm, square_radius),
        "latent deviation": 2 * B * sqrt(8 * t / m),
    }


def _at_unit_constants(terms: dict[str, Expr]) -> dict[str, Expr]:
    return {name: term.xreplace({a: Integer(1), B: Integer(1)}) for name, term in terms.items()}


@cache
def _assembled(form: Form, has_generator_error: bool) -> Statement:
    gap = generator_gap_terms(form, partial(complexity, form), has_generator_error)
    terms = {"approximation": _WEIGHTS["approximation_error"] * _approximation}
    terms |= {name: _WEIGHTS["generator_gap"] * term for name, term in gap.items()}
    terms["median of means"] += _WEIGHTS["deviation"] * gap["median of means"]
    terms |= {name: _WEIGHTS["latent_error"] * x for name, x in _latent_terms(form).items()}
    # Both uses of the median of means rest on one event, which the paper counts twice.
    events = 2 if is_printed(form) else 1
    return Statement(
        "Theorem 3.1",
        form,
        _QUANTITY,
        _at_unit_constants(terms),
        1 - inlier_failure - events * quoted_failure(form) - exp(-t),
        _hypotheses(form),
        {
            "gamma": gamma,
            "approximation_error": _approximation,
            "generator_capacity": generator_capacity,
            "lipschitz": approximant_lipschitz(L_D if is_printed(form) else L_D**2),
        },
        trivial=holder_diameter,
        flaw=_FLAW if is_printed(form) else None,
        derived={sigma2: Integer(1)},
    )


@cache
def _last_line() -> Statement:
    """The assembled bound with the three slips of the proof's closing display."""
    assembled, rademacher = _assembled("printed", False), partial(complexity, "printed")
    slips = {
        "inlier complexity": 2 * rademacher(n),
        "median of means": larger(
            2 * complexity_term("printed", rademacher), printed_variance_term
        ),
        **_latent_terms("printed"),
    }
    return replace(assembled, terms={**assembled.terms, **_at_unit_constants(slips)})


def _hypotheses(form: Form) -> tuple[Hypothesis, ...]:
    common = (
        *block_hypotheses(form),
        A_3,
        RELU,
        UNIT_CRITIC,
        Hypothesis(
            "C_p² n > 1", "the approximation term is finite", (C_p**2 * n > 1,), defines=True
        ),
        Hypothesis("exact minimiser", "ĝ solves (2.3), over generators with values in the cube"),
    )
    if is_printed(form):
        sizes = Hypothesis(
            "(3.1)", "both networks are large enough for n", (GENERATOR_FITS, CRITIC_FITS)
        )
        return (*common, LATENT_LAW, GENERATOR_SHAPE, APPROXIMANT_SHAPE, sizes)
    return (*common, GENERATOR_ERROR_KNOWN, _critics_approximate())


def _critics_approximate() -> Hypothesis:
    """𝓔 ≤ A, which a small r refutes.

    On a grid of k^p points, H^b takes every pattern of signs at height k^(-b)/2. Critics within A
    of it have a complexity of at least k^(-b)/2 - A there, which Lemma 3.2 may forbid.
    """
    side = larger(floor((4 * _approximation) ** (-1 / b)), 1)
    too_simple = complexity("repaired", side**p, input_norm=sqrt(p)) + _approximation < side**-b / 2
    return Hypothesis(
        "𝓔 ≤ A",
        "the critics approximate the Hölder class within the approximation term; "
        "give a positive approximation_error to show it",
        (symbols.approximation_error > 0, symbols.approximation_error <= _approximation),
        fails=And(b <= 1, too_simple, evaluate=False),
        needs_proof=True,
        needs="𝓔 ≤ A: critics that approximate the Hölder class within the approximation term, "
        "as shown by a positive approximation_error",
    )
