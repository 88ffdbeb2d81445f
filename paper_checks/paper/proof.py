"""The proof of Theorem 3.1, replayed from its lemmas."""

import math

import numpy as np
import sympy
from scipy import integrate, optimize, stats

import bounds
import simulations as sim
from bounds import Setting
from bounds.symbols import L_D, L_G, B, K, M, a, eta, m, n, r, t, x_norm, z_norm
from paper_checks.cases import check_witness
from paper_checks.finding import Finding, Plot, Trial, all_of, claim
from paper_checks.inequalities import Domain, check_inequality
from paper_checks.paper.theorem import HUGE

DOMAIN: Domain = {
    "n": (10**4, 10**12),
    "m": (10**4, 10**12),
    "K": range(1, 1001),
    "eps": (0, 0.2),
    "eta": (0.55, 1),
    "L_D": range(2, 7),
    "L_G": range(2, 7),
    "p": range(1, 11),
    "b": (0.5, 3),
    "sigma2": (0.01, 1),
    **dict.fromkeys(("r", "M", "t", "C_p", "x_norm", "z_norm"), (0.1, 10)),
}


def _ingredients() -> dict[str, sympy.Expr]:
    """Lemma 3.1's four terms, each bounded by the result that the proof cites for it."""
    unit = {a: sympy.Integer(1), B: sympy.Integer(1)}
    median = bounds.proposition_3_1().formula
    gap = bounds.proposition_3_2().statement.terms
    composed = bounds.lemma_3_2().formula.xreplace({n: m, L_D: L_D + L_G + 1, x_norm: z_norm})
    parts = {
        "inlier complexity": gap["inlier complexity"],
        "inlier deviation": gap["inlier deviation"],
        "median of means": median + gap["median of means"],
        "latent complexity": 2 * (2 * composed),
        "latent deviation": 2 * (2 * B * sympy.sqrt(8 * t / m)),
    }
    return {name: part.xreplace(unit) for name, part in parts.items()}


@claim(
    "theorem-3.1-replay",
    "The last line of the proof follows from Lemma 3.1, Propositions 3.1 and 3.2, and Lemma 3.2.",
    where="Proof of Theorem 3.1, closing display",
    reading="The lemmas are granted. Each term that they give must be at most the printed one.",
    errata=("E12",),
)
def replay(trial: Trial) -> Finding:
    printed = bounds.theorem_3_1().statement.terms
    side, power = sympy.symbols("k b", positive=True)
    steps = {
        "approximation, ⌊k⌋^-b ≤ (k - 1)^-b": check_inequality(
            sympy.floor(side) ** -power,
            (side - 1) ** -power,
            {side: (1.001, 10**6), power: (0.1, 5)},
        )
    }
    for name, part in _ingredients().items():
        step = check_inequality(part, printed[name], DOMAIN)
        if step.verdict == "refuted":
            step = step.noting(
                f"The lost factor is {step.numbers['left'] / step.numbers['right']:.4g}."
            )
        steps[name] = step
    setting = Setting(
        n=10**4,
        K=200,
        eps=0.001,
        eta=0.95,
        r=0.01,
        sigma2=0.25,
        t=5,
        L_D=2,
        L_G=2,
        p=1,
        b=1,
        M=1,
        C_p=1,
        z_norm=1,
    )
    totals = bounds.lemma_3_1(setting).value, bounds.theorem_3_1(setting).value
    steps["the sum, at n = 10,000 and r = 0.01"] = check_witness("What the lemmas give", *totals)
    return all_of({name: step.as_step() for name, step in steps.items()})


@claim(
    "corollary-3.1",
    "Putting Lemma 3.2 into Proposition 3.2 gives a first term of 4C/√n.",
    where="Corollary 3.1",
    reading="Both are granted. The complexity is taken over the (1 - ε)n inliers.",
    formula=r"2 \mathcal{R}_{(1-\varepsilon) n} \leq 4 C / \sqrt{n}",
    errata=("E13",),
)
def corollary(trial: Trial) -> Finding:
    needed, printed = (
        result().statement.terms["inlier complexity"]
        for result in (bounds.proposition_3_2, bounds.corollary_3_1)
    )
    ratio = sympy.powsimp(needed / printed)
    return (
        check_inequality(ratio, 1, DOMAIN)
        .as_step()
        .noting(f"The ratio of the two terms is {ratio}.")
    )


@claim(
    "theorem-3.1-radius",
    "The composed network d∘g has the same radius r as d and g.",
    where="Proof of Theorem 3.1, latent term",
    formula=r"\sqrt{r_d^2 + r_g^2} \leq r",
    errata=("E14",),
)
def radius(trial: Trial) -> Finding:
    critic, generator = sympy.symbols("r_d r_g", nonnegative=True)
    return check_inequality(
        sympy.sqrt(critic**2 + generator**2), 1, {critic: (0, 1), generator: (0, 1)}
    ).as_step()


