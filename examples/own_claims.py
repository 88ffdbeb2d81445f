"""Three claims of your own. Check them with `momgan check examples/own_claims.py`."""

import math

import sympy

import paper_checks as checks
import simulations as sim


@checks.claim("roots", "The root of a sum is at most the sum of the roots.")
def roots(trial):
    x, y = sympy.symbols("x y")
    domain = {x: (0, math.inf), y: (0, math.inf)}
    return checks.check_inequality(sympy.sqrt(x + y), sympy.sqrt(x) + sympy.sqrt(y), domain)


@checks.claim("coin", "The mean of 100 fair coins exceeds 0.6 with probability at most exp(-8).")
def coin(trial):
    def means(count, rng):
        return rng.binomial(100, 0.5, count) / 100

    return checks.check_tail_bound(means, 0.6, math.exp(-8), random_state=trial.rng)


@checks.claim("sample", "On the line, a sample's W1 error falls as 1/√n.")
def sample(trial):
    methods = {"sample": sim.CleanSample()}
    study = sim.Study(targets=sim.Uniform(1), methods=methods, n=[16, 4096], seeds=trial.seeds(40))
    return checks.check_rate(sim.run_study(study), -1 / 2)


if __name__ == "__main__":
    for outcome in checks.run_claims([roots, coin, sample]):
        print(outcome.claim.id, outcome.finding)
