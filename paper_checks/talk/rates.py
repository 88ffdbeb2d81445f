"""The talk's rates, along a path on which the dimension grows and the share of outliers shrinks.

From (p, ε) = (3, 0.2) to (12, 0.05), with n = 2p/ε², both parts of p/n + ε² fall sixteenfold. The
error over a true rate stays level; over a rate that lacks a factor p it has the slope 1.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import sympy

import bounds
import simulations as sim
from paper_checks.cases import check_cases
from paper_checks.finding import Claim, Finding, Trial, all_of, claim
from paper_checks.inequalities import check_inequality
from paper_checks.slopes import check_rate

_PATH = (3, 0.2), (12, 0.05)
_CLUSTERS = sim.GaussianCluster(2.5), sim.GaussianCluster(20)
_READING = (
    "The squared error over the rate must not grow with p, from (p, ε) = (3, 0.2) to (12, 0.05) "
    "with n = 2p/ε², for the worse of a near and a far cluster. That tells a lost factor p, and "
    "not log p, nor which of the two parts is the larger. The theorem is for all outliers and an "
    "exact optimiser, and two laws cannot show that."
)


def _follows(rate: str, estimator: Callable[[], Any], metric: Any, trial: Trial) -> Finding:
    tables, is_regression = [], isinstance(metric, sim.RegressionError)
    for p, share in _PATH:
        n = round(2 * p / share**2)
        study = sim.Study(
            targets=sim.LinearModel(p // 3, 3, -0.5) if is_regression else sim.Gaussian(p),
            methods={"estimator": estimator()},
            contamination=[sim.Outliers(cluster, fraction=share) for cluster in _CLUSTERS],
            metrics={"error": metric},
            n=n,
            b=(),
            # The small sample is the noisier, and the cheaper.
            seeds=trial.seeds(16 if p == 3 else 4),
            stack_width=16 if p == 3 else 4,
        )
        result = sim.run_study(study)
        runs = result.runs[
            result.runs["contamination"] == sim.worst_case(result)["contamination"][0]
        ]
        setting = bounds.Setting(
            n=n, p=p // 3 if is_regression else p, eps=share, responses=3, noise_variance=1, kappa=1
        )
        tables.append(
            runs[["status"]].assign(
                n=p, error=runs["error"] / bounds.talk_rate(rate, setting).value
            )
        )
    table = pd.concat(tables)
    ratios = table.groupby("n")["error"].mean()
    # Some growth in the constant of an estimate that comes from a search may be the search's.
    slack = 0.55 if hasattr(estimator(), "max_steps") else 0.2
    finding = check_rate(table, 0, at_most=True, slack=slack, resolution=0.6, x_label="p")
    return finding.noting(
        f"The constant is {ratios.iloc[0]:.3g} and then {ratios.iloc[1]:.3g}.",
        constants=ratios.tolist(),
    )


def _rate_claim(
    rate: str, says: str, where: str, estimator: Callable[[], Any], metric: Any
) -> Claim:
    formula = bounds.talk_rate(rate).latex().replace(r"\max", r"\mathrm{max}")
    return Claim(
        f"talk-{rate}", says, partial(_follows, rate, estimator, metric), where, _READING, formula
    )


_located = partial(sim.JSGAN, scatter="identity")
_centred = partial(sim.JSGAN, assume_centered=True)
_LOCATION, _SCATTER = sim.LocationError(), sim.ScatterError()
RATES = [
    _rate_claim(
        "coordinatewise-median",
        "The coordinatewise median has the rate p/n + pε².",
        "Talk, “An Example”",
        sim.CoordinatewiseMedian,
        _LOCATION,
    ),
    _rate_claim(
        "tukey-median",
        "Tukey's median has the rate p/n + ε².",
        "Talk, “An Example”",
        sim.TukeyMedian,
        _LOCATION,
    ),
    _rate_claim(
        "regression-depth",
        "Deepest multi-task regression has the rate pm/n ∨ ε².",
        "Talk, Theorem [G17]; here m = 3, and p stands for pm",
        partial(sim.DeepestRegression, fit_intercept=False),
        sim.RegressionError(),
    ),
    _rate_claim(
        "covariance",
        "The matrix-depth covariance has the rate p/n ∨ ε².",
        "Talk, Theorem [CGR15]",
        partial(sim.MatrixDepthCovariance, assume_centered=True),
        _SCATTER,
    ),
    _rate_claim(
        "tv-gan",
        "TV-GAN with a logistic discriminator has the rate p/n ∨ ε².",
        "Talk, Theorem [GLYZ18] on TV-GAN",
        partial(sim.TVGAN, scatter="identity", discriminator="linear"),
        _LOCATION,
    ),
    _rate_claim(
        "js-gan",
        "JS-GAN with a sigmoid layer has the rate p/n + ε².",
        "Talk, Theorem [GLYZ18] on JS-GAN",
        partial(_located, discriminator="sigmoid"),
        _LOCATION,
    ),
    _rate_claim(
        "js-gan-relu",
        "JS-GAN with a ReLU layer under a sigmoid one has the rate p log p/n + ε².",
        "Talk, Theorem [GLYZ18] on JS-GAN",
        partial(
            _located, discriminator="relu-sigmoid", input_bound=1, hidden_bound=4, output_bound=5
        ),
        _LOCATION,
    ),
    _rate_claim(
        "js-gan-covariance",
        "For a covariance, a sigmoid layer with intercepts gives the rate p/n + ε².",
        "Talk, Theorem [GYZ19]",
        partial(_centred, discriminator="sigmoid", input_bound=2, output_bound=5),
        _SCATTER,
    ),
    _rate_claim(
        "js-gan-covariance-relu",
        "For a covariance, a ReLU layer under a sigmoid one gives the rate p log p/n + ε².",
        "Talk, Theorem [GYZ19]",
        partial(_centred, discriminator="relu-sigmoid", intercepts=False, input_bound=1),
        _SCATTER,
    ),
]


@claim(
    "talk-control",
    "A control, which the talk denies: the coordinatewise median has the rate p/n + ε².",
    is_ours=True,
    where="Talk, “An Example”",
    reading="The same test as for the rates. It should refute this, which shows its power.",
)
def control(trial: Trial) -> Finding:
    return _follows("tukey-median", sim.CoordinatewiseMedian, _LOCATION, trial)


@claim(
    "talk-minimax",
    "No estimator's squared error is of smaller order than ε².",
    where="Talk, “An Example” and “Summary”",
    reading="Two Gaussians within ε/(1 - ε) in total variation give one contaminated law. Means "
    "2.5ε apart are that close, so no estimator is within 1.25ε of both.",
    formula=r"\mathrm{erf}\left(\frac{2.5\, \varepsilon}{2\sqrt{2}}\right) "
    r"\leq \frac{\varepsilon}{1 - \varepsilon}",
)
def minimax(trial: Trial) -> Finding:
    share = sympy.Symbol("eps", positive=True)
    return check_inequality(
        sympy.erf(2.5 * share / sympy.sqrt(8)), share / (1 - share), {share: (0, 0.5)}
    )


@claim(
    "talk-breakdown",
    "Tukey's median breaks down at a share of 1/3, and the coordinatewise median at 1/2.",
    where="Talk, “An Example”",
    reading="A symmetric sample of 600 in the plane, with a point mass at 1e6 that is 0.02 less or "
    "more than that share.",
)
def breakdown(trial: Trial) -> Finding:
    def distance(estimator: Any, share: float) -> float:
        half = trial.rng.standard_normal((round(300 * (1 - share)), 2))
        points = np.vstack([half, -half, np.full((600 - 2 * len(half), 2), 1e6)])
        return float(np.linalg.norm(estimator.fit(points).location_))

    parts = {}
    for estimator, share in (sim.TukeyMedian(), 1 / 3), (sim.CoordinatewiseMedian(), 1 / 2):
        name = type(estimator).__name__
        parts[f"{name}, below"] = check_cases("The error", distance(estimator, share - 0.02), 10)
        parts[f"{name}, above"] = check_cases(
            "1e5, against the error", 1e5, distance(estimator, share + 0.02)
        )
    return all_of(parts)
