"""What the figures of a study share: the grid of panels, a curve with its band, the caption."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import TextToPath

from figures.style import CurveStyle, handle_length, lighten
from simulations.studies.summarise.display import varies
from simulations.studies.summarise.roles import with_roles

if TYPE_CHECKING:
    from simulations import StudyResult

MAX_PANELS, MAX_CURVES = 24, 24
_PANEL_WIDTH, _PANEL_HEIGHT = 5.4, 3.5
_LEGEND_LINE, _CAPTION_LINE = 0.17, 0.16
_CAPTION_CHARACTERS_PER_INCH, _TITLE_CHARACTERS = 15.5, 52
# In points. A legend starts under the axes' left edge, to the right of their tick labels.
_LEGEND_FONT, _LEGEND_WIDTH = 8.5, 72 * (_PANEL_WIDTH - 0.85)
_MOST_CAPTIONED = 10
_OFF_THE_SCALE = r"$\uparrow$"
_WIDE_BRACKET = 0.1


@dataclass(frozen=True)
class Panel:
    """`draw` fills an axes, and gives the handles for its legend."""

    title: str
    curves: int
    draw: Callable[[Axes], list[Line2D]]


def means_of(result: StudyResult) -> pd.DataFrame:
    return with_roles(result.means, result.description)


def select(table: pd.DataFrame, choices: Mapping[str, Any]) -> pd.DataFrame:
    """The rows with one of the chosen values in each named column. None chooses all."""
    for column, choice in choices.items():
        if choice is None:
            continue
        if column not in table:
            raise ValueError(f"the study has no column {column!r} to choose by")
        wanted = list(choice) if isinstance(choice, list | tuple) else [choice]
        known = table[column].dropna().unique().tolist()
        if not wanted or not set(wanted) <= set(known):
            raise ValueError(f"{column} must be among the study's, {known}, got {choice!r}")
        # A piece that was not swept, such as the clean sample, goes with every value.
        table = table[table[column].isin(wanted) | table[column].isna()]
    return table


def split_panels(means: pd.DataFrame, by: list[str]) -> list[tuple[str, pd.DataFrame]]:
    """The rows of each panel, under a title that names p, n and whatever else differs."""
    labels = [name for name in by if name not in ("p", "n")]
    named = [name for name in labels if varies(means, name)]
    panels = []
    for _, rows in means.groupby(by, sort=False):
        numbers = [f"{name} = {rows[name].iloc[0]}" for name in ("p", "n") if name in by]
        panels.append((", ".join([*(rows[name].iloc[0] for name in named), *numbers]), rows))
    return panels


def plot_panels(panels: list[Panel], caption: list[str], ax: Axes | Sequence[Axes] | None) -> Any:
    if ax is None:
        import matplotlib.pyplot as plt  # Late, so that saving a figure never starts a GUI.

        _check_size(panels)
        axes = np.array(fill_figure(plt.figure(), wrapped(panels), caption), dtype=object)
    else:
        axes = np.array([ax] if isinstance(ax, Axes) else ax, dtype=object).ravel()
        if len(axes) != len(panels):
            raise ValueError(
                f"the panels {[panel.title for panel in panels]} need one axes each, "
                f"got {len(axes)}; choose one panel, as with p=..."
            )
        for own, panel in zip(axes, panels, strict=True):
            _fill_axes(own, panel, {})
    return axes[0] if len(axes) == 1 else axes


def wrapped(panels: list[Panel]) -> list[list[Panel]]:
    columns = 2 if len(panels) == 4 else 4 if len(panels) % 4 == 0 else 3
    return [panels[start : start + columns] for start in range(0, len(panels), columns)]


def fill_figure(figure: Figure, rows: list[list[Panel]], caption: list[str]) -> list[Axes]:
    _check_size([panel for row in rows for panel in row])
    columns = max(map(len, rows))
    width = _PANEL_WIDTH * columns
    characters = int(_CAPTION_CHARACTERS_PER_INCH * width)
    lines = [line for paragraph in caption for line in _lines(paragraph, characters)]
    caption_height = _CAPTION_LINE * len(lines) + 0.15
    height = caption_height + sum(
        _PANEL_HEIGHT + _LEGEND_LINE * (max(panel.curves for panel in row) + 4) for row in rows
    )
    figure.set_size_inches(width, height)
    bottom = caption_height / height
    figure.set_layout_engine("constrained", rect=(0, bottom, 1, 1 - bottom), hspace=0.04)
    grid, axes = figure.add_gridspec(len(rows), columns), []
    below = {"loc": "upper left", "bbox_to_anchor": (0, -0.16), "frameon": False}
    for i, row in enumerate(rows):
        for j, panel in enumerate(row):
            axes.append(figure.add_subplot(grid[i, j]))
            _fill_axes(axes[-1], panel, below)
    figure.text(
        0.15 / width, 0.08 / height, "\n".join(lines), fontsize=8, va="bottom", parse_math=False
    )
    return axes


def is_drawable(panels: list[Panel]) -> bool:
    return len(panels) <= MAX_PANELS and all(panel.curves <= MAX_CURVES for panel in panels)


def _check_size(panels: list[Panel]) -> None:
    if not is_drawable(panels):
        raise ValueError(
            f"a figure has at most {MAX_PANELS} panels of {MAX_CURVES} curves, got {len(panels)} "
            f"of {max(panel.curves for panel in panels)}; choose some, as with p= or methods="
        )


def _fill_axes(ax: Axes, panel: Panel, place: dict[str, Any]) -> None:
    handles = panel.draw(ax)
    ax.set_title("\n".join(_lines(panel.title, _TITLE_CHARACTERS)), parse_math=False)
    lighten(ax)
    labels = [str(handle.get_label()) for handle in handles]
    handle = handle_length(panel.curves)
    room = _LEGEND_WIDTH - _LEGEND_FONT * (7 if handle else 3)  # Less the handle and its margins.
    # The later labels are our own, and hold formulas.
    labels[: panel.curves] = [_fitted(label, room) for label in labels[: panel.curves]]
    legend = ax.legend(
        handles, labels, fontsize=_LEGEND_FONT, labelspacing=0.3, handlelength=handle, **place
    )
    for text in legend.get_texts()[: panel.curves]:
        text.set_parse_math(False)


def _fitted(label: str, room: float) -> str:
    """On as many lines as it needs, as the figure's edge would cut its numbers off."""
    font = FontProperties(size=_LEGEND_FONT)
    lines = [label]
    for characters in range(len(label) - 1, 10, -4):
        sizes = (TextToPath().get_text_width_height_descent(own, font, False) for own in lines)
        if all(width <= room for width, _, _ in sizes):
            break
        lines = _lines(label, characters)
    return "\n".join(lines)


