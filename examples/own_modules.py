"""A PyTorch critic and generator, in the study of `momgan rates` at p = 1 and n = 1024."""

from dataclasses import replace

from torch import nn

import simulations as sim


class Critic(nn.Module):
    """Gives one score for each row. The rows are in the frame's coordinates, about [-1, 1]."""

    def __init__(self, p):
        super().__init__()
        self.first = nn.Sequential(nn.Linear(p, 32), nn.LeakyReLU(0.1))
        self.second = nn.Sequential(nn.Linear(32, 32), nn.LeakyReLU(0.1))
        self.score = nn.Linear(32, 1)

    def forward(self, rows):
        hidden = self.first(rows)
        return self.score(hidden + self.second(hidden))


def generator(p):
    """Turns latents that are uniform on [-1, 1]^p into rows, in the frame's coordinates."""
    return nn.Sequential(
        nn.Linear(p, 32), nn.SiLU(), nn.Linear(32, 32), nn.SiLU(), nn.Linear(32, p)
    )


# Given a class or a function, each fit makes its own module, from its own seed.
methods = {
    "Own critic": sim.MoMGAN(21, screen=False, critic=Critic),
    "Own generator": sim.MoMGAN(21, screen=False, generator=generator),
    "Both": sim.MoMGAN(21, screen=False, critic=Critic, generator=generator),
    "Clean sample": sim.CleanSample(),
}
study = replace(sim.rates_study(p=[1], n=1024, seeds=4), methods=methods)
result = sim.run_study(study, "results/own-modules", workers=2)
print(result.means[["method", "mean", "mean_low", "mean_high"]])
