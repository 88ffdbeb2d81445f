"""Aggregators, and a user's modules, in the study of `momgan rates` at p = 1 and n = 1024.

Each cell is a mean W1 error over the clean sample's, on seeds that no default was tuned on. The
modules are those of examples/own_modules.py. It also draws docs/training.png.
"""

import re
from dataclasses import replace
from pathlib import Path

import figures
import simulations as sim

ROOT = Path(__file__).parents[1]
HEADLINE = replace(sim.rates_study(p=[1], n=1024, seeds=range(300, 316)), stack_width=16)
DISTANCES = 1, 3, 10, 1000


def defined_in(example):
    """What an example defines before its study."""
    source, names = (ROOT / "examples" / example).read_text("utf-8"), {"__name__": "__main__"}
    exec(source.partition("\nstudy = ")[0], names)
    return names


def ratios(methods, distances):
    outliers = {str(d): sim.Outliers(sim.FarCluster(distance=d), count=5) for d in distances}
    study = replace(HEADLINE, methods=methods, contamination=outliers)
    means = sim.run_study(study, workers=2).means
    assert not means.failed.any()
    table = means.pivot(index="method", columns="contamination", values="mean")
    return (table / table.loc["Clean sample"])[list(outliers)].round(2)


def draw_curves():
    page = (ROOT / "docs/training.md").read_text("utf-8")
    names = {}
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], names)
    wgan = sim.MoMGAN(1, frame="box", random_state=0).fit(names["X"])
    figure = figures.training_figure({"Middle three blocks": names["gan"], "WGAN": wgan})
    figure.savefig(ROOT / "docs/training.png", dpi=100)


def main():
    draw_curves()
    words = "median", "trimmed", "catoni", "mean"
    shipped = {word: sim.MoMGAN(21, screen=False, aggregator=word) for word in words}
    print(ratios(shipped | {"Clean sample": sim.CleanSample()}, DISTANCES), flush=True)
    own = defined_in("own_aggregator.py")["methods"] | defined_in("own_modules.py")["methods"]
    print(ratios(own, [1000]))


if __name__ == "__main__":
    main()
