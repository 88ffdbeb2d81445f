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
    """inf_g sup_d (MoM[d] - E d(g(z))), with high probability.

    The repaired form adds `generator_error`, and is a guarantee only when that is given.
    `rademacher` is as in `proposition_3_1`.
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
