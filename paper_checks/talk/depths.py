"""The talk's propositions on depth, and depth as the limit of TV-learning."""

import itertools

import numpy as np
import pandas as pd
import sympy
from scipy import stats

import simulations as sim
from paper_checks.cases import check_agreement, check_cases
from paper_checks.finding import Finding, Plot, Trial, claim
from paper_checks.inequalities import check_identity
from paper_checks.slopes import check_rate


@claim(
    "talk-depth-deviation",
    "The empirical depth is uniformly within C√(pm/n) of the population's.",
    where="Talk, first proposition on multi-task depth",
    reading="C is not given, so this checks the order in n. It takes X = 1 and m = 2, where a "
    "Gaussian's depth is Φ(-‖b‖), and the supremum over a grid of 400 points.",
    formula=r"\sup_B |D(B, P_n) - D(B, P)| \leq C \sqrt{pm/n} + \sqrt{\log(1/\delta)/(2n)}",
)
def deviation(trial: Trial) -> Finding:
    grid = np.array(list(itertools.product(np.linspace(-2, 2, 20), repeat=2)))
    truth = stats.norm.sf(np.linalg.norm(grid, axis=1))
    runs = pd.DataFrame(
        (n, np.abs(sim.halfspace_depth(grid, trial.rng.standard_normal((n, 2))) - truth).max())
        for n in (64, 512, 4096)
        for _ in range(trial.count(30))
    ).set_axis(["n", "error"], axis=1)
    constant = float((runs["error"] * np.sqrt(runs["n"] / 2)).max())
    return check_rate(runs, -0.5).noting(
        f"C = {constant:.2f} covers every run with no second term.", C=constant
    )


@claim(
    "talk-depth-contamination",
    "Contamination by a share ε moves every depth by ε at most.",
    where="Talk, second proposition on multi-task depth",
    reading="Exact regression depths of random lines, before and after adding a point mass to 45 "
    "points.",
    formula=r"\sup_{B, Q} |D(B, (1 - \varepsilon) P + \varepsilon Q) - D(B, P)| \leq \varepsilon",
)
def contamination(trial: Trial) -> Finding:
    rng, moves, shares = trial.rng, [], []
    for _ in range(trial.count(500)):
        rows, (slope, intercept), count = (
            rng.standard_normal((45, 2)),
            rng.normal(0, 2, 2),
            rng.integers(1, 40),
        )
        place = rng.normal(0, 10)
        added = np.full((count, 2), [place, slope * place + intercept + rng.choice([-9, 0, 9])])
        before, after = (
            float(sim.regression_depth([slope], x[:, 0], x[:, 1], intercept))
            for x in (rows, np.vstack([rows, added]))
        )
        moves.append(abs(after - before))
        shares.append(count / (45 + count))
    return check_cases("The change, against ε", moves, shares)


@claim(
    "talk-depth-special-case",
    "With X = 1, the multi-task regression depth is Tukey's depth.",
    where="Talk, “Multi-task Regression Depth”",
)
def special_case(trial: Trial) -> Finding:
    rows, points = (
        trial.rng.standard_normal((60, 3)),
        trial.rng.normal(0, 0.5, (trial.count(50), 3)),
    )
    depths = [float(sim.regression_depth(point[:, None], np.ones(60), rows)) for point in points]
    return check_agreement("The two exact depths", depths, sim.halfspace_depth(points, rows), 0)


@claim(
    "talk-tv-learning",
    "As the neighbourhood shrinks, TV-learning of a Gaussian's mean becomes Tukey's depth.",
    where="Talk, “TV-Learning”",
    reading="In the plane, from the likelihood ratios of 2000 neighbours at distance r, the "
    "objective must tend to 1/2 less the exact depth.",
)
def tv_learning(trial: Trial) -> Finding:
    rows, points = trial.rng.standard_normal((200, 2)), trial.rng.normal(0, 0.7, (20, 2))
    angles = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    circle, radii = np.column_stack([np.cos(angles), np.sin(angles)]), np.geomspace(3, 1e-4, 8)

    def objective(point: np.ndarray, radius: float) -> float:
        squares = ((rows - point - radius * circle[:, None]) ** 2).sum(axis=2)
        favoured = squares <= ((rows - point) ** 2).sum(axis=1)
        return float(favoured.mean(axis=1).max() - stats.norm.sf(radius / 2))

    values = np.array([[objective(point, radius) for point in points] for radius in radii])
    limit = 0.5 - sim.halfspace_depth(points, rows)
    gaps = np.abs(values - limit).mean(axis=1)
    # The grid of neighbours can miss a row or two.
    finding = check_agreement(
        "At r = 1e-4, the objective against its limit", values[-1], limit, 2.5 / len(rows)
    )
    return finding.showing(
        Plot("r", "mean distance from 1/2 - depth", {"TV-learning": (radii, gaps)}, log_y=False)
    )


@claim(
    "talk-tv-learning-matrix",
    "For a covariance, the same limit compares (u·x)² with uᵀΣu, as the matrix depth does.",
    where="Talk, “TV-Learning”",
    reading="At Σ = I, with the neighbour I + r·uuᵀ. The likelihood ratio depends on u·x alone.",
)
def tv_learning_matrix(trial: Trial) -> Finding:
    square, radius = sympy.symbols("s r", positive=True)
    log_ratio = square / 2 - square / (2 * (1 + radius)) - sympy.log(1 + radius) / 2
    (boundary,) = sympy.solve(log_ratio, square)
    limit = check_identity(sympy.limit(boundary, radius, 0), 1)
    return limit.noting(
        f"The ratio is 1 where (u·x)² = {boundary}, which was set against 1 as r → 0."
    )
