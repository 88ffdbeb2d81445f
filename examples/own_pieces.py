"""A study of your own estimator on your own target, beside MoM-GAN."""

import math

import numpy as np

import figures
import simulations as sim


class Triangle:
    p = 1

    def sample(self, n, rng):
        return rng.triangular(0, 0, 1, (n, 1))


class TrimmedResampler:
    """Drops what lies outside [0, 1] and resamples the rest."""

    random_state = None  # The study sets it for each fit.

    def fit(self, X):
        self.kept = X[((X >= 0) & (X <= 1)).all(axis=1)]
        self.rng = np.random.default_rng(self.random_state)

    def sample(self, count):
        return self.rng.choice(self.kept, count)


study = sim.Study(
    targets=Triangle(),
    contamination=sim.Outliers(sim.FarCluster(distance=10), rule=math.sqrt),
    methods={
        "MoM-GAN (ridge critic)": sim.MoMGAN(),
        "Trimmed": TrimmedResampler(),
        "Clean sample": sim.CleanSample(),
    },
    n=[256, 1024, 4096],
    seeds=8,
)
result = sim.run_study(study, out="results/own-pieces", workers=2)
print(result.slopes)
figures.rate_plot(result).figure.savefig("results/own-pieces/rates.png")
