"""A study with your own target, contamination, estimator and metric, beside MoM-GAN."""

import math

import numpy as np

import figures
import simulations as sim


class Triangle:
    p = 1

    def sample(self, n, rng):
        return rng.triangular(0, 0, 1, (n, 1))


class StuckSensor:
    """Reads 10 in √n rows."""

    meets_a1 = True

    def contaminate(self, points, rng):
        points[rng.choice(len(points), math.isqrt(len(points)), replace=False)] = 10
        return points


class TrimmedResampler:
    """Drops what lies outside [0, 1] and resamples the rest."""

    random_state = None  # The study sets it for each fit.

    def fit(self, X):
        self.kept = X[((X >= 0) & (X <= 1)).all(axis=1)]
        self.rng = np.random.default_rng(self.random_state)

    def sample(self, count):
        return self.rng.choice(self.kept, count)


def error_of_the_mean(generator, target, rng):
    return abs(generator.sample(2**17).mean() - 1 / 3)


study = sim.Study(
    targets=Triangle(),
    contamination=StuckSensor(),
    methods={
        "MoM-GAN (ridge critic)": sim.MoMGAN(),
        "Trimmed": TrimmedResampler(),
        "Clean sample": sim.CleanSample(),
    },
    metrics={"Error of the mean": error_of_the_mean},
    n=[256, 1024, 4096],
    seeds=8,
)
result = sim.run_study(study, out="results/own-pieces", workers=2)
print(result.slopes[["method", "metric", "slope", "verdict"]])
figures.rate_figure(result).savefig("results/own-pieces/rates.png")
