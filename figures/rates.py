"""W1 error against n on log axes, beside the rate n^(-b/p) ∨ n^(-1/2)."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from bounds import rate, rate_exponent
from figures.style import CurveStyle, curve_styles, lighten

if TYPE_CHECKING:
    from simulations import StudyResult

_PANEL_WIDTH, _PANEL_HEIGHT = 5.4, 3.6
_LEGEND_LINE, _CAPTION_LINE = 0.17, 0.16
_CAPTION_CHARACTERS_PER_INCH = 15.5
# The rate line starts this far under the lowest curve, where it hides nothing.
_ANCHOR = 0.5


def rate_plot(
    result: StudyResult,
    ax: Axes | Sequence[Axes] | None = None,
    *,
    p: int | None = None,
    methods: Sequence[str] | None = None,
) -> Any:
    """Draw mean errors with their 95% bands, fitted slopes, and the rate as a slope.

    There is one panel per dimension of the study, or just the one for `p`. Give `ax` one axes per
    panel, or leave it out for a new pyplot figure with a caption. Returns the axes: one `Axes` for
    one panel, and otherwise an array of them.
    """
    dimensions, names = _dimensions(result, p), _methods(result, methods)
    if ax is None:
        import matplotlib.pyplot as plt  # Late, so that saving a figure never starts a GUI.

        axes = _draw_figure(plt.figure(), result, dimensions, {"": names})[0]
    else:
        axes = np.array([ax] if isinstance(ax, Axes) else ax, dtype=object).ravel()
        if len(axes) != len(dimensions):
            raise ValueError(
                f"the panels for p = {dimensions} need one axes each, got {len(axes)}; "
                "choose one panel with p=..."
            )
        for panel, dimension in zip(axes, dimensions, strict=True):
            _draw_panel(panel, result, dimension, names)
    return axes[0] if len(axes) == 1 else axes


def rate_figure(result: StudyResult, rows: Mapping[str, Sequence[str]] | None = None) -> Figure:
    """A captioned figure with a column per dimension, and a row per titled list of methods."""
    figure = Figure()
    rows = rows or {"": list(result.description.methods)}
    named = {title: _methods(result, names) for title, names in rows.items()}
    _draw_figure(figure, result, _dimensions(result, None), named)
    return figure


def _dimensions(result: StudyResult, p: int | None) -> list[int]:
    dimensions = sorted(result.description.targets)
    if p is not None and p not in dimensions:
        raise ValueError(f"p must be one of the study's, {dimensions}, got {p!r}")
    return dimensions if p is None else [p]


def _methods(result: StudyResult, names: Sequence[str] | None) -> list[str]:
    known = list(result.description.methods)
    if names is not None and (not names or not set(names) <= set(known)):
        raise ValueError(f"methods must be a list of some of {known}, got {names!r}")
    return known if names is None else list(names)


def _draw_figure(
    figure: Figure, result: StudyResult, dimensions: list[int], rows: dict[str, list[str]]
) -> Any:
    width = _PANEL_WIDTH * len(dimensions)
    shown = list(dict.fromkeys(name for names in rows.values() for name in names))
    lines = [
        line
        for paragraph in _caption(result, dimensions, shown)
        for line in textwrap.wrap(paragraph, int(_CAPTION_CHARACTERS_PER_INCH * width))
    ]
    caption_height = _CAPTION_LINE * len(lines) + 0.15
    height = caption_height + sum(
        _PANEL_HEIGHT + _LEGEND_LINE * (len(names) + 2) for names in rows.values()
    )
    figure.set_size_inches(width, height)
    bottom = caption_height / height
    figure.set_layout_engine("constrained", rect=(0, bottom, 1, 1 - bottom), hspace=0.04)
    axes = figure.subplots(len(rows), len(dimensions), squeeze=False)
    for panels, (title, names) in zip(axes, rows.items(), strict=True):
        for panel, p in zip(panels, dimensions, strict=True):
            _draw_panel(panel, result, p, names, title, legend_below=True)
    figure.text(
        0.15 / width, 0.08 / height, "\n".join(lines), fontsize=8, va="bottom", parse_math=False
    )
    return axes


def _draw_panel(
    ax: Axes,
    result: StudyResult,
    p: int,
    names: list[str],
    title: str = "",
    legend_below: bool = False,
) -> None:
    styles = curve_styles(result.description)
    means = result.means[(result.means["p"] == p) & result.means["method"].isin(names)]
    slopes = result.slopes[result.slopes["p"] == p].set_index("method").to_dict("index")
    ax.set(xscale="log", yscale="log", xlabel="sample size $n$", ylabel="$W_1$ error")
    ax.set_title(f"{title}, p = {p}" if title else f"p = {p}", parse_math=False)
    handles = [
        _draw_curve(ax, means[means["method"] == name], styles[name], _label(name, slopes[name]))
        for name in names
    ]
    if (means["failed"] > 0).any():
        note = "some fits failed: mean of the rest, left out of the slope"
        handles.append(Line2D([], [], color="black", marker="x", ls="", label=note))
    sizes = np.array(result.description.n)
    handles.append(_draw_rate(ax, means, sizes, p))
    ax.set_xticks(sizes, [str(size) for size in sizes])
    ax.xaxis.set_minor_locator(NullLocator())
    lighten(ax)
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (0, -0.16), "frameon": False}
    labels = [str(handle.get_label()) for handle in handles]
    legend = ax.legend(
        handles, labels, fontsize=8.5, labelspacing=0.3, **(place if legend_below else {})
    )
    for text in legend.get_texts()[: len(names)]:
        text.set_parse_math(False)


def _draw_curve(ax: Axes, curve: pd.DataFrame, style: CurveStyle, label: str) -> Line2D:
    ax.fill_between(
        curve["n"], curve["mean_low"], curve["mean_high"], color=style.colour, alpha=0.16, lw=0
    )
    (line,) = ax.plot(
        curve["n"],
        curve["mean"],
        color=style.colour,
        marker=style.marker,
        linestyle=style.dashes,
        markersize=5,
        markerfacecolor="none",
        linewidth=1.4,
        label=label,
    )
    failed = curve[curve["failed"] > 0]
    if len(failed):
        ax.scatter(failed["n"], failed["mean"], color=style.colour, marker="x", s=90)
    return line


def _draw_rate(ax: Axes, means: pd.DataFrame, sizes: Any, p: int) -> Line2D:
    b = float(means["b"].iloc[0])
    shape = np.asarray(rate(sizes, b, p))
    lowest = (means["mean"] / rate(means["n"], b, p)).min()
    exponent = Fraction(float(rate_exponent(b, p))).limit_denominator(100)
    (line,) = ax.plot(
        sizes,
        shape * (1 if np.isnan(lowest) else _ANCHOR * lowest),
        color="0.35",
        linestyle=(0, (6, 3)),
        linewidth=1,
        label=rf"$n^{{-b/p}} \vee n^{{-1/2}}$, $b={b:g}$: slope ${exponent}$ only, not a bound",
    )
    return line


def _label(name: str, fit: Mapping[Any, Any]) -> str:
    figures = "no slope" if np.isnan(fit["slope"]) else f"slope {fit['slope']:z.2f}"
    if not np.isnan(fit["slope_low"]):
        figures += f" [{fit['slope_low']:z.2f}, {fit['slope_high']:z.2f}]"
    if fit["failed"]:
        figures += f", {fit['failed']} of {fit['fits']} fits failed"
    return f"{name}: {figures.replace('-', '−')}"


def _caption(result: StudyResult, dimensions: list[int], names: list[str]) -> list[str]:
    study = result.description
    assumption = "" if study.meets_a1 else " (A.1 does not hold)"
    return [
        f"Data: {'; '.join(dict.fromkeys(study.targets[p] for p in dimensions))}, "
        f"with {study.contamination}{assumption}. Points are means of {len(study.seeds)} seeds; "
        "bands and brackets are 95% bootstrap intervals.",
        *(f"{name}: {study.methods[name].summary}." for name in names),
    ]
