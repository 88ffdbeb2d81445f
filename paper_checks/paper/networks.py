"""The lemmas on networks: 3.2, 6.1 and 6.2."""

import itertools

import numpy as np
import sympy
import torch
from scipy import special

import bounds
from bounds import Setting
from paper_checks.cases import check_agreement, check_cases, check_witness
from paper_checks.finding import Finding, Plot, Trial, all_of, claim
from paper_checks.paper.ascent import NetworkClass, ascended_complexity
from paper_checks.paper.medians import mean_absolute_sum
from simulations.validation import Array

_LEMMA_3_2 = r"\mathcal{R}_n \leq 2 r \sqrt{L} (aM)^L\, \mathbb{E} \max_i \|x_i\| / \sqrt{n}"


def _printed(**parameters: float) -> float:
    return float(bounds.lemma_3_2(Setting(**{"a": 1, **parameters}, x_norm=1)).value)


@claim(
    "lemma-3.2",
    "The bound on the Rademacher complexity holds for any activation, and depth at most L.",
    where="Lemma 3.2",
    reading="As stated: any a-Lipschitz activations, and depth at most L.",
    formula=_LEMMA_3_2,
    errata=("E5",),
)
def complexity(trial: Trial) -> Finding:
    signs, width, d = mean_absolute_sum(100) / 100, 400, 20
    corner = np.full(d, (2 * d) ** -0.5)
    neighbour = np.append(-corner[0], corner[1:])
    constant = float(np.full(width, width**-0.5) @ special.expit(np.zeros(width)))
    return all_of(
        {
            "Sigmoid": check_witness(
                f"With W₀ = 0 and 400 units, the class has the constants ±{constant:g}, so at n = "
                "100 the complexity",
                constant * signs,
                _printed(n=100, a=0.25, L_D=1, r=1, M=1),
            ),
            "ReLU, M < 1": check_witness(
                "At L = 6 the class has the shallower ±ReLU(x)/4, so on 100 points at 1 the "
                "complexity",
                signs / 4,
                _printed(n=100, L_D=6, r=2**-0.5, M=0.5),
            ),
            "A vector activation, by argument": check_witness(
                "One that looks up a sign pattern on the 2^20 corners of a cube exists. Its "
                "complexity",
                float(np.linalg.norm(corner - neighbour)) / 2,
                _printed(n=2**d, L_D=1, r=(d + 2) ** 0.5, M=1),
            ),
        }
    )


@claim(
    "lemma-3.2-step",
    "A bound on each f(xᵢ) may be put in its place inside the signed sum.",
    where="Proof of Lemma 3.2",
    reading="f(x) = x, and the points 1 and -1.",
    errata=("E4",),
)
def substitution(trial: Trial) -> Finding:
    points, signs = np.array([1, -1]), np.array([1, -1])
    return check_witness(
        "With the signs (1, -1) the sum",
        abs(signs @ points),
        abs(signs @ np.abs(points)),
        "the substituted",
    ).as_step()


def _designs(rng: np.random.Generator) -> dict[str, Array]:
    """Unit points of kinds that favour networks in different ways."""
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    designs = {
        "4 orthogonal points": np.eye(4),
        "±8 orthogonal points": np.vstack([np.eye(8), -np.eye(8)]),
        "32 points of a circle": np.column_stack([np.cos(angles), np.sin(angles)]),
        "36 pairs of indicators": np.array(
            [np.concatenate(pair) for pair in itertools.product(np.eye(6), repeat=2)]
        ),
        "128 points of a sphere": rng.standard_normal((128, 8)),
    }
    return {name: x / np.linalg.norm(x, axis=1, keepdims=True) for name, x in designs.items()}


def _calibration(trial: Trial) -> Finding:
    """On one point the supremum is known: the product of the layers' norms."""
    found = [
        ascended_complexity(NetworkClass(depth, 8, 4), np.ones((1, 1)), 8, trial.rng)[0]
        for depth in (2, 3)
    ]
    finding = check_agreement("On one point, ascent against the exact supremum 1", found, 1, 0.05)
    # A linear function reaches 1/2 on four orthogonal points, and these networks include it.
    reached = ascended_complexity(NetworkClass(2, 12, 4), np.eye(4), 8, trial.rng)[0]
    several = check_cases("On four orthogonal points, 95% of 1/2 against ascent", 0.475, reached)
    finding = finding.noting(several.evidence) if several.holds else several
    return finding if finding.holds else Finding("inconclusive", finding.evidence)


