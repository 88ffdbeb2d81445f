"""`holder_distance`, between two point sets or from a target."""

from typing import Any

from numpy.typing import ArrayLike

from simulations.distances.against_target.errors import HolderError
from simulations.distances.against_target.sampling import drawing_method
from simulations.distances.holder.point_sets import holder_bracket


def holder_distance(
    X: Any,
    Y: Any,
    b: float = 1.0,
    x_weights: ArrayLike | None = None,
    y_weights: ArrayLike | None = None,
) -> float:
    """The IPM over the paper's Hölder class: functions and derivatives within ±1, and b-smooth.

    X and Y are point sets; or Y is a target, and X a sample or a generator. Between point sets it
    is exact for b ≤ 1, where it is transport at the cost min(distance^b, 2). For 1 < b ≤ 2 at p = 1
    and b = 2 at p = 2, `holder_bracket` gives the error of the discretisation. A value that cannot
    be resolved raises ArithmeticError.

    >>> holder_distance([0, 10], [0.25, 1000], b=0.5)
    1.25
    """
    if not drawing_method(Y):
        if drawing_method(X):
            raise ValueError("a generator as X needs a target as Y, got points as Y")
        measured = holder_bracket(X, Y, b, x_weights, y_weights)
    elif x_weights is None and y_weights is None:
        measured = HolderError(Y, b)(X)
    else:
        raise ValueError("weights are for two point sets, got a target as Y")
    if measured.status != "ok":
        raise ArithmeticError(
            f"the distance is {measured.status}: it lies between {measured.low:.3g} and "
            f"{measured.high:.3g}"
        )
    return measured.value