@claim(
    "theorem-3.1-orders",
    "The O(·) terms (3.3) and (3.4) sum up the proof's last line.",
    where="Theorem 3.1",
    reading="The hidden constants do not depend on r, M or m, which the terms display.",
    errata=("E23",),
)
def orders(trial: Trial) -> Finding:
    depth, terms = L_D + L_G, bounds.theorem_3_1().statement.terms
    shown = {
        "median of means": (sympy.sqrt(K * L_D / n) * M**L_D / (1 - 1 / (2 * eta)), r),
        "latent complexity": (r * sympy.sqrt(depth / m) * M**depth, M),
    }
    parts = {}
    for name, (order, lost) in shown.items():
        term = next(
            x for x in (*terms[name].args, terms[name]) if x.has(r) and x.has(M) and x.has(n, m)
        )
        power = sympy.simplify(lost * sympy.diff(sympy.log(term / order), lost))
        parts[name] = check_witness(
            f"The power of {lost} in the term over its order", float(power), 0
        )
    largest = [
        integrate.quad(lambda u, k=k: 1 - (1 - 2 * stats.norm.sf(u)) ** k, 0, 10)[0]
        for k in (100, 10**6)
    ]
    parts["Gaussian latents"] = check_witness(
        "E max|z| at m = 1e6", largest[1], largest[0], "its value at m = 100,"
    )
    return all_of({name: part.as_step() for name, part in parts.items()})


@claim(
    "theorem-3.1-critic-size",
    "A critic of width N and depth L, with the Lipschitz constant J, holds Lemma 6.2's network.",
    where="Theorem 3.1 against Lemma 6.2",
    errata=("E6",),
)
def critic_size(trial: Trial) -> Finding:
    smallest = bounds.lemma_6_2(Setting(N_D=6, L_D=2, b=1, p=1)).details
    deeper = Setting(**HUGE | {"N_D": 6, "L_D": 4}, p=1)
    lemma, quoted = (
        result(deeper).details["lipschitz"] for result in (bounds.lemma_6_2, bounds.theorem_3_1)
    )
    parts = {
        "width": check_witness("At N = 6, L = 2 and p = 1 the lemma's width", smallest["width"], 6),
        "depth": check_witness("Its depth", smallest["depth"], 2),
        "J": check_witness("At L = 4 the lemma's J over the theorem's", lemma / quoted, 1),
    }
    return all_of({name: part.as_step() for name, part in parts.items()})


@claim(
    "remark-2-proof",
    "With r, M and the depth fixed, the bound has the order n^(-b/p) ∨ n^(-1/2).",
    where="Remark 2",
    reading="The critics must then approximate the Hölder class ever better, within fixed norms.",
    formula=r"k^{-b}/2 - A \leq \mathcal{R}_{k^p} \leq 2 r \sqrt{L} M^L \sqrt{p} / k^{p/2}",
    errata=("E3",),
)
def remark_2(trial: Trial) -> Finding:
    sizes, p = [10**12, 10**16, 10**20, 10**24], 4

    def needed(size: int) -> float:
        error = bounds.theorem_3_1(Setting(**HUGE | {"n": size}, p=p)).details[
            "approximation_error"
        ]
        side = math.floor(1 / (4 * error))
        unit = bounds.lemma_3_2(Setting(n=side**p, p=p, r=1, M=1, L_D=1, a=1)).value
        return float((1 / (2 * side) - error) / unit)

    norms = [needed(size) for size in sizes]
    finding = check_witness(
        "H¹ takes every pattern of signs on a grid. At p = 4, the r√L·M^L that critics need to "
        "follow it at n = 1e24",
        norms[-1],
        norms[0],
        "that at n = 1e12,",
    )
    return finding.as_step().showing(
        Plot("n", "least r√L·M^L", {"needed": (np.array(sizes, float), norms)})
    )


@claim(
    "proposition-3.2-generator",
    "Some generator comes as near as one likes to the inliers' empirical law.",
    where="Proposition 3.2, step 3, as Theorem 3.1 uses it",
    reading="The generator obeys A.3, which the theorem's latent term needs; here it is "
    "4-Lipschitz.",
    errata=("E2",),
)
def generator_step(trial: Trial) -> Finding:
    cells, lipschitz = 200, 4
    # By symmetry and sorting the best map rises, and is charged |g(z) - 1{z > 1/2}|.
    signs = np.where(np.arange(cells) < cells // 2, 1.0, -1.0)
    slopes = np.diff(np.eye(cells), axis=0)
    best = optimize.linprog(
        signs / cells, slopes, np.full(cells - 1, lipschitz / cells), bounds=(0, 1)
    )
    free = sim.proof_generator([0.0, 1.0], error=1e-6)
    return (
        check_witness(
            "By linear programming, the least W1 to the two points 0 and 1",
            0.5 + (best.fun or 0),
            0,
        )
        .as_step()
        .noting(
            f"With free weights the step holds: the explicit generator is within {free.error:.2g}, "
            f"and its Lipschitz constant is {free.lipschitz:.3g}."
        )
    )
