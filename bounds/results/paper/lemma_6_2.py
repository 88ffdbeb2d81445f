"""Lemma 6.2: networks approximate Hölder functions."""

from sympy import Expr, Integer, Rational

from bounds.engine.entry import Entry, printed_and_repaired
from bounds.engine.result import Result
from bounds.engine.setting import Setting
from bounds.engine.special_functions import CeilLog2, GridSide
from bounds.engine.statement import Form, Hypothesis, Statement, is_printed, larger
from bounds.results.notation import derivatives
from bounds.symbols import L_D, N_D, b, p

APPROXIMANT_SHAPE = Hypothesis(
    "critic's shape",
    "N_D ≥ 6 and L_D ≥ 2",
    (N_D >= 6, L_D >= 2),
    needs="a critic with N_D ≥ 6 and L_D ≥ 2",
)
approximation_constant = 6 * (derivatives + 1) ** 2 * p ** larger(derivatives + b / 2, 1)


def lemma_6_2(setting: Setting | None = None, form: Form = "printed") -> Result:
    """Lemma 6.2: how closely a ReLU network can approximate a Hölder function.

    Write N = `N_D`, L = `L_D` and s = ⌈b⌉ - 1. For each h in the Hölder class of smoothness b on
    [0, 1]^p, there is a network f with values in [-1, 1] and

        sup |h - f| ≤ 6 (s + 1)² p^max(s + b/2, 1) ⌊(NL)^(2/p)⌋^(-b).

    N and L are not that network's own size. It is much larger:

        width = 49 (s + 1)² 3^p p^(s + 1) N ⌈log₂ N⌉
        depth = 15 (s + 1)² L ⌈log₂ L⌉ + 2p

    Parameters
    ----------
    setting : Setting, optional
        The values of the parameters. Without them, the result still has its formula.
    form : {"printed", "repaired"}, default "printed"
        Both have the same value. The repair is only to allow biases.

    Returns
    -------
    Result
        The bound on the error. Its `details` are the network's width and depth, and a bound on its
        Lipschitz constant.

    Notes
    -----
    Hypotheses: N ≥ 6 and L ≥ 2. The lemma does not say how large the weights must be.

    The printed form is false as written. The paper's networks (1.2) have no biases, so none comes
    near the constant function 1.

    References
    ----------
    Lemma 6.2 of Xie, Xu, Yao and Zhang, arXiv:2212.13741.
    The paper quotes it from Lemma 2.7 of Huang et al. (2022). We take it on trust.

    Examples
    --------
    >>> result = lemma_6_2(Setting(p=1, b=1, N_D=6, L_D=2), "repaired")
    >>> round(result.value, 4), result.details["width"], result.details["depth"]
    (0.0417, 2646.0, 32.0)
    """
    order = derivatives + 1
    statement = Statement(
        "Lemma 6.2",
        form,
        "the uniform error of the approximating network",
        {"approximation": approximation_constant * GridSide(N_D, L_D, p) ** -b},
        hypotheses=(APPROXIMANT_SHAPE, Hypothesis("cited lemma", "Huang et al.'s Lemma 2.7 holds")),
        details={
            "width": 49 * order**2 * 3**p * p**order * N_D * CeilLog2(N_D),
            "depth": 15 * order**2 * L_D * CeilLog2(L_D) + 2 * p,
            "lipschitz": approximant_lipschitz(L_D**2),
        },
        trivial=Integer(1),
        flaw="The networks of (1.2) have no biases, so none comes near the constant 1."
        if is_printed(form)
        else None,
    )
    return Result(statement, setting)


def approximant_lipschitz(power_of_two: Expr) -> Expr:
    """Lemma 6.2 has 2^(L²) here, and Theorem 3.1 quotes it with 2^L."""
    return (
        (derivatives + 1)
        * p ** (derivatives + Rational(1, 2))
        * L_D
        * (N_D * L_D) ** (larger(4 * b - 4, 0) / p)
        * (1260 * N_D**2 * L_D**2 * 2**power_of_two + 19 * derivatives * 7**derivatives)
    )


ENTRIES = [Entry("lemma-6.2", printed_and_repaired(lemma_6_2))]
