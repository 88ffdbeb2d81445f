"""Algorithm 1 against the scale of its data, on the clean Hölder target at p = 1 and n = 16384.

A fit is collapsed if it has under half of the data's spread. A critic is linear if a line explains
99.9% of its variance over the data.
"""

import numpy as np

import simulations as sim
from simulations.data.sobol import sobol_points
from simulations.estimators.momgan.parts import Parts
from simulations.estimators.momgan.training.generator import generate
from simulations.estimators.momgan.training.trainer import train

SEEDS = range(200, 232)
TARGET = sim.HolderTarget(1)
RECIPES = {
    "ours": {},
    "the WGAN's": {"learning_rate": 5e-5, "critic_learning_rate": 5e-5, "clip": 0.01},
}


def is_linear(critic, points):
    values = points
    for weights, biases in critic[:-1]:
        values = np.maximum(values @ weights.T + biases, 0)
    values = values @ critic[-1][0][0]
    return not values.std() or np.corrcoef(points[:, 0], values)[0, 1] ** 2 > 0.999


def main():
    samples = [TARGET.sample(16384, seed) for seed in SEEDS]
    uniform, truth = sobol_points(2**16, 1), TARGET.sobol(2**16)
    for name, recipe in RECIPES.items():
        for blocks in 1, 4:
            gan = sim.MoMGAN(
                blocks, screen=False, snap=False, critic="clipped", frame="box", **recipe
            )
            settings, frame = gan.plan(samples[0])
            for reach in 0.5, 1, 2:
                data = [reach * (2 * sample - 1) for sample in samples]
                fits = train(data, [settings] * len(data), SEEDS, Parts.of(gan.get_params()))
                drawn = [generate(f.generator, settings, frame, uniform) / reach for f in fits]
                error = np.mean([sim.wasserstein((1 + points) / 2, truth) for points in drawn])
                collapsed = np.array([points.std() < truth.std() for points in drawn])
                linear = np.array([is_linear(f.critic, x) for f, x in zip(fits, data, strict=True)])
                print(
                    f"{name:10} α and c, K = {blocks}, data within ±{reach:<3}: W1 {error:.4f}, "
                    f"{collapsed.sum():2} of {len(fits)} collapsed; a linear critic in "
                    f"{linear[collapsed].sum()} of those and {linear[~collapsed].sum()} others",
                    flush=True,
                )


if __name__ == "__main__":
    main()
