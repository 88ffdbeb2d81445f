"""`momgan study` and `momgan rates`: run a study, print its summary, and save its figures."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from figures import rate_figure, study_figures
from momgan.options import Running, worker_count
from momgan.output import figure_files, mark_as_quick, save_figure
from momgan.printing import print_table
from momgan.progress import fit_progress
from simulations import Study, StudyResult, collect_study, forecast_study, run_study
from simulations.experiments.rates import FULL_ROWS, Profile
from simulations.io.files import prepare_folder
from simulations.studies.run.runner import UnkeptModelsWarning
from simulations.studies.summarise.display import for_readers, is_figure

_MOST_FULL_COLUMNS = 4

Draw = Callable[[StudyResult], dict[str, Figure]]


def run_command(study: Study, out: Path, running: Running, draw: Draw = study_figures) -> None:
    if result := obtain_result(study, out, running):
        print_summary(result)
        for stem, figure in draw(result).items():
            save_figure(figure, out, stem)
        print(f"Tables and figures are in {out}")


def obtain_result(study: Study, out: Path, running: Running) -> StudyResult | None:
    """None after a dry run."""
    workers = worker_count(running.workers)
    if running.dry_run:
        print(
            forecast_study(
                study, out, workers, shard=running.shard, keep_models=running.keep_models
            )
        )
        return None
    if running.collect:
        if running.keep_models:
            raise ValueError("--collect trains nothing, and so cannot take --keep-models")
        result = collect_study(study, out)
        if result.missing == len(result.runs):
            raise ValueError(
                f"{str(out)!r} has no finished fit of this study, with today's settings and code"
            )
        result.save(out)
    else:
        prepare_folder(out, figure_files("rates"))
        with _plain_warnings(), fit_progress() as report:
            result = run_study(
                study,
                out,
                workers,
                report,
                cluster=running.scheduler,
                shard=running.shard,
                isolate=True,
                keep_models=running.keep_models,
            )
    return result


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """Our own warning is one line, without Python's file name and line of code."""
    show_others = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if category is UnkeptModelsWarning:
            print(f"momgan: {message}", file=sys.stderr)
        else:
            show_others(message, category, *place)

    with warnings.catch_warnings(action="always", category=UnkeptModelsWarning):
        warnings.showwarning = show  # type: ignore[assignment]
        yield


def run_rates(study: Study, profile: Profile, out: Path | None, running: Running) -> None:
    def draw(result: StudyResult) -> dict[str, Figure]:
        drawn = study_figures(result)
        if profile == "full" and len(result.slopes.groupby(["b", "p"])) <= _MOST_FULL_COLUMNS:
            drawn["rates"] = rate_figure(result, FULL_ROWS)
        elif len(result.description.n) == 1:
            drawn["rates"] = rate_figure(result)
        return {stem: mark_as_quick(f) if profile == "quick" else f for stem, f in drawn.items()}

    default_out = Path("results", "rates" if profile == "default" else f"rates-{profile}")
    run_command(study, out or default_out, running, draw)


def print_summary(result: StudyResult) -> None:
    study = result.description
    has_slopes = len(study.n) > 1
    title = "Slope of log error against log n" if has_slopes else "Mean error"
    if len(study.pieces["contamination"]) == 1:
        title += f", with {study.pieces['contamination'][0].summary}"
    summary = result.slopes if has_slopes else result.means
    print_table(for_readers(summary.sort_values(["p", "b"], kind="stable")), title, is_figure)
    if result.missing:
        print(f"Incomplete: {result.missing} of {len(result.runs)} runs are missing")
