"""Wrote the folders beside it, under version 0.1.0. No later version may write them again."""

from pathlib import Path

import simulations as sim

HERE = Path(__file__).parent


def share_on_the_left(generator, target, rng):
    return float((generator.sample(4)[:, 0] < 0.3).mean())


def percent(generator, target, rng):
    return 100 * share_on_the_left(generator, target, rng)


if __name__ == "__main__":
    finished = sim.Study(
        targets=[sim.HolderTarget(1), sim.Uniform(3)],
        methods={"Untouched": sim.CleanSample()},
        n=[8, 16],
        seeds=2,
        b=[1, 2],
        metrics={"left": share_on_the_left, "share in percent": percent},
    )
    sim.run_study(finished).save(HERE / "finished")
    unfinished = sim.Study(
        targets=sim.Uniform(1),
        contamination=sim.Outliers(count=1),
        methods={
            "GAN": sim.Sweep(sim.MoMGAN(steps=5), blocks=[3, "auto"]),
            "Untouched": sim.CleanSample(),
        },
        n=[16, 32],
        seeds=2,
    )
    sim.run_study(unfinished, HERE / "unfinished", shard="1/2")
    for table in HERE.glob("*/*.tex"):
        table.unlink()
