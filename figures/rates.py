"""Error against n on log axes, beside the rate n^(-b/p) ∨ n^(-1/2)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from bounds import minimax_rate, rate, rate_exponent
from figures import panels
from figures.style import curve_styles

if TYPE_CHECKING:
    from simulations import StudyResult

_PANEL = ["target", "contamination", "metric", "p"]
# The rate line starts this far under the lowest curve, where it hides nothing.
_ANCHOR = 0.5
_PLATEAU = (
    '"Plateau" marks a curve whose last stretch is shown to fall at under half the rate; a noisy '
    "one may have stalled without the mark."
)


def rate_plot(
    result: StudyResult,
    ax: Axes | Sequence[Axes] | None = None,
    *,
    methods: Sequence[str] | None = None,
    **choices: Any,
) -> Any:
    """Draw mean errors against n, with their 95% bands and fitted slopes.

    There is a panel for each target, contamination, metric and p. A dashed line has the slope of
    the theory's rate; its height means nothing.

    Parameters
    ----------
    result : StudyResult
        A study's result, finished or not.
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
    means = panels.select(panels.means_of(result), {"method": methods} | choices)
    return panels.plot_panels(rate_panels(result, means), _caption(result, means), ax)


def rate_figure(result: StudyResult, rows: Mapping[str, Sequence[str]] | None = None) -> Figure:
    """Draw `rate_plot` for a whole study, with a caption.

    Parameters
    ----------
    result : StudyResult
        A study's result, finished or not.
    rows : mapping, optional
        Lists of methods by their titles. Each list has its own row of panels.

    Returns
    -------
    Figure
        A new figure, which pyplot does not know of. Save it with `savefig`.
    """
    means, grid = panels.means_of(result), []
    for title, names in (rows or {}).items():
        chosen = panels.select(panels.means_of(result), {"method": list(names)})
        grid.append(rate_panels(result, chosen, f"{title}, ", names))
    if rows:
        means = panels.select(means, {"method": [name for row in rows.values() for name in row]})
    figure = Figure()
    grid = grid or panels.wrapped(rate_panels(result, means))
    panels.fill_figure(figure, grid, _caption(result, means))
    return figure


def _caption(result: StudyResult, means: pd.DataFrame) -> list[str]:
    is_marked = result.slopes.merge(means[[*_PANEL, "method"]])["plateau"].any()
    return panels.caption(result, means) + [_PLATEAU] * bool(is_marked)


def rate_panels(
    result: StudyResult, means: pd.DataFrame, prefix: str = "", order: Sequence[str] = ()
) -> list[panels.Panel]:
    found = []
    for title, rows in panels.split_panels(means, _PANEL):
        names = list(order or rows["method"].unique())
        found.append(panels.Panel(prefix + title, len(names), partial(_draw, result, rows, names)))
    return found


def _draw(result: StudyResult, means: pd.DataFrame, names: list[str], ax: Axes) -> list[Line2D]:
    styles = curve_styles({p.label: p.is_reference for p in result.description.pieces["method"]})
    slopes = result.slopes.merge(means[_PANEL].head(1)).set_index("method")
    ax.set(xscale="log", xlabel="sample size $n$")
    panels.label_errors(ax, means)
    handles = []
    for name in names:
        curve, label = means[means["method"] == name], _label(name, slopes.loc[name])
        handles.append(panels.draw_curve(ax, curve["n"], curve, styles[name], label))
    handles += panels.notes(
        means, "mean of the rest, left out of the slope", "; no slope goes through a bare one"
    )
    sizes = np.array(result.description.n)
    if means["b"].notna().all() and ax.get_yscale() == "log":
        target = means["target"].iloc[0], means["p"].iloc[0]
        pieces = result.description.pieces["target"]
        smoothness = next(piece.smoothness for piece in pieces if (piece.label, piece.p) == target)
        handles += _draw_rates(ax, means, sizes, smoothness)
    ticks = sizes[:: -(-len(sizes) // 8)]
    ax.set_xticks(ticks, [str(size) for size in ticks])
    ax.xaxis.set_minor_locator(NullLocator())
    return handles


def _draw_rates(
    ax: Axes, means: pd.DataFrame, sizes: Any, smoothness: float | None
) -> list[Line2D]:
    """The paper's rate, and the minimax one where the target's smoothness makes that faster."""
    b, p = float(means["b"].iloc[0]), int(means["p"].iloc[0])
    heights = means["mean"].fillna(means["bracket_low"].where(means["bracket_low"] > 0))
    lowest = (heights / rate(means["n"], b, p)).min()
    shape = np.asarray(rate(sizes, b, p)) * (1 if np.isnan(lowest) else _ANCHOR * lowest)
    exponent = Fraction(float(rate_exponent(b, p))).limit_denominator(100)
    style: dict[str, Any] = {"color": "0.35", "linewidth": 1}
    label = rf"$n^{{-b/p}} \vee n^{{-1/2}}$, $b={b:g}$: slope ${exponent}$ only, not a bound"
    lines = ax.plot(sizes, shape, linestyle=(0, (6, 3)), label=label, **style)
    if smoothness is not None and p > 2 * b:
        best = np.asarray(minimax_rate(sizes, b, p, smoothness=smoothness))
        slope = np.log2(minimax_rate(2, b, p, smoothness=smoothness))
        label = rf"minimax for smoothness ${smoothness:g}$: slope ${slope:.2f}$"
        lines += ax.plot(sizes, best * shape[0] / best[0], linestyle="-.", label=label, **style)
    return lines


def _label(name: str, fit: Any) -> str:
    figures = "no slope" if np.isnan(fit["slope"]) else f"slope {fit['slope']:z.2f}"
    if not np.isnan(fit["slope_low"]):
        figures += f" [{fit['slope_low']:z.2f}, {fit['slope_high']:z.2f}]"
    return f"{name}: {figures.replace('-', '−')}" + (", plateau" if fit["plateau"] else "")
