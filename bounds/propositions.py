"""Propositions 3.1 and 3.2, and Corollary 3.1: the median of means, uniformly over the critics."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from sympy import Add, Dummy, E, Expr, exp, lambdify, log, sqrt, sympify

from bounds import symbols
from bounds.functions import users_complexity
from bounds.lemmas import LEMMA_3_2_FLAW, complexity
from bounds.notation import (
    A_1,
    A_2,
    A_3,
    EQUAL_BLOCKS,
    FIXED_IN_ADVANCE,
    GENERATOR_FITS,
    GENERATOR_SHAPE,
    LATENT_LAW,
    RELU,
    SANE_MAJORITY,
    block_size,
    gamma,
    generator_capacity,
    inliers,
)
from bounds.result import Result, as_setting
from bounds.setting import Setting
from bounds.statement import Form, Hypothesis, Statement, check_choice, is_printed, larger, smaller
from bounds.symbols import B, K, eta, generator_error, n, sigma2

Variant = Literal["minimal", "pooled", "markov"]
Complexity = Callable[[Expr], Expr]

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

printed_variance_term = sqrt(smaller(16 * sigma2, 32 * B**2 / E) * K**2 / (gamma * n))
inlier_failure = exp(-K / 32)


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


def block_hypotheses(form: Form) -> tuple[Hypothesis, ...]:
    common = (A_1, A_2, SANE_MAJORITY, FIXED_IN_ADVANCE)
    return (*common, EQUAL_BLOCKS) if is_printed(form) else common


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
    critics = _critics(form, rademacher, setting)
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


def proposition_3_2(
    setting: Setting | None = None, form: Form = "printed", *, rademacher: Any = None
) -> Result:
    """inf_g sup_d (MoM[d] - E d(g(z))), with high probability.

    The repaired form adds `generator_error`, and is a guarantee only when that is given.
    `rademacher` is as in `proposition_3_1`.
    """
    critics = _critics(form, rademacher, setting)
    return Result(_generator_gap(form, critics), critics.setting)


def corollary_3_1(setting: Setting | None = None, form: Form = "printed") -> Result:
    """Proposition 3.2 with Lemma 3.2. As printed, it takes the inliers' complexity at n points."""
    critics = _critics(form, None, setting)
    statement = replace(_generator_gap(form, critics), name="Corollary 3.1")
    if is_printed(form):
        terms = {**statement.terms, "inlier complexity": 2 * critics.rademacher(n)}
        statement = replace(statement, terms=terms)
    return Result(statement, critics.setting)


@dataclass(frozen=True)
class _Critics:
    """Where the complexity of the critics comes from, and what that assumes."""

    rademacher: Complexity
    hypotheses: tuple[Hypothesis, ...]
    flaw: str | None
    setting: Setting


def _critics(form: Form, rademacher: Any, setting: Setting | None) -> _Critics:
    setting = as_setting(setting)
    if rademacher is None and setting.rademacher is None:
        hypotheses, flaw = ((A_3,), LEMMA_3_2_FLAW) if is_printed(form) else ((A_3, RELU), None)
        return _Critics(lambda size: complexity(form, size), hypotheses, flaw, setting)
    trusted = (Hypothesis("complexity", "the given Rademacher complexity is an upper bound"),)
    if isinstance(rademacher, Expr) and rademacher.free_symbols:
        names = {symbol: str(symbol) for symbol in rademacher.free_symbols}
        if unknown := sorted(set(names.values()) - symbols.PARAMETERS.keys()):
            raise ValueError(f"rademacher may use n and other parameters, got {unknown}")
        ours = rademacher.xreplace(
            {x: symbols.PARAMETERS[name].symbol for x, name in names.items()}
        )
        if _is_plainly_positive(ours):
            return _Critics(lambda size: ours.xreplace({n: sympify(size)}), trusted, None, setting)
        if ours.free_symbols != {n}:
            raise ValueError(
                f"rademacher in several parameters must be built from positive terms, got {ours}"
            )
        rademacher = lambdify(n, ours, "math")
    if callable(rademacher):
        return _Critics(users_complexity(rademacher), trusted, None, setting)
    if rademacher is not None:
        setting = setting.replace(rademacher=rademacher)
    # The complexity falls with the number of points, so one block's bounds that of more.
    return _Critics(lambda size: symbols.rademacher, trusted, None, setting)


def _is_plainly_positive(expression: Expr) -> bool:
    """Nothing in it can cancel, so its sign and its order in n can be read off."""
    plain = expression.xreplace({log(n): Dummy(positive=True)})
    summands = [term for total in plain.atoms(Add) for term in total.args]
    return not plain.has(log) and all(part.is_nonnegative for part in [plain, *summands])


def _generator_gap(form: Form, critics: _Critics) -> Statement:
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
