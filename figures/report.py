"""The verdicts as one HTML page that needs nothing else. All text is escaped."""

from __future__ import annotations

import base64
import itertools
from collections import Counter
from collections.abc import Sequence
from html import escape
from importlib.metadata import version
from io import BytesIO
from typing import TYPE_CHECKING

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from figures.style import handle_length, lighten, line_styles

if TYPE_CHECKING:
    from paper_checks import Outcome, Plot

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 58rem; margin: 2rem auto; padding: 0 1rem;
  color: #1a1a1a; background: white; overflow-wrap: break-word }
table { border-collapse: collapse; width: 100% }
td, th { text-align: left; vertical-align: top; padding: .3rem .6rem .3rem 0;
  border-bottom: 1px solid #ddd }
td:first-child { min-width: 7rem }
section { border-top: 1px solid #bbb; margin-top: 2rem }
h3 { margin-bottom: 0 } img { max-width: 100%; display: block; margin: .6rem 0 }
.where { color: #555; margin-top: 0 } .evidence p { white-space: pre-wrap; margin: .3rem 0 }
.verdict { padding: .1rem .5rem; border-radius: .3rem; white-space: nowrap; background: #e4e4e4;
  font: 600 14px system-ui, sans-serif }
.proved, .supported { background: #cfe8f7 } .refuted, .crashed { background: #f9cfb8 }
.gap, .vacuous { background: #fbeab5 }
"""
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def html_report(outcomes: Sequence[Outcome]) -> str:
    """The page that `momgan check` saves as report.html."""
    from paper_checks.finding import MEANINGS

    if not outcomes:
        raise ValueError("a report needs at least one outcome, got none")
    counts, first = Counter(outcome.verdict for outcome in outcomes), outcomes[0]
    legend = "".join(
        f"<tr><td>{_badge(verdict)}<td>{counts[verdict]}<td>{meaning}"
        for verdict, meaning in (MEANINGS | {"crashed": "the check did not finish"}).items()
        if counts[verdict]
    )
    rows = "".join(
        f'<tr><td><a href="#{escape(o.claim.id)}">{escape(o.claim.id)}</a><td>'
        f"{_badge(o.verdict)}{o.claim.mark}"
        f"<td>{escape(o.claim.says)}"
        for o in outcomes
    )
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>Claims checked</title><style>{_STYLE}</style><h1>Claims checked</h1>"
        f"<p>Each verdict was computed by momgan-bounds {version('momgan-bounds')}, with the seed "
        f"{first.seed}{', thoroughly' * first.thorough}. It is about the reading given beside it."
        f"<table>{legend}</table><h2>Summary</h2><table><tr><th>Claim<th>Verdict<th>What it says"
        f"{rows}</table><h2>Evidence</h2>{''.join(map(_section, outcomes))}</html>\n"
    )


def _badge(verdict: str) -> str:
    return f'<span class="verdict {verdict}">{verdict}</span>'


def _section(outcome: Outcome) -> str:
    claim, plot = outcome.claim, outcome.finding and outcome.finding.plot
    origin = [claim.where, ", ".join(claim.errata)]
    lines = "".join(f"<p>{escape(line)}" for line in outcome.evidence.splitlines())
    return "".join(
        [
            f'<section id="{escape(claim.id)}">',
            f"<h3>{escape(claim.id)} {_badge(outcome.verdict)}{claim.mark}</h3>",
            f'<p class="where">{escape(" · ".join(filter(None, origin)))}<p>{escape(claim.says)}',
            _formula(claim.formula) if claim.formula else "",
            f"<p><b>Reading.</b> {escape(claim.reading)}" if claim.reading else "",
            f'<div class="evidence"><b>Evidence.</b>{lines}</div>',
            _plot(plot) if plot else "",
            "</section>",
        ]
    )


def _formula(latex: str) -> str:
    figure = Figure((0.1, 0.1))
    figure.text(0, 0, f"${latex}$", fontsize=14, math_fontfamily="cm")
    try:
        return _image(figure, latex)
    except ValueError:  # LaTeX that mathtext does not read is shown as it was written.
        return f"<p><code>{escape(latex)}</code>"


def _plot(plot: Plot) -> str:
    figure = Figure((5, 2.8))
    try:
        evidence_plot(plot, figure.add_subplot())
        return _image(figure, f"{plot.y_label} against {plot.x_label}")
    except (ValueError, TypeError) as error:  # One bad plot must not cost the whole report.
        return f"<p>The plot could not be drawn: {escape(str(error))}"


def evidence_plot(plot: Plot, ax: Axes) -> Axes:
    """Draw the `Plot` of a finding."""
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


def _image(figure: Figure, description: str) -> str:
    content = BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "report"}):
        figure.savefig(
            content, format="svg", bbox_inches="tight", pad_inches=0.03, metadata={"Date": None}
        )
    source = base64.b64encode(content.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{source}">'
