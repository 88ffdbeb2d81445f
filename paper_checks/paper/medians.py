"""The steps of the proofs of Propositions 3.1 and 3.2."""

import itertools
import math

import numpy as np
import sympy
from scipy import stats

import bounds
import simulations as sim
from bounds.results.notation import gamma
from bounds.results.paper.proposition_3_1 import deviation_failure, quoted_failure
from bounds.symbols import K, eta, n, t
from paper_checks.cases import check_cases, check_witness
from paper_checks.finding import Finding, Trial, all_of, claim
from paper_checks.inequalities import check_identity, check_inequality


def mean_absolute_sum(count: int) -> float:
    """E|ξ₁ + … + ξ_count| for fair signs."""
    heads = np.arange(count + 1)
    return float(np.abs(2 * heads - count) @ stats.binom.pmf(heads, count, 0.5))


@claim(
    "failure-exponent",
    "Proposition 3.1 gives the failure probability exp(-Kγ²/(8η)) that the later results quote.",
    where="(6.12), Proposition 3.2, Corollary 3.1, Theorem 3.1",
    formula=r"e^{-K \eta \gamma^2 / 8} \leq e^{-K \gamma^2 / (8 \eta)}",
    errata=("E7",),
)
def failure_exponent(trial: Trial) -> Finding:
    quoted = quoted_failure("printed")
    step = check_inequality(deviation_failure(), quoted, {K: (200, 200), eta: (0.75, 1)})
    other = check_inequality(deviation_failure("markov"), quoted, {K: (1, math.inf), eta: (0.5, 1)})
    return all_of(
        {"The paper's step": step.as_step(), "The same value by Markov's inequality": other}
    )


@claim(
    "variance-term",
    "The variance term can have K where the paper has K².",
    is_ours=True,
    where="Proof of Proposition 3.1, before (6.8)",
    reading="Our improvement. The proof needs U ≤ K_S γ/4, and asks for U ≤ γ/4.",
    formula=r"u = 4 \sigma \sqrt{K / (\gamma n)}",
    errata=("E8",),
)
def variance_term(trial: Trial) -> Finding:
    u, sigma, margin, sane = sympy.symbols("u sigma gamma K_S", positive=True)
    (solved,) = sympy.solve(4 * sigma**2 * sane * K / (u**2 * n) - sane * margin / 4, u)
    domain = dict.fromkeys((sigma, margin, K, n), (0, math.inf))
    finding = check_identity(solved, 4 * sigma * sympy.sqrt(K / (margin * n)), domain)
    return finding.noting(f"Solving Chebyshev's condition gives u = {solved}.")


@claim(
    "symmetrisation",
    "The signed sum over K_S blocks can be √K_S times smaller than the proof takes it to be.",
    is_ours=True,
    where="Proof of Proposition 3.1",
    reading="The proof sets it equal to K_S times one term, where only ≤ holds; that does no harm. "
    "The class is ±f for a fair sign f, on 100 blocks of one point.",
    errata=("E9",),
)
def symmetrisation(trial: Trial) -> Finding:
    taken = 100 * mean_absolute_sum(1)
    return check_cases(f"The sum, against {taken:g}/√100", mean_absolute_sum(100), taken / 10)


@claim(
    "hoeffding-branch",
    "Hoeffding's inequality bounds a block's two-sided deviation with no factor 2.",
    where="Proof of Proposition 3.2, step 1",
    formula=r"P(|\bar{d} - \mathbb{E} d| \geq u/2) \leq e^{-\ell u^2 / (8 B^2)}",
    errata=("E10",),
)
def hoeffding(trial: Trial) -> Finding:
    u = 2
    chance = np.mean(np.abs([-1, 1]) >= u / 2)
    variance = sympy.Symbol("sigma2", nonnegative=True)
    useless = check_inequality(16 * variance, 64 / sympy.E, {variance: (0, 1)})
    step = check_witness(
        "For one fair sign and u = 2 the probability", float(chance), math.exp(-(u**2) / 8)
    )
    return all_of({"The step": step.as_step(), "Once mended, the branch never binds": useless})


@claim(
    "even-blocks",
    "If half of the blocks are within u of the mean, so is the median of means.",
    where="(2.1) and (6.2)",
    reading="Even K, and the lower median of (2.1). A strict majority mends it at no cost.",
    errata=("E11",),
)
def even_blocks(trial: Trial) -> Finding:
    cases = [means for means in itertools.product((-10, 0, 10), repeat=4) if means.count(0) >= 2]
    worst = max(cases, key=lambda means: abs(sim.median_of_means(means, 4)))
    return check_witness(
        f"With block means {worst} and true mean 0, the error",
        abs(sim.median_of_means(worst, 4)),
        0,
    ).as_step()


@claim(
    "sane-share",
    "Any share η > 0 of blocks free of outliers will do.",
    where="A.2",
    reading="The bounds divide by γ = 1 - 1/(2η), and take its root. Remark 1's own choice "
    "has η > 1/2, so only the assumption needs mending.",
    errata=("E20",),
)
def sane_share(trial: Trial) -> Finding:
    at_half = gamma.xreplace({eta: sympy.Rational(1, 2)})
    return (
        check_inequality(0, gamma, {eta: (0.4, 1)})
        .as_step()
        .noting(f"In the 50% rows of Tables 4 to 6, γ = {at_half}.")
    )


@claim(
    "loose-constants",
    "The deviation terms can be a quarter of the printed ones, and √(L + 1) can replace 2√L.",
    is_ours=True,
    where="The steps by Massart's inequality, and Lemma 6.1",
    reading="Our improvement: one point moves the supremum by at most 2B/n, so McDiarmid applies.",
    errata=("E24",),
)
def loose_constants(trial: Trial) -> Finding:
    u, bound = sympy.symbols("u B", positive=True)
    (mcdiarmid,) = sympy.solve(2 * u**2 / (n * (2 * bound / n) ** 2) - t, u)
    domain = dict.fromkeys((bound, n, t), (0, math.inf))
    ratio = bounds.lemma_6_1(form="repaired").formula / bounds.lemma_6_1().formula
    return all_of(
        {
            "Deviation": check_identity(4 * mcdiarmid, 2 * bound * sympy.sqrt(8 * t / n), domain),
            "exp(-K/2) for exp(-K/32)": check_identity(
                mcdiarmid.subs(t, K / 2), bound * sympy.sqrt(K / n), domain | {K: (0, math.inf)}
            ),
            "Lemma 6.1": check_inequality(ratio, 1, {"L_D": (1, math.inf)}),
        }
    )
