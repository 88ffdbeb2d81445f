"""A trimmed mean in place of the median, in the study of `momgan rates` at p = 1 and n = 1024."""

from dataclasses import replace

import torch

import simulations as sim


def trimmed_mean(scores):
    """Equal weights for the blocks whose scores lie in the central half, and none for the rest.

    The last axis has the K blocks. Any axes before it hold fits that train side by side.
    """
    blocks = scores.shape[-1]
    central = scores.argsort(dim=-1)[..., blocks // 4 : blocks - blocks // 4]
    return torch.zeros_like(scores).scatter(-1, central, 1 / central.shape[-1])


# Without screening, the aggregator alone has to resist the five outliers.
methods = {
    "Median": sim.MoMGAN(21, screen=False),
    "Trimmed mean": sim.MoMGAN(21, screen=False, aggregator=trimmed_mean),
    "Plain mean": sim.MoMGAN(21, screen=False, aggregator="mean"),
    "Clean sample": sim.CleanSample(),
}
study = replace(sim.rates_study(p=[1], n=1024, seeds=8), methods=methods, stack_width=8)
result = sim.run_study(study, "results/own-aggregator", workers=2)
print(result.means[["method", "mean", "mean_low", "mean_high"]])
