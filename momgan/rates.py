"""`momgan rates`: run the study, print its slopes, and save the figure."""

import math
from pathlib import Path

import joblib
from rich import box
from rich.console import Console
from rich.table import Table

from figures import rate_figure
from momgan.output import figure_files, save_figure
from momgan.progress import fit_progress
from simulations import Study, StudyResult, run_study
from simulations.studies.files import prepare_folder
from simulations.studies.rates import FULL_ROWS, MOM_GAN, Profile
from simulations.validation import whole_number

_MOST_DEFAULT_WORKERS = 8


def run_rates(study: Study, profile: Profile, out: Path | None, workers: int | None) -> None:
    default_out = Path("results", "rates" if profile == "default" else f"rates-{profile}")
    if workers is None:
        workers = min(joblib.cpu_count(), _MOST_DEFAULT_WORKERS)
    whole_number("workers", workers)
    folder = prepare_folder(out or default_out, figure_files("rates"))
    with fit_progress() as report:
        result = run_study(study, folder, workers, report)

    console = Console(markup=False, highlight=False)
    console.print(_slope_table(result))
    figure = rate_figure(result, FULL_ROWS if profile == "full" else None)
    if profile == "quick":
        figure.suptitle("Quick run, with few seeds and short training: not for citing")
    save_figure(figure, folder, "rates")
    console.print(f"Tables and figure are in {folder}", soft_wrap=True)


def _slope_table(result: StudyResult) -> Table:
    study = result.description
    title = (
        f"Slope of log W1 error against log n, with {study.contamination}\n"
        f"MoM-GAN: {study.methods[MOM_GAN].summary}"
    )
    table = Table("p", "method", box=box.SIMPLE_HEAD, title=title)
    for heading in ("slope", "95% interval", "theory", "failed"):
        table.add_column(heading, justify="right", no_wrap=True)
    for row in result.slopes.sort_values("p", kind="stable").to_dict("records"):
        low, high = row["slope_low"], row["slope_high"]
        table.add_row(
            str(row["p"]),
            row["method"],
            "none" if math.isnan(row["slope"]) else f"{row['slope']:z.2f}",
            "none" if math.isnan(low) else f"[{low:z.2f}, {high:z.2f}]",
            f"{row['theory_slope']:.2f}",
            f"{row['failed']}/{row['fits']}",
        )
    return table
