"""Error against a swept setting, such as K or the share of outliers."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from figures import panels
from figures.exponents import exponent_figure, has_exponents
from figures.rates import rate_figure, rate_panels
from figures.style import curve_styles

if TYPE_CHECKING:
    from simulations import StudyResult

_PANEL = ["target", "contamination", "metric", "p", "n"]
_AXIS_NAMES = {
    "blocks": "number of blocks K",
    "fraction": "share of outliers ε",
    "distance": "distance of the outliers",
}


def sweep_plot(
    result: StudyResult,
    x: str,
    ax: Axes | Sequence[Axes] | None = None,
    *,
    methods: Sequence[str] | None = None,
    **choices: Any,
) -> Any:
    """Draw mean errors, with their 95% bands, against a swept setting.

    There is a panel for each target, contamination, metric, p and n. A method that was not swept,
    or whose value is no number, as in `blocks="auto"`, is a level line. Other sweeps are left out.

    Parameters
    ----------
    result : StudyResult
        A study's result, finished or not.
    x : str
        The swept setting, one of `result.swept`.
    ax : Axes or sequence of Axes, optional
        One axes for each panel. The default is a new pyplot figure with a caption.
    methods : sequence of str, optional
        The labels of the methods to draw. The default is all.
    **choices
        Values to keep of the study's columns, such as `p=2` or `fraction=[0, 0.01]`.

    Returns
    -------
    Axes or ndarray of Axes
        One axes if there is one panel, and otherwise an array.
    """
    means = _relevant(
        result, panels.select(panels.means_of(result), {"method": methods} | choices), x
    )
    return panels.plot_panels(_sweep_panels(result, means, x), panels.caption(result, means), ax)


def study_figures(result: StudyResult) -> dict[str, Figure]:
    """Draw all the figures that `momgan study` saves.

    Parameters
    ----------
    result : StudyResult
        A study's result, finished or not.

    Returns
    -------
    dict of Figure
        By file name: "rates", "exponents" and "sweep-NAME", where each applies and is not too
        large.
    """
    figures = {}
    if len(result.description.n) > 1 and panels.is_drawable(
        rate_panels(result, panels.means_of(result))
    ):
        figures["rates"] = rate_figure(result)
    if len(result.description.n) > 1 and has_exponents(result):
        figures["exponents"] = exponent_figure(result)
    for x in result.swept:
        means = _relevant(result, panels.means_of(result), x)
        if x.isidentifier() and panels.is_drawable(found := _sweep_panels(result, means, x)):
            figure = figures[f"sweep-{x}"] = Figure()
            panels.fill_figure(figure, panels.wrapped(found), panels.caption(result, means))
    return figures


def _relevant(result: StudyResult, means: pd.DataFrame, x: str) -> pd.DataFrame:
    """The rows that have a place against `x`, and those of methods that were not swept at all."""
    if x not in result.swept:
        raise ValueError(f"x must be a swept setting, one of {list(result.swept)}, got {x!r}")
    kind, axis = result.swept[x]
    pieces = result.description.pieces[kind]
    kept = [p.label for p in pieces if axis in p.values or (kind == "method" and not p.values)]
    return means[means[kind].isin(kept)]


def _sweep_panels(result: StudyResult, means: pd.DataFrame, x: str) -> list[panels.Panel]:
    kind, axis = result.swept[x]
    pieces = result.description.pieces[kind]
    values = {piece.label: piece.values[axis] for piece in pieces if axis in piece.values}
    numbers = {label: v for label, v in values.items() if type(v) in (int, float)}
    values = numbers if len(set(numbers.values())) > 1 else {k: str(v) for k, v in values.items()}
    curves = {piece.label: piece.label_without(axis) for piece in pieces if piece.label in values}
    references = {p.label for p in result.description.pieces["method"] if p.is_reference}
    means = means.assign(**{"x value": means[kind].map(values), kind: means[kind].replace(curves)})
    if kind != "method":
        means = means.dropna(subset="x value")
    styles = curve_styles({name: name in references for name in means["method"].unique()})
    return [
        panels.Panel(title, rows["method"].nunique(), partial(_draw, rows, x, styles))
        for title, rows in panels.split_panels(means, _PANEL)
    ]


def _draw(means: pd.DataFrame, x: str, styles: dict[str, Any], ax: Axes) -> list[Line2D]:
    values = means["x value"].dropna().unique().tolist()
    if is_numeric := all(not isinstance(value, str) for value in values):
        values = sorted(values)
        least = min((value for value in values if value > 0), default=np.inf)
        if values and values[0] >= 0 and values[-1] >= 8 * least:
            if values[0]:
                ax.set_xscale("log")
            else:
                ax.set_xscale("symlog", linthresh=least, linscale=0.4)
    places = dict(zip(values, values if is_numeric else range(len(values)), strict=True))
    panels.label_errors(ax, means)
    ax.set_xlabel(_AXIS_NAMES.get(x, x.replace("_", " ")), parse_math=False)
    handles = []
    for name, curve in means.groupby("method", sort=False):
        at, style = curve["x value"].map(places), styles[str(name)]
        if at.isna().all():
            ends = [min(places.values(), default=0), max(places.values(), default=1)]
            level = curve.iloc[[0, 0]].copy()
            level.loc[:, ["diverged", "unresolved", "fits", "missing"]] *= np.array([[1], [0]])
            handles.append(panels.draw_curve(ax, ends, level, style, str(name)))
            handles[-1].set_marker("")
        else:
            order = np.argsort(at.to_numpy())
            handles.append(
                panels.draw_curve(ax, at.iloc[order], curve.iloc[order], style, str(name))
            )
    ticks = values[:: max(-(-len(values) // 10), 1)]
    texts = [f"{value:g}" if is_numeric else value for value in ticks]
    ax.set_xticks([places[value] for value in ticks], texts, parse_math=False)
    ax.xaxis.set_minor_locator(NullLocator())
    return handles + panels.notes(means, "mean of the rest")
