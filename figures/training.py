"""The training curves of one or more fits."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from figures.style import lighten, line_styles

if TYPE_CHECKING:
    import pandas as pd

# Each column's title, and what a reader should look for in it.
_PANELS = {
    "objective": ("Objective", "falls towards 0 as the fit nears the data"),
    "critic_slope": ("Critic's slope", "how hard it still pulls the generated points"),
    "spread": ("Spread of the generated points", "near 0 if the generator has collapsed"),
    "outside_frame": ("Share outside the frame", "large if outliers drag the generator away"),
}
_NOT_DRAWN = "step", "learning_rate"
_MOST_COLUMNS = 3
_WIDEST_LINEAR_RANGE = 20


def training_figure(fits: Any) -> Figure:
    """Draw each column of `history_` against the step, to show why a fit is good or bad.

    Parameters
    ----------
    fits : estimator, pandas.DataFrame, or mapping of str to those
        A fitted `MoMGAN` or `ImageGAN`, its `history_`, or a `DivergenceError`. Several, by their
        names, are drawn together.

    Returns
    -------
    matplotlib.figure.Figure
        A panel for each column, including those that a callback added.
    """
    named = fits if isinstance(fits, Mapping) else {"": fits}
    histories = {name: _history_of(fit) for name, fit in named.items()}
    if not histories:
        raise ValueError("fits must hold at least one fit, got none")
    columns = list(dict.fromkeys(c for h in histories.values() for c in h if c not in _NOT_DRAWN))
    across = 2 if len(columns) == 4 else min(len(columns), _MOST_COLUMNS)
    down = -(-len(columns) // across)
    figure = Figure(figsize=(4.2 * across, 2.9 * down + 0.4), layout="constrained")
    lines = {}
    for place, column in enumerate(columns, 1):
        ax = figure.add_subplot(down, across, place)
        for (name, history), (colour, dashes) in zip(
            histories.items(), line_styles(), strict=False
        ):
            if column in history:
                (lines[name],) = ax.plot(
                    history["step"], history[column], color=colour, linestyle=dashes, linewidth=1.3
                )
        _dress(ax, str(column))
    if isinstance(fits, Mapping):
        legend = figure.legend(
            list(lines.values()),
            list(map(str, lines)),
            loc="outside lower center",
            ncols=2 * across,
        )
        legend.set_frame_on(False)
        for text in legend.get_texts():
            text.set_parse_math(False)
    return figure


def _history_of(fit: Any) -> pd.DataFrame:
    history: Any = getattr(fit, "history_", fit)
    if "step" not in getattr(history, "columns", ()):
        raise ValueError(f"a fit must be trained and have `history_`, got {type(fit).__name__}")
    if history.empty:
        raise ValueError("a fit must have taken a step, but this one's history is empty")
    return history  # type: ignore[no-any-return]


def _dress(ax: Axes, column: str) -> None:
    title, hint = _PANELS.get(column, (column, ""))
    ax.set_title(title, loc="left", fontsize=11, pad=16, parse_math=False)
    ax.text(0, 1.03, hint, transform=ax.transAxes, fontsize=8.5, color="0.35")
    ax.set_xlabel("step")
    values = np.concatenate([np.asarray(line.get_ydata(), np.float64) for line in ax.lines])
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    typical = np.quantile(sizes, 0.25) if len(sizes) else 0
    if column != "outside_frame" and typical and sizes.max() > _WIDEST_LINEAR_RANGE * typical:
        if (values > 0).all():
            ax.set_yscale("log")
        else:
            ax.set_yscale("symlog", linthresh=10 ** np.ceil(np.log10(typical)))
    lighten(ax)
