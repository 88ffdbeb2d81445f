"""Fitted exponents against b/p, on top of the theory's min(b/p, 1/2)."""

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

from bounds import rate_exponent
from figures import panels
from figures.style import COLOURS, MARKERS
from simulations.studies.summarise.display import varies
from simulations.studies.summarise.roles import with_roles

if TYPE_CHECKING:
    from simulations import StudyResult

_PANEL = ["method", "target", "contamination"]
_FEWEST_RATIOS = 3
# Points with one b/p stand side by side, this factor apart.
_DODGE = 1.045


def exponent_plot(
    result: StudyResult,
    ax: Axes | Sequence[Axes] | None = None,
    *,
    methods: Sequence[str] | None = None,
    **choices: Any,
) -> Any:
    """Draw the fitted exponents against b/p, on top of the theory's min(b/p, 1/2).

    An exponent is minus a fitted slope, and has its 95% interval. Each method has a panel. A metric
    that is only a surrogate has hollow markers.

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
    return panels.plot_panels(*_content(result, {"method": methods} | choices), ax)


def exponent_figure(result: StudyResult) -> Figure:
    """Draw `exponent_plot` for a whole study, with a caption.

    Parameters
    ----------
    result : StudyResult
        A study's result, finished or not.

    Returns
    -------
    Figure
        A new figure, which pyplot does not know of. Save it with `savefig`.
    """
    found, caption = _content(result, {})
    panels.fill_figure(figure := Figure(), panels.wrapped(found), caption)
    return figure


def has_exponents(result: StudyResult) -> bool:
    slopes = result.slopes
    is_grid = (slopes["b"] / slopes["p"]).nunique() >= _FEWEST_RATIOS
    return is_grid and panels.is_drawable(_content(result, {})[0])


def _content(result: StudyResult, choices: dict[str, Any]) -> tuple[list[panels.Panel], list[str]]:
    slopes = panels.select(with_roles(result.slopes, result.description), choices).dropna(
        subset="b"
    )
    if slopes.empty:
        raise ValueError("the study has no metric with a b, so there is no exponent to draw")
    by = [name for name in _PANEL if name == "method" or varies(slopes, name)]
    found, notes, top = [], [], max(0.7, -1.08 * slopes[["slope", "slope_low"]].min().min())
    dimensions = sorted(slopes["p"].unique())
    for key, rows in slopes.groupby(by, sort=False):
        title = ", ".join(map(str, key))
        found.append(
            panels.Panel(title, rows["p"].nunique(), partial(_draw, rows, top, dimensions))
        )
        for text, chosen in (
            ("no slope", rows[rows["slope"].isna()]),
            (
                "a slope from the smaller sizes only",
                rows[rows["slope"].notna() & (rows["failed"] > 0)],
            ),
        ):
            if len(chosen):
                pairs = ", ".join(
                    f"({b:g}, {p})" for b, p in zip(chosen["b"], chosen["p"], strict=True)
                )
                counts = [f"{n} {c}" for c in ("unresolved", "diverged") if (n := chosen[c].sum())]
                why = " and ".join(counts) or "too few"
                notes.append(f"{title} has {text} at (b, p) = {pairs}: {why} fits.")
    sizes = result.description.n
    caption = panels.caption(result, panels.select(result.means, choices))
    fitted = f"Slopes are fitted for n from {sizes[0]} to {sizes[-1]}."
    return found, [*caption, f"{fitted} Points with one b/p stand side by side.", *notes]


def _draw(slopes: pd.DataFrame, top: float, dimensions: list[int], ax: Axes) -> list[Line2D]:
    ratios = (slopes["b"] / slopes["p"]).round(9)
    ties = ratios.groupby(ratios)
    places = ratios * _DODGE ** (ties.cumcount() - (ties.transform("size") - 1) / 2)
    is_surrogate, handles = slopes["is_surrogate"], []
    for p in sorted(slopes["p"].unique()):
        lap, place = divmod(dimensions.index(p), len(COLOURS))
        style: dict[str, Any] = {
            "color": COLOURS[place],
            # Past the named markers come stars with ever more points.
            "marker": MARKERS[(lap + place) % len(MARKERS)] if lap < len(MARKERS) else (lap, 1, 0),
            "ls": "",
        }
        for hollow in False, True:
            rows = slopes[(slopes["p"] == p) & (is_surrogate == hollow)]
            margins = (rows["slope_high"] - rows["slope"]).to_numpy()
            face = "white" if hollow else style["color"]
            ax.errorbar(places[rows.index], -rows["slope"], margins, mfc=face, lw=1, **style)
        handles.append(Line2D([], [], label=f"p = {p}", **style))
    if is_surrogate.any():
        names = slopes["metric"][is_surrogate].str.partition(" (")[0].unique()
        listed = " or ".join(name[0].lower() + name[1:] for name in names)
        label = f"hollow: the {listed}, not the Hölder IPM"
        handles.append(Line2D([], [], color="black", marker="o", mfc="white", ls="", label=label))
    grid = np.union1d(
        np.geomspace(min(ratios.min(), 0.5) / 1.25, max(ratios.max(), 0.5) * 1.25), 0.5
    )
    theory = -np.asarray(rate_exponent(grid, 1))
    handles += ax.plot(grid, theory, color="0.35", ls=(0, (6, 3)), lw=1, label="min(b/p, 1/2)")
    ax.set(xscale="log", xlabel="b / p", ylabel="fitted exponent (−slope)")
    ticks = [tick for tick in (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 4) if grid[0] <= tick <= grid[-1]]
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.xaxis.set_minor_locator(NullLocator())
    low, high = ax.get_ylim()
    ax.set_ylim(min(low, 0), max(high, top))
    return handles
