"""`momgan reproduce`: the gallery, from its studies or from their stored results."""

import io
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import joblib
from matplotlib.figure import Figure

import figures
from bounds import Setting
from momgan import huber
from momgan.bound import FORMS
from momgan.bound_figures import save_bound_figures
from momgan.images import ImageRequest, grids_file, image_studies, report_images, run_image_study
from momgan.options import Running
from momgan.output import save_figure, save_table
from momgan.study import run_command
from simulations import IMAGE_STUDIES, Study, StudyResult, read_study
from simulations.experiments.image_report import read_grids
from simulations.experiments.rates import FULL_ROWS, published_rates_study
from simulations.experiments.rates_report import METHODS, bounds_and_errors
from simulations.io.files import prepare_folder
from simulations.studies.store.manifest import MANIFEST, read_manifest
from simulations.validation import check_keys

GALLERY = Path(figures.__file__).with_name("gallery")
SINGLE_STUDIES = ("rates", "contamination", "exponents", "plateau", "blocks", "share")
PARTS = (*SINGLE_STUDIES, "bounds", "huber", "images")
_IMAGES = ("table-1", "table-3", "blocks-mnist", "blocks-fashion")


def chosen_parts(named: Sequence[str], skipped: Sequence[str]) -> list[str]:
    check_keys("the gallery", [*named, *skipped], PARTS, noun="part")
    if chosen := [part for part in PARTS if part in (named or PARTS) and part not in skipped]:
        return chosen
    raise ValueError("--skip leaves no part of the gallery to reproduce")


def gallery_study(part: str) -> Study:
    """One of `SINGLE_STUDIES`. All but that of `momgan rates` are files beside their results."""
    return published_rates_study() if part == "rates" else read_study(GALLERY / part / "study.toml")


def rebuild(
    parts: list[str],
    out: Path,
    running: Running,
    paths: Mapping[str, Path | None],
    weights: Path | None,
) -> None:
    images = {}
    if "images" in parts:
        request = ImageRequest(_IMAGES, "reduced", paths, weights, None, "cpu")
        try:
            images = image_studies(request, out / "images", running)
        except ValueError as error:
            raise ValueError(f"{error}. Or give --skip images, or --from-results") from error
    for part in parts:
        print(f"{part}:", flush=True)
        folder = out / part
        if not (running.dry_run or running.collect):
            _remove_redrawn(part, folder)
        if part in SINGLE_STUDIES:
            study = gallery_study(part)
            run_command(study, folder, running, partial(_study_figures, part, folder))
        elif part == "huber":
            huber.run_huber((), False, folder, running)
        elif part == "images":
            for name, study in images.items():
                run_image_study(name, study, folder, running)
        elif not running.dry_run:
            _save_bounds(folder)
    if not running.dry_run:
        print(f"The gallery is in {out}")


def _remove_redrawn(part: str, folder: Path) -> None:
    """Figures of the published results would pass for those of a run that was cut short."""
    if part != "bounds" and not any(folder.rglob(MANIFEST)):
        for figure in (GALLERY / part).glob("*.png"):
            for suffix in ".png", ".pdf", ".csv":
                (folder / figure.name).with_suffix(suffix).unlink(missing_ok=True)


def redraw(parts: list[str], out: Path, workers: int) -> None:
    names = {"huber": huber.FIGURES, "images": _IMAGES}
    jobs = [(part, name) for part in parts for name in names.get(part, [part])]
    for part in parts:
        prepare_folder(out / part, [])
    parallel = joblib.Parallel(min(workers, len(jobs)), return_as="generator", batch_size=1)
    problems = []
    for (_, name), outcome in zip(
        jobs, parallel(joblib.delayed(_attempt)(*job, out) for job in jobs), strict=True
    ):
        if isinstance(outcome, ValueError):
            problems.append(f"{name} was not drawn, as {outcome}")
        else:
            print(f"{name}: from {outcome}", flush=True)
    if problems:
        raise ValueError(f"{'; '.join(problems)}. Finish those studies, or give another --out")
    print(f"The gallery is in {out}")


def _attempt(part: str, name: str, out: Path) -> str | ValueError:
    """One figure that cannot be drawn must not cost the others."""
    try:
        with redirect_stdout(io.StringIO()):
            return _redraw(part, name, out)
    except ValueError as problem:
        return problem


def _redraw(part: str, name: str, out: Path) -> str:
    """Says what it drew from. Published runs are not copied, so any in `out` are the user's."""
    folder = out / part
    if part == "bounds":
        _save_bounds(folder)
        return "the formulas"
    studies = huber.studies_of(name) if part == "huber" else [name]
    places = [Path(part) if part in SINGLE_STUDIES else Path(part, study) for study in studies]
    # One figure never mixes the user's results with the published ones.
    source = out if any((out / place / MANIFEST).exists() for place in places) else GALLERY
    results = [_load(source, place) for place in places]
    drawn: Mapping[str, Figure | None]
    if part in SINGLE_STUDIES:
        results[0].save_summaries(folder)
        drawn = _study_figures(part, folder, results[0])
    elif part == "huber":
        drawn = {name: huber.draw_huber(name, results, folder)}
    else:
        file = grids_file(source / part, name)
        grids = read_grids(file) if IMAGE_STUDIES[name].printed else []
        drawn = {name: report_images(name, results[0], grids, folder)}
    for stem, figure in drawn.items():
        if figure:
            save_figure(figure, folder, stem)
    if not results:
        return "the formulas"
    missing = sum(result.missing for result in results)
    origin = f"the results in {out}" if source == out else "the published results"
    return origin + f", which lack {missing} runs" * bool(missing)


def _load(source: Path, place: Path) -> StudyResult:
    """Another study would be given this one's caption and bounds."""
    result, published = StudyResult.load(source / place), read_manifest(GALLERY / place).study
    # The images are the user's choice, and set n.
    free = ("target", "n") if place.parts[0] == "images" else ()
    ours, theirs = result.description.outline(), published.outline()
    if differing := [key for key in ours if key not in free and ours[key] != theirs[key]]:
        raise ValueError(
            f"{source / place} holds a study whose {differing[0]} is not the gallery's"
        )
    return result


def _study_figures(part: str, folder: Path, result: StudyResult) -> dict[str, Figure]:
    if part != "rates":
        return figures.study_figures(result)
    found = bounds_and_errors(result)
    save_table(found.table, folder / "bounds-and-errors.csv")
    return {
        "bounds-and-errors": figures.bounds_and_errors_figure(
            result, found.curves, methods=METHODS, caption=[found.caption]
        ),
        "rates": figures.rate_figure(result, FULL_ROWS),
    }


def _save_bounds(folder: Path) -> None:
    setting = tomllib.loads((GALLERY / "bounds" / "setting.toml").read_text("utf-8"))
    save_bound_figures(FORMS["theorem-3.1"], Setting(**setting), folder)
