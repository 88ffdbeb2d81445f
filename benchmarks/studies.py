"""How studies scale: with workers, with n and seeds, and in the time to reopen."""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import simulations as sim


def timed(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def workers():
    print(sim.forecast_study(sim.rates_study(), workers=2))
    with tempfile.TemporaryDirectory() as out:
        one, two = (timed(sim.run_study, sim.rates_study(), f"{out}/{w}", w) for w in (1, 2))
    print(f"One worker {one:.0f} s, two {two:.0f} s: {one / two:.2f} times as fast")


def reopening():
    study = sim.Study(
        targets=sim.Uniform(1),
        methods={"clean": sim.CleanSample()},
        seeds=2000,
        b=(),
        metrics={"mean": lambda generator, target, rng: generator.sample(64).mean()},
    )
    with tempfile.TemporaryDirectory() as out:
        first, again = (timed(sim.run_study, study, out) for _ in range(2))
        load = timed(lambda: sim.StudyResult.load(out).slopes)
    print(f"10,000 fits: run {first:.1f} s, run again {again:.1f} s, load {load:.2f} s")


def cost(n, seeds):
    study = sim.Study(
        targets=sim.HolderTarget(2),
        contamination=sim.Outliers(count=5),
        methods={"MoM-GAN": sim.MoMGAN(), "clean": sim.CleanSample()},
        n=n,
        seeds=seeds,
    )
    with tempfile.TemporaryDirectory() as out:
        seconds = timed(sim.run_study, study, out)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def growth():
    for n, seeds in (16384, 16), (163840, 16), (16384, 160):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            seconds, gigabytes = fresh.submit(cost, n, seeds).result()
        print(f"n = {n}, {seeds} seeds: {seconds:.0f} s, {gigabytes:.2f} GiB", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("workers", "reopening", "growth"):
        globals()[name]()
