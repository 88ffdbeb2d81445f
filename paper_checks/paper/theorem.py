"""Theorem 3.1 and its remarks, as statements: counterexamples, and where they say nothing."""

import itertools
import math

import numpy as np
import sympy
from scipy import integrate

import bounds
import simulations as sim
from bounds import Setting
from bounds.symbols import eps, n
from paper_checks.cases import check_cases, check_witness
from paper_checks.finding import Finding, Plot, Trial, claim
from paper_checks.inequalities import check_identity, check_inequality

HUGE = {"n": 10**10, "b": 1, "r": 1, "M": 1, "C_p": 1, "K": 200, "eps": 0, "eta": 1, "t": 5}
HUGE |= {"L_D": 2, "L_G": 2, "N_D": 5 * 10**4, "N_G": 5 * 10**5, "z_norm": 1}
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
    setting = Setting(**HUGE, p=2, sigma2=1)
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
        Setting(**HUGE, p=1, sigma2=1),
    )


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
