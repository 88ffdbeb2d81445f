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
    """How well a network approximates any function of H^b, at N = `N_D` and L = `L_D`.

    `details` has that network's width, depth and Lipschitz constant. The repair is only to allow
    biases. The paper cites the lemma from Huang et al. (2022), and it is not proved again here.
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
