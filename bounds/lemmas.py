"""Lemmas on networks: 6.1 (Lipschitz in the weights), 3.2 (complexity), 6.2 (approximation)."""

from sympy import Expr, Integer, Rational, log, sqrt

from bounds.functions import CeilLog2, GridSide
from bounds.notation import A_3, FIXED_IN_ADVANCE, RELU, derivatives
from bounds.result import Result
from bounds.setting import Setting
from bounds.statement import Form, Hypothesis, Statement, is_printed, larger
from bounds.symbols import L_D, N_D, B, M, a, b, n, p, r, x_norm

LEMMA_3_2_FLAW = (
    "Lemma 3.2's proof puts a bound on each f(x_i) inside a signed sum, and the lemma fails for "
    "some activations and for shallower networks with M < 1."
)
NO_BIASES = Hypothesis("no biases", "the networks have no biases, and σ(0) = 0")
APPROXIMANT_SHAPE = Hypothesis(
    "critic's shape",
    "N_D ≥ 6 and L_D ≥ 2",
    (N_D >= 6, L_D >= 2),
    needs="a critic with N_D ≥ 6 and L_D ≥ 2",
)
approximation_constant = 6 * (derivatives + 1) ** 2 * p ** larger(derivatives + b / 2, 1)


def weight_sensitivity(form: Form, depth: Expr, input_norm: Expr) -> Expr:
    """c(x) of Lemma 6.1 under A.3."""
    return (
        (2 * sqrt(depth) if is_printed(form) else sqrt(depth + 1)) * (a * M) ** depth * input_norm
    )


def complexity(
    form: Form, size: Expr, depth: Expr = L_D, input_norm: Expr = x_norm, square_radius: Expr = r**2
) -> Expr:
    """Lemma 3.2's bound on the Rademacher complexity at `size` points."""
    if is_printed(form):
        return sqrt(square_radius) * weight_sensitivity(form, depth, input_norm) / sqrt(size)
    # Biases become weights on a constant input, which each hidden layer has to pass on.
    return _peeled(size, depth, input_norm + 1, square_radius + depth)


def approximant_lipschitz(power_of_two: Expr) -> Expr:
    """Lemma 6.2 has 2^(L²) here, and Theorem 3.1 quotes it with 2^L."""
    return (
        (derivatives + 1)
        * p ** (derivatives + Rational(1, 2))
        * L_D
        * (N_D * L_D) ** (larger(4 * b - 4, 0) / p)
        * (1260 * N_D**2 * L_D**2 * 2**power_of_two + 19 * derivatives * 7**derivatives)
    )


def _peeled(size: Expr, depth: Expr, input_norm: Expr, square_radius: Expr) -> Expr:
    """Golowich, Rakhlin and Shamir's bound, with the layers' norms balanced by AM-GM."""
    product_of_norms = (square_radius / (depth + 1)) ** ((depth + 1) / 2)
    return (1 + sqrt(2 * depth * log(2))) * product_of_norms * input_norm / sqrt(size)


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
