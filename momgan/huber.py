"""`momgan huber`: the studies of Gao's talk, with a figure for each claim."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from figures import landscape_figure, study_figures, worst_case_figure
from momgan.options import Running
from momgan.output import figure_files, mark_as_quick, save_figure, save_table
from momgan.printing import print_table
from momgan.study import obtain_result, print_summary
from simulations import StudyResult, huber_study
from simulations.experiments import huber_report as report
from simulations.experiments.huber import AXES, HUBER_STUDIES, PROBLEMS, RESPONSES
from simulations.io.files import prepare_folder
from simulations.studies.summarise.roles import ROLES
from simulations.validation import check_keys

FIGURES = (*PROBLEMS, "hidden-layers", "covariance-classes", "tv-gan", "tv-landscape")
_X = {"clean": "n", "n": "n", "p": "p", "eps": "fraction"}
_MODELS = {
    "location": "Squared error of the location of N(0, I), whose scatter the GANs are told.",
    "scatter": "Squared operator-norm error of the covariance of N(0, I). Matrix depth is told "
    "the centre.",
    "regression": f"Squared Frobenius error of the coefficients of m = {RESPONSES} responses on p "
    "standard normal features, with unit noise.",
}


def run_huber(names: Sequence[str], quick: bool, out: Path, running: Running) -> None:
    check_keys("momgan huber", names, FIGURES, noun="study")
    for name in names or FIGURES:
        if not running.dry_run:
            out = prepare_folder(out, [*figure_files(name), f"{name}.csv"])
        results = [
            obtain_result(huber_study(part, quick), out / part, running)
            for part in studies_of(name)
        ]
        if not running.dry_run:
            figure = draw_huber(name, [result for result in results if result], out)
            save_figure(mark_as_quick(figure) if quick else figure, out, name)
    if not running.dry_run:
        print(f"Tables and figures are in {out}")


def studies_of(figure: str) -> list[str]:
    """The landscape has none, as it is a closed form."""
    return [name for name in HUBER_STUDIES if figure in (name, name.partition("-")[0])]


def draw_huber(name: str, results: list[StudyResult], out: Path) -> Figure:
    """Also prints the summary, and writes the plotted numbers."""
    if name in PROBLEMS:
        figure, table = _rates(name, results)
    elif name == "tv-landscape":
        landscapes = report.near_and_far_landscapes()
        figure = landscape_figure(landscapes)
        table = pd.concat(map(report.landscape_table, landscapes))
    else:
        print_summary(results[0])
        (figure,), table = study_figures(results[0]).values(), results[0].means
    save_table(table, out / f"{name}.csv")
    return figure


def _rates(problem: str, results: list[StudyResult]) -> tuple[Figure, pd.DataFrame]:
    rates = report.RATES[problem]
    tables = [report.worst_case_with_rates(problem, result) for result in results]
    clusters = dict.fromkeys(
        piece.name for piece in results[-1].description.pieces["contamination"]
    )
    caption = (
        f"{_MODELS[problem]} Each point is the worst, over the outliers' laws, of the mean of "
        f"{len(results[0].description.seeds)} seeds, with its 95% interval. The laws: "
        f"{'; '.join(clusters)}. The talk's rates have no constant, and are drawn with 1."
        + " Plain “JS-GAN” is this package's default: one-sided, with its own discriminator."
        * (problem != "regression")
    )
    table = pd.concat([t.assign(study=axis) for t, axis in zip(tables, AXES, strict=True)])
    label, rate = next(iter(rates.items()))
    ratios = report.ratios_to_rate(table, rate)
    shown = ratios.drop(columns="failed").map("{:.3g}".format)
    shown["failed fits"] = ratios["failed"].astype(str)
    title = f"{problem.capitalize()}: worst squared error ÷ ({label})"
    print_table(shown.reset_index(), title, lambda column: column != "method")
    pairs = [(own, _X[axis]) for own, axis in zip(tables, AXES, strict=True)]
    return worst_case_figure(pairs, rates, [caption]), table.drop(columns=ROLES)
