"""Exact halfspace depth beside the `data-depth` package, on one thread and at equal values.

Install that package with `--no-deps`: it asks for a torchvision that replaces torch.
"""

import timeit
from functools import partial

import numpy as np
from depth.model.multivariate import halfspace
from threadpoolctl import threadpool_limits

import simulations as sim

rng = np.random.default_rng(6)
LAWS = {
    "Gaussian": rng.standard_normal,
    "Cauchy": rng.standard_cauchy,
    "lattice": lambda shape: rng.integers(0, 10, shape).astype(float),
    "thin": lambda shape: rng.standard_normal((shape[0], 1)) + 1e-3 * rng.standard_normal(shape),
}
SIZES = [(2, 30, 1), (2, 30, 30), (2, 1000, 1), (2, 1000, 1000), (2, 100_000, 10)]
SIZES += [(3, 30, 1), (3, 30, 30), (3, 1000, 5), (3, 4000, 1)]


def seconds(function):
    once = timeit.timeit(function, number=1)
    number = max(int(0.02 / once), 1)
    return once if once > 0.5 else min(timeit.repeat(function, number=number, repeat=3)) / number


with threadpool_limits(1):
    for p, n, count in SIZES:
        cells = []
        for name, draw in LAWS.items():
            X = draw((n, p))
            ours, theirs = (partial(f, X[:count], X) for f in (sim.halfspace_depth, halfspace))
            gap = np.abs(ours() - theirs()).max() * n
            own = seconds(ours)
            cells.append(
                f"{name} {1e3 * own:.3g} ms, {seconds(theirs) / own:.1f}×"
                + f" (differs by {gap:.0f})" * bool(gap > 0.5)
            )
        print(f"p = {p}, n = {n}, {count} points: " + "; ".join(cells), flush=True)
