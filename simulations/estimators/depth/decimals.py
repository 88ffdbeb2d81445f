"""Reads columns as the decimals that they were written in, so that a shift changes no depth.

float64 holds 5400000.01 to nine places, so points a centimetre apart on a line are not on one once
they are stored. As whole numbers of centimetres from a central row they are.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from simulations.compiled import compiled
from simulations.validation import Array

# Negative places are trailing zeros, as of a time in nanoseconds. Powers to 10^22 are exact.
_FEWEST_PLACES, _MOST_PLACES = -9, 22
_NOT_DECIMAL = _MOST_PLACES + 1
_POWERS = np.array([float(10**power) for power in range(_MOST_PLACES - _FEWEST_PLACES + 1)])
_SAMPLED_ROWS = 128
_CONVINCING_DIGITS = 6.0


class _Column(NamedTuple):
    """Its values are `origin` plus decimals of up to `places` places, to within `noise`."""

    origin: float
    noise: float
    anchor: float
    """A central value, from which offsets are taken."""
    places: int


@dataclass(frozen=True)
class DecimalGrid:
    """Coordinates in which decimal columns are exact. Other columns are left as they are.

    A point is `anchors + offsets / scales`. Each scale is a power of ten over a power of two, so
    the offsets are exact and of the data's own size.
    """

    columns: tuple[_Column | None, ...]

    @classmethod
    def of(cls, data: Array, may_shift: bool = True) -> DecimalGrid:
        """Unless `may_shift`, as for a model without an intercept, it changes nothing."""
        return cls(tuple(_read_column(values) if may_shift else None for values in data.T))

    @property
    def anchors(self) -> Array:
        return np.array([column.anchor if column else 0.0 for column in self.columns])

    @property
    def noises(self) -> Array:
        return np.array([column.noise if column else 0.0 for column in self.columns])

    @property
    def scales(self) -> Array:
        return np.array([_unit(c.places) * 10.0**c.places if c else 1.0 for c in self.columns])

    def offsets(self, points: Array) -> Array:
        if not any(self.columns):
            return points
        offsets = np.array(points, order="C")
        for j, column in enumerate(self.columns):
            if column:
                offsets[:, j] = _offsets(points[:, j].copy(), *column, _unit(column.places))
        return offsets

    def restore(self, offsets: Array) -> Array:
        return self.anchors + offsets / self.scales


def as_written(value: float) -> Fraction:
    """The decimal that a float stands for, allowing for a rounding or two."""
    digits, places = _decimal(float(value), 0.0, 0.0)
    return Fraction(value) if places == _NOT_DECIMAL else int(digits) / Fraction(10) ** places


def _unit(places: int) -> float:
    return 2.0 ** -math.ceil(places * math.log2(10))


def _read_column(values: Array) -> _Column | None:
    is_decimal, origin, noise = _best_reading(values[:: len(values) // _SAMPLED_ROWS + 1].copy())
    if not is_decimal:
        return None
    return _Column(origin, noise, *_anchor_and_places(values.copy(), origin, noise))


@compiled
def _times_ten_to(value: float, power: int) -> float:
    return float(value * _POWERS[power] if power >= 0 else value / _POWERS[-power])


@compiled
def _rounding(value: float, origin: float, noise: float) -> float:
    return max(noise, float(np.spacing(max(abs(value), abs(origin)))))


@compiled
def _decimal(value: float, origin: float, noise: float) -> tuple[float, int]:
    """The digits and places of the shortest decimal that is `value - origin`, up to rounding."""
    offset, rounding = value - origin, _rounding(value, origin, noise)
    for places in range(_FEWEST_PLACES, _MOST_PLACES + 1):
        step = _times_ten_to(1.0, -places)
        if step < 4 * rounding:
            break
        digits = np.rint(_times_ten_to(offset, places))
        # A sum such as 0.1 + 0.2 is a rounding off, which only a coarse step can tell from chance.
        allowed = min(np.floor(step / rounding / 32), 2) * rounding
        if abs(_times_ten_to(digits, -places) - offset) <= allowed:
            return digits, places
    return 0.0, _NOT_DECIMAL


@compiled
def _best_reading(sample: Array) -> tuple[bool, float, float]:
    """Whether the column is decimal, and its origin and noise.

    The values may be decimals; or decimals plus any constant; or what is left of large decimals
    after a subtraction, which keeps their rounding. The reading least likely by chance wins.
    """
    sample = np.sort(sample)
    middle, best, most_digits = sample[(len(sample) - 1) // 2], (False, 0.0, 0.0), -1.0
    for origin, noise in (0.0, 0.0), (middle, 0.0), (middle, _binary_step(sample)):
        count, spare_digits = 0, 0.0
        for i, value in enumerate(sample):
            digits, places = _decimal(value, origin, noise)
            if places == _NOT_DECIMAL:
                continue
            count += 1
            is_telling = value != 0 and value != middle and (i == 0 or value != sample[i - 1])
            # Whole numbers, halves and quarters were never rounded, so they show no noise.
            if is_telling and (noise == 0 or (places > 0 and digits % 5.0**places != 0)):
                spare_digits -= places + math.log10(4 * _rounding(value, origin, noise))
        if noise:
            is_decimal = count == len(sample) and spare_digits >= _CONVINCING_DIGITS
        else:
            is_decimal = 2 * count > len(sample)
        if is_decimal and spare_digits > most_digits + 1e-6:
            best, most_digits = (True, origin, noise), spare_digits
    return best


@compiled
def _binary_step(values: Array) -> float:
    """The largest power of two that divides them all."""
    step = np.inf
    for value in values[values != 0]:
        mantissa, exponent = math.frexp(abs(value))
        whole = int(mantissa * 2.0**53)
        step = min(step, math.ldexp(float(whole & -whole), exponent - 53))
    return step


@compiled
def _anchor_and_places(values: Array, origin: float, noise: float) -> tuple[float, int]:
    kept, most_places = 0, 0
    for value in values:
        places = _decimal(value, origin, noise)[1]
        if places != _NOT_DECIMAL:
            values[kept], most_places = value, max(most_places, places)
            kept += 1
    return np.sort(values[:kept])[(kept - 1) // 2], most_places


@compiled
def _offsets(
    values: Array, origin: float, noise: float, anchor: float, places: int, unit: float
) -> Array:
    anchor_digits, anchor_places = _decimal(anchor, origin, noise)
    scale = _times_ten_to(unit, places)
    for i, value in enumerate(values):
        digits, own_places = _decimal(value, origin, noise)
        # A long decimal may be a rounded fraction, such as the point where two lines cross.
        if own_places > places:
            steps = _times_ten_to(value - anchor, places)
            fraction = _fraction_near(steps, _times_ten_to(_rounding(value, anchor, noise), places))
            if not np.isnan(fraction):
                values[i] = fraction * unit
                continue
        if own_places == _NOT_DECIMAL:
            values[i] = (value - anchor) * scale
        else:
            shared = max(own_places, anchor_places)
            own = _times_ten_to(digits, shared - own_places)
            gap = own - _times_ten_to(anchor_digits, shared - anchor_places)
            values[i] = _times_ten_to(gap, places - shared) * unit
    return values


@compiled
def _fraction_near(value: float, rounding: float) -> float:
    """A fraction within rounding that is too simple to be there by chance, or else NaN."""
    above, below, last_above, last_below, rest = 1.0, 0.0, 0.0, 1.0, value
    while np.isfinite(rest):
        whole = np.floor(rest)
        above, last_above = whole * above + last_above, above
        below, last_below = whole * below + last_below, below
        if below * below * rounding > 0.01:
            break
        if abs(above / below - value) <= 2 * rounding:
            return float(above / below)
        rest = 1 / (rest - whole)
    return np.nan
