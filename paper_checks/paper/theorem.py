"""Theorem 3.1: its counterexamples, and its proof replayed from the lemmas."""

import itertools
import math

import numpy as np
import sympy
from scipy import integrate, optimize, stats

import bounds
import simulations as sim
from bounds import Setting
from bounds.symbols import L_D, L_G, B, K, M, a, eps, eta, m, n, r, t, x_norm, z_norm
from paper_checks.cases import check_cases, check_witness
from paper_checks.finding import Finding, Plot, Trial, all_of, claim
from paper_checks.inequalities import Domain, check_identity, check_inequality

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
_HUGE = {"n": 10**10, "b": 1, "r": 1, "M": 1, "C_p": 1, "K": 200, "eps": 0, "eta": 1, "t": 5}
_HUGE |= {"L_D": 2, "L_G": 2, "N_D": 5 * 10**4, "N_G": 5 * 10**5, "z_norm": 1}
_SCOPE = (
    "The explicit bound in the last line of the proof, with r, M and the depths fixed in advance. "
    "The statement itself says “there exist” and uses O(·), and is not refuted by this."
)


def _against_the_theorem(what: str, error: float, setting: Setting) -> Finding:
    bound = bounds.theorem_3_1(setting)
    if broken := [name for name, status in bound.conditions.items() if status == "broken"]:
        return Finding("inconclusive", f"The witness breaks {', '.join(broken)}.")
    return check_witness(what, error, bound.value).noting(
        f"The bound is claimed with probability {bound.probability:.3f}, at n = 1e10 and K = 200."
    )


@claim(
    "theorem-3.1",
    "The explicit bound in the theorem's proof holds with r, M and the depths fixed in advance.",
    where="Theorem 3.1",
    reading=f"{_SCOPE} The networks may have biases, and the latent is uniform on [0, 1].",
    formula=r"d_{\mathcal{H}}(\mu, \hat{g}_{\#}\nu) \leq 2A + \frac{4C}{\sqrt{n}} + "
    r"\frac{64 C \sqrt{K}}{\gamma \sqrt{n}} \vee V + \sqrt{K/n_I} + \mathrm{latent\ terms}",
    errata=("E2",),
)
def theorem(trial: Trial) -> Finding:
    setting = Setting(**_HUGE, p=2, sigma2=1)
    length = float(setting.given["M"]) ** (int(setting.given["L_G"]) + 1)
    # Within u of a curve lies an area of at most 2u·length + πu².
    error = integrate.quad(lambda u: max(1 - 2 * u * length - np.pi * u**2, 0), 0, 1)[0]
    return _against_the_theorem(
        f"With M = 1 a generator traces a curve of length at most {length:g}, so its least "
        "distance from the uniform law on the square",
        error,
        setting,
    )


@claim(
    "theorem-3.1-no-biases",
    "The proof's explicit bound holds for networks without biases, as (1.2) writes them by a slip.",
    where="(1.2) and Theorem 3.1",
    reading=f"{_SCOPE} This is a slip of notation, mended by adding biases.",
    errata=("E1",),
)
def no_biases(trial: Trial) -> Finding:
    scale, z = sympy.Symbol("c", positive=True), sympy.Symbol("z", real=True)
    scaling = check_identity(
        sympy.Max(scale * z, 0),
        scale * sympy.Max(z, 0),
        {scale: (0, math.inf), z: (-math.inf, math.inf)},
    )
    if not scaling.holds:
        return scaling
    error = sim.holder_distance([0.0], (np.arange(1000) + 0.5) / 1000)
    return _against_the_theorem(
        "A bounded network without biases is zero. The distance from δ₀ to U[0, 1]",
        error,
        Setting(**_HUGE, p=1, sigma2=1),
    )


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
    deeper = Setting(**_HUGE | {"N_D": 6, "L_D": 4}, p=1)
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
    "theorem-3.1-probability",
    "The theorem holds with high probability at the paper's K = 4 and K = 8.",
    where="Theorem 3.1 and Section 4.2",
    reading="The best case: no outliers, and t without limit.",
    formula=r"1 - e^{-K/32} - 2 e^{-K \gamma^2 / (8 \eta)} - e^{-t}",
    errata=("E15",),
)
def probability(trial: Trial) -> Finding:
    blocks = np.arange(1, 301)
    chances = bounds.theorem_3_1(Setting(K=blocks, n=10**6, eta=1, t=700, C_p=1)).probability
    positive, high = (int(blocks[chances > level][0]) for level in (0, 0.95))
    finding = check_witness(
        "At K = 8 the failure probability", 1 - chances[7], 1, "the trivial"
    ).as_usefulness()
    return finding.noting(
        f"The stated probability is positive from K = {positive}, and 95% from K = {high}, "
        "whatever n is.",
        first_positive=positive,
        first_95=high,
    ).showing(Plot("K", "stated probability", {"best case": (blocks, chances)}, False, False))


