"""The trainers beside the yardstick, in CPU time on one thread, at p = 2 and n = 4096."""

import time
from types import SimpleNamespace
from unittest import mock

import numpy as np
import plain_momgan
import torch
from threadpoolctl import threadpool_limits
from torch.optim.optimizer import register_optimizer_step_post_hook

import simulations as sim

N, STEPS, SEEDS = 4096, 4000, range(900, 904)
CHECKED_STEPS = range(250, STEPS + 1, 250)
TARGETS = {"Hölder": sim.HolderTarget(2), "Beta mixture": sim.BetaMixture(2)}


def cpu_seconds(function, *arguments, **options):
    start = time.process_time()
    result = function(*arguments, **options)
    return time.process_time() - start, result


def yardstick_errors(data, seed, measure):
    """The error every 250 steps of one run, and the CPU time at each, less that of measuring.

    The yardstick is fixed, so it is watched through torch's hook on its generator's optimiser.
    """
    networks, errors, times, count = [], [], [], 0
    build = plain_momgan.mlp

    def kept(*arguments):
        networks.append(build(*arguments))
        return networks[-1]

    def sample(size):
        with torch.no_grad():
            return networks[0](torch.randn(size, 2)).double().numpy()

    def after_a_step(optimiser, *_):
        nonlocal count, start
        count += 1
        # Five of each six steps are the critic's.
        if count % 6 == 0 and count // 6 in CHECKED_STEPS:
            times.append(time.process_time() - start)
            with torch.random.fork_rng([]):
                errors.append(measure(SimpleNamespace(sample=sample)).value)
            start = time.process_time() - times[-1]

    with (
        mock.patch.object(plain_momgan, "mlp", kept),
        register_optimizer_step_post_hook(after_a_step),
    ):
        start = time.process_time()
        plain_momgan.train(data, seed=seed)
    return errors, times


def default_fits(data, measure, steps=None):
    """The mean CPU time and error of the default `MoMGAN`, each fitted alone."""
    fits = [
        cpu_seconds(sim.MoMGAN(steps=steps, random_state=seed).fit, points)
        for seed, points in zip(SEEDS, data, strict=True)
    ]
    return np.mean([(seconds, measure(gan).value) for seconds, gan in fits], axis=0)


def time_to_accuracy(name):
    """Each seed of the yardstick counts with its best error in hindsight."""
    target = TARGETS[name]
    measure, data = sim.W1Error(target), [target.sample(N, seed) for seed in SEEDS]
    errors, times = np.array(
        [yardstick_errors(points, seed, measure) for seed, points in zip(SEEDS, data, strict=True)]
    ).transpose(1, 0, 2)
    best, whole = errors.min(axis=1).mean(), times[:, -1].mean()
    reached = times[np.arange(len(data)), errors.argmin(axis=1)].mean()
    print(
        f"\n{name}: the yardstick takes {whole:.2f} s and ends at {errors[:, -1].mean():.4f}; "
        f"its best, {best:.4f}, comes after {reached:.2f} s"
    )
    print("steps  CPU s  of the yardstick's  mean W1  times as accurate as its best")
    for steps in 25, 50, 75, 100, 150, 200, 300, 500, None:
        seconds, error = default_fits(data, measure, steps)
        cost = f"{seconds:5.3f}  1/{whole / seconds:<16.1f}"
        print(f"{steps or 'all':>5}  {cost}  {error:.4f}  {best / error:.2f}")


def algorithm_1():
    print("Algorithm 1 at the yardstick's settings, each stack between two fits of the yardstick")
    print("stack  CPU s a fit  yardstick  times as fast  mean W1")
    target = TARGETS["Hölder"]
    measure, data = sim.W1Error(target), [target.sample(N, seed) for seed in range(32)]
    plain = [cpu_seconds(plain_momgan.train, data[0])[0]]
    for width in 1, 8, 16, 32:
        gans = [sim.MoMGAN(4, critic="clipped", random_state=seed) for seed in range(width)]
        seconds = cpu_seconds(sim.fit_stack, gans, data[:width])[0] / width
        plain.append(cpu_seconds(plain_momgan.train, data[0])[0])
        error, beside = np.mean([measure(gan).value for gan in gans]), np.mean(plain[-2:])
        print(f"{width:5}  {seconds:11.3f}  {beside:9.2f}  {beside / seconds:13.1f}  {error:.4f}")


if __name__ == "__main__":
    torch.set_num_threads(1)
    with threadpool_limits(1):
        # Loads torch.optim and the compiled loops outside the timing.
        plain_momgan.train(np.zeros((64, 1)), steps=5)
        for critic in "ridge", "clipped":
            sim.MoMGAN(critic=critic, steps=5).fit(TARGETS["Hölder"].sample(N, 0))
        algorithm_1()
        for name in TARGETS:
            time_to_accuracy(name)
