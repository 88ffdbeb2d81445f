"""A rate against the errors of a study."""

from typing import Any

import numpy as np
import pandas as pd

from paper_checks.finding import Finding, Plot, Verdict
from simulations.studies.summarise.summary import CURVE, Summary
from simulations.validation import check_keys, positive_number, real_number


def check_rate(
    result: Any,
    slope: float,
    *,
    at_most: bool = False,
    slack: float = 0.05,
    resolution: float = 0.1,
    x_label: str = "n",
    **choices: Any,
) -> Finding:
    """Check that the mean error goes as n^`slope`, from the errors of repeated runs.

    Parameters
    ----------
    result : StudyResult or DataFrame
        A study, or a table with a row per run and the columns `n` and `error`.
    slope : float
        The claimed slope on log axes, such as -0.5.
    at_most : bool, default False
        Whether the claim is only that the error falls at least that fast.
    slack : float, default 0.05
        How far the slope's interval may miss the claim without refuting it. This allows for a
        finite range of n.
    resolution : float, default 0.1
        How close to the claim the whole interval must lie to support it.
    x_label : str, default "n"
        What the evidence and the plot call the column `n`.
    **choices : object
        Values of other columns that pick one curve, such as `method=` and `p=`.

    Returns
    -------
    Finding
        Refuted if the slope's 95% interval misses the claim by more than `slack`. Supported if the
        interval is within `resolution` of it, and no stretch of the curve is clearly flatter by
        twice that. Otherwise inconclusive, as it always is if a fit failed or is missing.
    """
    slope, slack = real_number("slope", slope), real_number("slack", slack, 0)
    resolution = positive_number("resolution", resolution)
    summary = Summary(_one_curve(getattr(result, "runs", result), choices))
    fit, means = summary.slopes.iloc[0], summary.means
    found, low, high = (float(fit[name]) for name in ("slope", "slope_low", "slope_high"))
    numbers = {"slope": found, "interval": [low, high], "claimed": slope, "fits": int(fit["fits"])}
    if lost := int(fit["failed"] + fit["missing"]):
        return Finding(
            "inconclusive",
            f"{lost} fits failed or are missing, and the rest could flatter.",
            numbers,
        )
    if np.isnan(low):
        return Finding(
            "inconclusive", "An interval needs two sizes, two seeds and positive errors.", numbers
        )
    verdict: Verdict = "inconclusive"
    if low > slope + slack or (high < slope - slack and not at_most):
        verdict = "refuted"
    elif high <= slope + resolution and (at_most or low >= slope - resolution):
        # One slope through a curve that bends can be right by accident.
        local = summary.local_slopes
        is_bent = (local["slope_low"] > slope + 2 * resolution).any()
        verdict = "inconclusive" if is_bent else "supported"
    sizes, heights = means["n"].to_numpy(float), means["mean"].to_numpy()
    curves = {
        "mean error": (sizes, heights),
        f"slope {slope:.3g}": (sizes, heights[0] * (sizes / sizes[0]) ** slope),
    }
    return Finding(
        verdict,
        f"Against {x_label} from {sizes[0]:g} to {sizes[-1]:g} the slope is {found:z.2f} "
        f"[{low:z.2f}, {high:z.2f}], from {fit['fits']} fits; the claim is "
        f"{'at most ' * at_most}{slope:z.2f}, to within {resolution:g}. A true slope "
        f"{slack + 0.83 * (high - low):.2f} off would be refuted 9 times in 10.",
        numbers,
        Plot(x_label, "error", curves),
    )


def _one_curve(runs: Any, choices: dict[str, Any]) -> pd.DataFrame:
    if not isinstance(runs, pd.DataFrame) or not {"n", "error"} <= set(runs):
        raise ValueError("result must be a StudyResult, or a table with the columns n and error")
    check_keys("the table of runs", choices, list(runs.columns), noun="column")
    for column, value in choices.items():
        if not (runs[column] == value).any():
            raise ValueError(
                f"{column} must be among {runs[column].unique().tolist()}, got {value!r}"
            )
        runs = runs[runs[column] == value]
    if varied := [name for name in CURVE if name in runs and runs[name].nunique() > 1]:
        raise ValueError(f"choose one curve, as with {varied[0]}={runs[varied[0]].tolist()[0]!r}")
    if runs.empty or not ((runs["n"] >= 1) & (runs["n"] % 1 == 0)).all():
        raise ValueError("n must hold positive whole numbers")
    status = (
        runs["status"]
        if "status" in runs
        else np.where(np.isfinite(runs["error"]), "ok", "diverged")
    )
    table: pd.DataFrame = (
        runs[["n", "error"]].astype({"n": int}).assign(status=status, p=1, b=np.nan)
    )
    return table.reset_index(drop=True)
