"""The reference that every method is set beside."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import NotFittedError

from simulations.validation import Array, Seed, as_points, random_generator, whole_number


@dataclass(kw_only=True, unsafe_hash=True)
class CleanSample:
    """The reference method: the empirical law of the sample before it was contaminated.

    A study fits it to the clean data, which no real method sees. `numpy.asarray` gives its points.

    Parameters
    ----------
    random_state : int, numpy.random.Generator or None
        Makes the calls to `sample` repeatable. A study sets it.

    Examples
    --------
    >>> law = CleanSample(random_state=0).fit([1, 2, 3])
    >>> sorted(law.sample(6)[:, 0].tolist())
    [1.0, 1.0, 2.0, 2.0, 3.0, 3.0]
    """

    random_state: Seed = field(default=None, repr=False)
    takes_clean_data: ClassVar = True
    fits_instantly: ClassVar = True

    def __init_subclass__(cls) -> None:
        # With a `sample` of its own it is another law than its points, and is measured as that.
        if "sample" in vars(cls) and "__array__" not in vars(cls):
            setattr(cls, "__array__", property())  # noqa: B010

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Keep the rows.

        Parameters
        ----------
        X : array_like, shape (n, p)
            The points. A flat array is one column.
        y : None
            Not used.

        Returns
        -------
        CleanSample
            This estimator.
        """
        self.points_, self._rng = as_points("X", X), random_generator(self.random_state)
        return self

    def sample(self, count: int) -> Array:
        """Give the rows in a random order, each as often as the others.

        Parameters
        ----------
        count : int
            The number of rows to give.

        Returns
        -------
        ndarray, shape (count, p)
            Rows of the data.
        """
        points, count = CleanSample.__array__(self), whole_number("count", count, least=0)
        return points[np.resize(self._rng.permutation(len(points)), count)]

    def caption(self) -> str:
        """Add nothing to a figure's caption, which already says that the data are clean.

        Returns
        -------
        str
            An empty text.
        """
        return ""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if not hasattr(self, "points_"):
            raise NotFittedError("a CleanSample has no points until `fit` is called")
        return np.array(self.points_, dtype=dtype, copy=copy)
