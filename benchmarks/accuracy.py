"""MoM-GAN's mean error over the clean sample's, at K = 21.

Neither these targets nor these seeds were used in choosing the training recipes. Name experiments
on the command line to run only those.
"""

import sys

import simulations as sim

K = 21
SEEDS = range(1600, 1632)
TARGETS = {
    "Hölder": [sim.HolderTarget(p) for p in (1, 2)],
    "Beta": [sim.BetaMixture(p, (2, 1, 1), (2, 12, 6), (9, 4, 14)) for p in (1, 2)],
    "diagonal": [
        sim.HolderTarget(p, smoothness=2.5, amplitude=0.9, frequency=5, concentration=0)
        for p in (1, 2)
    ],
}
RIDGE = {
    "reshuffled": sim.MoMGAN(K, screen=False),
    "fixed": sim.MoMGAN(K, screen=False, partition="fixed"),
}
EXPERIMENTS = {
    "clean": (RIDGE, None, SEEDS),
    "outliers": (
        {**RIDGE, "K = 1": sim.MoMGAN(1, screen=False)},
        sim.Outliers(count=5),
        SEEDS[:16],
    ),
    "deep": ({"deep": sim.MoMGAN(K, screen=False, critic="deep")}, None, SEEDS[:16]),
}


def report(name, target_name):
    methods, contamination, seeds = EXPERIMENTS[name]
    study = sim.Study(
        targets=TARGETS[target_name],
        methods={**methods, "sample": sim.CleanSample()},
        contamination=contamination,
        seeds=seeds,
        stack_width=16,
    )
    result = sim.run_study(study, workers=2)
    means = result.means.set_index(["method", "p", "n"])["mean"].unstack()
    slopes = result.slopes.set_index(["method", "p"])
    table = means.div(means.loc["sample"], level="p")
    table["shallower by"] = slopes["slope"].sub(slopes["slope"]["sample"], level="p")
    table["failed"] = slopes["failed"]
    print(f"\n{name}, {target_name} target, {len(seeds)} seeds")
    print(table.round(3).to_string(), flush=True)


if __name__ == "__main__":
    for experiment in sys.argv[1:] or EXPERIMENTS:
        for target in TARGETS:
            report(experiment, target)
