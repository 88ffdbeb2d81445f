"""Theorem 3.1: the error of MoM-GAN."""

from dataclasses import replace
from functools import cache, partial

from bounds.engine.entry import Entry, printed_and_repaired
from bounds.engine.result import Result, as_setting
from bounds.engine.setting import Setting
from bounds.engine.statement import Form, Statement, is_printed, larger
from bounds.results.paper.lemma_3_1 import assembled, at_unit_constants, latent_terms
from bounds.results.paper.lemma_3_2 import complexity
from bounds.results.paper.proposition_3_1 import complexity_term, printed_variance_term
from bounds.results.sharp_bound import sharp_bound
from bounds.symbols import n


def theorem_3_1(setting: Setting | None = None, form: Form = "printed") -> Result:
    """Theorem 3.1: the error of MoM-GAN, with high probability.

    The target μ is a law on [0, 1]^p. Of n points, a share ε are outliers and n_I = (1 - ε)n are
    not. The generator ĝ is trained on K blocks of the data, and on m latents from a law ν. The
    error d_H(μ, ĝ#ν) is the largest gap between the two laws' means of a Hölder function of
    smoothness b.

    As printed, with probability at least 1 - exp(-K/32) - 2 exp(-Kγ²/(8η)) - exp(-t), the error is
    at most

        2A + 4C/√n + max(64 C √K/(γ√n), V) + √(K/n_I) + 4 r √L M^L z_norm/√m + 2√(8t/m).

    As repaired, with probability at least 1 - exp(-K/32) - exp(-Kηγ²/8) - exp(-t), it is at most

        2A + Δ_G + 2 Γ(r², L_D, x_norm)/√n_I + 2τ + √(K/n_I) + 4 Γ(2r², L, z_norm)/√m + 4√(8t/m).

    Here Δ_G is `generator_error`, σ² is `sigma2`, e is Euler's number, and

        γ = 1 - 1/(2η),   ℓ = ⌊n/K⌋,   s = ⌈b⌉ - 1,   L = L_D + L_G + 1
        A = 6 (s + 1)² p^max(s + b/2, 1) (C_p^(2/p) n^(1/p) - 1)^(-b)
        C = r √L_D M^L_D x_norm
        V = K √(min(16σ², 32/e)/(γn))
        Γ(ρ, k, x) = (1 + √(2k ln 2)) ((ρ + k)/(k + 1))^((k + 1)/2) (x + 1)
        τ = max(16 Γ(r², L_D, x_norm)/(γ√ℓ), 4σ/√(γℓ))

    Parameters
    ----------
    setting : Setting, optional
        The values of the parameters. Without them, the result still has its formula.
    form : {"printed", "repaired"}, default "printed"
        The paper's expression, or our repair of it.

    Returns
    -------
    Result
        The bound on the error, and its probability. That probability can be negative, and as
        printed it always is for K ≤ 35.

    Notes
    -----
    Hypotheses of both forms: the inliers are independent draws from μ (A.1). A share η > 1/2 of the
    blocks is free of outliers (A.2). The networks use ReLU, with parameters of norm at most r and
    singular values at most M (A.3). K, r, M and the depths are fixed before the data are seen. The
    critics have values in [-1, 1], and the generators in the cube. ĝ is an exact minimiser of
    (2.3), and C_p² n > 1. So the formulas take a = B = 1.

    The printed form also asks that K divide n, that ν have a density, and that both networks be as
    large as (3.1) says. That includes N_G ≥ 7p + 1, N_D ≥ 6 and depths of at least 2.

    The printed form is never a guarantee. With r, M and the depths fixed in advance, it has
    counterexamples: networks without biases, and generators whose bounded weights keep them from
    the target. The theorem's own wording is "there exist", with O(·); the counterexamples are to
    the explicit bound in its proof. That line also loses factors, which `lemma_3_1` keeps.

    The repaired form allows biases. It is a guarantee only when you give a positive
    `generator_error`, and a positive `approximation_error` of at most A. Both are taken on trust,
    unless r is provably too small for the critics to come within A of the Hölder class.

    References
    ----------
    Theorem 3.1 of Xie, Xu, Yao and Zhang, arXiv:2212.13741.
    The printed form is the last explicit line of its proof.
    The repair is ours. docs/proofs.md proves it, and has not been refereed.

    Examples
    --------
    >>> s = Setting(n=10**4, p=2, b=1, K=200, n_o=10, r=1, M=1, L_D=2, L_G=2, C_p=1, z_norm=1, t=3)
    >>> result = theorem_3_1(s)
    >>> round(result.value, 1), result.dominant, result.is_vacuous, result.is_guarantee
    (38.9, 'median of means', True, False)
    """
    setting = as_setting(setting)
    has_generator_error = setting.generator_error is not None
    statement = _last_line() if is_printed(form) else assembled(form, has_generator_error)
    return Result(replace(statement, name="Theorem 3.1"), setting)


@cache
def _last_line() -> Statement:
    """The assembled bound with the three slips of the proof's closing display."""
    lemma, rademacher = assembled("printed", False), partial(complexity, "printed")
    slips = {
        "inlier complexity": 2 * rademacher(n),
        "median of means": larger(
            2 * complexity_term("printed", rademacher), printed_variance_term
        ),
        **latent_terms("printed"),
    }
    return replace(lemma, terms={**lemma.terms, **at_unit_constants(slips)})


_FORMS = printed_and_repaired(theorem_3_1)
ENTRIES = [Entry("theorem-3.1", _FORMS | {"sharp": sharp_bound}, formulas=[*_FORMS.values()])]
