"""What each curve of a study is, so that no figure has to read that from a label."""

from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:  # It loads torch, which the figures of a bound do without.
    from simulations.studies.define.description import Description

ROLES = ["is_reference", "is_surrogate", "is_refined"]


def with_roles(table: pd.DataFrame, description: Description) -> pd.DataFrame:
    """A table with the columns `method`, `metric` and `p`, and now those of `ROLES` too."""
    references = [method.label for method in description.pieces["method"] if method.is_reference]
    metrics, rows = description.pieces["metric"], pd.MultiIndex.from_frame(table[["metric", "p"]])
    return table.assign(
        is_reference=table["method"].isin(references),
        is_surrogate=rows.isin([(m.label_at(p), p) for m in metrics for p in m.surrogate_at or ()]),
        is_refined=rows.isin([(m.label_at(p), p) for m in metrics for p in m.refined_at or ()]),
    )
