"""The exact Tukey median for p ≤ 3, by cutting planes.

The points of depth at least k are those with u·z at most the k-th largest u·x, for every u. A few
directions give a polytope round them. A point of it that is too shallow comes with a direction that
cuts it off, and when every vertex is deep enough the polytope is the region.
"""

import math
from typing import Any

import numpy as np
from scipy.optimize import linprog
from scipy.spatial import ConvexHull, HalfspaceIntersection

from simulations.estimators.depth.counting import halfspace_counts, unit_rows
from simulations.estimators.huber.settling import ConvergenceError
from simulations.validation import Array

_FLAT = 1e-9
_MOST_CUTS = 2000
_NEAR_ROWS = 40
_SLANT = np.array([0.54, 0.74, 0.40])
_PRECISE: Any = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}


def deepest_point(rows: Array) -> tuple[Array, int]:
    """The centroid of the deepest region of rows of full rank, and its depth as a count."""
    n, p = rows.shape
    if p == 1:
        middle = np.median(rows, axis=0)
        return middle, int(halfspace_counts(middle[None], rows)[0][0])
    search = _Search(rows)
    low, high, inside = 0, n + 1, np.zeros(p)
    level = math.ceil(n / (p + 1))  # Some point is always this deep.
    while level < high:
        if (found := search.point_at(level)) is None:
            high = level
        else:
            inside, low = found
        level = max((low + high) // 2, low + 1)
    return search.centroid(low, inside), low


class _Search:
    def __init__(self, rows: Array) -> None:
        self._rows, p = rows, rows.shape[1]
        self._normals = np.vstack([np.eye(p), -np.eye(p)])
        self._level, self._limits = 0, np.empty(0)

    def point_at(self, level: int) -> tuple[Array, int] | None:
        """A point at least this deep, and its depth, if there is one."""
        while True:
            centre, radius = self._centre(level)
            if radius < -_FLAT:
                return None
            if radius <= _FLAT:
                centre = self._snapped(centre)
            counts = self._cut(centre[None], level)
            if counts[0] >= level:
                return centre, int(counts[0])
            if radius <= _FLAT and self._holds(centre, level):
                return None  # A sliver thinner than rounding.

    def centroid(self, level: int, inside: Array) -> Array:
        while True:
            centre, radius = self._centre(level)
            if radius <= 1e3 * _FLAT:
                return self._midpoint(level, inside)
            planes = np.column_stack([self._normals, -self._limits])
            corners = HalfspaceIntersection(planes, centre).intersections
            # Just inside each corner, so that rounding does not decide.
            if self._cut(corners + 1e-4 * (centre - corners), level).min() >= level:
                return _polytope_centroid(corners, centre)

    def _midpoint(self, level: int, inside: Array) -> Array:
        """Of a region with no volume: the mean of its two ends along a slanted line."""
        ends = []
        for sign in 1, -1:
            while True:
                slant = sign * _SLANT[: len(inside)]
                end = _minimise(slant, self._normals, self._limits)
                end = inside if end is None else self._snapped(end)
                if self._cut(end[None], level)[0] >= level or self._holds(end, level):
                    break
            ends.append(end)
        middle = np.mean(ends, axis=0)
        return middle if halfspace_counts(middle[None], self._rows)[0][0] >= level else inside

    def _snapped(self, point: Array) -> Array:
        gaps = np.abs(self._rows - point).max(axis=1)
        return self._rows[gaps.argmin()] if gaps.min() <= 10 * _FLAT else point

    def _holds(self, point: Array, level: int) -> bool:
        return bool((self._normals @ point <= self._limits_at(level) + 10 * _FLAT).all())

    def _limits_at(self, level: int) -> Array:
        known = self._limits if level == self._level else np.empty(0)
        new = [
            np.partition(self._rows @ normal, -level)[-level]
            for normal in self._normals[len(known) :]
        ]
        self._level, self._limits = level, np.concatenate([known, new])
        return self._limits

    def _centre(self, level: int) -> tuple[Array, float]:
        """Of the largest ball in the polytope, with its radius: negative if it is empty."""
        count, p = self._normals.shape
        planes = np.column_stack([self._normals, np.ones(count)])
        aim = -np.eye(p + 1)[p]
        best = _minimise(aim, planes, self._limits_at(level))
        if best is None or count > _MOST_CUTS:
            raise ConvergenceError("the deepest region was not found; try method='directions'")
        return best[:p], best[p]

    def _cut(self, points: Array, level: int) -> Array:
        """The points' depths. Those below `level` are cut off."""
        counts, normals = halfspace_counts(points, self._rows)
        for point, normal in zip(
            points[counts < level], unit_rows(normals[counts < level]), strict=True
        ):
            self._normals = np.vstack([self._normals, normal, *self._facet(point, normal, level)])
        self._limits_at(level)
        return np.asarray(counts)

    def _facet(self, point: Array, normal: Array, level: int) -> list[Array]:
        """Turn a cutting plane until it rests on rows. Such planes are few, so the search ends."""
        order = np.argsort(self._rows @ normal)[: len(self._rows) - level + 1]
        below = self._rows[order] - point
        held = np.arange(len(below))[-_NEAR_ROWS:]
        aim, bounds = np.eye(len(point) + 1)[-1], [(-1, 1)] * len(point) + [(None, None)]
        while True:
            planes = np.column_stack([below[held], -np.ones(len(held))])
            best = _minimise(aim, planes, np.zeros(len(held)), bounds)
            if best is None or not best[:-1].any():
                return []
            excess = below @ best[:-1] - best[-1]
            excess[held] = 0
            if excess.max() <= _FLAT:
                return [best[:-1] / np.linalg.norm(best[:-1])]
            held = np.union1d(held, np.argsort(excess)[-_NEAR_ROWS:])


def _minimise(aim: Array, planes: Array, limits: Array, bounds: Any = (None, None)) -> Any:
    """The least aim · z with planes @ z ≤ limits, or None."""
    return linprog(aim, planes, limits, bounds=bounds, options=_PRECISE).x


def _polytope_centroid(corners: Array, inside: Array) -> Array:
    offsets = corners - inside
    cones = offsets[ConvexHull(offsets).simplices]
    volumes = np.abs(np.linalg.det(cones))
    return np.asarray(inside + volumes @ cones.sum(axis=1) / (len(inside) + 1) / volumes.sum())