@claim(
    "lemma-3.2-relu",
    "Lemma 3.2 holds for ReLU networks without biases, of depth exactly L.",
    where="Lemma 3.2, in the case that the theorem uses",
    reading="It is known for L = 1 and for r ≤ M√(L + 1). This searches the rest for a "
    "counterexample. Ascent bounds the complexity from below, so it can refute and cannot confirm.",
    formula=_LEMMA_3_2,
)
def relu_search(trial: Trial) -> Finding:
    shapes = [(2, 2.0, 8), (2, 4.0, 12), (3, 3.0, 8)]
    if trial.thorough:
        shapes += [
            (depth, ratio * (depth + 1) ** 0.5, 24)
            for depth in (2, 3, 5)
            for ratio in (1.05, 1.5, 2.5, 4)
        ]
    rows, designs = [], _designs(trial.rng)
    for (depth, radius, width), (name, points) in itertools.product(shapes, designs.items()):
        found, error = ascended_complexity(
            NetworkClass(depth, width, radius), points, 10, trial.rng
        )
        bound = _printed(n=len(points), L_D=depth, r=radius, M=1)
        rows.append(
            (found / bound, found - 4 * error, bound, f"L = {depth}, r = {radius:.3g}, {name}")
        )
    ratio, sure, bound, where = max(rows, key=lambda row: row[1] / row[2])
    search = check_witness(
        f"The closest of {len(rows)} settings is {where}, at {ratio:.2f} of the bound. Less four "
        "standard errors, the complexity found",
        sure,
        bound,
    )
    return all_of(
        {
            "The search": search.noting("", largest_ratio=max(rows)[0]),
            "Its power": _calibration(trial),
        }
    )


@claim(
    "lemma-3.2-repaired",
    "The bound by Golowich, Rakhlin and Shamir's argument holds for ReLU networks with biases.",
    is_ours=True,
    where="This project's repair of Lemma 3.2",
    reading="Against the complexity found by projected ascent, which is a lower estimate.",
)
def repaired(trial: Trial) -> Finding:
    sizes, found, limits = [8, 32, 128], [], []
    for (depth, radius), n in itertools.product([(1, 2.0), (2, 2.0)], sizes):
        points = trial.rng.standard_normal((n, 4))
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        networks = NetworkClass(depth, 8, radius, radius, has_biases=True)
        found.append(ascended_complexity(networks, points, trial.count(16), trial.rng)[0])
        setting = Setting(n=n, L_D=depth, r=radius, M=radius, x_norm=1)
        limits.append(bounds.lemma_3_2(setting, "repaired").value)
    curves = {"found by ascent": (sizes, found[:3]), "repaired bound": (sizes, limits[:3])}
    finding = check_cases("The complexity found", found, limits).showing(
        Plot("n", "complexity, L = 1, r = 2", curves)
    )
    return all_of({"The bound": finding, "The ascent's power": _calibration(trial)})


@claim(
    "lemma-6.1",
    "The Lipschitz bound in the weights holds for any activation, even with σ(0) ≠ 0.",
    where="Lemma 6.1",
    reading="As stated, for any a-Lipschitz activation. It needs σ(0) = 0.",
    errata=("E5",),
)
def sensitivity(trial: Trial) -> Finding:
    allowed = bounds.lemma_6_1(Setting(L_D=1, M=1, a=0.25, x_norm=0)).value
    change = (1 - 0) * special.expit(0)
    return check_witness(
        "At x = 0, moving a sigmoid unit's output weight from 1 to 0 changes the output. The "
        "change",
        change,
        allowed,
    )


