"""Completes the description of a study that version 0.1.0 stored."""

import re
from dataclasses import replace

from simulations.studies.define.description import Description, Piece

_SHARE = re.compile(r"shares?(?![a-z])", re.IGNORECASE)


def with_metric_roles(description: Description) -> Description:
    """That version stored no roles for metrics, so their labels are all that there is to go by."""
    metrics = [m if m.is_share is not None else _guessed(m) for m in description.pieces["metric"]]
    return replace(description, pieces=description.pieces | {"metric": metrics})


def _guessed(metric: Piece) -> Piece:
    labels = (metric.names_at or {}).items()  # Only the built-in distances had these.
    return replace(
        metric,
        is_share=bool(_SHARE.search(f"{metric.name} {metric.summary}")),
        surrogate_at=[p for p, label in labels if label.startswith("Spline surrogate")],
        refined_at=[p for p, label in labels if label == "W1" and p <= 2],
    )
