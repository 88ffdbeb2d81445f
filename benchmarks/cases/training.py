from functools import partial

import numpy as np
import plain_momgan
from sklearn.neighbors import LocalOutlierFactor

import figures
import simulations as sim
from cases.case import case, rng

FIT = {"unit": "{:,} × {}", "small": (300, 1), "large": (70_000, 3), "warm_up": (90, 2, 3)}
YARDSTICK = "the yardstick"


def points(n, p):
    return sim.BetaMixture(p).sample(n, rng())


@case("MoMGAN", **FIT, peer=YARDSTICK)
def _(n, p, steps=None):
    X = points(n, p)
    return (
        lambda: sim.MoMGAN(steps=steps, random_state=0).fit(X),
        lambda: plain_momgan.train(X, steps=steps or 4000),
    )


@case("MoMGAN: deep critic", **FIT)
def _(n, p, steps=None):
    return partial(sim.MoMGAN(critic="deep", steps=steps, random_state=0).fit, points(n, p))


@case(
    "fit_stack: Algorithm 1",
    "{} fits of {} steps",
    (3, 200),
    (24, 70),
    peer=YARDSTICK,
    warm_up=(2, 3),
)
def _(width, steps):
    X = points(3000, 2)
    gans = [sim.MoMGAN(4, critic="clipped", steps=steps, random_state=s) for s in range(width)]
    return (
        lambda: sim.fit_stack(gans, [X] * width),
        lambda: [plain_momgan.train(X, steps=steps, seed=seed) for seed in range(width)],
    )


@case("fit_stack: a K for each", "{} fits of {:,} rows", (3, 700), (24, 7000), peer="one K for all")
def _(width, n):
    X, blocks = points(n, 2), range(5, 5 + 4 * width, 4)

    def stack(counts):
        gans = [sim.MoMGAN(K, steps=700, random_state=0) for K in counts]
        return partial(sim.fit_stack, gans, [X] * width)

    return stack(blocks), stack([blocks[width // 2]] * width)


@case("screen_rows", "{:,} × {}", (700, 3), (17_000, 13), peer="scikit-learn's LOF")
def _(n, p):
    X = sim.Outliers(fraction=0.003).contaminate(points(n, p), rng())
    peer = LocalOutlierFactor(n_neighbors=int(0.009 * n), contamination=0.003)
    return partial(sim.screen_rows, X, outliers=0.003), partial(peer.fit_predict, X)


@case("review_fit, sample_figure", "{:,} × {}", (700, 1), (70_000, 13))
def _(n, p):
    X = points(n, p)
    gan = sim.MoMGAN(steps=30, random_state=0).fit(X)
    return lambda: figures.sample_figure(sim.review_fit(gan, X)).savefig("figure.png")


@case("MoMGAN: sample", "{:,} points", 70, 700_000, peer=YARDSTICK)
def _(count):
    X = points(300, 2)
    ours, plain = sim.MoMGAN(4, critic="clipped", steps=1).fit(X), plain_momgan.train(X, steps=1)
    return lambda: ours.sample(count), lambda: plain(count)


@case("MoMGAN: save and load", "{} columns", 2, 90)
def _(p):
    gan = sim.MoMGAN(steps=1).fit(points(300, p))
    return lambda: (gan.save("gan.safetensors"), sim.MoMGAN.load("gan.safetensors"))


@case("median_of_means", "{:,} values", 70, 7_000_000, peer="numpy", tolerance=1e-9)
def _(n):
    values = rng().normal(size=n)
    return lambda: sim.median_of_means(values, 7), lambda: np.median(values.reshape(7, -1).mean(1))


@case(
    "search_blocks", "{:,} × {}, 3 K, 300 steps", (300, 1), (7000, 2), peer="one fit after another"
)
def _(n, p):
    X, gan = points(n, p), partial(sim.MoMGAN, steps=300)

    def one_by_one():
        return [gan(K).fit(X).sobol(2048).std() for K in (1, 5, 25) for _ in range(8)]

    return (
        lambda: sim.search_blocks(gan(), X, lambda fit: fit.sobol(2048).std(), [1, 5, 25]),
        one_by_one,
    )


@case("proof_generator", "{:,} × {}", (70, 1), (7000, 3))
def _(n, p):
    return partial(sim.proof_generator, points(n, p), 1e-3)