@claim(
    "lemma-6.1-relu",
    "Lemma 6.1 holds for ReLU networks, and so does our √(L + 1) in place of 2√L.",
    where="Lemma 6.1",
    reading="Adversarial pairs: layers of norm 1, half of them aligned with the input, each moved "
    "against the output's gradient.",
    formula=r"|f(x; \theta) - f(x; \theta')| \leq 2 \sqrt{L} M^L \|x\|\, \|\theta - \theta'\|_F",
)
def relu_sensitivity(trial: Trial) -> Finding:
    def output(layers: list[torch.Tensor]) -> torch.Tensor:
        hidden = torch.full((1, 4, 1), 0.5, dtype=torch.float64)
        for layer in layers[:-1]:
            hidden = (layer @ hidden).relu()
        return (layers[-1] @ hidden).flatten()

    def within_norm_one(layer: torch.Tensor) -> torch.Tensor:
        return layer / torch.linalg.matrix_norm(layer, 2, keepdim=True).clamp_min(1)  # type: ignore[no-any-return]

    count, slopes, depths = trial.count(2000), [], [1, 2, 4]
    for depth in depths:
        lean = 10 * trial.rng.random((count, 1, 1)) * (np.arange(count) % 2)[:, None, None]
        drawn = [trial.rng.standard_normal((count, rows, 4)) + lean for rows in [4] * depth + [1]]
        first = [within_norm_one(torch.tensor(layer)).requires_grad_() for layer in drawn]
        gradients = torch.autograd.grad(output(first).sum(), first)
        step = torch.tensor(10 ** trial.rng.uniform(-3, 0, (count, 1, 1)))
        second = [within_norm_one(w - step * g) for w, g in zip(first, gradients, strict=True)]
        distance = (
            torch.stack([(w - v).square().sum((1, 2)) for w, v in zip(first, second, strict=True)])
            .sum(0)
            .sqrt()
        )
        slopes.append(
            ((output(first) - output(second)).abs() / distance.clamp_min(1e-6)).detach().numpy()
        )
    setting = Setting(L_D=np.array(depths), M=1, a=1, x_norm=1)
    return all_of(
        {
            form: check_cases(
                "The change per unit of distance",
                np.array(slopes).T,
                bounds.lemma_6_1(setting, form).value,
            )
            for form in ("printed", "repaired")
        }
    )


@claim(
    "lemma-6.2",
    "Networks without biases, as (1.2) writes them by a slip, approximate the Hölder class.",
    where="Lemma 6.2",
    reading="As stated, without biases, for f = 1 on the line. This is a slip of notation.",
    errata=("E1",),
)
def approximation(trial: Trial) -> Finding:
    x, weights = sympy.Symbol("x", real=True), sympy.symbols("w:3", real=True)
    network = weights[2] * sympy.Max(weights[1] * sympy.Max(weights[0] * x, 0), 0)
    at_zero = network.subs(x, 0)
    bound = bounds.lemma_6_2(Setting(N_D=6, L_D=2, p=1, b=1)).value
    return check_witness(
        "Every such network is 0 at 0, so its error there", abs(1 - float(at_zero)), bound
    )


@claim(
    "lemma-6.2-biases",
    "With biases, the stated width reaches the stated error, at p = 1 and b ≤ 1.",
    where="Lemma 6.2, cited from Huang and others (2022)",
    reading="Only p = 1, b ≤ 1, L = 2 and N ≤ 512, where one hidden layer of the stated width "
    "suffices. It interpolates the function that is worst for it. The rest is taken on trust.",
)
def interpolation(trial: Trial) -> Finding:
    errors, limits = [], []
    for size, b in itertools.product((6, 64, 512), (0.5, 1)):
        lemma = bounds.lemma_6_2(Setting(N_D=size, L_D=2, p=1, b=b), "repaired")
        knots = np.linspace(0, 1, int(lemma.details["width"]) + 1)
        x = np.append(trial.rng.random(1000), knots[1] / 2)
        target = np.abs(x - knots[np.rint(x * (len(knots) - 1)).astype(int)]) ** b
        errors.append(np.abs(target - np.interp(x, knots, np.zeros_like(knots))).max())
        limits.append(lemma.value)
    return check_cases("The uniform error", errors, limits)
