"""The talk's rates, for Huber's model: each point is an outlier with probability `eps`."""

from functools import partial

from sympy import E, Expr, log

from bounds.choices import check_choice
from bounds.engine.entry import Entry
from bounds.engine.result import Result
from bounds.engine.setting import Setting
from bounds.engine.statement import Hypothesis, Statement, larger
from bounds.symbols import (
    eigengap,
    eps,
    kappa,
    n,
    noise_variance,
    p,
    rank,
    responses,
    sparsity,
)

_UNSPECIFIED = "The talk leaves the constant and the probability unspecified, so this is an order."
_LOCATION, _COVARIANCE = "‖θ̂ - θ‖²", "‖Σ̂ - Σ‖²_op"

_noise = noise_variance / kappa**2
_support = sparsity * log(E * p / sparsity)

# What is bounded; the sampling and contamination parts; whether they are added or the larger taken.
_RATES: dict[str, tuple[str, Expr, Expr, bool]] = {
    "coordinatewise-median": (_LOCATION, p / n, p * eps**2, True),
    "tukey-median": (_LOCATION, p / n, eps**2, True),
    "mean": (_LOCATION, p / n, eps**2, False),
    "reduced-rank-regression": (
        "‖B̂ - B‖²_F",
        _noise * rank * (p + responses) / n,
        _noise * eps**2,
        False,
    ),
    "graphical-model": ("‖Ω̂ - Ω‖²_ℓ1", sparsity * _support / n, sparsity * eps**2, False),
    "covariance": (_COVARIANCE, p / n, eps**2, False),
    "sparse-pca": ("‖V̂V̂ᵀ - VVᵀ‖²_F", _support / (n * eigengap**2), (eps / eigengap) ** 2, False),
    "regression-depth": ("‖B̂ - B‖²_F", _noise * p * responses / n, _noise * eps**2, False),
    "tv-gan": (_LOCATION, p / n, eps**2, False),
    "js-gan": (_LOCATION, p / n, eps**2, True),
    "js-gan-relu": (_LOCATION, p * log(p) / n, eps**2, True),
    "js-gan-covariance": (_COVARIANCE, p / n, eps**2, True),
    "js-gan-covariance-relu": (_COVARIANCE, p * log(p) / n, eps**2, True),
}
TALK_RATES = tuple(_RATES)
"""The names that `talk_rate` takes."""


def talk_rate(name: str, setting: Setting | None = None) -> Result:
    """The order of an estimator's squared error under Huber's contamination, from Gao's talk.

    Each of n points is an outlier with probability ε = `eps`, and otherwise follows a Gaussian
    model in p dimensions. With high probability, the squared error is at most a constant times

        coordinatewise-median                    p/n + pε²
        tukey-median, js-gan, js-gan-covariance  p/n + ε²
        js-gan-relu, js-gan-covariance-relu      p log p/n + ε²
        mean, covariance, tv-gan                 max(p/n, ε²)
        regression-depth                         σ²/κ² max(pm/n, ε²)
        reduced-rank-regression                  σ²/κ² max(r(p + m)/n, ε²)
        graphical-model                          max(s² log(ep/s)/n, sε²)
        sparse-pca                               max(s log(ep/s)/n, ε²)/λ²

    Here σ² is `noise_variance`, κ `kappa`, m `responses`, r `rank`, s `sparsity` and λ `eigengap`.
    The name "mean" stands for the problem of estimating a mean, and not for the sample mean.

    Parameters
    ----------
    name : str
        One of the names above, which `TALK_RATES` lists.
    setting : Setting, optional
        The values of the parameters. Without them, the result still has its formula.

    Returns
    -------
    Result
        The order, with a constant of 1. Its `quantity` names the norm, and its `details` are the
        sampling and contamination parts. Its `probability` is None.

    Notes
    -----
    Hypotheses: the inliers follow the talk's Gaussian model. The two rates with log p need p ≥ 2.

    The talk gives neither the constant nor the probability, so no value is a guarantee.

    References
    ----------
    Gao, "Robust Estimation and Generative Adversarial Nets", a talk at IPAM, May 2019.

    Examples
    --------
    >>> talk_rate("tukey-median", Setting(n=1000, p=10, eps=0.1)).value
    0.02
    """
    check_choice("name", name, *TALK_RATES)
    quantity, sampling, contamination, added = _RATES[name]
    parts = {"sampling": sampling, "contamination": contamination}
    hypotheses = [Hypothesis("Huber's model", "the inliers follow the talk's Gaussian model")]
    if name.endswith("relu"):
        hypotheses.append(Hypothesis("p ≥ 2", "p log p is positive", (p >= 2,), defines=True))
    statement = Statement(
        name,
        "printed",
        f"{quantity}, up to a constant",
        parts if added else {"larger part": larger(sampling, contamination)},
        probability=None,
        hypotheses=tuple(hypotheses),
        details=parts,
        flaw=_UNSPECIFIED,
    )
    return Result(statement, setting)


ENTRIES = [Entry(name, {"printed": partial(talk_rate, name)}) for name in TALK_RATES]
