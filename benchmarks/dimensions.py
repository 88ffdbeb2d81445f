"""MoM-GAN at p = 3 and 5: the ends of its W1 bracket, over the clean sample's error."""

import simulations as sim

TARGETS = {
    "Beta": sim.Sweep(lambda p: sim.BetaMixture(p, (2, 1, 1), (2, 12, 6), (9, 4, 14)), p=[3, 5]),
    "diagonal": sim.Sweep(
        sim.HolderTarget(3, smoothness=2.5, amplitude=0.9, frequency=2, concentration=0), p=[3, 5]
    ),
}

if __name__ == "__main__":
    study = sim.Study(
        targets=TARGETS,
        contamination=sim.Outliers(count=5),
        methods={"MoM-GAN": sim.MoMGAN(21, screen=False), "sample": sim.CleanSample()},
        n=[256, 4096],
        seeds=range(1600, 1604),
        stack_width=4,
    )
    means = sim.run_study(study, workers=2).means.set_index(["method", "target", "p", "n"])
    ends = means.loc["MoM-GAN", ["bracket_low", "bracket_high"]]
    table = ends.div(means.loc["sample", "mean"], axis=0)
    table["high / low"] = ends["bracket_high"] / ends["bracket_low"]
    print(table.join(means.loc["MoM-GAN", "unresolved"]).round(2).to_string())
