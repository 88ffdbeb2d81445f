"""`JSGAN` beside a plain loop and MinCovDet, on one thread, at ε = 0.2.

The location's fits are told that the covariance is the identity; all else is at its default.
Errors are means over SEEDS. The slow rivals run on the first seed alone.
"""

import time

import numpy as np
import torch
from plain_jsgan import plain_location, plain_scatter
from sklearn.covariance import MinCovDet
from threadpoolctl import threadpool_limits

import simulations as sim
from simulations.estimators.huber.coordinates import concentrated_centre, scatter_coordinates

SEEDS = range(8)
LOCATION = [(100, 50_000, t, 1) for t in (0.2, 0.5, 5, 50)] + [(25, 5000, 0.5, 1)]
SCATTER = [(100, 50_000, 5, 5), (100, 50_000, 0.5, 1), (10, 10_000, 1, 1)]


def data(p, n, t, variance, seed):
    rng = np.random.default_rng(seed)
    X, is_outlier = rng.standard_normal((n, p)), rng.random(n) < 0.2
    X[is_outlier] = t + np.sqrt(variance) * X[is_outlier]
    return X, X[~is_outlier]


def compare(case, error, methods, slow):
    print("p = {}, n = {}, Q = N({}, {} I)".format(*case))
    for name, estimate in (methods | slow).items():
        errors, seconds = [], []
        for seed in SEEDS[:1] if name in slow else SEEDS:
            X, inliers = data(*case, seed)
            torch.manual_seed(seed)
            start = time.perf_counter()
            found = estimate(X, inliers, seed)
            seconds.append(time.perf_counter() - start)
            errors.append(error(found) if np.isfinite(found).all() else np.nan)
        print(f"  {name:16} error {np.mean(errors):.4f}  {np.mean(seconds):7.2f} s", flush=True)


def start_scatter(X):
    root = scatter_coordinates(X, False).root
    return root @ root.T


def main():
    sim.JSGAN(random_state=0).fit(data(2, 100, 1, 1, 0)[0])
    for case in LOCATION:
        methods = {
            "inliers' mean": lambda X, inliers, seed: inliers.mean(axis=0),
            "our start": lambda X, inliers, seed: concentrated_centre(X).centre,
            "JSGAN": lambda X, _, seed: (
                sim.JSGAN(scatter="identity", random_state=seed).fit(X).location_
            ),
        }
        compare(case, np.linalg.norm, methods, {"plain loop": lambda X, *_: plain_location(X)})
    for case in SCATTER:
        methods = {
            "inliers": lambda X, inliers, seed: np.cov(inliers.T),
            "our start": lambda X, *_: start_scatter(X),
            "JSGAN": lambda X, _, seed: sim.JSGAN(random_state=seed).fit(X).covariance_,
        }
        slow = {"MinCovDet": lambda X, _, seed: MinCovDet(random_state=seed).fit(X).covariance_}
        if case != SCATTER[1]:
            slow["plain loop"] = lambda X, *_: plain_scatter(X)
        compare(case, lambda found: np.linalg.norm(found - np.eye(len(found)), 2), methods, slow)


if __name__ == "__main__":
    torch.set_num_threads(1)
    with threadpool_limits(1):
        main()
