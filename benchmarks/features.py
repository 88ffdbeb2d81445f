"""`frechet_distance` beside the two usual routes, on one thread, from the same features."""

import time

import numpy as np
from scipy import linalg
from threadpoolctl import threadpool_limits

import simulations as sim


def by_root_trace(root_trace):
    def distance(F, G):
        a, b = np.cov(F.T), np.cov(G.T)
        return ((F.mean(0) - G.mean(0)) ** 2).sum() + np.trace(a + b) - 2 * root_trace(a @ b).real

    return distance


ROUTES = {
    "ours": sim.frechet_distance,
    "sqrtm": by_root_trace(lambda product: np.trace(linalg.sqrtm(product))),
    "eigenvalues": by_root_trace(lambda product: np.sqrt(linalg.eigvals(product)).sum()),
}

with threadpool_limits(1):
    for n, d in (2000, 192), (500, 2048), (10_000, 2048):
        F, G = np.random.default_rng(7).gamma(2, size=(2, n, d))
        for name, route in ROUTES.items():
            start = time.perf_counter()
            value = route(F, G)
            print(
                f"{n} × {d}, {name}: {value:.6f} in {time.perf_counter() - start:.3f} s", flush=True
            )
