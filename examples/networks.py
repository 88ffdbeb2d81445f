"""Error against the generator's width and depth, and against m, the number of fixed latents."""

import figures
import simulations as sim

gan = sim.MoMGAN(blocks=5, screen=False)
study = sim.Study(
    targets=sim.BetaMixture(p=1),
    methods={
        "Size": sim.Sweep(gan, generator_width=[2, 8, 32], generator_depth=[1, 4]),
        "Latents": sim.Sweep(gan, fixed_latents=[64, 512, 4096]),
        "Clean sample": sim.CleanSample(),
    },
    n=[4096],
    seeds=8,
)
print(sim.forecast_study(study, "results/networks", workers=2))
result = sim.run_study(study, "results/networks", workers=2)
print(result.means[["method", "mean", "mean_low", "mean_high", "failed"]].to_string())
for name, figure in figures.study_figures(result).items():
    figure.savefig(f"results/networks/{name}.png")
