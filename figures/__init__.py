"""Draws finished results. Nothing here trains or measures, and nothing calls `show()`."""

from figures.bounds import bounds_plot, dominance_plot, probability_plot, terms_plot
from figures.exponents import exponent_figure, exponent_plot
from figures.huber import landscape_figure, worst_case_figure, worst_case_plot
from figures.images import grid_figure, grid_plot
from figures.measured import bounds_and_errors_figure
from figures.rates import rate_figure, rate_plot
from figures.report import evidence_plot, html_report
from figures.samples import sample_figure
from figures.sweeps import study_figures, sweep_plot
from figures.training import training_figure

__all__ = [
    "bounds_and_errors_figure",
    "bounds_plot",
    "dominance_plot",
    "evidence_plot",
    "exponent_figure",
    "exponent_plot",
    "grid_figure",
    "grid_plot",
    "html_report",
    "landscape_figure",
    "probability_plot",
    "rate_figure",
    "rate_plot",
    "sample_figure",
    "study_figures",
    "sweep_plot",
    "terms_plot",
    "training_figure",
    "worst_case_figure",
    "worst_case_plot",
]