def _lines(text: str, characters: int) -> list[str]:
    return textwrap.wrap(text, characters, break_long_words=False)


def label_errors(ax: Axes, means: pd.DataFrame) -> None:
    metric = means["metric"].iloc[0]
    ax.set_yscale("linear" if (means["mean"] <= 0).any() else "log")
    ax.set_ylabel("$W_1$ error" if metric == "W1" else metric, parse_math=metric == "W1")


def draw_curve(ax: Axes, x: Any, curve: pd.DataFrame, style: CurveStyle, label: str) -> Line2D:
    """The label gains the numbers of diverged, unresolved and missing fits."""
    fits = int(curve["fits"].sum())
    for count in "diverged", "unresolved":
        label += f", {total} of {fits} {count}" if (total := int(curve[count].sum())) else ""
    label += f", {missing} missing" if (missing := int(curve["missing"].sum())) else ""
    ax.fill_between(x, curve["mean_low"], curve["mean_high"], color=style.colour, alpha=0.16, lw=0)
    (line,) = ax.plot(
        x,
        curve["mean"],
        color=style.colour,
        marker=style.marker,
        linestyle=style.dashes,
        markersize=5,
        markerfacecolor="none",
        linewidth=1.4,
        label=label,
    )
    places, crosses = np.asarray(x), dict[str, Any](color=style.colour, marker="x", s=90)
    has_failed, has_mean = curve["diverged"].to_numpy() > 0, curve["mean"].notna().to_numpy()
    if (some := has_failed & has_mean).any():
        ax.scatter(places[some], curve["mean"][some], **crosses)
    if (whole := has_failed & ~has_mean).any():
        top = np.full(whole.sum(), 0.96)
        arrows = dict[str, Any](crosses, marker=_OFF_THE_SCALE)
        ax.scatter(places[whole], top, transform=ax.get_xaxis_transform(), **arrows)
    if (shown := _has_bracket(curve)).any():
        low, high = (curve[end].to_numpy()[shown] for end in ("bracket_low", "bracket_high"))
        ax.vlines(places[shown], low, high, color=style.colour, linewidth=1)
        ax.scatter(np.tile(places[shown], 2), [*low, *high], color=style.colour, marker="_", s=70)
    return line


