"""W1 between large point sets in the plane, one of them in the unit square, on a grid."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft, ndimage

from simulations.distances.against_target.flow import cheapest_flow, potential_flow_cost
from simulations.validation import Array

MAX_CELLS = 2048
_CENTRE = 0.5


@dataclass(frozen=True)
class _Window:
    """A grid of square cells of side `cell`, whose lowest corner is `low`."""

    low: Array
    shape: tuple[int, int]
    cell: float

    @classmethod
    def covering(cls, low: Array, high: Array, cells: int) -> _Window:
        """Cells are aligned with the unit square, at counts that the cosine transform likes."""
        first = np.floor(low * cells)
        rows, columns = (
            fft.next_fast_len(int(size), real=True) for size in np.ceil(high * cells) - first
        )
        return cls(first / cells, (rows, columns), 1 / cells)

    def pull_in(self, points: Array) -> Array:
        """Move points that are outside straight towards the square's centre, onto the edge."""
        offsets = points - _CENTRE
        high = self.low + self.cell * np.array(self.shape)
        excess = np.maximum(offsets / (high - _CENTRE), offsets / (self.low - _CENTRE))
        return np.asarray(_CENTRE + offsets / np.maximum(*excess.T).clip(1)[:, None])

    def coordinates(self, points: Array) -> Array:
        """(2, n), in cells, with cell centres at whole numbers."""
        return np.asarray((np.ascontiguousarray(points.T) - self.low[:, None]) / self.cell - 0.5)

    def nearest(self, coordinates: Array) -> Array:
        return np.asarray(np.rint(coordinates).clip(0, np.array(self.shape)[:, None] - 1))

    def histogram(self, coordinates: Array) -> Array:
        row, column = self.nearest(coordinates)
        counts = np.bincount(
            (row * self.shape[1] + column).astype(np.intp), minlength=self.shape[0] * self.shape[1]
        )
        return counts.reshape(self.shape) / len(row)


class GridTransport:
    """Transport from `points`, anywhere in the plane, to `reference`, in the unit square.

    Both become histograms with `cells` cells per unit length. The grid grows beyond the square
    to hold the points near it; the rest are first carried to its edge, at their exact cost.
    """

    def __init__(self, points: Array, reference: Array, cells: int) -> None:
        outside = np.logical_or(*((points < 0) | (points > 1)).T)
        self._window, pulled, self._carried, self._detour = _choose_window(
            points[outside], len(points), cells
        )
        inside = points.copy()
        inside[outside] = pulled
        self._points = self._window.coordinates(inside)
        self._reference = self._window.coordinates(reference)
        self._flow = cheapest_flow(
            self._window.histogram(self._points) - self._window.histogram(self._reference)
        )

    @cached_property
    def value(self) -> float:
        return self._carried + self._flow.cost * self._window.cell

    @property
    def holds_near_points(self) -> bool:
        """Whether carrying points to the edge can have added under a tenth of the value."""
        return self._detour <= self.value / 10

    def bracket(self) -> tuple[float, float]:
        """Bounds that hold for the two point sets themselves, whatever lies within a cell."""
        both = self._points, self._reference
        # Above: spread each point over its cell, then follow the flow.
        spreading = sum(
            np.sqrt(((x - self._window.nearest(x)) ** 2).sum(axis=0) + 1 / 6).mean() for x in both
        )
        upper = spreading + self._flow.cost_upper_bound()
        # Below: the potential, scaled to be 1-Lipschitz, is a witness.
        means = [
            ndimage.map_coordinates(self._flow.potential, x, np.float64, 1, "nearest").mean()
            for x in both
        ]
        lower = (means[0] - means[1]) / max(self._flow.steepest_slope(), 1)
        cell = self._window.cell
        low = max(lower * cell + self._carried - self._detour, 0)
        return float(low), float(self._carried + upper * cell)

    def sampling_noise(self, points_are_drawn: bool) -> float:
        """How far drawn point sets are from their laws, judged by the gap between their halves."""
        drawn = [self._reference, self._points] if points_are_drawn else [self._reference]
        halves = [[self._window.histogram(half) for half in np.hsplit(x, 2)] for x in drawn]
        gap = np.sum([(first - second) / 2 for first, second in halves], axis=0)
        return potential_flow_cost(gap) * self._window.cell


def _choose_window(strays: Array, total: int, cells: int) -> tuple[_Window, Array, float, float]:
    """The smallest window whose edge lengthens the strays' paths by at most a tenth of a cell.

    Also gives the strays once pulled in, the cost of that, and a bound on the detour. A straight
    path to the square is shorter than the one by the edge by at most twice the pull, and by at
    most the square's diagonal.
    """
    gaps = np.maximum(*np.maximum(-strays, strays - 1).T)
    # numpy is slow along an axis of two numbers, so each coordinate is kept together.
    strays, margin = np.asfortranarray(strays), 0.0
    while True:
        held = strays[gaps <= margin]
        window = _Window.covering(held.min(axis=0, initial=0), held.max(axis=0, initial=1), cells)
        pulled = window.pull_in(strays)
        pulls = np.hypot(*(strays - pulled).T)
        detour = float(np.minimum(2 * pulls, np.sqrt(2)).sum() / total)
        carried = float((pulls / total).sum())
        margin = max(2 * margin, 1 / cells)
        harmless = detour <= max(window.cell / 10, carried / 50)
        if harmless or (1 + 2 * margin) * cells > MAX_CELLS:
            return window, pulled, carried, detour
