"""Bounds, with their constants, above the errors that were measured."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from bounds import Result
from figures import panels
from figures.bounds import draw_bounds
from figures.rates import rate_panels
from figures.style import line_styles

if TYPE_CHECKING:
    from simulations import StudyResult

_COLOURS, _DASHES = ("#882255", "#332288", "#117733"), ("-", "--", "-.")


def bounds_and_errors_figure(
    result: StudyResult,
    bounds: Mapping[int, Mapping[str, Result]],
    *,
    methods: Sequence[str] | None = None,
    caption: Sequence[str] = (),
) -> Figure:
    """Draw a study's errors against n, with bounds above them.

    Parameters
    ----------
    result : StudyResult
        A study's result, finished or not.
    bounds : mapping
        For each p to draw, bounds by their labels. Each has a setting whose n is a flat array.
    methods : sequence of str, optional
        The labels of the methods to draw. The default is all.
    caption : sequence of str
        Paragraphs to add to the study's own caption.

    Returns
    -------
    Figure
        A new figure, which pyplot does not know of. Save it with `savefig`.
    """
    means = panels.select(panels.means_of(result), {"method": methods, "p": list(bounds)})
    found = []
    for p, results in bounds.items():
        if not all(
            bound.setting.shape == getattr(bound.setting.n, "shape", None)
            for bound in results.values()
        ):
            raise ValueError(f"each bound for p = {p} needs a setting whose n is a flat array")
        for panel in rate_panels(result, means[means["p"] == p], order=methods or ()):
            curves = panel.curves + len(results) + 1
            found.append(panels.Panel(panel.title, curves, partial(_draw, panel, results)))
    figure = Figure()
    panels.fill_figure(figure, panels.wrapped(found), [*panels.caption(result, means), *caption])
    return figure


def _draw(errors: panels.Panel, results: Mapping[str, Result], ax: Axes) -> list[Line2D]:
    lines = line_styles(_COLOURS, _DASHES)
    styles = ({"color": colour, "linestyle": own, "linewidth": 2} for colour, own in lines)
    return [*draw_bounds(ax, results, styles), *errors.draw(ax)]
