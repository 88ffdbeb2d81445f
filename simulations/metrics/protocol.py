"""What a study needs of a metric, and the optional hooks by which one describes itself.

A metric is a function `(generator, target, rng)` that gives a number or a `Measurement`. It may
have any of the following, as attributes of the function or of its class.

``b``
    The smoothness whose rate n^(-b/p) ∨ n^(-1/2) its slope is judged against.
``is_share``
    True if its values are shares, so that their intervals stay in [0, 1].
``label_at(p)``
    Its name in tables and figures at this dimension, in place of the one that the study gave it.
``is_surrogate_at(p)``
    Whether it only stands in for the distance that the rate is about. Figures mark it.
``is_refined_at(p)``
    Whether its value is far more accurate than its bracket, which figures then leave out.
``prepare_against(target)``
    Gives a function of the generator alone, which is used in place of the metric. It is called once
    for many fits, so costly work on the target belongs here. A metric that has it need not be
    callable.
``check_suits(method, target)``
    Raises a ValueError if it cannot measure this unfitted method against this target.
``check_sample(points)``
    Raises a ValueError if it cannot measure against a target that gave these points.
``largest_sample(p)``
    The largest n at which it can measure a fit that is itself a set of points.
"""

from typing import Any, Protocol

import numpy as np

from simulations.distances.measurement import Measurement


class Metric(Protocol):
    """An error of a fitted estimator against its target."""

    def __call__(
        self, generator: Any, target: Any, rng: np.random.Generator, /
    ) -> float | Measurement: ...
