"""`MoMGAN` against a tight cluster of outliers at every distance, beside a trimmed sample.

A width runs from the clean law's 1% point to its 99% point along the diagonal, and the cluster lies
some widths past the 99% point. The screen was tuned on other seeds, and on the last four laws
only. Name any of line, plane, shares, clean and figure to run only those.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats
from scipy.spatial import KDTree
from sklearn.datasets import load_iris

import simulations as sim
from figures.style import curve_styles, lighten

N, SPREAD = 3000, 0.02
SHARES, DISTANCES = (0.005, 0.02, 0.1), (-0.3, 0, 0.25, 0.5, 1, 2, 4, 100)
DOCS = Path(__file__).parent.parent / "docs"
TOLD, GIVEN_K, DEFAULT, ALONE = "Told the count", "Given K", "No arguments", "The median alone"
TRIMMED, SPOILT, CLEAN = "Trimmed sample", "Contaminated sample", "Clean sample"


@dataclass(frozen=True)
class Scaled(sim.Uniform):
    """Independent columns of one law, cut at its 0.01% and 99.99% points and put in the cube."""

    law: object = None

    def transform(self, uniform):
        low, high = self.law.ppf([1e-4, 1 - 1e-4])
        return ((self.law.ppf(uniform) - low) / (high - low)).clip(0, 1)


LAWS = {
    "Two waves": lambda p: sim.HolderTarget(p, 2.5, amplitude=0.9, frequency=2, concentration=0),
    "Logistic": lambda p: Scaled(p, stats.logistic()),
    "Weibull": lambda p: Scaled(p, stats.weibull_min(1.3)),
    "Beta mixture": lambda p: sim.BetaMixture(p, (2, 1, 1), (2, 12, 6), (9, 4, 14)),
    "Hölder": sim.HolderTarget,
    "Gaussian": lambda p: Scaled(p, stats.norm()),
    "Lognormal": lambda p: Scaled(p, stats.lognorm(0.7)),
}
HELD_OUT = list(LAWS)[:3]


class Setting:
    def __init__(self, law, p, share, seeds):
        self.target, self.count, self.seeds = (
            LAWS[law](p),
            int(share * N),
            range(2800, 2800 + seeds),
        )
        points, self.way = self.target.sobol(2**16), np.ones(p) / np.sqrt(p)
        low, high = np.quantile(points @ self.way, [0.01, 0.99])
        middle = np.median(points, axis=0)
        self.width, self.edge = high - low, middle + (high - middle @ self.way) * self.way
        self.clean = [self.target.sample(N, seed) for seed in self.seeds]

    def centre(self, distance):
        return self.edge + distance * self.width * self.way

    def data(self, distance):
        spoilt = [points.copy() for points in self.clean]
        for points, seed in zip(spoilt, self.seeds, strict=True):
            noise = np.random.default_rng([seed, 1]).normal(size=points[: self.count].shape)
            points[: self.count] = self.centre(distance) + SPREAD * self.width * noise
        return spoilt

    def fitted(self, method, data):
        options = {
            TOLD: {"outliers": self.count},
            GIVEN_K: {"blocks": 4 * self.count + 1},
            DEFAULT: {},
            ALONE: {"blocks": 4 * self.count + 1, "screen": False},
        }[method]
        gans = [sim.MoMGAN(**options, random_state=seed) for seed in self.seeds]
        assert all(sim.fit_stack(gans, data))
        return gans


def trimmed(points, count):
    if points.shape[1] == 1:
        return np.sort(points, axis=0)[count:-count]
    isolation = (KDTree(points).query(points, 3 * count)[0] ** 2).mean(axis=1)
    return points[np.argsort(isolation)[:-count]]


def errors(law, p, share):
    setting, rows = Setting(law, p, share, 8 if p == 1 else 4), []
    measure = sim.W1Error(setting.target)
    methods = [TOLD, GIVEN_K] + [DEFAULT] * (share == 0.02) + [ALONE] * (share == 0.02 and p == 1)
    for distance in DISTANCES:
        data = setting.data(distance)
        estimates = {method: setting.fitted(method, data) for method in methods}
        estimates[TRIMMED] = [trimmed(points, setting.count) for points in data]
        if p == 1:
            estimates |= {SPOILT: data, CLEAN: setting.clean}
        for method, fits in estimates.items():
            values = np.array([measure(fit).value for fit in fits]) / setting.width
            place = {"law": law, "p": p, "share": share, "distance": distance, "method": method}
            rows.append(place | {"error": values.mean(), "standard error": stats.sem(values)})
    return rows


def kept_shares(law, p, share):
    """The sample's mass near the cluster, less the clean law's own, over the cluster's share."""
    setting, rows = Setting(law, p, share, 2), []
    for distance in 1, 2, 100:

        def near(points, distance=distance):
            past = (points - setting.centre(distance)) @ setting.way / setting.width
            return (abs(past) < distance / 2).mean()

        usual = near(setting.target.sobol(2**16))
        for method in TOLD, GIVEN_K, ALONE:
            gans = setting.fitted(method, setting.data(distance))
            kept = max(near(gan.sobol(2**16)) - usual for gan in gans) / share
            rows.append({"p": p, "share": share, "method": method, "kept": kept})
    return rows


