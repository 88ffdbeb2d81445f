"""`MoMGAN` on wide tables: how far its sample is from held-out rows, over how far the data are."""

import time

import numpy as np
from sklearn import datasets

import simulations as sim

ROWS = 1000


def clusters(p, rng):
    centres = rng.normal(size=(5, p)) * (5 / np.sqrt(p) + 0.4)
    return centres[rng.integers(5, size=4000)] + rng.normal(size=(4000, p))


def surface(p, rng):
    u, v = rng.normal(size=(2, 4000))
    features = np.column_stack([u, v, np.sin(2 * u), v**2])
    return np.tanh(features @ rng.normal(size=(4, p)) / 2) + rng.normal(0, 0.25, (4000, p))


def report(name, table, rng):
    data, held_out = np.array_split(rng.permutation(table), 2)
    spread = np.where(table.std(axis=0) > 0, table.std(axis=0), 1)

    def distance(points):
        return sim.wasserstein(points[: min(ROWS, len(data))] / spread, held_out[:ROWS] / spread)

    spoilt, cells = data.copy(), []
    spoilt[: len(data) // 50] = 1e4 * spread
    for points, options in (
        (data, {"steps": 0}),
        (data, {}),
        (spoilt, {}),
        (data, {"critic": "deep"}),
    ):
        start = time.process_time()
        gan = sim.MoMGAN(random_state=0, **options).fit(points)
        seconds = time.process_time() - start
        cells.append(f"{distance(gan.sample(ROWS)) / distance(data):.2f} ({seconds:.0f} s)")
    print(f"{name} {data.shape}", *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    rng = np.random.default_rng(1600)
    print("table | the frame alone | default | default, 2% far outliers | deep critic")
    report("wine", datasets.load_wine().data, rng)
    report("breast cancer", datasets.load_breast_cancer().data, rng)
    report("digits", datasets.load_digits().data, rng)
    for p in 10, 300:
        report("clusters", clusters(p, rng), rng)
        report("surface", surface(p, rng), rng)
