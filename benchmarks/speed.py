"""CPU time beside the yardstick and beside other libraries, side by side on one thread."""

import time

import numpy as np
import ot
import plain_momgan
import torch
from scipy import stats
from scipy.spatial.distance import cdist

import simulations as sim

N = 4096
PLAIN_FITS = 4


def cpu_seconds(function, *arguments, repeats=1, **options):
    """The least CPU time of `repeats` calls, and the result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = function(*arguments, **options)
        times.append(time.process_time() - start)
    return min(times), result


class PlainFit:
    def __init__(self, data, seed):
        self.sample = plain_momgan.train(data, seed=seed)


def algorithm_1():
    print("Algorithm 1 at the yardstick's settings (K = 4, batch 64, 4000 steps), n = 4096")
    print("p  stack  CPU s a fit  times the yardstick  mean W1")
    plain_momgan.train(np.zeros((64, 1)), steps=5)  # Loads torch.optim outside the timing.
    for p in 1, 2:
        target = sim.HolderTarget(p)
        measure = sim.W1Error(target)
        data = [target.sample(N, seed) for seed in range(32)]
        timed = [cpu_seconds(PlainFit, data[seed], seed) for seed in range(PLAIN_FITS)]
        plain = np.mean([seconds for seconds, _ in timed])
        error = np.mean([measure(fit).value for _, fit in timed])
        print(f"{p}  plain  {plain:11.2f}  {1:19.1f}  {error:.4f}")
        for width in 1, 8, 16, 32:
            gans = [sim.MoMGAN(4, critic="clipped", random_state=seed) for seed in range(width)]
            seconds = cpu_seconds(sim.fit_stack, gans, data[:width])[0] / width
            error = np.mean([measure(gan).value for gan in gans])
            print(f"{p}  {width:5}  {seconds:11.2f}  {plain / seconds:19.1f}  {error:.4f}")
        seconds, gan = cpu_seconds(sim.MoMGAN(random_state=0).fit, data[0])
        print(f"{p}  ridge  {seconds:11.2f}  {plain / seconds:19.1f}  {measure(gan).value:.4f}")


def dense_transport(x, y):
    return ot.emd2([], [], cdist(x, y), numItermax=10**9)


def distances():
    print("\nW1 on the line, beside the fastest peer\n      n       m  ours s  peer s  ratio")
    rng = np.random.default_rng(0)
    on_the_line = (
        lambda x, y: stats.wasserstein_distance(x[:, 0], y[:, 0]),
        lambda x, y: ot.emd2_1d(x[:, 0], y[:, 0], metric="euclidean"),
        lambda x, y: ot.wasserstein_1d(x[:, 0], y[:, 0]),
    )
    for n, m in (1000, 1000), (10**6, 10**6), (10**6, 300_000):
        x, y = rng.random((n, 1)), rng.random((m, 1))
        ours, value = cpu_seconds(sim.wasserstein, x, y, repeats=3)
        peer, expected = min(cpu_seconds(function, x, y, repeats=3) for function in on_the_line)
        np.testing.assert_allclose(value, expected, rtol=1e-7)
        print(f"{n:7} {m:7}  {ours:6.4f}  {peer:6.4f}  {peer / ours:5.1f}")

    print("\nA sample's error at p = 2, beside exact transport to 4n Sobol points")
    target = sim.HolderTarget(2)
    for n in 256, 2048:
        points = target.sample(n, 0)
        ours, error = cpu_seconds(lambda x: sim.W1Error(target)(x), points)
        peer, exact = cpu_seconds(lambda x: dense_transport(x, target.sobol(4 * len(x))), points)
        print(f"n = {n}: {error.value:.4f} in {ours:.2f} s, against {exact:.4f} in {peer:.2f} s")


if __name__ == "__main__":
    torch.set_num_threads(1)
    algorithm_1()
    distances()
