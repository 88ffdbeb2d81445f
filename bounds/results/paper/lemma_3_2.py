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
    """The Rademacher complexity of networks of depth `L_D` at n points.

    The repaired form is for ReLU networks with biases, counted in r. With `biases=False` it is for
    networks without them, of depth exactly `L_D` and activation a·ReLU.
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
