"""Lemma 3.1, which splits the error in four, and the bounds that fill its parts."""

from functools import cache, partial

from sympy import And, Expr, Integer, exp, floor, sqrt

from bounds import symbols
from bounds.engine.entry import Entry, printed_and_repaired
from bounds.engine.parameters import PARAMETERS
from bounds.engine.result import Result, as_setting
from bounds.engine.setting import Setting
from bounds.engine.statement import Form, Hypothesis, Statement, is_printed, larger
from bounds.results.notation import (
    A_3,
    CRITIC_FITS,
    GENERATOR_FITS,
    GENERATOR_SHAPE,
    LATENT_LAW,
    RELU,
    UNIT_CRITIC,
    gamma,
    generator_capacity,
    holder_diameter,
)
from bounds.results.paper.lemma_3_2 import complexity
from bounds.results.paper.lemma_6_2 import (
    APPROXIMANT_SHAPE,
    approximant_lipschitz,
    approximation_constant,
)
from bounds.results.paper.proposition_3_1 import block_hypotheses, quoted_failure
from bounds.results.paper.proposition_3_2 import (
    GENERATOR_ERROR_KNOWN,
    generator_gap_terms,
    inlier_failure,
)
from bounds.symbols import L_D, L_G, B, C_p, a, b, m, n, p, r, sigma2, t, z_norm

_QUANTITY = "d_H(μ, ĝ#ν)"
_FLAW = (
    "With r, M and the depths fixed in advance, the proof's explicit bound has counterexamples: "
    "networks without biases, and generators whose bounded weights keep them from the target."
)
_WEIGHTS = {"approximation_error": 2, "deviation": 1, "generator_gap": 1, "latent_error": 2}

_approximation = approximation_constant * (C_p ** (2 / p) * n ** (1 / p) - 1) ** -b


def lemma_3_1(setting: Setting | None = None, form: Form = "printed") -> Result:
    """Lemma 3.1: the error of MoM-GAN is at most the sum of four parts.

    The generator ĝ minimises the objective (2.3), which uses m latents drawn from a law ν. Its law
    is ĝ#ν, and the target is μ. In the distance d_H over the Hölder class,

        d_H(μ, ĝ#ν) ≤ 2 approximation_error + deviation + generator_gap + 2 latent_error.

    With h a Hölder function, d a critic, g a generator and z_i the latents, the parts are

        approximation_error = sup_h inf_d ‖h - d‖_∞
        deviation           = sup_d |MoM[d] - E d|
        generator_gap       = inf_g sup_d (MoM[d] - E d(g(z)))
        latent_error        = sup_(d, g) |Σ d(g(z_i))/m - E d(g(z))|

    Parameters
    ----------
    setting : Setting, optional
        The values of the parameters. If it has any of the last three parts, it needs all four, and
        they are added up. Otherwise each part is replaced by its bound.
    form : {"printed", "repaired"}, default "printed"
        Which bounds replace the parts: the paper's, or our repairs.

    Returns
    -------
    Result
        The bound on the error, and its probability.

    Notes
    -----
    Hypotheses: ĝ is an exact minimiser, and -d is a critic whenever d is. The lemma is correct, and
    involves no chance. With bounds in place of its parts, it has the hypotheses and the probability
    of `theorem_3_1` in the same form.

    Filled with the repaired bounds, it is the repaired theorem. Filled with the paper's own, it is
    no guarantee, as they are flawed. It then shows what the last line of the theorem's proof would
    be if no factor were lost.

    References
    ----------
    Lemma 3.1 of Xie, Xu, Yao and Zhang, arXiv:2212.13741.

    Examples
    --------
    >>> s = Setting(approximation_error=0.1, deviation=0.2, generator_gap=0.3, latent_error=0.1)
    >>> lemma_3_1(s).value
    0.9
    """
    setting = as_setting(setting)
    if setting.given.keys() & (_WEIGHTS.keys() - {"approximation_error"}):
        is_printed(form)  # Checks the form; the two are the same here.
        terms = {name: weight * PARAMETERS[name].symbol for name, weight in _WEIGHTS.items()}
        exact = Hypothesis("exact minimiser", "ĝ solves (2.3), over a symmetric class of critics")
        statement = Statement(
            "Lemma 3.1", form, _QUANTITY, terms, hypotheses=(exact,), trivial=holder_diameter
        )
        return Result(statement, setting)
    return Result(assembled(form, setting.generator_error is not None), setting)


@cache
def assembled(form: Form, has_generator_error: bool) -> Statement:
    """The lemma with a bound in place of each part."""
    gap = generator_gap_terms(form, partial(complexity, form), has_generator_error)
    terms = {"approximation": _WEIGHTS["approximation_error"] * _approximation}
    terms |= {name: _WEIGHTS["generator_gap"] * term for name, term in gap.items()}
    terms["median of means"] += _WEIGHTS["deviation"] * gap["median of means"]
    terms |= {name: _WEIGHTS["latent_error"] * x for name, x in latent_terms(form).items()}
    # Both uses of the median of means rest on one event, which the paper counts twice.
    events = 2 if is_printed(form) else 1
    return Statement(
        "Lemma 3.1",
        form,
        _QUANTITY,
        at_unit_constants(terms),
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


def latent_terms(form: Form) -> dict[str, Expr]:
    """The bound on d(ν̂_m, ν). d∘g has radius √2 r, which the paper takes as r."""
    square_radius = r**2 if is_printed(form) else 2 * r**2
    return {
        "latent complexity": 2 * complexity(form, m, L_D + L_G + 1, z_norm, square_radius),
        "latent deviation": 2 * B * sqrt(8 * t / m),
    }


def at_unit_constants(terms: dict[str, Expr]) -> dict[str, Expr]:
    return {name: term.xreplace({a: Integer(1), B: Integer(1)}) for name, term in terms.items()}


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


ENTRIES = [Entry("lemma-3.1", printed_and_repaired(lemma_3_1))]
