"""Student's intervals."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special


def student_margin(standard_error: Any, freedom: Any, level: float = 0.95) -> Any:
    """Half the length of the interval, with `freedom` degrees of freedom."""
    return special.stdtrit(freedom, (1 + level) / 2) * standard_error


def mean_interval(values: ArrayLike, level: float = 0.95) -> tuple[float, float]:
    """For the mean of independent values. Both ends are NaN if one is, or for a single value."""
    array = np.asarray(values, np.float64)
    if len(array) < 2:
        return np.nan, np.nan
    margin = student_margin(array.std(ddof=1) / np.sqrt(len(array)), len(array) - 1, level)
    return float(array.mean() - margin), float(array.mean() + margin)
