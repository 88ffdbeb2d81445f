"""Lemma 6.1: a network is Lipschitz in its weights."""

from sympy import Expr, sqrt

from bounds.engine.entry import Entry, printed_and_repaired
from bounds.engine.result import Result
from bounds.engine.setting import Setting
from bounds.engine.statement import Form, Statement, is_printed
from bounds.results.notation import A_3, NO_BIASES
from bounds.symbols import L_D, M, a, x_norm


def lemma_6_1(setting: Setting | None = None, form: Form = "printed") -> Result:
    """|f(x; θ) - f(x; θ')| ≤ c ‖θ - θ'‖_F, at depth `L_D` and ‖x‖ = `x_norm`.

    The printed c has 2√L, and the repaired one √(L + 1). Both need σ(0) = 0, which the paper omits.
    """
    statement = Statement(
        "Lemma 6.1",
        form,
        "a network's Lipschitz constant in its weights",
        {"sensitivity": weight_sensitivity(form, L_D, x_norm)},
        hypotheses=(A_3, NO_BIASES),
    )
    return Result(statement, setting)


def weight_sensitivity(form: Form, depth: Expr, input_norm: Expr) -> Expr:
    """c(x) of Lemma 6.1 under A.3."""
    return (
        (2 * sqrt(depth) if is_printed(form) else sqrt(depth + 1)) * (a * M) ** depth * input_norm
    )


ENTRIES = [Entry("lemma-6.1", printed_and_repaired(lemma_6_1))]
