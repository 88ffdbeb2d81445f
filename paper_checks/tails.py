"""A tail bound against a sampler, with Clopper and Pearson's interval."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from paper_checks.finding import Finding, Plot
from simulations.validation import (
    Seed,
    as_finite,
    check_memory,
    random_generator,
    real_number,
    whole_number,
)

Sampler = Callable[[int, np.random.Generator], ArrayLike]
LEVEL = 0.001
"""The chance, on each side, that the interval misses."""


def clopper_pearson(misses: int, trials: int) -> tuple[float, float]:
    low = stats.beta.ppf(LEVEL, misses, trials - misses + 1) if misses else 0.0
    high = stats.beta.isf(LEVEL, misses + 1, trials - misses) if misses < trials else 1.0
    return float(low), float(high)


def check_tail_bound(
    sampler: Sampler,
    threshold: float,
    failure: float,
    *,
    trials: int = 10_000,
    random_state: Seed = 0,
) -> Finding:
    """Check that P(X > `threshold`) ≤ `failure`, by drawing X many times.

    Parameters
    ----------
    sampler : callable
        The call `sampler(count, rng)` gives that many independent draws of X.
    threshold : float
        The level that X should rarely exceed.
    failure : float
        The claimed bound on the probability that it does.
    trials : int, default 10000
        The number of draws. A `failure` under about 7 / `trials` cannot be supported.
    random_state : int or numpy.random.Generator, default 0
        Seeds the generator that the sampler is given.

    Returns
    -------
    Finding
        Refuted if the 99.8% Clopper-Pearson interval for the probability lies above `failure`.
        Supported if it lies below, and otherwise inconclusive. Vacuous if `failure` is 1 or more.

    Examples
    --------
    >>> normal = lambda count, rng: rng.standard_normal(count)
    >>> [check_tail_bound(normal, 2, bound).verdict for bound in (np.exp(-2), np.exp(-8))]
    ['supported', 'refuted']
    """
    threshold, failure = real_number("threshold", threshold), real_number("failure", failure, 0)
    check_memory(f"{trials} trials", 32 * whole_number("trials", trials))
    if failure >= 1:
        return Finding(
            "vacuous",
            f"The failure probability is {failure:.3g}, at least 1.",
            {"failure": failure},
        )
    draws = np.sort(
        as_finite("the sampler's draws", sampler(trials, random_generator(random_state)))
    )
    if draws.shape != (trials,):
        raise ValueError(f"the sampler must give {trials} numbers, got shape {draws.shape}")
    misses = int((draws > threshold).sum())
    low, high = clopper_pearson(misses, trials)
    # The fewest misses that refute, and the failure probability that gives them nine times in ten.
    refuting = int(stats.binom.isf(LEVEL, trials, failure)) + 1
    detectable = (
        float(stats.beta.ppf(0.9, refuting, trials - refuting + 1)) if refuting <= trials else 1.0
    )
    numbers = {"trials": trials, "misses": misses, "interval": [low, high], "failure": failure}
    numbers |= {"threshold": threshold, "detectable_failure": detectable}
    evidence = (
        f"{misses:,} of {trials:,} draws exceed {threshold:.4g}, so the probability lies in "
        f"[{low:.2g}, {high:.2g}] (Clopper-Pearson, {1 - 2 * LEVEL:.1%}), against the claimed "
        f"{failure:.2g}. A true probability of {detectable:.2g} would be refuted 9 times in 10."
    )
    quantile = float(np.quantile(draws, 1 - failure))
    if failure * trials >= 5 and quantile > 0 and threshold > 0:
        numbers["looseness"] = threshold / quantile
        evidence += f" The threshold is {threshold / quantile:.3g} times the observed quantile."
    ranks = np.unique(np.geomspace(1, trials, 60).astype(int))
    curves = {"observed": (draws[-ranks], ranks / trials), "claimed": ([threshold], [failure])}
    plot = Plot("u", "share of draws at least u", curves, log_x=bool(min(draws[0], threshold) > 0))
    verdict = "refuted" if low > failure else "supported" if high <= failure else "inconclusive"
    return Finding(verdict, evidence, numbers, plot)  # type: ignore[arg-type]
