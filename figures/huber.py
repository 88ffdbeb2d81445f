"""The figures of Gao's talk: worst-case errors beside their rates, and TV-GAN's landscape."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from figures import panels
from figures.style import COLOURS, DASHES, CurveStyle, curve_styles, lighten, line_styles

if TYPE_CHECKING:
    from simulations.estimators.fgan.landscape import Landscape

_AXES = {"n": "sample size $n$", "p": "dimension $p$", "fraction": "share of outliers ε"}


def worst_case_plot(
    table: pd.DataFrame, x: str, ax: Axes | None = None, rates: Mapping[str, str] | None = None
) -> Any:
    """Draw worst-case errors against n, p or the share of outliers.

    Parameters
    ----------
    table : DataFrame
        From `simulations.worst_case`.
    x : {"n", "p", "fraction"}
        The one of these that varies in the table.
    ax : Axes, optional
        Where to draw. The default is a new pyplot figure.
    rates : mapping, optional
        Maps a label to a column that holds a rate, which is drawn with the constant 1.

    Returns
    -------
    Axes
        The axes that were drawn on.
    """
    return panels.plot_panels([_panel(table, x, rates or {}, _styles([table]))], [], ax)


def worst_case_figure(
    tables: Sequence[tuple[pd.DataFrame, str]], rates: Mapping[str, str], caption: list[str]
) -> Figure:
    """Draw a panel of `worst_case_plot` for each of several tables.

    Parameters
    ----------
    tables : sequence of (DataFrame, str)
        Each table from `simulations.worst_case`, with its x.
    rates : mapping
        Maps a label to a column that holds a rate, which is drawn with the constant 1.
    caption : list of str
        The paragraphs of the caption.

    Returns
    -------
    Figure
        A new figure, which pyplot does not know of. Save it with `savefig`.
    """
    figure, styles = Figure(), _styles([table for table, _ in tables])
    found = [_panel(*pair, rates, styles) for pair in tables]
    panels.fill_figure(figure, panels.wrapped(found), caption)
    return figure


def _styles(tables: Sequence[pd.DataFrame]) -> dict[str, CurveStyle]:
    rows = pd.concat(tables)
    references = set(rows["method"][rows["is_reference"]]) if "is_reference" in rows else set()
    return curve_styles({name: name in references for name in rows["method"].unique()})


def _panel(
    table: pd.DataFrame, x: str, rates: Mapping[str, str], styles: dict[str, CurveStyle]
) -> panels.Panel:
    if x not in _AXES or x not in table or table.duplicated(["method", x]).any():
        raise ValueError(f"x must be the one of {list(_AXES)} that varies in the table, got {x!r}")
    fixed = [name for name in _AXES if name != x and name in table]
    title = ", ".join(
        f"{name.replace('fraction', 'ε')} = {table[name].iloc[0]:g}" for name in fixed
    )
    return panels.Panel(title, table["method"].nunique(), partial(_draw, table, x, rates, styles))


def _draw(
    table: pd.DataFrame, x: str, rates: Mapping[str, str], styles: dict[str, CurveStyle], ax: Axes
) -> list[Line2D]:
    ax.set(xscale="log", xlabel=_AXES[x])
    panels.label_errors(ax, table)
    handles = []
    for name, curve in table.sort_values(x, kind="stable").groupby("method", sort=False):
        handles.append(panels.draw_curve(ax, curve[x], curve, styles[str(name)], str(name)))
    places = table.drop_duplicates(x).sort_values(x)
    guides = line_styles(["0.35"], DASHES[1:])
    for (label, column), (grey, dashes) in zip(rates.items(), guides, strict=False):
        handles += ax.plot(places[x], places[column], ls=dashes, color=grey, lw=1, label=label)
    ax.set_xticks(places[x], [f"{value:g}" for value in places[x]])
    ax.xaxis.set_minor_locator(NullLocator())
    return handles + panels.notes(table, "mean of the rest")


def landscape_figure(landscapes: Sequence[Landscape]) -> Figure:
    """Draw TV-GAN's objective, and below it the most that each sign of the slope gets.

    Parameters
    ----------
    landscapes : sequence of Landscape
        From `simulations.tv_landscape`. Each has a column of the figure.

    Returns
    -------
    Figure
        A new figure, which pyplot does not know of. Save it with `savefig`.
    """
    figure = Figure((5.2 * len(landscapes), 7.2), layout="constrained")
    grid = figure.subplots(2, len(landscapes), squeeze=False, sharex=True, sharey="row")
    highest = max(landscape.values.max() for landscape in landscapes)
    for (top, bottom), own in zip(grid.T, landscapes, strict=True):
        filled = top.contourf(own.locations, own.slopes, own.values.T, np.linspace(0, highest, 25))
        top.set_title(f"{1 - own.fraction:g} N(0, 1) + {own.fraction:g} N({own.distance:g}, 1)")
        for label, side, colour, dashes in (
            ("w > 0", 1, COLOURS[0], "-"),
            ("w < 0", -1, COLOURS[1], "--"),
        ):
            best = own.values[:, own.slopes * side > 0].max(axis=1)
            bottom.plot(own.locations, best, dashes, color=colour, label=f"best with {label}")
        worst = own.values.max(axis=1)
        solutions = own.locations[worst <= worst.min() + 1e-4]
        ends = solutions[0] - 0.01, solutions[-1] + 0.01
        bottom.axvspan(*ends, ymax=0.7, color="0.88", zorder=0, label="minimax η")
        bottom.set_xlabel("generator's location η")
        bottom.legend(frameon=False, loc="upper center")
        lighten(bottom)
    grid[0, 0].set_ylabel("discriminator's slope w")
    grid[1, 0].set_ylabel("objective")
    figure.colorbar(filled, ax=grid[0], label="objective, at the best intercept", format="%.2f")
    figure.supxlabel(
        "TV-GAN with infinite data. The two signs of w are hills, with a valley at w = 0.\n"
        "Where a hill is flat in η, a discriminator on it gives the generator no gradient.",
        fontsize=9,
    )
    return figure
