"""The rate and the robustness, on trained generators."""

from typing import Any

import numpy as np
import pandas as pd

import bounds
import simulations as sim
from paper_checks.cases import check_agreement, check_witness
from paper_checks.finding import Finding, Trial, Verdict, all_of, claim
from paper_checks.slopes import check_rate
from simulations.intervals import mean_interval

_FAR = sim.Outliers(sim.FarCluster(1000), count=5)
_VARIANT = (
    "Measured with this project's ridge critic and reshuffled blocks, which the theorem does not "
    "cover, on a target of smoothness 1.5. No row is screened."
)


def _unscreened(blocks: int, **options: Any) -> sim.MoMGAN:
    return sim.MoMGAN(blocks, screen=False, **options)


def _study(trial: Trial, seeds: int, p: int = 1, **parts: Any) -> sim.StudyResult:
    study = sim.Study(
        targets=sim.HolderTarget(p, 1.5), seeds=trial.seeds(seeds), stack_width=8, **parts
    )
    return sim.run_study(study)


def _rate(trial: Trial, p: int, seeds: int) -> Finding:
    sizes = [64, 1024, 16384] if trial.thorough else [64, 16384]
    result = _study(
        trial, seeds, p, methods={"MoM-GAN": _unscreened(21)}, contamination=_FAR, n=sizes
    )
    return check_rate(
        result,
        float(bounds.rate_exponent(1, p)),
        at_most=True,
        slack=0.05 * p,
        resolution=0.05 + 0.05 * p,
    )


@claim(
    "remark-2",
    "With a fixed number of outliers, the W1 error falls at least as fast as n^(-1/2) for p = 1.",
    where="Remark 2",
    reading=f"Five far outliers, and K = 21. {_VARIANT}",
    formula=r"n^{-b/p} \vee n^{-1/2}",
)
def rate_on_the_line(trial: Trial) -> Finding:
    return _rate(trial, 1, 24)


@claim(
    "remark-2-plane",
    "For p = 2 the W1 error falls as n^(-1/2), up to the clean sample's own logarithm.",
    where="Remark 2",
    reading=f"Five far outliers, and K = 21. {_VARIANT}",
)
def rate_in_the_plane(trial: Trial) -> Finding:
    return _rate(trial, 2, 16)


@claim(
    "remark-2-dimension",
    "For p > 2b the sample's own error has the rate n^(-b/p).",
    is_ours=True,
    where="Remark 2",
    reading="The clean sample's W1 error at p = 3. A generator's takes too long to resolve here; "
    "`momgan rates --p 3` measures it.",
)
def rate_in_space(trial: Trial) -> Finding:
    result = _study(trial, 8, 3, methods={"sample": sim.CleanSample()}, n=[32, 1024])
    return check_rate(result, float(bounds.rate_exponent(1, 3)))


