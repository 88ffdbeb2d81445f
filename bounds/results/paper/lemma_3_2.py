"""Lemma 3.2: the Rademacher complexity of networks."""

from sympy import Expr, log, sqrt

from bounds.engine.entry import Entry, printed_and_repaired
from bounds.engine.result import Result
from bounds.engine.setting import Setting
from bounds.engine.statement import Form, Hypothesis, Statement, is_printed
from bounds.results.notation import A_3, FIXED_IN_ADVANCE, NO_BIASES, RELU
from bounds.results.paper.lemma_6_1 import weight_sensitivity
from bounds.symbols import L_D, B, a, n, r, x_norm

LEMMA_3_2_FLAW = (
    "Lemma 3.2's proof puts a bound on each f(x_i) inside a signed sum, and the lemma fails for "
    "some activations and for shallower networks with M < 1."
)


def lemma_3_2(
    setting: Setting | None = None, form: Form = "printed", *, biases: bool = True
) -> Result:
    """Lemma 3.2: the Rademacher complexity of a class of networks.

    The networks f have L = `L_D` hidden layers, and parameters of Frobenius norm at most r. With
    independent random signs ξ_i, their complexity at n points is R_n = E sup_f |Σ ξ_i f(x_i)| / n.
    Write κ = 1 + √(2L ln 2), and `x_norm` for E max ‖x_i‖. Then √n R_n is at most

        printed:              2 r √L (aM)^L x_norm
        repaired:             κ ((r² + L)/(L + 1))^((L + 1)/2) (x_norm + 1)
        repaired, no biases:  κ a^L (r²/(L + 1))^((L + 1)/2) x_norm

    Parameters
    ----------
    setting : Setting, optional
        The values of the parameters. Without them, the result still has its formula.
    form : {"printed", "repaired"}, default "printed"
        The paper's expression, or our repair of it.
    biases : bool, default True
        Whether the networks of the repaired form have biases, which then count in r. The printed
        form never has any.

    Returns
    -------
    Result
        The bound on R_n.

    Notes
    -----
    Hypotheses: r and the bound M on each layer's singular values (A.3) are fixed before the data
    are seen. The printed form is stated for any a-Lipschitz activation. The repaired form needs
    ReLU. Without biases it allows a·ReLU, and needs a depth of exactly L.

    The printed form is no guarantee. Its proof puts a bound on each f(x_i) inside a signed sum,
    which is not valid. The lemma is false for a sigmoid. It is also false for ReLU with M < 1, as
    the paper's class includes shallower networks.

    References
    ----------
    Lemma 3.2 of Xie, Xu, Yao and Zhang, arXiv:2212.13741.
    The repair follows the argument of Golowich, Rakhlin and Shamir (2018); see docs/proofs.md.

    Examples
    --------
    >>> result = lemma_3_2(Setting(n=100, r=1, M=1, a=1, L_D=4, x_norm=1))
    >>> result.value, result.is_guarantee
    (0.4, False)
    """
    bound, hypotheses = complexity(form, n), [A_3, FIXED_IN_ADVANCE]
    if is_printed(form) or not biases:
        hypotheses.append(NO_BIASES)
    else:
        hypotheses.append(RELU)
    if not (is_printed(form) or biases):
        bound = a**L_D * _peeled(n, L_D, x_norm, r**2)
        hypotheses.append(Hypothesis("exact depth", "every network has L_D layers of a·ReLU"))
    statement = Statement(
        "Lemma 3.2",
        form,
        "the Rademacher complexity R_n",
        {"complexity": bound},
        hypotheses=tuple(hypotheses),
        trivial=B,
        flaw=LEMMA_3_2_FLAW if is_printed(form) else None,
    )
    return Result(statement, setting)


def complexity(
    form: Form, size: Expr, depth: Expr = L_D, input_norm: Expr = x_norm, square_radius: Expr = r**2
) -> Expr:
    """Lemma 3.2's bound on the Rademacher complexity at `size` points."""
    if is_printed(form):
        return sqrt(square_radius) * weight_sensitivity(form, depth, input_norm) / sqrt(size)
    # Biases become weights on a constant input, which each hidden layer has to pass on.
    return _peeled(size, depth, input_norm + 1, square_radius + depth)


def _peeled(size: Expr, depth: Expr, input_norm: Expr, square_radius: Expr) -> Expr:
    """Golowich, Rakhlin and Shamir's bound, with the layers' norms balanced by AM-GM."""
    product_of_norms = (square_radius / (depth + 1)) ** ((depth + 1) / 2)
    return (1 + sqrt(2 * depth * log(2))) * product_of_norms * input_norm / sqrt(size)


ENTRIES = [Entry("lemma-3.2", printed_and_repaired(lemma_3_2))]
