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
    """The paper's distance: the largest gap between two laws' means of a Hölder function.

    The test functions lie within ±1, as do their derivatives of order below b. The highest of these
    are Hölder with constant 1. So no distance exceeds 2. For b ≤ 1 it is the cheapest transport at
    the cost min(distance^b, 2).

    Parameters
    ----------
    X : array_like of shape (n, p), or generator
        A set of points. If Y is a target, it may also be anything with `sample(count)`.
    Y : array_like of shape (m, p), or Target
        A set of points, or a law on the unit cube.
    b : float, default 1
        The smoothness of the test functions: b ≤ 1, or b ≤ 2 at p = 1, or b = 2 at p = 2.
    x_weights, y_weights : array_like of shapes (n,) and (m,), optional
        Non-negative masses for two point sets, each normalised to sum to one.

    Returns
    -------
    float
        The distance. It is exact between point sets for b ≤ 1. Otherwise it is an approximation,
        whose bracket comes from `holder_bracket`, or against a target from `HolderError`.

    Raises
    ------
    ArithmeticError
        If that bracket is too wide to give a value, or the generator gave NaN or infinity.

    Examples
    --------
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
