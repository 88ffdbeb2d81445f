"""A fit's sample over the data that it was trained on."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from figures.style import COLOURS, lighten
from simulations.validation import Array, Mask

if TYPE_CHECKING:
    from simulations import FitReview

_MOST_COLUMNS, _MOST_DOTS = 4, 1024
_BINS = 50
_NEAR_WIDTHS = 3
_FARTHEST = 1e300
_DATA, _SAMPLE, _ASIDE = "0.62", COLOURS[0], COLOURS[1]


def sample_figure(review: FitReview) -> Figure:
    """Draw a fit's sample over its data: each column's histogram, and each pair of columns.

    Of more than four columns, those where the fit is worst are shown. Points too far out to draw
    are counted in the caption.

    Parameters
    ----------
    review : FitReview
        From `simulations.review_fit`.

    Returns
    -------
    Figure
        A new figure, which pyplot does not know of. Save it with `savefig`.
    """
    misfit = (review.columns["distance"] / review.columns["width"]).to_numpy()
    shown = np.sort(np.argsort(-misfit)[:_MOST_COLUMNS])
    data, sample = review.data.to_numpy()[:, shown], review.sample.to_numpy()[:, shown]
    low, high = _limits(data, data[review.bulk], review.columns["width"].to_numpy()[shown])
    if review.is_far:
        # Close up, a fit that outliers have ruined can look perfect.
        ends = np.quantile(sample, [0.001, 0.999], axis=0).clip(-_FARTHEST, _FARTHEST)
        margin = np.ptp(ends, axis=0) / 20
        low, high = np.minimum(low, ends[0] - margin), np.maximum(high, ends[1] + margin)
    count, kept, aside = len(shown), data[~review.outliers], data[review.outliers]
    side = max(2.7 * count, 7)
    figure = Figure((side, 5 if count == 1 else side + 0.6), layout="constrained")
    grid = figure.add_gridspec(count, count)
    for row, column in np.transpose(np.tril_indices(count)).tolist():
        ax, pair = figure.add_subplot(grid[row, column]), [column, row]
        if row == column:
            _histograms(ax, kept[:, row], aside[:, row], sample[:, row], low[row], high[row])
        else:
            _dots(ax, kept[:, pair], aside[:, pair], sample[:, pair], low[pair], high[pair])
            ax.set_ylim(low[row], high[row])
            if column == 0:
                ax.set_ylabel(_name(review, shown[row]), parse_math=False)
        if row == count - 1:
            ax.set_xlabel(_name(review, shown[column]), parse_math=False)
        ax.set_xlim(low[column], high[column])
        lighten(ax)
        ax.set_axisbelow(True)
    keys = [
        Line2D([], [], color=_DATA, marker="s", ls="", label=f"{len(kept):,} rows kept"),
        Line2D([], [], color=_ASIDE, marker="x", ls="", label=f"{len(aside):,} rows set aside"),
        Line2D([], [], color=_SAMPLE, marker=".", label="the fit's sample"),
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=3, frameon=False)

    def beyond(points: Array) -> int:
        return int((~_is_within(points, low, high)).sum())

    caption = (
        f"Beyond these axes lie {beyond(aside):,} of the rows set aside, {beyond(kept):,} of the "
        f"rows kept, and {100 * beyond(sample) / len(sample):.2g}% of the sample."
    )
    if review.is_far:
        caption = f"THE FIT IS FAR FROM THE BULK, by {review.distance:.3g} widths. {caption}"
    if count < len(misfit):
        caption += f" Of {len(misfit)} columns, these are the {count} that fit worst."
    figure.supxlabel(textwrap.fill(caption, int(13 * side)), fontsize=9)
    return figure


def _limits(data: Array, bulk: Array, widths: Array) -> tuple[Array, Array]:
    """Round the rows within a few widths of the bulk, which further ones would squeeze flat."""
    low, high = np.quantile(bulk, [0.01, 0.99], axis=0)
    near = (low - _NEAR_WIDTHS * widths <= data) & (data <= high + _NEAR_WIDTHS * widths)
    low, high = data.min(0, where=near, initial=np.inf), data.max(0, where=near, initial=-np.inf)
    margin = np.maximum(widths / 10, 1e-9 * np.abs(high))
    return low - margin, high + margin


def _is_within(points: Array, low: Array, high: Array) -> Mask:
    return np.asarray(((low <= points) & (points <= high)).all(axis=1))


def _histograms(
    ax: Axes, kept: Array, aside: Array, sample: Array, low: float, high: float
) -> None:
    edges = np.linspace(low, high, min(_BINS, 10 + 2 * int(len(kept) ** 0.5)))
    if (kept == np.rint(kept)).all() and max(-low, high) < 1e15:
        # Bins that hold unequal counts of whole numbers would draw a comb.
        step = np.ceil(edges[1] - edges[0])
        edges = np.arange(np.floor(low) - 0.5, high + step, step)
    ax.stairs(np.histogram(kept, edges)[0] / len(kept), edges, fill=True, color=_DATA)
    ax.stairs(np.histogram(sample, edges)[0] / len(sample), edges, color=_SAMPLE, lw=1.6)
    marks = aside[(low <= aside) & (aside <= high)][:_MOST_DOTS]
    ax.plot(marks, np.full(len(marks), 0.03), "x", color=_ASIDE, transform=ax.get_xaxis_transform())
    ax.set_ylabel("share in each bin")


def _dots(ax: Axes, kept: Array, aside: Array, sample: Array, low: Array, high: Array) -> None:
    dots = min(max(len(kept), 128), _MOST_DOTS)
    layers: list[tuple[Array, dict[str, Any]]] = [
        (np.random.default_rng(0).permutation(kept)[:dots], {"c": _DATA, "s": 16, "lw": 0}),
        (sample[:dots], {"c": _SAMPLE, "s": 5, "lw": 0}),
        (aside[:_MOST_DOTS], {"c": _ASIDE, "s": 22, "marker": "x", "lw": 1}),
    ]
    for points, look in layers:
        ax.scatter(*points[_is_within(points, low, high)].T, **look)


def _name(review: FitReview, column: int) -> str:
    name = review.data.columns[column]
    return f"column {name}" if str(name).isdigit() else f"{name!s:.40}"
