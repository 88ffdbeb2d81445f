"""The verdicts as one HTML page that needs nothing else. All text is escaped."""

from __future__ import annotations

import base64
import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from io import BytesIO
from typing import TYPE_CHECKING

import jinja2
import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from figures.style import handle_length, lighten, line_styles

if TYPE_CHECKING:
    from paper_checks import Outcome, Plot


@dataclass(frozen=True)
class _Drawing:
    """An image in base64, or else why it could not be drawn."""

    svg: str = ""
    problem: str = ""


def html_report(outcomes: Sequence[Outcome]) -> str:
    """Make the page that `momgan check` saves as report.html.

    The page loads nothing and runs no script. A claim's texts are shown as text, never as markup.

    Parameters
    ----------
    outcomes : sequence of Outcome
        What `paper_checks.run_claims` returned. There must be at least one.

    Returns
    -------
    str
        The HTML, with each formula and plot inside it.
    """
    from paper_checks.finding import MEANINGS

    if not outcomes:
        raise ValueError("a report needs at least one outcome, got none")
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("figures"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template("report.html").render(
        outcomes=outcomes,
        counts=Counter(outcome.verdict for outcome in outcomes),
        meanings=MEANINGS | {"crashed": "the check did not finish"},
        version=version("momgan-bounds"),
        draw_formula=_draw_formula,
        draw_plot=_draw_plot,
    )


def _draw_formula(latex: str) -> _Drawing:
    figure = Figure((0.1, 0.1))
    figure.text(0, 0, f"${latex}$", fontsize=14, math_fontfamily="cm")
    try:
        return _drawing(figure)
    except ValueError as error:  # LaTeX that mathtext does not read is shown as it was written.
        return _Drawing(problem=str(error))


def _draw_plot(plot: Plot) -> _Drawing:
    figure = Figure((5, 2.8))
    try:
        evidence_plot(plot, figure.add_subplot())
        return _drawing(figure)
    except (ValueError, TypeError) as error:  # One bad plot must not cost the whole report.
        return _Drawing(problem=str(error))


def evidence_plot(plot: Plot, ax: Axes) -> Axes:
    """Draw the curves that illustrate a finding.

    Parameters
    ----------
    plot : Plot
        The `plot` of a `paper_checks.Finding`.
    ax : matplotlib.axes.Axes
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes
        The same axes.
    """
    styles = zip(line_styles(dashes=("-", "--", ":")), itertools.cycle("os^"))
    for (label, (x, y)), ((colour, dashes), marker) in zip(
        plot.curves.items(), styles, strict=False
    ):
        shown = marker if len(x) < 20 else ""
        ax.plot(x, y, color=colour, linestyle=dashes, marker=shown, label=label, markersize=5)
    ax.set(xscale="log" if plot.log_x else "linear", yscale="log" if plot.log_y else "linear")
    ax.set_xlabel(plot.x_label, parse_math=False)
    ax.set_ylabel(plot.y_label, parse_math=False)
    for text in ax.legend(frameon=False, handlelength=handle_length(len(plot.curves))).get_texts():
        text.set_parse_math(False)
    lighten(ax)
    return ax


def _drawing(figure: Figure) -> _Drawing:
    content = BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "report"}):
        figure.savefig(
            content, format="svg", bbox_inches="tight", pad_inches=0.03, metadata={"Date": None}
        )
    return _Drawing(base64.b64encode(content.getvalue()).decode())
