"""Lemma 6.1: a network is Lipschitz in its weights."""

from sympy import Expr, sqrt

from bounds.engine.entry import Entry, printed_and_repaired
from bounds.engine.result import Result
from bounds.engine.setting import Setting
from bounds.engine.statement import Form, Statement, is_printed
from bounds.results.notation import A_3, NO_BIASES
from bounds.symbols import L_D, M, a, x_norm


def lemma_6_1(setting: Setting | None = None, form: Form = "printed") -> Result:
    """Lemma 6.1: how far a network's output can move when its weights move.

    Let f(x; θ) be a network with weights θ, `L_D` hidden layers and an a-Lipschitz activation σ.
    Fix an input of length ‖x‖ = `x_norm`. For any two sets of weights,

        |f(x; θ) - f(x; θ')| ≤ c ‖θ - θ'‖_F,

        printed:   c = 2 √L_D (aM)^L_D ‖x‖
        repaired:  c = √(L_D + 1) (aM)^L_D ‖x‖

    Parameters
    ----------
    setting : Setting, optional
        The values of the parameters. Without them, the result still has its formula.
    form : {"printed", "repaired"}, default "printed"
        The paper's expression, or our repair of it.

    Returns
    -------
    Result
        Its value is c.

    Notes
    -----
    Hypotheses: no layer has a singular value above M (A.3), there are no biases, and σ(0) = 0.

    The paper omits σ(0) = 0, and without it the lemma is false, as for a sigmoid. With it both
    forms hold, and the repaired constant is the smaller.

    References
    ----------
    Lemma 6.1 of Xie, Xu, Yao and Zhang, arXiv:2212.13741.
    The repair is ours. docs/proofs.md proves it, and has not been refereed.

    Examples
    --------
    >>> lemma_6_1(Setting(L_D=3, a=1, M=2, x_norm=1), "repaired").value
    16.0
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
