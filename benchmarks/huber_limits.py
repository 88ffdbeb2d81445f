"""The bias of the Jensen-Shannon game with infinite data, and where the default `JSGAN` breaks."""

import numpy as np
from scipy import optimize, stats

import simulations as sim

LINE = np.linspace(-10, 12, 22_001)
DATA = 0.8 * stats.norm.pdf(LINE) + 0.2 * stats.norm.pdf(LINE, 2.5)
KINDS = [sim.GaussianCluster(distance, spread) for distance in (5, 50) for spread in (0.1, 1, 3)]


def game_value(location, cap):
    """At the best discriminator that stays at or under `cap`."""
    model = stats.norm.pdf(LINE, location)
    real = np.minimum(DATA / (DATA + model), cap)
    fake = np.maximum(model / (DATA + model), 1 - cap)
    return np.trapezoid(DATA * np.log(real) + model * np.log(fake), LINE)


def is_merged(noise, fraction, seed):
    """Whether the centre is off by more than half a standard deviation; None if the fit raised."""
    rng = np.random.default_rng(seed)
    X = sim.Outliers(noise, fraction=fraction).contaminate(rng.normal(size=(10_000, 10)), rng)
    try:
        return bool(np.linalg.norm(sim.JSGAN(random_state=seed).fit(X).location_) > 0.5)
    except sim.ConvergenceError:
        return None


if __name__ == "__main__":
    for name, cap in ("two-sided", 1), ("one-sided", 0.5):
        best = optimize.minimize_scalar(game_value, bounds=(-1, 1.2), args=(cap,))
        print(f"The {name} game's minimiser is off by {best.x:.3f}")
    for fraction in 0.3, 0.4, 0.45:
        for noise in KINDS:
            outcomes = [is_merged(noise, fraction, seed) for seed in range(4)]
            wrong, raised = outcomes.count(True), outcomes.count(None)
            print(f"ε = {fraction}, {noise}: {wrong} of 4 wrong, {raised} raised", flush=True)
