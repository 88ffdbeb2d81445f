"""What a study needs of an estimator."""

from typing import Protocol, runtime_checkable

from simulations.validation import Array


@runtime_checkable
class Estimator(Protocol):
    """A study fits a copy, after setting its `random_state` if it has one.

    The distances also need `sample(count)`. A scikit-learn regressor is given X and y.
    """

    def fit(self, X: Array, /) -> object: ...