def table(job, laws, dimensions):
    jobs = [
        joblib.delayed(job)(law, p, s) for p in dimensions for s in SHARES[::-1] for law in laws
    ]
    return pd.DataFrame([row for rows in joblib.Parallel(2)(jobs) for row in rows])


def sweep(p, laws):
    found = table(errors, laws, [p])
    found.to_csv(DOCS / f"outliers-p{p}.csv", index=False, float_format="%.4g")
    by_method = found.groupby(["share", "law", "method"], sort=False)["error"]
    worst = by_method.max(skipna=False).unstack()
    ratios = worst.div(worst[TRIMMED], axis=0).assign(**{TRIMMED: 1000 * worst[TRIMMED]})
    print(f"p = {p}: the worst error over the trimmed sample's, which is in thousandths of a width")
    print(ratios.round(2).to_string(), flush=True)


def shares():
    found = table(kept_shares, ["Logistic", "Weibull"], [10, 2, 1])
    worst = found.groupby(["p", "share", "method"])["kept"].max().unstack()
    print("The most of a cluster's share that a sample keeps\n", worst.round(3), flush=True)


CLEAN_LAWS = {
    "Gaussian": lambda rng, shape: rng.normal(size=shape),
    "Lognormal": lambda rng, shape: rng.lognormal(size=shape),
    "Student": lambda rng, shape: rng.standard_t(3, shape),
    "Two modes": lambda rng, shape: rng.normal(8 * (rng.random((shape[0], 1)) < 0.35), 1, shape),
    "Five clusters": lambda rng, shape: rng.normal(
        np.array([[0, 0], [12, 30], [24, 9], [36, 40], [48, 15]])[
            rng.integers(5, size=shape[0]), : shape[1]
        ]
    ),
}


def clean_error(law, p, **options):
    """The mean W1 to fresh points, or for iris to its other half, and the fits."""
    rngs = [np.random.default_rng(seed) for seed in range(2800, 2808)]
    if law == "Iris":
        pairs = [np.split(rng.permutation(load_iris().data), 2) for rng in rngs]
    else:
        sizes = 2000, 2**18 if p == 1 else 2**12
        pairs = [[CLEAN_LAWS[law](rng, (n, p)) for n in sizes] for rng in rngs]
    gans = [sim.MoMGAN(random_state=seed, **options) for seed in range(len(pairs))]
    assert all(sim.fit_stack(gans, [data for data, _ in pairs]))
    found = [
        sim.wasserstein(gan.sobol(2**18 if p == 1 else 2**12), truth)
        for gan, (_, truth) in zip(gans, pairs, strict=True)
    ]
    return np.mean(found), gans


def clean_row(law, p):
    error, gans = clean_error(law, p)
    plain, _ = clean_error(law, p, screen=False, snap=False)
    aside = sum(gan.outliers_.sum() for gan in gans)
    return {"law": law, "p": p, "error": error, "over unscreened": error / plain, "aside": aside}


CLEAN_CASES = [*((law, p) for p in (2, 1) for law in CLEAN_LAWS), ("Iris", 4)]


def clean():
    rows = joblib.Parallel(2)(joblib.delayed(clean_row)(*case) for case in CLEAN_CASES)
    print(pd.DataFrame(rows).round(4).to_string(index=False), flush=True)


def figure():
    found = pd.read_csv(DOCS / "outliers-p1.csv").query("share == 0.02")
    styles = curve_styles({name: name == CLEAN for name in found["method"].unique()})
    drawn = Figure((13, 7.2), layout="constrained")
    *panels, spare = drawn.subplots(2, 4, sharey=True).flat
    for ax, law in zip(panels, LAWS, strict=True):
        for method, curve in found[found["law"] == law].groupby("method", sort=False):
            style, at = styles[method], range(len(DISTANCES))
            look = {"color": style.colour, "marker": style.marker, "linestyle": style.dashes}
            label = method if method in (TRIMMED, SPOILT, CLEAN) else f"MoMGAN: {method.lower()}"
            bars = 1000 * curve["standard error"]
            label = label.replace("given k", "given K")
            ax.errorbar(at, 1000 * curve["error"], bars, mfc="none", lw=1.2, label=label, **look)
        ax.set(title=law, yscale="log", ylim=(2.5, 100), xticks=at, xticklabels=DISTANCES)
        ax.set_yticks([3, 10, 30, 100], ["3", "10", "30", "100"])
        lighten(ax)
    spare.set_axis_off()
    spare.legend(*ax.get_legend_handles_labels(), loc="center", frameon=False)
    drawn.supylabel("$W_1$ error, in thousandths of a width", fontsize=11)
    drawn.supxlabel(
        "The cluster's distance past the 99% point, in widths (not to scale)\n\n"
        "60 of 3000 points on the line form a cluster. Means of 8 seeds, with standard errors."
        " Given K, and for the median alone, K = 241.\nThe first three curves screen the rows and "
        "then use the median. The trimmed sample drops 60 points at each end.",
        fontsize=10,
    )
    drawn.savefig(DOCS / "outliers.png", dpi=150)


PARTS = {
    "line": lambda: sweep(1, LAWS),
    "plane": lambda: sweep(2, HELD_OUT),
    "shares": shares,
    "clean": clean,
    "figure": figure,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
