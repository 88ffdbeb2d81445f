"""Draws finished results. Nothing here trains or measures, and nothing calls `show()`."""

from figures.rates import rate_figure, rate_plot

__all__ = ["rate_figure", "rate_plot"]
