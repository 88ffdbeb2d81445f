"""How often the high-probability bounds fail, on classes whose suprema are exact."""

from collections.abc import Callable
from functools import partial

import numpy as np

import bounds
import simulations as sim
from bounds import Result, Setting
from paper_checks.cases import check_cases
from paper_checks.finding import Finding, Trial, all_of, claim
from paper_checks.tails import check_tail_bound
from simulations.validation import Array

_ATOMS, _BLOCKS, _SPOILT, _SIZE = 6, 200, 10, 10_000
_MEANS = np.arange(1, _ATOMS) / _ATOMS
_CLASS = (
    "The class is ± the indicators of half-lines, on a uniform law of six points. There are 200 "
    "blocks of 10,000, and 10 of them are wholly outliers."
)


def _block_means(count: int, rng: np.random.Generator) -> Array:
    """Shape (count, blocks, half-lines). The spoilt blocks come first."""
    counts = rng.multinomial(_SIZE, np.full(_ATOMS, 1 / _ATOMS), (count, _BLOCKS))
    means = counts.cumsum(axis=2)[..., :-1] / _SIZE
    means[:, :_SPOILT] = 1
    return np.asarray(means)


def _medians(means: Array) -> Array:
    """MoM[f] and -MoM[-f], which are the lower and the upper median."""
    blocks = means.shape[1]
    return np.sort(means, axis=1)[:, [(blocks - 1) // 2, blocks // 2]]


def _deviation(count: int, rng: np.random.Generator) -> Array:
    return np.asarray(np.abs(_medians(_block_means(count, rng)) - _MEANS).max(axis=(1, 2)))


def _generator_gap(count: int, rng: np.random.Generator) -> Array:
    means = _block_means(count, rng)
    gaps = _medians(means) - means[:, _SPOILT:].mean(axis=1, keepdims=True)
    return np.asarray(np.maximum(gaps[:, 0], -gaps[:, 1]).max(axis=1))


def _complexity(rng: np.random.Generator) -> Callable[[float], float]:
    """By simulation, less three standard errors, so that its noise cannot help a bound."""
    seed = int(rng.integers(2**32))

    def at(size: float) -> float:
        cells = np.random.default_rng(seed).multinomial(
            int(size), np.full(2 * _ATOMS, 0.5 / _ATOMS), 20_000
        )
        sums = (cells[:, ::2] - cells[:, 1::2]).cumsum(axis=1)[:, :-1]
        suprema = np.abs(sums).max(axis=1) / int(size)
        return float(suprema.mean() - 3 * suprema.std() / np.sqrt(len(suprema)))

    return at


def _coverage(bound: Callable[..., Result], sampler: Callable[..., Array], trial: Trial) -> Finding:
    setting = Setting(
        n=_BLOCKS * _SIZE,
        K=_BLOCKS,
        n_o=_SPOILT * _SIZE,
        eta=1 - _SPOILT / _BLOCKS,
        B=1,
        sigma2=0.25,
    )
    result = bound(setting, rademacher=_complexity(trial.rng))
    return check_tail_bound(
        sampler,
        result.value,
        1 - result.probability,
        trials=trial.count(3000),
        random_state=trial.rng,
    )


@claim(
    "proposition-3.1",
    "The median of means is near the true mean, uniformly over a class, with high probability.",
    where="Proposition 3.1 and (6.12)",
    reading=f"With the class's own Rademacher complexity. {_CLASS}",
    formula=r"\sup_f |\mathrm{MoM}[f] - \mathbb{E} f| \leq \frac{16 \mathcal{R}_{n/K}}{\gamma} "
    r"\vee \sqrt{\frac{16 \sigma^2 K^2}{\gamma n}}",
)
def proposition_3_1(trial: Trial) -> Finding:
    return _coverage(bounds.proposition_3_1, _deviation, trial)


@claim(
    "proposition-3.1-repaired",
    "Proposition 3.1 holds with the sane blocks' complexity pooled, and K in place of K².",
    is_ours=True,
    where="This project's repair of Proposition 3.1",
    reading=_CLASS,
)
def pooled(trial: Trial) -> Finding:
    return _coverage(
        partial(bounds.proposition_3_1, form="repaired", variant="pooled"), _deviation, trial
    )


@claim(
    "proposition-3.2",
    "Some generator's objective is small, with high probability.",
    where="Proposition 3.2",
    reading="Generators have biases and free weights, so one copies the inliers; the infimum is at "
    f"most its objective. {_CLASS}",
    formula=r"\inf_g \sup_d (\mathrm{MoM}[d] - \mathbb{E}\, d(g(z))) \leq 2 \mathcal{R}_{n_I} + "
    r"\frac{16 \mathcal{R}_{n/K}}{\gamma} \vee V + B \sqrt{K/n_I}",
)
def proposition_3_2(trial: Trial) -> Finding:
    return _coverage(bounds.proposition_3_2, _generator_gap, trial)


@claim(
    "sharp-bound",
    "The median of means is within τ of the mean, uniformly over H¹, with probability 95%.",
    is_ours=True,
    where="This project's sharp bound",
    reading="A fair coin on {0, 1}, where H¹ comes down to ±x. An adversary sees the data, and "
    "puts its outliers in the blocks from the median upwards.",
)
def sharp(trial: Trial) -> Finding:
    def sampler(blocks: int, outliers: int, count: int, rng: np.random.Generator) -> Array:
        size = 10_000 // blocks
        heads = np.sort(rng.binomial(size, 0.5, (count, blocks)), axis=1)
        # With h = 1 on an outlier and on heads, and 0 on tails, a replaced tail is one more head.
        heads += np.bincount((blocks // 2 + np.arange(outliers)) % blocks, minlength=blocks)
        return np.asarray(np.abs(_medians(heads[..., None] / size) - 0.5).max(axis=(1, 2)))

    parts = {}
    for blocks, outliers in (1, 10), (5, 2), (25, 10), (8, 2000):
        result = bounds.sharp_bound(Setting(n=10_000, p=1, b=1, K=blocks, n_o=outliers, delta=0.05))
        parts[f"K = {blocks}, {outliers} outliers"] = check_tail_bound(
            partial(sampler, blocks, outliers),
            result.value / 2,
            1 - result.probability,
            trials=trial.count(20_000),
            random_state=trial.rng,
        )
    return all_of(parts)


@claim(
    "plain-mean",
    "Under the theorem's bounded critics, outliers move the plain mean by 2ε at most.",
    is_ours=True,
    where="The paper's motivation, reversed",
    reading="The exact Hölder IPM between a sample and that sample with outliers at 1e6.",
    errata=("E17",),
)
def plain_mean(trial: Trial) -> Finding:
    shares, moves = [0.005, 0.02, 0.1, 0.3], []
    for share in shares:
        clean = trial.rng.random((400, 2))
        moved = sim.Outliers(sim.FarCluster(1e6), fraction=share).contaminate(clean, trial.rng)
        moves.append(sim.holder_distance(clean, moved))
    return check_cases("The distance, against 2ε", moves, 2 * np.array(shares))
