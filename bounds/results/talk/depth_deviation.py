"""The uniform deviation of the multi-task regression depth."""

from sympy import Integer, exp, sqrt

from bounds.engine.entry import Entry
from bounds.engine.result import Result
from bounds.engine.setting import Setting
from bounds.engine.statement import Hypothesis, Statement
from bounds.symbols import C, n, p, responses, t


def depth_deviation(setting: Setting | None = None) -> Result:
    """The gap between a sample's regression depth and the population's, uniformly over the fits.

    A regression has p features and m = `responses` responses. D(B, P) is the multi-task depth of
    the coefficients B under a law P, and P_n is the law of a sample of n pairs. With probability at
    least 1 - 2δ, where δ = exp(-t),

        sup_B |D(B, P_n) - D(B, P)| ≤ C √(pm/n) + √(t/(2n)).

    Parameters
    ----------
    setting : Setting, optional
        The values of the parameters, among them your own choice of `C`.

    Returns
    -------
    Result
        The bound on the gap, and its probability.

    Notes
    -----
    Hypothesis: the n pairs are independent draws from P.

    The talk does not say what C is, so the value is never marked as a guarantee.

    References
    ----------
    Gao, "Robust Estimation and Generative Adversarial Nets", a talk at IPAM, May 2019:
    the first proposition on multi-task regression depth.
    """
    statement = Statement(
        "Depth deviation",
        "printed",
        "sup_B |D(B, P_n) - D(B, P)|",
        {"complexity": C * sqrt(p * responses / n), "deviation": sqrt(t / (2 * n))},
        1 - 2 * exp(-t),
        (Hypothesis("sample", "the n pairs are independent draws from P"),),
        trivial=Integer(1),
        flaw="The talk does not say what C is, so the value holds only if yours is large enough.",
    )
    return Result(statement, setting)


ENTRIES = [Entry("depth-deviation", {"printed": depth_deviation})]
