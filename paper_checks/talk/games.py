"""The talk's f-divergences, and what each class of discriminators can see."""

import math

import numpy as np
import sympy
from scipy import optimize, signal, special

import simulations as sim
from paper_checks.cases import check_agreement, check_cases
from paper_checks.finding import Finding, Plot, Trial, all_of, claim
from paper_checks.inequalities import check_identity, check_inequality

_x, _t = sympy.Symbol("x", positive=True), sympy.Symbol("t", real=True)
_log, _exp, _sqrt = sympy.log, sympy.exp, sympy.sqrt
# Each f of the talk, its conjugate, and a range of t on which that is finite.
_TABLE = {
    "Jensen-Shannon": (_x * _log(_x) - (_x + 1) * _log(_x + 1), -_log(1 - _exp(_t)), (-20, -1e-6)),
    "Kullback-Leibler": (_x * _log(_x), _exp(_t - 1), (-20, 20)),
    "Hellinger": (2 - 2 * _sqrt(_x), -1 / _t - 2, (-1e6, -1e-6)),
}
_RATIOS = {_x: (1e-6, 1e6)}


@claim(
    "talk-variational-form",
    "Each f is the supremum over t of tx - f*(t), which is reached at t = f'(x).",
    where="Talk, “f-Learning”",
    reading="For the four f of the table. The total variation's (x - 1)₊ has f*(t) = t on [0, 1].",
    formula=r"D_f(P \| Q) = \sup_T \mathbb{E}_P T - \mathbb{E}_Q f^*(T)",
)
def variational_form(trial: Trial) -> Finding:
    parts = {}
    for name, (f, conjugate, span) in _TABLE.items():
        at_slope = sympy.simplify((_t * _x - conjugate).subs(_t, f.diff(_x)))
        parts[f"{name}, no t gives more"] = check_inequality(
            _t * _x - conjugate, f, _RATIOS | {_t: span}
        )
        parts[f"{name}, f' gives f"] = check_identity(at_slope, f, _RATIOS)
    parts["Total variation"] = check_inequality(
        _t * (_x - 1), sympy.Max(_x - 1, 0), _RATIOS | {_t: (0, 1)}
    )
    return all_of(parts)


@claim(
    "talk-divergence-table",
    "The table's four f give the GAN's objective, maximum likelihood, Hellinger's distance and TV.",
    where="Talk, “f-Learning”",
    reading="q·f(p/q) against each textbook form. The first is twice the Jensen-Shannon "
    "divergence, "
    "less log 4. Hellinger's and the total variation's differ by multiples of p - q, which "
    "integrate to 0.",
)
def table(trial: Trial) -> Finding:
    p, q = sympy.symbols("p q", positive=True)
    forms = {
        "Jensen-Shannon": p * _log(p / (p + q)) + q * _log(q / (p + q)),
        "Kullback-Leibler": p * _log(p) - p * _log(q),
        "Hellinger": (_sqrt(p) - _sqrt(q)) ** 2 - (p - q),
    }
    domain = {p: (0, math.inf), q: (0, math.inf)}
    parts = {
        name: check_identity(q * _TABLE[name][0].subs(_x, p / q), form, domain)
        for name, form in forms.items()
    }
    parts["Total variation"] = check_identity(
        sympy.Max(_x - 1, 0), abs(_x - 1) / 2 + (_x - 1) / 2, _RATIOS
    )
    return all_of(parts)


@claim(
    "talk-moment-matching",
    "A logistic discriminator on features g scores zero exactly when the two means of g agree.",
    where="Talk, the proposition on JS-GAN",
    reading="Random laws on eight points with three features. With |g| ≤ 1 the curvature is at "
    "most 3/2, so a gap Δ between the means must score at least ‖Δ‖²/12.",
    formula=r"\mathrm{JS}_g(P, Q) = 0 \Leftrightarrow P g = Q g",
)
def moment_matching(trial: Trial) -> Finding:
    def score(features: np.ndarray, first: np.ndarray, second: np.ndarray) -> float:
        def loss(w: np.ndarray) -> float:
            return float(
                -first @ special.log_expit(features @ w) - second @ special.log_expit(-features @ w)
            )

        return float(
            math.log(4) - optimize.minimize(loss, trial.rng.standard_normal(3), tol=1e-9).fun
        )

    matched, apart, floors = [], [], []
    for _ in range(trial.count(40)):
        features, (first, second) = (
            trial.rng.uniform(-1, 1, (8, 3)),
            trial.rng.dirichlet(np.full(8, 3), 2),
        )
        unseen = np.linalg.svd(np.column_stack([features, np.ones(8)]).T)[2][-1]
        matched.append(score(features, first, first + unseen * first.min()))
        apart.append(score(features, first, second))
        floors.append((((first - second) @ features) ** 2).sum() / 12)
    return all_of(
        {
            "Different laws with equal means": check_agreement(
                "The score against 0", matched, 0, 1e-8
            ),
            "Different means": check_cases("‖Δ‖²/12, against the score", floors, apart),
        }
    )


