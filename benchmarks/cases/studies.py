import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy import stats

import simulations as sim
from cases.case import case, rng

SEEDS = {"unit": "{:,} seeds at 3 sizes", "small": 3, "large": 300}
SIZES = 70, 300, 1300


def error_of_the_mean(generator, target, source):
    return abs(np.asarray(generator).mean() - 0.5)


def quick_study(seeds):
    return sim.Study(
        targets=sim.Uniform(1),
        methods={"sample": sim.CleanSample()},
        n=SIZES,
        seeds=seeds,
        b=(),
        metrics={"mean": error_of_the_mean},
    )


@case(
    "run_study", "{} seeds at 3 sizes, 300 steps", 3, 16, peer="a loop with scipy's W1", warm_up=1
)
def _(seeds):
    target, gan = sim.BetaMixture(1), partial(sim.MoMGAN, 7, steps=300, frame="box")
    study = sim.Study(targets=target, methods={"GAN": gan()}, n=SIZES, seeds=seeds)

    def loop():
        reference = target.sobol(2**17)[:, 0]
        fits = (gan().fit(target.sample(n, rng())) for n in SIZES for _ in range(seeds))
        return [stats.wasserstein_distance(fit.sobol(2**17)[:, 0], reference) for fit in fits]

    return lambda: sim.run_study(study, tempfile.mkdtemp(dir=".")), loop


@case("run_study: bookkeeping alone", **SEEDS)
def _(seeds):
    return lambda: sim.run_study(quick_study(seeds), tempfile.mkdtemp(dir="."))


@case("collect_study, forecast_study", **SEEDS)
def _(seeds):
    sim.run_study(study := quick_study(seeds), "out")
    return lambda: (sim.collect_study(study, "out"), sim.forecast_study(study, "out"))


@case("StudyResult, worst_case", **SEEDS)
def _(seeds):
    sim.run_study(quick_study(seeds), "out")
    return lambda: sim.worst_case(sim.StudyResult.load("out"))


@case("Study, Sweep, read_study", "{} values of K", 3, 70)
def _(count):
    Path("study.toml").write_text(
        "n = [300, 7000]\np = 2\n[targets.a]\ntype = 'HolderTarget'\n"
        f"[methods.b]\ntype = 'MoMGAN'\nsweep.blocks = {list(range(1, count + 1))}"
    )
    return partial(sim.read_study, "study.toml")


@case("rates_study", "{}", "quick", "full")
def _(profile):
    return partial(sim.rates_study, profile)


@case("huber_study", "{}", "tv-gan", "scatter-p")
def _(name):
    return partial(sim.huber_study, name)
