"""A bound that is of use at real sample sizes. docs/proofs.md proves it."""

from functools import cache, partial
from typing import Literal

from sympy import And, Eq, Expr, Integer, Rational, ceiling, exp, log, loggamma, oo, pi, sqrt

from bounds import symbols
from bounds.choices import check_choice
from bounds.engine.entry import Bound, Entry
from bounds.engine.result import Result, as_setting
from bounds.engine.setting import Setting
from bounds.engine.special_functions import BinomialLevel, DyadicChain, LogBinomial
from bounds.engine.statement import Hypothesis, Statement, cases, larger, smaller
from bounds.results.notation import FIXED_IN_ADVANCE, block_size, holder_diameter
from bounds.symbols import K, b, m, n, n_o, p, t

SharpForm = Literal["tight", "dyadic"]
Distance = Literal["holder", "w1"]

_OPTIONAL = ("model_error", "optimisation_error", "approximation_error", "generator_lipschitz")
# At least Σ exp(-2πk²) over the integers.
_THETA = Rational(1_003_735, 10**6)

_median_rank = ceiling(K / 2)
_has_sane_majority = n_o < _median_rank


def sharp_bound(
    setting: Setting | None = None, form: SharpForm = "tight", *, distance: Distance = "holder"
) -> Result:
    """Our bound on the error of the median-of-means estimator, for b ≤ 1.

    The target μ is any law on [0, 1]^p. An adversary sees n independent draws from it, and replaces
    at most `n_o` of them. The estimate Q̂ minimises sup_h (MoM[h] - E_Q h) over the laws Q of a
    model, where h runs over all test functions of the distance d. With probability at least 1 - δ,

        d(μ, Q̂) ≤ 2τ + model_error + optimisation_error.

    Write t = ln(1/δ), ℓ = ⌊n/K⌋, c = ⌈K/2⌉ and j = c - n_o. Then τ is the least of

        tau_A = T(ℓ, ln(1/q))                          if n_o < c
        tau_B = T(jℓ, t + ln binom(K, j))              if n_o < c
        tau_C = T(cℓ, t + ln binom(K, c)) + 2n_o/(cℓ)  for the Hölder distance only

    where q solves P(Bin(K, q) ≥ j) = δ, and T(N, x) = w(N) + D √(x/(2N)). Here w(N) bounds the mean
    distance from μ to N clean points. D is min(2, p^(b/2)), or √p for W1.

    Parameters
    ----------
    setting : Setting, optional
        The values of the parameters. Four of them are optional, and each adds a term:

        - `model_error` is the distance from μ to the model, and is added as it is.
        - `optimisation_error` is the objective's excess over its infimum, and is added as it is.
        - `approximation_error` is how far the critics are from the whole class. It is added twice.
        - `generator_lipschitz`, Λ, is for training on m latents from [0, 1]. It adds
          2(Λ(1/(2√m) + √(t/(2m))))^b to the bound, and doubles the chance of failure.
    form : {"tight", "dyadic"}, default "tight"
        How w is found. "dyadic" uses chaining over dyadic cells. "tight" also tries a Fourier
        bound, and is never larger.
    distance : {"holder", "w1"}, default "holder"
        The paper's Hölder distance, or true W1, whose test functions are unbounded and have b = 1.

    Returns
    -------
    Result
        The bound, with the three branches and w(n) in `details`. If `model_error` or
        `optimisation_error` is left out, it bounds the error in excess of that.

    Notes
    -----
    Hypotheses: K and the blocks are chosen before the data are seen. The Hölder distance needs
    b ≤ 1, and W1 needs n_o < ⌈K/2⌉. The critics lie in the distance's own class, and are all of it
    unless `approximation_error` is given. So the bound does not cover the trained networks of
    `simulations`.

    References
    ----------
    The result is ours, and is not in the paper. docs/proofs.md proves it and defines w. It has not
    been refereed.

    Examples
    --------
    >>> round(sharp_bound(Setting(n=10**5, p=2, b=1, K=1, n_o=10, delta=0.05)).value, 4)
    0.0262
    """
    check_choice("form", form, "tight", "dyadic")
    check_choice("distance", distance, "holder", "w1")
    setting = as_setting(setting)
    given = tuple(name for name in _OPTIONAL if name in setting.given)
    return Result(_statement(form, distance, given), setting)