@claim(
    "talk-hidden-layer",
    "Without a hidden layer JS-GAN lands on the contaminated mean; with one it finds the inliers'.",
    where="Talk, the numerical experiment on JS-GAN",
    reading="p = 5, n = 5000, and 20% of outliers at distance 9. Each fit starts half-way between.",
)
def hidden_layer(trial: Trial) -> Finding:
    rows = trial.rng.standard_normal((5000, 5))
    rows[:1000] += 4
    parts = {}
    for name, expected in ("linear", rows), ("sigmoid", rows[1000:]), ("ramp", rows[1000:]):
        gan = sim.JSGAN(
            scatter="identity", discriminator=name, location_init=0.4, random_state=trial.rng
        )
        which = "contaminated" if name == "linear" else "inliers'"
        parts[name] = check_agreement(
            f"The fit against the {which} mean",
            gan.fit(rows).location_,
            expected.mean(axis=0),
            0.08,
        )
    return all_of(parts)


@claim(
    "talk-unknown-covariance",
    "The same discriminator serves when both the mean and the covariance are unknown.",
    where="Talk, “JS-GAN”, unknown covariance",
    reading="A sigmoid layer, p = 3, n = 5000, and 20% of outliers at distance 14, from a wrong "
    "start.",
)
def unknown_covariance(trial: Trial) -> Finding:
    rows = sim.Gaussian(3, 1, np.eye(3) / 2 + 0.5).sample(5000, trial.rng)
    rows[:1000] += 8
    gan = sim.JSGAN(
        discriminator="sigmoid", location_init=0, covariance_init=3, random_state=trial.rng
    ).fit(rows)
    found, inliers = np.vstack([gan.location_, gan.covariance_]), rows[1000:]
    return check_agreement(
        "The fit against the inliers' moments",
        found,
        np.vstack([inliers.mean(axis=0), np.cov(inliers.T)]),
        0.1,
    )


@claim(
    "talk-inconsistent-class",
    "A sigmoid unit without an intercept has one mean under every covariance, so it sees none.",
    where="Talk, the discriminators for a covariance",
    reading="The slide's picture is missing from our copy; this class fits its caption. Since "
    "s(x) + s(-x) = 1, every centred Gaussian gives each unit the mean 1/2, so all score zero.",
)
def inconsistent(trial: Trial) -> Finding:
    return check_identity(1 / (1 + _exp(-_t)) + 1 / (1 + _exp(_t)), 1, {_t: (-math.inf, math.inf)})


@claim(
    "talk-fragile-class",
    "A ReLU layer without intercepts is right on clean data, and not robust.",
    where="Talk, the discriminators for a covariance",
    reading="This class fits the caption. It matches E|u·x|, so 10% from N(0, s²) must take the "
    "standard deviation to 0.9 + 0.1s, without limit. Trained on the line.",
)
def fragile(trial: Trial) -> Finding:
    spreads, found = np.array([1, 5, 15]), []
    for spread in spreads:
        rows = (
            special.ndtri((np.arange(9000) + 0.5) / 9000),
            spread * special.ndtri((np.arange(1000) + 0.5) / 1000),
        )
        gan = sim.JSGAN(
            discriminator="relu",
            intercepts=False,
            input_bound=1,
            assume_centered=True,
            learning_rate=0.05,
            random_state=trial.rng,
        )
        found.append(gan.fit(np.concatenate(rows)).covariance_.item() ** 0.5)
    expected = 0.9 + 0.1 * spreads
    curves = {"trained": (spreads, found), "0.9 + 0.1 s": (spreads, expected)}
    finding = check_agreement("The fit over that value, against 1", found / expected, 1, 0.08)
    return finding.showing(
        Plot("spread s of the outliers", "standard deviation", curves, False, False)
    )


@claim(
    "talk-tv-gan-is-hard",
    "TV-GAN is very hard to optimise.",
    where="Talk, “TV-GAN”",
    reading="With infinite data, 20% of outliers at distance 10 and the generator 1 from the "
    "truth, the discriminator has a lesser hill, on which the generator gets no gradient.",
)
def hard(trial: Trial) -> Finding:
    landscape = sim.tv_landscape(10)
    place = int(np.abs(landscape.locations - 1).argmin())
    profile = landscape.values[place]
    peaks = signal.find_peaks(np.pad(profile, 1), prominence=0.02)[0] - 1
    lesser = peaks[profile[peaks].argmin()]
    pull = abs(np.gradient(landscape.values[:, lesser], landscape.locations)[place])
    parts = {
        "Hills": check_agreement(f"There are {len(peaks)}, against 2", len(peaks), 2, 0),
        "Height": check_cases(
            "The lesser hill, against 0.9 of the greater", profile[lesser], 0.9 * profile.max()
        ),
        "Gradient": check_agreement("On it, the generator's gradient against 0", pull, 0, 1e-3),
    }
    return all_of(parts).showing(
        Plot(
            "discriminator's slope w",
            "objective",
            {"η = 1": (landscape.slopes, profile)},
            False,
            False,
        )
    )
