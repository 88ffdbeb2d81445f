"""What each curve of a study is, so that no figure has to read that from a label."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:  # It loads torch, which the figures of a bound do without.
    from simulations.studies.define.description import Description

ROLES = ["is_reference", "is_surrogate", "is_refined"]


def with_roles(table: pd.DataFrame, description: Description) -> pd.DataFrame:
    """A table with the columns `method`, `metric` and `p`, and now those of `ROLES` too."""
    references = {method.label for method in description.pieces["method"] if method.is_reference}
    metrics = description.pieces["metric"]
    surrogates = {(m.label_at(p), p) for m in metrics for p in m.surrogate_at or ()}
    refined = {(m.label_at(p), p) for m in metrics for p in m.refined_at or ()}
    rows = zip(*(table[name].tolist() for name in ("method", "metric", "p")), strict=True)
    roles = [(row[0] in references, row[1:] in surrogates, row[1:] in refined) for row in rows]
    flags = np.array(roles, dtype=bool).reshape(-1, len(ROLES))
    return table.assign(**dict(zip(ROLES, flags.T, strict=True)))