def _has_bracket(means: pd.DataFrame) -> Any:
    """A refined value, as of W1 up to p = 2, is far better than its bracket, which misleads."""
    is_wide = (
        means["bracket_high"] - means["bracket_low"] > _WIDE_BRACKET * means["bracket_low"].abs()
    )
    if "is_refined" in means:
        is_wide &= ~means["is_refined"]
    return ((means["unresolved"] > 0) | is_wide).to_numpy()


def notes(means: pd.DataFrame, on_diverged: str, on_unresolved: str = "") -> list[Line2D]:
    """Legend entries for the crosses and the bars, where there are any."""
    bars = "bracket of the measurement" + on_unresolved * bool(means["unresolved"].any())
    has_mean = means["mean"].notna()
    marks = [
        (means["diverged"][has_mean].any(), "x", f"some fits diverged: {on_diverged}"),
        (means["diverged"][~has_mean].any(), _OFF_THE_SCALE, "fits diverged, and there is no mean"),
        (_has_bracket(means).any(), "|", bars),
    ]
    return [
        Line2D([], [], color="black", marker=m, ms=9, ls="", label=t) for on, m, t in marks if on
    ]


def caption(result: StudyResult, means: pd.DataFrame) -> list[str]:
    study = result.description
    shown = {
        kind: [
            piece
            for piece in study.pieces[kind]
            if piece.label in set(means[kind]) and piece.p in {None, *means["p"]}
        ]
        for kind in ("target", "contamination", "method")
    }

    def listed(kind: str) -> str:
        sweeps: dict[str, list[str]] = {}
        for piece in shown[kind]:
            text = piece.summary + " (A.1 does not hold)" * (piece.meets_a1 is False)
            sweeps.setdefault(piece.name, []).append(text)
        texts = list(dict.fromkeys(map(_joined_variants, sweeps.values())))
        more = [f"{len(texts) - _MOST_CAPTIONED} more"] if len(texts) > _MOST_CAPTIONED else []
        return "; ".join(texts[:_MOST_CAPTIONED] + more)

    summaries: dict[str, list[str]] = {}
    for piece in shown["method"]:
        summaries.setdefault(piece.name, []).append(piece.summary)
    shared = {name: _shared_text(texts) for name, texts in summaries.items()}
    missing = int(means["missing"].sum())
    return [
        f"Data: {listed('target')}, with {listed('contamination')}. Errors are means of "
        f"{'up to ' * bool(missing)}{len(study.seeds)} seeds, and intervals are at 95% "
        "confidence." + (f" INCOMPLETE: {missing} runs are missing." if missing else ""),
        *(f"{name}: {summary}." for name, summary in shared.items() if summary),
    ]


def _joined_variants(texts: list[str]) -> str:
    """Texts that differ in one word share the others, as in "at distance 1, 2, 3"."""
    words = [text.split(" ") for text in dict.fromkeys(texts)]
    places = [list(dict.fromkeys(place)) for place in zip(*words, strict=False)]
    if len({len(own) for own in words}) == 1 and sum(len(place) > 1 for place in places) <= 1:
        return " ".join(
            ", ".join(place[:_MOST_CAPTIONED]) + ", …" * (len(place) > _MOST_CAPTIONED)
            for place in places
        )
    return "; ".join(" ".join(own) for own in words[:_MOST_CAPTIONED]) + "; …" * (
        len(words) > _MOST_CAPTIONED
    )


def _shared_text(summaries: list[str]) -> str:
    """The clauses that every variant has. Commas inside brackets part no clauses."""
    first, *others = (re.split(r", (?![^(]*\))", summary) for summary in summaries)
    return ", ".join(clause for clause in first if all(clause in other for other in others))
