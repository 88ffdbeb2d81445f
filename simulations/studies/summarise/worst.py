"""The worst of a study's contaminations, which is what a rate under Huber's model is about."""

import pandas as pd

from simulations.studies.summarise.result import StudyResult
from simulations.studies.summarise.roles import with_roles
from simulations.studies.summarise.summary import COUNTS


def worst_case(result: StudyResult) -> pd.DataFrame:
    """Keep the contamination with the largest mean error, for each method, metric, p and n.

    A swept `fraction` or `count` is kept apart. A contamination that has no mean, as when all its
    fits failed, is the worst. The interval is that of the row, and does not allow for its having
    been picked.

    Parameters
    ----------
    result : StudyResult
        A study with several contaminations.

    Returns
    -------
    DataFrame
        Rows of `result.means`, with the numbers of fits summed over the contaminations. The further
        columns `is_reference`, `is_surrogate` and `is_refined` tell a figure how to draw each.
    """
    means = with_roles(result.means, result.description)
    keys = [
        name
        for name in ("method", "target", "metric", "p", "n", "fraction", "count")
        if name in means
    ]
    groups = means.groupby(keys, sort=False, dropna=False)
    ranked = means.assign(**groups[COUNTS].transform("sum"))
    worst = ranked.sort_values("mean", na_position="last", kind="stable").drop_duplicates(
        keys, keep="last"
    )
    return worst.loc[groups.ngroup()[worst.index].sort_values().index].reset_index(drop=True)
