"""Proposition 3.1: the error of the median of means, uniformly over the critics."""

from functools import partial
from typing import Any, Literal

from sympy import E, Expr, exp, sqrt

from bounds.choices import check_choice
from bounds.engine.entry import Entry, printed_and_repaired
from bounds.engine.result import Result
from bounds.engine.setting import Setting
from bounds.engine.statement import Form, Hypothesis, Statement, is_printed, larger, smaller
from bounds.results.notation import (
    A_1,
    A_2,
    EQUAL_BLOCKS,
    FIXED_IN_ADVANCE,
    SANE_MAJORITY,
    block_size,
    gamma,
)
from bounds.results.paper.critic_complexity import Complexity, critics_of
from bounds.symbols import B, K, eta, n, sigma2

Variant = Literal["minimal", "pooled", "markov"]

printed_variance_term = sqrt(smaller(16 * sigma2, 32 * B**2 / E) * K**2 / (gamma * n))


def proposition_3_1(
    setting: Setting | None = None,
    form: Form = "printed",
    *,
    variant: Variant = "minimal",
    rademacher: Any = None,
) -> Result:
    """sup_f |MoM[f] - E f|, with high probability.

    The printed form is (6.12). The repaired one has three variants: "minimal" mends the paper's
    proof, "pooled" uses the complexity of all sane blocks together, and "markov" has a shorter
    proof with a smaller threshold and failure probability.

    `rademacher` replaces Lemma 3.2 by your own bound on the complexity: a function of the number of
    points, a sympy expression in n, or a number or array that bounds one block's complexity. With
    it, the printed form is true too.
    """
    check_choice("variant", variant, "minimal", "pooled", "markov")
    if is_printed(form) and variant != "minimal":
        raise ValueError(f"the {variant} variant needs form='repaired', got {form!r}")
    critics = critics_of(form, rademacher, setting)
    statement = Statement(
        "Proposition 3.1",
        form if variant == "minimal" else f"{form}, {variant}",
        "sup_f |MoM[f] - E f|",
        {"median of means": deviation_bound(form, critics.rademacher, variant)},
        1 - deviation_failure(variant),
        block_hypotheses(form) + critics.hypotheses,
        {"gamma": gamma},
        trivial=2 * B,
        flaw=critics.flaw,
    )
    return Result(statement, critics.setting)


def complexity_term(form: Form, rademacher: Complexity) -> Expr:
    """16 R_ℓ / γ. A repaired form has blocks of ⌊n/K⌋ points."""
    return 16 * rademacher(n / K if is_printed(form) else block_size) / gamma


def deviation_bound(form: Form, rademacher: Complexity, variant: Variant = "minimal") -> Expr:
    """The threshold of Proposition 3.1; as printed, that of its computable case (6.12)."""
    if is_printed(form):
        return larger(complexity_term(form, rademacher), printed_variance_term)
    if variant == "markov":
        return complexity_term(form, rademacher) / 4
    pooling = eta * K if variant == "pooled" else 1
    return larger(
        complexity_term(form, lambda size: rademacher(pooling * size)),
        4 * sqrt(sigma2 / (gamma * block_size)),
    )


def deviation_failure(variant: Variant = "minimal") -> Expr:
    return exp(-K * eta * gamma**2 / (2 if variant == "markov" else 8))


def quoted_failure(form: Form) -> Expr:
    """That chance as the later results use it. The paper moves η into the denominator."""
    return exp(-K * gamma**2 / (8 * eta)) if is_printed(form) else deviation_failure()


def block_hypotheses(form: Form) -> tuple[Hypothesis, ...]:
    common = (A_1, A_2, SANE_MAJORITY, FIXED_IN_ADVANCE)
    return (*common, EQUAL_BLOCKS) if is_printed(form) else common


_FORMS = printed_and_repaired(proposition_3_1)
_VARIANTS = [partial(proposition_3_1, form="repaired", variant=v) for v in ("pooled", "markov")]
ENTRIES = [Entry("proposition-3.1", _FORMS, formulas=[*_FORMS.values(), *_VARIANTS])]
