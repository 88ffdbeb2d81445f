"""Bounds against their parameters. Each takes results whose setting holds the swept arrays."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from bounds import PARAMETERS, Result
from figures.style import COLOURS, handle_length, lighten, line_styles

_MORE_COLOURS = ("#882255", "#332288", "#117733", "#999933", "#DDCC77")
_GUIDE: dict[str, Any] = {"color": "0.4", "linestyle": ":"}


def terms_plot(result: Result, ax: Axes | None = None) -> Axes:
    """Draw a bound and each of its terms against one parameter, on log axes.

    Parameters
    ----------
    result : bounds.Result
        A bound at a setting in which that parameter is a flat array.
    ax : Axes, optional
        Where to draw. The default is a new pyplot figure.

    Returns
    -------
    Axes
        The axes that were drawn on.
    """
    name, x = _swept(result)
    ax = _axes(ax, name, "value", _title(result), yscale="log")
    ax.plot(x, result.value, label="total", color="black", linewidth=4, alpha=0.3)
    for (label, values), style in zip(result.terms.items(), _styles(), strict=False):
        ax.plot(x, values, label=label, **style)
    _legend(ax)
    return ax


def bounds_plot(results: Mapping[str, Result], ax: Axes | None = None) -> Axes:
    """Draw several bounds, and the first one's trivial bound, against one parameter.

    Parameters
    ----------
    results : mapping
        Bounds by their labels, each at a setting in which that parameter is a flat array.
    ax : Axes, optional
        Where to draw. The default is a new pyplot figure.

    Returns
    -------
    Axes
        The axes that were drawn on.
    """
    ax = _axes(ax, _swept(_first(results))[0], "bound on the error", "", yscale="log")
    draw_bounds(ax, results, _styles())
    _legend(ax)
    return ax


def draw_bounds(
    ax: Axes, results: Mapping[str, Result], styles: Iterable[dict[str, Any]]
) -> list[Line2D]:
    first, lines = _first(results), []
    for (label, result), style in zip(results.items(), styles, strict=False):
        note = "" if np.all(result.is_guarantee | np.isinf(result.value)) else " (no guarantee)"
        if list(result.statement.terms) == ["statistical"]:
            note += ", without model and optimisation error"
        lines += ax.plot(_swept(result)[1], result.value, label=label + note, **style)
    if first.trivial is not None:
        lines += ax.plot(_swept(first)[1], first.trivial, label="trivial, with no data", **_GUIDE)
    return lines


def probability_plot(results: Mapping[str, Result], ax: Axes | None = None) -> Axes:
    """Draw the stated probability of several bounds against one parameter, such as K.

    Parameters
    ----------
    results : mapping
        Bounds by their labels, each at a setting in which that parameter is a flat array.
    ax : Axes, optional
        Where to draw. The default is a new pyplot figure.

    Returns
    -------
    Axes
        The axes that were drawn on.
    """
    ax = _axes(ax, _swept(_first(results))[0], "stated probability", "")
    for (label, result), style in zip(results.items(), _styles(), strict=False):
        ax.plot(_swept(result)[1], stated_probability(result), label=label, **style)
    ax.axhline(0, label="vacuous below this line", **_GUIDE)
    _legend(ax)
    return ax


def stated_probability(result: Result) -> Any:
    """NaN where there is no bound, as zero would look better than a negative probability."""
    return np.where(np.isfinite(result.log_value), result.probability, np.nan)


def dominance_plot(result: Result, ax: Axes | None = None) -> Axes:
    """Colour a grid of b and p by the bound's largest term.

    Parameters
    ----------
    result : bounds.Result
        A bound on such a grid, as from `Setting(b=b[:, None], p=p)`.
    ax : Axes, optional
        Where to draw. The default is a new pyplot figure.

    Returns
    -------
    Axes
        The axes that were drawn on.
    """
    setting = result.setting
    if len(setting.shape) != 2 or not (np.ndim(setting.b) and np.ndim(setting.p)):
        raise ValueError(f"b and p must span a grid of two axes, got shape {setting.shape}")
    ax = _axes(ax, "p", _axis_label("b"), _title(result), xscale="linear")
    names = ["none", *result.statement.terms]
    colours = ["white", *COLOURS, *_MORE_COLOURS][: len(names)]
    index = np.vectorize(names.index)(result.dominant)
    p, b = np.broadcast_arrays(setting.p, setting.b)
    ax.pcolormesh(p, b, index, cmap=ListedColormap(colours), vmin=-0.5, vmax=len(names) - 0.5)
    ax.grid(False)
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ends = np.array([b.min(), b.max()])
    (elbow,) = ax.plot(2 * ends, ends, "k--", label="p = 2b")
    patches = [Patch(color=colours[i], label=names[i]) for i in np.unique(index)]
    ax.legend(handles=[*patches, elbow], title="largest term", fontsize=8.5, loc="upper right")
    return ax


def _first(results: Mapping[str, Result]) -> Result:
    if not isinstance(results, Mapping) or not results:
        raise ValueError(f"results must map labels to results, got {results!r}")
    swept = {_swept(result)[0] for result in results.values()}
    if len(swept) > 1:
        raise ValueError(f"all results must sweep the same parameter, got {sorted(swept)}")
    return next(iter(results.values()))


def _swept(result: Result) -> tuple[str, Any]:
    """Of several arrays, the one given first: the others are taken to follow it."""
    arrays = [name for name, value in result.setting.given.items() if np.ndim(value)]
    if len(result.setting.shape) != 1:
        raise ValueError(f"a parameter must be a flat array, got shape {result.setting.shape}")
    return arrays[0], np.asarray(result.setting.given[arrays[0]], dtype=np.float64)


def _axes(ax: Axes | None, x: str, ylabel: str, title: str, **scales: str) -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt  # Late, so that saving a figure never starts a GUI.

        ax = plt.subplots(layout="constrained")[1]
    ax.set(xlabel=_axis_label(x), ylabel=ylabel, title=title, **{"xscale": "log", **scales})
    lighten(ax)
    return ax


def _axis_label(name: str) -> str:
    return f"{name}, {PARAMETERS[name].meaning}"


def _title(result: Result) -> str:
    note = "" if np.all(result.is_guarantee) else ": no guarantee"
    return f"{result.name}, {result.form}{note}"


def _styles() -> Iterator[dict[str, Any]]:
    return ({"color": colour, "linestyle": dashes} for colour, dashes in line_styles())


def _legend(ax: Axes) -> None:
    lines = ax.get_lines()
    legend = ax.legend(
        lines,
        [str(line.get_label()) for line in lines],
        fontsize=8.5,
        handlelength=handle_length(len(lines) - 1),
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
