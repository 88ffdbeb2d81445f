"""A theorem's forms as n, K, b and p vary round one setting, for its figures."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bounds.engine.entry import Bound
from bounds.engine.result import Result
from bounds.engine.setting import Setting
from bounds.questions import check_sweepable


@dataclass(frozen=True)
class Curves:
    by_n: dict[str, Result]
    by_blocks: dict[str, Result]
    by_b_and_p: Result
    """Of the printed form alone."""


def curves_round(forms: Mapping[str, Bound], setting: Setting) -> Curves:
    printed = forms["printed"]
    check_sweepable("--plot", setting)
    if not np.isfinite((here := printed(setting)).log_value):
        raise ValueError(f"--plot needs a setting with a bound. {' '.join(here.caveats[1:])}")
    n, blocks = float(setting.n), float(setting.K)
    least = max(blocks, 2 * float(setting.n_o or 0) + 1)
    over_n = setting.replace(n=np.geomspace(least, max(1e10, 100 * n), 400).clip(least))
    # η follows K if the outliers are known, and x_norm follows p.
    follows = {"eta": None} if setting.given.keys() & {"n_o", "eps"} else {}
    counts = np.unique(np.geomspace(1, min(n, max(2000, 2 * blocks)), 400).astype(int))
    over_k = setting.replace(K=counts, **follows)
    grid = setting.replace(b=np.arange(1, 31)[:, None] / 10, p=np.arange(1, 21), x_norm=None)
    return Curves(
        {form: bound(over_n) for form, bound in forms.items()},
        {form: bound(over_k) for form, bound in forms.items()},
        printed(grid),
    )