@cache
def _statement(form: SharpForm, distance: Distance, given: tuple[str, ...]) -> Statement:
    smoothness, diameter = (b, holder_diameter) if distance == "holder" else (Integer(1), sqrt(p))

    def mean_error(size: Expr) -> Expr:
        return smaller(diameter, *_mean_errors(form, size, smoothness))

    def tail(size: Expr, log_odds: Expr) -> Expr:
        """An empirical law of `size` points is further off with probability exp(-log_odds)."""
        return mean_error(size) + diameter * sqrt(log_odds / (2 * size))

    def pooled(blocks: Expr) -> Expr:
        return tail(blocks * block_size, LogBinomial(K, blocks) + t)

    untouched = larger(_median_rank - n_o, 1)
    one_by_one = tail(block_size, -log(BinomialLevel(K, untouched, t)))
    branches = {
        "tau_A": cases((one_by_one, _has_sane_majority), (oo, True)),
        "tau_B": cases((pooled(untouched), _has_sane_majority), (oo, True)),
    }
    if distance == "holder":
        branches["tau_C"] = pooled(_median_rank) + 2 * n_o / (_median_rank * block_size)
        domain = Hypothesis(
            "b ≤ 1", "the test functions need no derivatives", (b <= 1,), defines=True
        )
    else:
        domain = Hypothesis(
            "n_o < ⌈K/2⌉", "most blocks are free of outliers", (_has_sane_majority,), defines=True
        )

    latent_distance = 1 / (2 * sqrt(m)) + sqrt(t / (2 * m))
    optional = {
        "model_error": ("model", symbols.model_error),
        "optimisation_error": ("optimisation", symbols.optimisation_error),
        "approximation_error": ("approximation", 2 * symbols.approximation_error),
        "generator_lipschitz": (
            "latents",
            2 * (symbols.generator_lipschitz * latent_distance) ** smoothness,
        ),
    }
    excess = "".join(f" - {name}" for name in _OPTIONAL[:2] if name not in given)
    return Statement(
        "Sharp bound",
        form if distance == "holder" else f"{form}, W1",
        f"{'d_H' if distance == 'holder' else 'W1'}(μ, Q̂){excess}",
        {"statistical": 2 * smaller(*branches.values()), **dict(optional[name] for name in given)},
        1 - (2 if "generator_lipschitz" in given else 1) * exp(-t),
        (
            Hypothesis("sample", "n independent points of the cube, at most n_o of them replaced"),
            Hypothesis("fixed blocks", "K and the blocks are chosen before the data are seen"),
            Hypothesis(
                "critics",
                "the critics lie in the distance's own class, and are all of it unless "
                "approximation_error is given",
            ),
            domain,
            *([FIXED_IN_ADVANCE] if "generator_lipschitz" in given else []),
        ),
        {**branches, "w_n": mean_error(n)},
        trivial=diameter,
    )


def _mean_errors(form: SharpForm, size: Expr, smoothness: Expr) -> list[Expr]:
    """Bounds on the mean distance from any law on the cube to `size` points drawn from it."""
    on_the_line = 1 / (2 * sqrt(size))
    if form == "dyadic":
        other = cases((on_the_line, And(Eq(p, 1), Eq(smoothness, 1))), (oo, True))
    else:
        # A Hölder function's gap is at most the b-th power of W1, by Jensen's inequality.
        other = cases((on_the_line, Eq(p, 1)), (_fourier_mean_error(size), True)) ** smoothness
    return [DyadicChain(size, p, smoothness), other]


def _fourier_mean_error(size: Expr) -> Expr:
    """E W1 for p ≥ 2: blur by a Gaussian of scale σ, then bound the rest in the cosine basis."""
    gaussian_length = sqrt(2) * exp(loggamma((p + 1) / 2) - loggamma(p / 2))
    split = 1 / (2 * pi)
    density = (_THETA / sqrt(pi)) ** p
    coarse = ((sqrt(2) * _THETA) ** p - 1) / pi**2
    excess = p / 2 - 1

    def at_scale(variance: Expr, integral: Expr) -> Expr:
        spectrum = density * integral - (split - variance) + coarse
        return 2 * sqrt(variance) * gaussian_length + sqrt(spectrum / size)

    # Any variance up to `split` is valid. These are near the best.
    in_plane = 1 / (196 * size)
    above = smaller((excess * density / (4 * gaussian_length**2 * size)) ** (2 / p), split)
    return cases(
        (at_scale(in_plane, log(split / in_plane)), p <= 2),
        (at_scale(above, (above**-excess - split**-excess) / excess), True),
    )


_FORMS: dict[str, Bound] = {
    "sharp": sharp_bound,
    "dyadic": partial(sharp_bound, form="dyadic"),
    "w1": partial(sharp_bound, distance="w1"),
}
ENTRIES = [Entry("sharp", _FORMS)]
