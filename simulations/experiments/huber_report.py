"""What is read off the studies of `momgan huber`: worst-case errors beside the talk's rates."""

import pandas as pd

from bounds import Setting, talk_rate
from simulations.estimators.fgan.landscape import Landscape, tv_landscape
from simulations.experiments.huber import RESPONSES
from simulations.studies.summarise.result import StudyResult
from simulations.studies.summarise.worst import worst_case

RATES = {
    "location": {"p/n + ε²": "tukey-median", "p/n + p ε²": "coordinatewise-median"},
    "scatter": {"p/n + ε²": "js-gan-covariance"},
    "regression": {"pm/n ∨ ε²": "regression-depth"},
}
"""For each problem, the names of its `talk_rate`s by their formulas. The first is the best rate."""


def worst_case_with_rates(problem: str, result: StudyResult) -> pd.DataFrame:
    """`worst_case`, with a column for each rate of the problem. A regression's p is x's."""
    table = worst_case(result)
    table = table.assign(
        fraction=table.get("fraction", 0.0), p=table["p"] - RESPONSES * (problem == "regression")
    )
    places = {
        name: table[column].to_numpy()
        for name, column in (("n", "n"), ("p", "p"), ("eps", "fraction"))
    }
    setting = Setting(**places, responses=RESPONSES, noise_variance=1, kappa=1)
    return table.assign(
        **{rate: talk_rate(rate, setting).value for rate in RATES[problem].values()}
    )


def ratios_to_rate(table: pd.DataFrame, rate: str) -> pd.DataFrame:
    """For each method, the `min`, `median` and `max` of error over rate, and its `failed` fits."""
    ratios = (table["mean"] / table[rate]).groupby(table["method"], sort=False)
    return ratios.agg(["min", "median", "max"]).assign(
        failed=table.groupby("method")["failed"].sum()
    )


def near_and_far_landscapes() -> list[Landscape]:
    return [tv_landscape(1.5), tv_landscape(10)]


def landscape_table(landscape: Landscape) -> pd.DataFrame:
    """A row for each location, and a column for each slope."""
    places = {"distance": landscape.distance, "location": landscape.locations.round(3)}
    names = (f"w = {slope:z.1f}" for slope in landscape.slopes)
    return pd.DataFrame(places | dict(zip(names, landscape.values.T.round(5), strict=True)))
