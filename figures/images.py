"""Grids of generated images, with those that look like the pollution boxed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

if TYPE_CHECKING:
    from simulations.experiments.image_report import SampleGrid

_GAP, _INCHES = 2, 3.9


def grid_plot(grid: SampleGrid, ax: Axes) -> Axes:
    """Draw a grid of generated images, with those that look like the pollution boxed.

    Parameters
    ----------
    grid : SampleGrid
        One of `simulations.sample_grids`.
    ax : Axes
        Where to draw.

    Returns
    -------
    Axes
        The axes that were drawn on.
    """
    count, side = len(grid.images), grid.images.shape[1]
    columns, pitch = math.ceil(math.sqrt(count)), side + _GAP
    sheet = np.full(
        (pitch * math.ceil(count / columns) + _GAP, pitch * columns + _GAP), 255, np.uint8
    )
    for place, (image, is_abnormal) in enumerate(zip(grid.images, grid.flags, strict=True)):
        top, left = (_GAP + pitch * index for index in divmod(place, columns))
        sheet[top : top + side, left : left + side] = image
        if is_abnormal:
            ax.add_patch(
                Rectangle((left - 1, top - 1), side + 1, side + 1, fill=False, color="red", lw=2)
            )
    ax.imshow(sheet, cmap="gray", vmin=0, vmax=255, interpolation="nearest")
    ax.set_title(
        f"{grid.method}, {grid.pollution}: {int(grid.flags.sum())} boxed", parse_math=False
    )
    ax.set_axis_off()
    return ax


def grid_figure(grids: Sequence[SampleGrid], caption: str = "") -> Figure:
    """Draw grids of images, with a row for each method and a column for each pollution.

    Parameters
    ----------
    grids : sequence of SampleGrid
        From `simulations.sample_grids`.
    caption : str
        The text under the figure.

    Returns
    -------
    Figure
        A new figure, which pyplot does not know of. Save it with `savefig`.
    """
    methods, pollutions = (
        list(dict.fromkeys(getattr(g, k) for g in grids)) for k in ("method", "pollution")
    )
    figure = Figure(
        (_INCHES * len(pollutions), (_INCHES + 0.25) * len(methods) + 0.5), layout="constrained"
    )
    places = figure.add_gridspec(len(methods), len(pollutions))
    for grid in grids:
        grid_plot(
            grid,
            figure.add_subplot(
                places[methods.index(grid.method), pollutions.index(grid.pollution)]
            ),
        )
    figure.supxlabel(caption, fontsize=9, parse_math=False, wrap=True)
    return figure
