"""Why the talk's TV-GAN is hard to optimise: its objective on the line, with infinite data."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from simulations.validation import Array, real_number

_NOISE = np.linspace(-7, 7, 281)
_WEIGHTS = np.exp(-(_NOISE**2) / 2) / np.exp(-(_NOISE**2) / 2).sum()


@dataclass(frozen=True)
class Landscape:
    """`values[i, j]` is the objective at `locations[i]` and `slopes[j]`, for the best intercept."""

    distance: float
    fraction: float
    locations: Array
    slopes: Array
    values: Array


def tv_landscape(distance: float, fraction: float = 0.2) -> Landscape:
    """Compute the objective of the talk's TV-GAN on the line, with infinite data.

    The data have the law P = (1 - ε) N(0, 1) + ε N(distance, 1). At the generator's location η and
    the discriminator's slope w, the objective is the maximum over b of P σ(wx + b) - N(η, 1) σ(wx +
    b).

    Parameters
    ----------
    distance : float
        The centre of the outliers, from 0 to 100.
    fraction : float
        The share of outliers, ε.

    Returns
    -------
    Landscape
        Its `values[i, j]` is the objective at `locations[i]` and `slopes[j]`.
    """
    distance, fraction = (
        real_number("distance", distance, 0, 100),
        real_number("fraction", fraction, 0, 1),
    )
    locations, slopes = np.linspace(-1, 2, 121), np.linspace(-6, 6, 121)
    centres = np.linspace(-8, distance + 8, 600)
    offsets = np.linspace(-distance - 12, distance + 12, 1500)
    values = []
    for slope in slopes:
        # E σ(w(x - c)) for x ~ N(m, 1) depends on m - c alone.
        smoothed = special.expit(slope * (offsets[:, None] + _NOISE)) @ _WEIGHTS
        inliers, outliers = (np.interp(mean - centres, offsets, smoothed) for mean in (0, distance))
        generated = np.interp(locations[:, None] - centres, offsets, smoothed)
        values.append(((1 - fraction) * inliers + fraction * outliers - generated).max(axis=1))
    # An intercept at infinity scores 0.
    return Landscape(distance, fraction, locations, slopes, np.array(values).T.clip(0))
