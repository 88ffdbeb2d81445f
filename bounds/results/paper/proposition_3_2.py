"""Proposition 3.2: how small the best generator makes the objective."""

from typing import Any

from sympy import Expr, exp, sqrt

from bounds.engine.entry import Entry, printed_and_repaired
from bounds.engine.result import Result
from bounds.engine.setting import Setting
from bounds.engine.statement import Form, Hypothesis, Statement, is_printed
from bounds.results.notation import (
    GENERATOR_FITS,
    GENERATOR_SHAPE,
    LATENT_LAW,
    gamma,
    generator_capacity,
    inliers,
)
from bounds.results.paper.critic_complexity import Complexity, Critics, critics_of
from bounds.results.paper.proposition_3_1 import block_hypotheses, deviation_bound, quoted_failure
from bounds.symbols import B, K, generator_error

GENERATOR_ERROR_KNOWN = Hypothesis(
    "Δ_G",
    "generator_error bounds the generators' distance from any empirical law of the inliers; "
    "it must be given and positive, as bounded weights do not reach 0",
    (generator_error > 0,),
    needs_proof=True,
    needs="a positive generator_error (Δ_G), which bounds the generators' distance from any "
    "empirical law of the inliers",
)
_ZERO_GENERATOR_ERROR_FLAW = (
    "The generator's error is taken to be zero, which needs biases, unbounded weights and "
    "Lipschitz critics; A.3 bounds the weights."
)

inlier_failure = exp(-K / 32)


def proposition_3_2(
    setting: Setting | None = None, form: Form = "printed", *, rademacher: Any = None
) -> Result:
    """Proposition 3.2: how small the best generator makes the median-of-means objective.

    The objective of a generator g is sup_d (MoM[d] - E d(g(z))), over the critics d. There are
    n_I = (1 - ε)n inliers. Let τ be the bound of `proposition_3_1` in the same form, whose R, η and
    γ are used here too. Then the infimum of the objective over g is at most

        printed:   2 R(n_I) + τ + B √(K/n_I)
        repaired:  2 R(n_I) + τ + B √(K/n_I) + Δ_G

    with probability at least

        printed:   1 - exp(-K/32) - exp(-Kγ²/(8η))
        repaired:  1 - exp(-K/32) - exp(-Kηγ²/8)

    Δ_G is `generator_error`. Any n_I points of the cube must have a generator within Δ_G of their
    empirical law, in the critics' distance.

    Parameters
    ----------
    setting : Setting, optional
        The values of the parameters. Without them, the result still has its formula.
    form : {"printed", "repaired"}, default "printed"
        The paper's expression, or our repair of it.
    rademacher : callable, sympy expression, float or array_like, optional
        Your own bound on R, as in `proposition_3_1`.

    Returns
    -------
    Result
        The bound on the best objective, and its probability.

    Notes
    -----
    Hypotheses: those of `proposition_3_1`. The printed form also asks for latents z with a density,
    N_G ≥ 7p + 1, L_G ≥ 2, and n_I at most the generator's capacity in (3.1).

    The printed form is no guarantee. It takes Δ_G to be zero, which needs biases, unbounded weights
    and Lipschitz critics, while A.3 bounds the weights. The repaired form is a guarantee only when
    you give a positive `generator_error`, which is taken on trust. Without one, that term is left
    out.

    References
    ----------
    Proposition 3.2 of Xie, Xu, Yao and Zhang, arXiv:2212.13741.
    The repair is ours. docs/proofs.md proves it, and has not been refereed.
    """
    critics = critics_of(form, rademacher, setting)
    return Result(generator_gap_statement(form, critics), critics.setting)


def generator_gap_terms(
    form: Form, rademacher: Complexity, has_generator_error: bool
) -> dict[str, Expr]:
    """The terms of Proposition 3.2."""
    terms = {
        "inlier complexity": 2 * rademacher(inliers),
        "median of means": deviation_bound(form, rademacher),
        "inlier deviation": B * sqrt(K / inliers),
    }
    if not is_printed(form) and has_generator_error:
        terms["generator"] = generator_error
    return terms


def generator_gap_statement(form: Form, critics: Critics) -> Statement:
    hypotheses = block_hypotheses(form) + critics.hypotheses
    flaw = None
    if is_printed(form):
        capacity = Hypothesis("(3.1)", "the generator can hold the inliers", (GENERATOR_FITS,))
        hypotheses += (LATENT_LAW, GENERATOR_SHAPE, capacity)
        flaw = " ".join(filter(None, [_ZERO_GENERATOR_ERROR_FLAW, critics.flaw]))
    else:
        hypotheses += (GENERATOR_ERROR_KNOWN,)
    return Statement(
        "Proposition 3.2",
        form,
        "inf_g sup_d (MoM[d] - E d(g(z)))",
        generator_gap_terms(form, critics.rademacher, critics.setting.generator_error is not None),
        1 - inlier_failure - quoted_failure(form),
        hypotheses,
        {"gamma": gamma, "generator_capacity": generator_capacity},
        trivial=2 * B,
        flaw=flaw,
    )


ENTRIES = [Entry("proposition-3.2", printed_and_repaired(proposition_3_2))]
