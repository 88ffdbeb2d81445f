"""The design and the residuals of a linear fit, free of the rounding that large values bring."""

import numpy as np
from numpy.typing import ArrayLike

from simulations.estimators.depth.counting import TIE
from simulations.estimators.depth.decimals import DecimalGrid, as_written
from simulations.estimators.huber.coordinates import Coordinates, column_coordinates
from simulations.estimators.huber.labels import check_same_rows
from simulations.validation import Array, as_points

_FIT_ROUNDING = 1e-14
"""Relative to its terms, how far a computed fit may miss a row that it is meant to pass through."""


def regression_data(X: ArrayLike, y: ArrayLike | None) -> tuple[Array, Array]:
    if y is None:
        raise ValueError("a regression requires y to be passed, but the target y is None")
    design, responses = as_points("X", X), as_points("y", y)
    if len(design) != len(responses):
        raise ValueError(f"X and y must have as many rows, got {len(design)} and {len(responses)}")
    check_same_rows(X, y)
    return design, responses


def own_intercept(design: Array) -> int | None:
    """The first constant column other than 0, if there are other columns beside it."""
    constant = np.flatnonzero((design == design[0]).all(axis=0) & (design[0] != 0))
    return int(constant[0]) if len(constant) and design.shape[1] > 1 else None


def standard_design(design: Array, has_intercept: bool) -> tuple[Array, Coordinates]:
    """Columns of like scale, then the column of ones."""
    scaled, frame = standard_columns("X", design, has_intercept)
    return np.column_stack([scaled, np.ones((len(design), int(has_intercept)))]), frame


def standard_columns(name: str, table: Array, may_shift: bool) -> tuple[Array, Coordinates]:
    grid = DecimalGrid.of(table, may_shift)
    offsets = grid.offsets(table)
    frame = column_coordinates(offsets, is_centred=not may_shift)
    with np.errstate(over="ignore"):
        scaled = (offsets - frame.centre) / np.diag(frame.root)
    if np.abs(scaled).max() > 1e100:
        raise ValueError(f"{name} must lie within 1e100 times its columns' spread of their centre")
    return scaled, Coordinates(grid.restore(frame.centre), frame.root / grid.scales)


def exact_residuals(design: Array, responses: Array, slopes: Array, intercepts: Array) -> Array:
    """Those within rounding of zero are zero, as a fit through a point means them to be.

    The large parts of decimal columns cancel against the intercept in exact arithmetic.
    """
    x_grid, y_grid = DecimalGrid.of(design), DecimalGrid.of(responses)
    x, y = x_grid.offsets(design) / x_grid.scales, y_grid.offsets(responses) / y_grid.scales
    with np.errstate(over="ignore"):
        cancelled = np.abs(slopes) @ np.abs(x_grid.anchors) + np.abs(y_grid.anchors)
        sizes = np.abs(y) + np.abs(x) @ np.abs(slopes.T)
        if not np.isfinite(sizes + cancelled + np.abs(intercepts)).all():
            raise ValueError("the fitted values must be within the range of float64; rescale X")
    x_anchors = list(map(as_written, x_grid.anchors))
    levels = np.array(
        [
            as_written(intercept)
            + sum(as_written(slope) * anchor for slope, anchor in zip(row, x_anchors, strict=True))
            - as_written(y_anchor)
            for row, intercept, y_anchor in zip(slopes, intercepts, y_grid.anchors, strict=True)
        ],
        dtype=np.float64,
    )
    residuals = y - x @ slopes.T - levels
    # Short slopes were written down, so only the intercept, or a column for it, has been rounded.
    varying = slopes[:, x.any(axis=0)]
    roundings = [1 if all(float(f"{b:.10g}") == b for b in row) else 4 for row in varying]
    rounding = (
        _FIT_ROUNDING * (sizes + np.abs(levels))
        + np.finfo(np.float64).eps * np.multiply(roundings, cancelled + np.abs(intercepts))
        + 2 * (y_grid.noises + np.abs(slopes) @ x_grid.noises)
    )
    typical = np.median(np.abs(residuals), axis=0)
    return np.where(np.abs(residuals) > np.maximum(rounding, TIE * typical), residuals, 0.0)


def outer_rows(design: Array, residuals: Array) -> Array:
    return (design[:, :, None] * residuals[:, None, :]).reshape(len(design), -1)