@claim(
    "rate-with-fixed-share",
    "The error falls as n^(-1/2) even when a fixed share of the data are outliers.",
    is_ours=True,
    where="Remarks 1 and 2",
    reading="4% of the points lie at a corner of the cube, and K = n/8 + 1, about three times "
    f"their number, as Remark 1 allows. {_VARIANT}",
    errata=("E16",),
)
def fixed_share(trial: Trial) -> Finding:
    corner = sim.Outliers(sim.Corner(), fraction=0.04)
    runs = [
        _study(
            trial, 8, methods={"MoM-GAN": _unscreened(n // 8 + 1)}, contamination=corner, n=n
        ).runs
        for n in (1024, 16384)
    ]
    return check_rate(pd.concat(runs), -0.5, at_most=True)


def _halves_the_error(trial: Trial, outliers: int, **options: Any) -> Finding:
    far = sim.Outliers(sim.FarCluster(1000), count=outliers)
    methods = {
        "MoM-GAN": _unscreened(4 * outliers + 1, **options),
        "WGAN": _unscreened(1, **options),
    }
    runs = _study(trial, 8, methods=methods, contamination=far, n=4096).runs
    errors = runs.pivot(index="seed", columns="method", values="error")
    logs = np.log(errors["MoM-GAN"] / errors["WGAN"]).to_numpy()
    low, high = np.exp(mean_interval(logs, 0.99))
    verdict: Verdict = "supported" if high <= 0.5 else "refuted" if low > 0.5 else "inconclusive"
    return Finding(
        verdict,
        f"Over {len(logs)} paired seeds, MoM-GAN's W1 error is {np.exp(logs.mean()):.3g} times the "
        f"WGAN's, with the 99% interval [{low:.3g}, {high:.3g}]. The claim is at most 0.5.",
        {"ratio": np.exp(logs.mean()), "interval": [low, high]},
    )


@claim(
    "median-helps",
    "The median of means makes a GAN robust: it at least halves the error under far outliers.",
    where="Sections 1 and 4",
    reading=f"An unbounded critic, a free generator, and five outliers among 4096. {_VARIANT}",
)
def helps(trial: Trial) -> Finding:
    return _halves_the_error(trial, 5)


@claim(
    "median-helps-bounded",
    "With a bounded critic and a generator in the cube, the median still halves the error.",
    is_ours=True,
    where="Theorem 3.1, as the case for the method",
    reading=f"The theorem assumes both. 64 far outliers among 4096, and K = 257. {_VARIANT}",
    errata=("E17",),
)
def helps_when_bounded(trial: Trial) -> Finding:
    return _halves_the_error(trial, 64, bounded=True, support=(0, 1))


@claim(
    "remark-3",
    "The outliers may be arbitrarily large.",
    where="Remark 3",
    reading="Moving five outliers from 1e3 to 1e30 changes the mean error by under 25%. "
    f"{_VARIANT}",
)
def unbounded_outliers(trial: Trial) -> Finding:
    outliers = [sim.Outliers(sim.FarCluster(distance), count=5) for distance in (1e3, 1e30)]
    near, far = _study(
        trial, 8, methods={"MoM-GAN": _unscreened(21)}, contamination=outliers, n=1024
    ).means["mean"]
    return check_agreement(
        f"The errors are {near:.3g} and {far:.3g}. Their ratio against 1", far / near, 1, 0.25
    )


@claim(
    "bounds-at-measured-norms",
    "The theorem's bound says something about a trained network.",
    is_ours=True,
    where="Theorem 3.1",
    reading="An illustration, since norms that are read after training give no guarantee. The "
    "theorem's own estimator, with p = 1, n = 2100, K = 21 and five outliers.",
)
def measured_norms(trial: Trial) -> Finding:
    target, n = sim.HolderTarget(1, 1.5), 2100
    gan = sim.MoMGAN.theorem(21, steps=trial.count(1250), random_state=trial.rng)
    gan.fit(_FAR.contaminate(target.sample(n, trial.rng), trial.rng))
    norms = bounds.measured_parameters(gan.critic_layers_ or [], gan.generator_layers_)
    setting = bounds.Setting(**norms, n=n, p=1, b=1, K=21, n_o=5, C_p=1, z_norm=1, t=3)
    printed, repaired = (bounds.theorem_3_1(setting, form) for form in ("printed", "repaired"))
    error, sharp = sim.W1Error(target)(gan).value, bounds.sharp_bound(setting).value
    finding = check_witness(
        f"At r = {norms['r']:.3g} and M = {norms['M']:.3g} the printed bound",
        printed.value,
        printed.trivial,
        "the trivial",
    )
    return finding.as_usefulness().noting(
        f"The repaired bound is {repaired.value:.3g}, the sharp bound's statistical term "
        f"{sharp:.3g}, and the measured error {error:.3g}.",
        repaired=repaired.value,
        sharp=sharp,
        error=error,
    )


def _algorithm_1(sign: int, weight: float) -> float:
    """Where the generator δ_θ ends, from 0, with data at 1 and a clipped linear critic."""
    slope, location, squares = 0.0, 0.0, np.zeros(2)
    for _ in range(3000):
        for player in 0, 0, 0, 0, 0, 1:
            gradient = slope if player else sign * (weight - location)
            squares[player] += 0.01 * (gradient**2 - squares[player])
            move = 0.005 * gradient / (squares[player] ** 0.5 + 1e-8)
            if player:
                location += move
            else:
                slope = min(max(slope + move, -0.01), 0.01)
    return float(location)


@claim(
    "algorithm-1",
    "Algorithm 1, as printed, solves the minimax problem (4.1).",
    where="Algorithm 1, lines 8 and 9",
    reading="The data are all at 1, the generator is a point, and the critic is linear. It should "
    "end within 0.05 of 1. As printed the critic descends, and the median block has the weight "
    "K/n.",
    errata=("E19",),
)
def algorithm_1(trial: Trial) -> Finding:
    if abs((mended := _algorithm_1(1, 1)) - 1) > 0.05:
        return Finding("inconclusive", f"Even the mended algorithm ends at {mended:.3f}.")
    ends = {
        "The sign": _algorithm_1(-1, 1),
        "The weight, with n = 60000 and w = 64": _algorithm_1(1, 64 / 60_000),
    }
    parts = {
        name: check_witness(f"It ends at {end:.3g}, so its error", abs(end - 1), 0.05)
        for name, end in ends.items()
    }
    return all_of(parts).noting(f"With both mended it ends at {mended:.3f}.")
