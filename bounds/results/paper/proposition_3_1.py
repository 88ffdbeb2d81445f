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
    """Proposition 3.1: the error of the median of means, uniformly over a class of critics.

    The n points are cut into K blocks, and MoM[f] is the median of the blocks' means of f. A share
    η of the blocks, or more, is free of outliers. Write γ = 1 - 1/(2η) and ℓ = ⌊n/K⌋. Let R(k) be
    the critics' Rademacher complexity at k points. Then sup_f |MoM[f] - E f| is at most

        printed:            max(16 R(n/K)/γ, K √(min(16σ², 32B²/e)/(γn)))
        repaired, minimal:  max(16 R(ℓ)/γ, 4σ/√(γℓ))
        repaired, pooled:   max(16 R(ηKℓ)/γ, 4σ/√(γℓ))
        repaired, markov:   4 R(ℓ)/γ

    with probability at least 1 - exp(-Kηγ²/8), or 1 - exp(-Kηγ²/2) for the last. Here e is Euler's
    number.

    Parameters
    ----------
    setting : Setting, optional
        The values of the parameters. Without them, the result still has its formula.
    form : {"printed", "repaired"}, default "printed"
        The paper's expression, or our repair of it.
    variant : {"minimal", "pooled", "markov"}, default "minimal"
        Which repair. "minimal" mends the paper's proof. "pooled" uses the complexity of all clean
        blocks together. "markov" has a shorter proof, and no variance term.
    rademacher : callable, sympy expression, float or array_like, optional
        Your own bound on R, which is taken on trust. Give a function of the number of points, an
        expression in n, or numbers that bound one block's complexity. By default R is the setting's
        `rademacher`, or else `lemma_3_2` in the same form.

    Returns
    -------
    Result
        The bound on the largest deviation, and its probability.

    Notes
    -----
    Hypotheses: the inliers are independent draws from a law on the unit cube (A.1). The share η of
    clean blocks (A.2) exceeds 1/2. Each critic has |f| ≤ B and variance at most σ² = `sigma2`. K
    and the critics' class are fixed before the data are seen. The printed form needs K to divide n.
    Where Lemma 3.2 gives R, its hypotheses are needed too.

    The printed proof has gaps, but its statement is true for the exact R, as the "markov" variant
    implies it. The printed form is no guarantee when R comes from the printed Lemma 3.2.

    References
    ----------
    Proposition 3.1 of Xie, Xu, Yao and Zhang, arXiv:2212.13741.
    The printed form is its computable case, equation (6.12).
    The repair is ours. docs/proofs.md proves it, and has not been refereed.

    Examples
    --------
    >>> s = Setting(n=10**5, K=100, n_o=0, B=1)
    >>> result = proposition_3_1(s, "repaired", variant="markov", rademacher=0.01)
    >>> result.value, result.is_guarantee
    (0.08, True)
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
