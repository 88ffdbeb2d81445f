import dataclasses
from functools import partial

import numpy as np

import figures
import simulations as sim
from cases.case import case, require, rng

IMAGES = {"unit": "{:,} images", "small": 300, "large": 13_000}
EXTRA = "the images extra"


def pictures(count):
    return rng().integers(0, 256, (count, 28, 28), dtype=np.uint8)


def first_pixels(rows):
    return rows[:, :64] / 255


def save_images(count):
    np.savez_compressed("images.npz", images=pictures(count), labels=np.arange(count) % 10)


@case("read_images, ImageSet", **IMAGES, peer="numpy")
def _(count):
    save_images(count)
    return lambda: sim.read_images("images.npz"), lambda: dict(np.load("images.npz"))


@case("BatchPollution, ImageNoise", **IMAGES)
def _(count):
    pollution = sim.BatchPollution(sim.ImageNoise(pictures(70)), 0.04)
    return partial(pollution.contaminate, pictures(count).reshape(count, -1) / 127.5 - 1, 0)


@case("ImageGAN", "width {}, 7 steps", 6, 48)
def _(width):
    return partial(sim.ImageGAN(width=width, steps=7, random_state=0).fit, pictures(300))


@case("FID, KID, PollutionShare: on 64 pixels", "{:,} images", 70, 3000)
def _(count):
    images = sim.ImageSet.from_arrays(pictures(5 * count))
    gan = sim.ImageGAN(steps=1, random_state=0).fit(pictures(300))
    metrics = [kind(first_pixels, count) for kind in (sim.FID, sim.KID)]
    metrics.append(sim.PollutionShare(sim.GaussianNoise(), count))
    return lambda: [metric(gan, images) for metric in metrics]


@case("InceptionFeatures", "{} images at {} pixels", (7, 75), (30, 299))
def _(count, side):
    require("timm", EXTRA)
    return partial(sim.InceptionFeatures(side), pictures(count).reshape(count, -1))


@case(
    "image_study, image_table, sample_grids, grid_figure, grid_plot", "{} seeds", 2, 5, warm_up=None
)
def _(seeds):
    images = sim.ImageSet.from_arrays(pictures(300))
    make = partial(sim.image_study, "table-1", lambda _: images, "quick", features=first_pixels)
    result = sim.run_study(dataclasses.replace(make(checkpoints="checkpoints"), seeds=seeds))

    def report():
        sim.image_table("table-1", result)
        figures.grid_figure(sim.sample_grids(make(checkpoints="checkpoints"))).savefig("grid.png")

    return report
