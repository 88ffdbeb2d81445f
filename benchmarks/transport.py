"""`wasserstein` beside POT's `emd2` with its cost matrix, on one thread and at equal value."""

import resource
import sys
import time

import numpy as np
import ot
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

import simulations as sim

rng = np.random.default_rng(1600)


def one_law(n, p, m=None):
    return sim.BetaMixture(p).sample(n, rng), sim.BetaMixture(p).sample(m or n, rng)


def two_laws(n, p):
    return rng.normal(size=(n, p)), rng.exponential(size=(n, p))


def awkward():
    x, y = one_law(2000, 2)
    line = rng.random((2, 2000, 1)) * [1, 2]
    yield from ((f"{n} points", *one_law(n, 2)) for n in (2, 10, 50, 150, 280, 300, 1000))
    yield from (
        (f"{n} points, p = {p}", *two_laws(n, p))
        for n, p in [(20, 50), (60, 500), (300, 5000), (10, 10**5)]
    )
    yield from ((f"2000 points, p = {p}", *two_laws(2000, p)) for p in (10, 19, 20, 100, 1000))
    yield from ((f"{n} against 20000", *one_law(n, 3, 20000)) for n in (1, 2, 4, 8, 200))
    yield "collapsed to a point", np.zeros_like(x), y
    yield "nearly collapsed", 0.5 + 1e-6 * x, y
    yield "duplicates", x.round(1), y.round(1)
    yield "on a lattice", x.round(2), y.round(2) + 0.005
    yield "on a line", line[0], line[1] ** 0.5 * [1, 2**0.5]
    yield "a shifted copy", x, x + 0.2
    yield "a jittered copy", x, x + rng.normal(0, 1e-4, x.shape)
    yield "far apart", x, y + 100
    yield "far outliers", np.vstack([x[5:], 1000 + x[:5]]), y


def fastest(function):
    times = []
    while sum(times) < 0.3:
        start = time.perf_counter()
        value = function()
        times.append(time.perf_counter() - start)
    return min(times), value


def compare(name, x, y):
    def costs():
        # Each is the faster there. `ot.dist` loses digits, which the comparison allows for.
        return cdist(x, y) if x.shape[1] < 20 else ot.dist(x, y, metric="euclidean")

    ours, value = fastest(lambda: sim.wasserstein(x, y))
    theirs, expected = fastest(lambda: ot.emd2([], [], costs(), numItermax=2**40))
    if abs(value - expected) > 1e-9 * expected:
        raise ArithmeticError(f"{name}: {value} against POT's {expected}")
    print(f"{name:28} {ours:9.5f} s, POT {theirs:9.5f} s: {theirs / ours:5.1f} times", flush=True)


def large():
    for p in 2, 3, 5:
        seconds, _ = fastest(lambda p=p: sim.wasserstein(*one_law(50_000, p)))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
        print(f"50,000 points, p = {p}: {seconds:.1f} s, peak of the process {peak:.0f} MiB")


def main():
    for n in 4000, 8000:
        for p in 2, 3, 5:
            compare(f"one law, {n}, p = {p}", *one_law(n, p))
            compare(f"two laws, {n}, p = {p}", *two_laws(n, p))


if __name__ == "__main__":
    parts = {"large": large, "main": main, "awkward": lambda: [compare(*c) for c in awkward()]}
    with threadpool_limits(1):
        sim.wasserstein(*one_law(300, 2))
        for part in sys.argv[1:] or parts:
            parts[part]()
