"""A target of any Hölder smoothness, built on a lacunary cosine series."""

from dataclasses import dataclass, fields

import numpy as np

from simulations.data.targets import TransformTarget
from simulations.validation import Array, positive_number, real_number, whole_number

_BUMP_CENTRE = 0.25
_MAX_FREQUENCY = 2**20
_TABLE_CELLS = 2**16
_CHUNK = 2**14
_CDF_TOLERANCE = 1e-13


@dataclass(frozen=True)
class HolderTarget(TransformTarget):
    """A target on the unit cube whose density has a chosen Hölder smoothness β.

    The density is β-Hölder, and no smoother down to `finest_scale`. Its coordinates are dependent.
    With f(u) = 1 + Σ_j a_j cos(2π k 2^j u) and a_j ∝ 2^(-jβ) for j < `levels`, it is

        f(y_1) f(y_1 + y_2) ... f(y_(p-1) + y_p) · Π T'(x_i),      y_i = T(x_i),

    where T is the distribution function of a Cauchy bump at 1/4, cut to [0, 1]. T is analytic, so
    it sets the overall shape and leaves the smoothness to f. For whole β the a_j carry a further
    (j + 1)^(-2), without which the β-th derivative is unbounded.

    Parameters
    ----------
    p : int
        The dimension.
    smoothness : float, default 1.5
        The density's β > 0. It is not the `b` of the rate, which belongs to the distance.
    amplitude : float, default 0.6
        The sum of the a_j. It is at most 0.95, so that the density stays positive.
    frequency : int, default 1
        The number of waves k of the first term.
    levels : int, default 17
        The number of terms. The last one's frequency, k 2^(levels - 1), is at most 2^20.
    concentration : float, default 4
        One over the bump's half-width. At 0, T is the identity, and the density oscillates along
        straight diagonals.

    Attributes
    ----------
    finest_scale : float
        The period in y of the last term. Below it the density is smooth.

    Examples
    --------
    >>> HolderTarget(p=2, smoothness=0.5).sample(100, random_state=0).shape
    (100, 2)
    """

    smoothness: float = 1.5
    amplitude: float = 0.6
    frequency: int = 1
    levels: int = 17
    concentration: float = 4.0

    def __post_init__(self) -> None:
        super().__post_init__()
        positive_number("smoothness", self.smoothness)
        real_number("amplitude", self.amplitude, 0, 0.95)
        real_number("concentration", self.concentration, 0, 1000)
        octaves = whole_number("levels", self.levels) - 1
        if whole_number("frequency", self.frequency) > _MAX_FREQUENCY >> octaves:
            raise ValueError(
                "frequency · 2^(levels - 1) must be at most 2^20, "
                f"got frequency={self.frequency} and levels={self.levels}"
            )

    def __str__(self) -> str:
        changed = [
            f"{field.name} {getattr(self, field.name):g}"
            for field in fields(self)[2:]
            if getattr(self, field.name) != field.default
        ]
        return ", ".join([f"a Hölder density of smoothness {self.smoothness:g}", *changed])

    @property
    def finest_scale(self) -> float:
        """The period in y of the last term. Below it the density is smooth."""
        return float(2.0 ** (1 - self.levels) / self.frequency)

    def transform(self, uniform: Array) -> Array:
        points = self._series_quantile(uniform.ravel()).reshape(uniform.shape)
        for axis in range(1, self.p):
            points[:, axis] = (points[:, axis] - points[:, axis - 1]) % 1
        if not self.concentration:
            return points
        start, span = self._bump_angles()
        return (_BUMP_CENTRE + np.tan(start + span * points) / self.concentration).clip(0, 1)

    def density_in_cube(self, points: Array) -> Array:
        flat, stretch = points.copy(), np.ones_like(points)
        if self.concentration:
            start, span = self._bump_angles()
            offsets = self.concentration * (points - _BUMP_CENTRE)
            flat = (np.arctan(offsets) - start) / span
            stretch = self.concentration / span / (1 + offsets**2)
        flat[:, 1:] = flat[:, 1:] + flat[:, :-1]
        return np.asarray((self._series(flat)[0] * stretch).prod(axis=1))

    def _bump_angles(self) -> tuple[float, float]:
        start, end = np.arctan(self.concentration * (np.array([0, 1]) - _BUMP_CENTRE))
        return start, end - start

    def _series(self, u: Array) -> tuple[Array, Array]:
        """f and its integral from 0."""
        level = np.arange(self.levels)
        amplitudes = 2.0 ** (-level * self.smoothness)
        if self.smoothness % 1 == 0:
            amplitudes /= (level + 1) ** 2
        amplitudes *= self.amplitude / amplitudes.sum()
        density, cdf = np.ones_like(u), u.copy()
        angular = 2 * np.pi * self.frequency
        wave = np.exp(1j * angular * u)
        for amplitude in amplitudes:
            density += amplitude * wave.real
            cdf += amplitude / angular * wave.imag
            wave *= wave
            angular *= 2
        return density, cdf

    def _series_quantile(self, levels: Array) -> Array:
        """Invert the integral of f to rounding, by Newton steps that stay inside a bracket."""
        cells = min(_TABLE_CELLS, len(levels))
        table = self._series(np.linspace(0, 1, cells + 1))[1]
        quantiles = []
        for wanted in np.split(levels, range(_CHUNK, len(levels), _CHUNK)):
            cell = (np.searchsorted(table, wanted, side="right") - 1).clip(0, cells - 1)
            low, high = cell / cells, (cell + 1) / cells
            u = low + (wanted - table[cell]) / (table[cell + 1] - table[cell]) / cells
            for attempt in range(100):
                density, cdf = self._series(u)
                open_ = np.abs(cdf - wanted) > _CDF_TOLERANCE
                if not open_.any():
                    break
                low, high = np.where(cdf < wanted, u, low), np.where(cdf < wanted, high, u)
                newton = u - (cdf - wanted) / density
                # Newton can crawl on a rough series; 50 halvings always finish the job.
                useful = (low < newton) & (newton < high) & (attempt < 50)
                u = np.where(open_, np.where(useful, newton, (low + high) / 2), u)
            quantiles.append(u)
        return np.concatenate(quantiles).clip(0, 1)