@claim(
    "remark-1",
    "With K ≥ αn blocks, a share η = 1 - ε/α of them is free of outliers.",
    where="Remark 1",
    formula=r"K - \varepsilon n \geq (1 - \varepsilon/\alpha) K",
)
def remark_1(trial: Trial) -> Finding:
    alpha, spare = sympy.symbols("alpha spare", positive=True)
    blocks = alpha * n + spare
    domain = {alpha: (0, 1), spare: (0, math.inf), eps: (0, 0.5), n: (1, math.inf)}
    return check_inequality((1 - eps / alpha) * blocks, blocks - eps * n, domain)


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
        error = bounds.theorem_3_1(Setting(**_HUGE | {"n": size}, p=p)).details[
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
    "bound-with-fixed-share",
    "The bound tends to zero when a fixed share of the data are outliers.",
    is_ours=True,
    where="Remarks 1 and 2",
    reading="ε = 1%, p = 1, and K = 4εn, since spread-out outliers need K > 2εn. Remark 2 takes K "
    "as fixed, and Section 5 warns against a large one.",
    errata=("E16",),
)
def fixed_share(trial: Trial) -> Finding:
    sizes = 10 ** np.arange(4, 11, 2)
    setting = Setting(
        n=sizes,
        K=sizes // 25,
        eps=0.01,
        p=1,
        b=1,
        r=1,
        M=1,
        L_D=2,
        L_G=2,
        C_p=1,
        z_norm=1,
        sigma2=0.25,
        t=math.log(25),
    )
    results = {form: bounds.theorem_3_1(setting, form) for form in ("printed", "repaired")}
    least = results["printed"].value.min()
    finding = check_witness(
        "From n = 1e4 to 1e10 the least printed bound",
        least,
        results["printed"].trivial[0],
        "the trivial",
    )
    order = results["printed"].value[-1] / results["printed"].value[-2]
    return (
        finding.as_usefulness()
        .noting(
            f"It grows {order:.1f}-fold over the last two decades, and the repaired one stays at "
            f"{results['repaired'].value[-1]:.0f}."
        )
        .showing(
            Plot("n", "bound", {form: (sizes, result.value) for form, result in results.items()})
        )
    )


@claim(
    "lemma-3.1",
    "The error is at most the sum of four terms: approximation, deviation, generator and latents.",
    where="Lemma 3.1",
    reading="Random problems on three points, with finite classes, so that every term is exact.",
    formula=r"d_{\mathcal{H}} \leq 2 \mathcal{E} + \Delta + \inf_g \sup_d (\mathrm{MoM}[d] - "
    r"\mathbb{E}\, d(g(z))) + 2 d(\hat{\nu}_m, \nu)",
)
def decomposition(trial: Trial) -> Finding:
    rng, errors, sums = trial.rng, [], []
    tests = np.array(
        [[0, first, first + second] for first in (-0.5, 0.5) for second in (-0.5, 0.5)]
    )
    maps = np.eye(3)[list(itertools.product(range(3), repeat=4))]
    for _ in range(trial.count(3000)):
        half = tests[:2] + 10 ** rng.uniform(-3, -0.5) * rng.standard_normal((2, 3))
        critics, law, count = (
            np.vstack([half, -half]),
            rng.dirichlet(np.ones(3)),
            rng.integers(1, 7),
        )
        size, latents = 2 ** rng.integers(1, 7), 4 ** rng.integers(1, 8)
        blocks = rng.multinomial(size, law, count) / size
        blocks[: rng.integers(count)] = np.eye(3)[rng.integers(3)]
        medians = np.sort(blocks @ critics.T, axis=0)[(count - 1) // 2]
        generated, sampled = (
            maps.mean(axis=1),
            (rng.multinomial(latents, [0.25] * 4) / latents) @ maps,
        )
        chosen = (medians - sampled @ critics.T).max(axis=1).argmin()
        errors.append((tests @ (law - generated[chosen])).max())
        sums.append(
            2 * np.abs(tests[:, None] - critics).max(axis=2).min(axis=1).max()
            + np.abs(critics @ law - medians).max()
            + (medians - generated @ critics.T).max(axis=1).min()
            + 2 * np.abs((generated - sampled) @ critics.T).max()
        )
    return check_cases("The error, against the sum", errors, sums)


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


@claim(
    "holder-is-w1",
    "The IPM over H¹ is the Wasserstein-1 distance.",
    where="Section 1.3",
    reading="For all laws on the cube, at the paper's p = 784. It does hold for p ≤ 4.",
    errata=("E18",),
)
def holder_is_w1(trial: Trial) -> Finding:
    corners = np.zeros((1, 784)), np.ones((1, 784))
    return check_witness(
        "W1 between opposite corners",
        sim.wasserstein(*corners),
        sim.holder_distance(*corners),
        "their IPM,",
    )
