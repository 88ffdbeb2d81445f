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
from momgan.measured import save_bounds_and_errors
from momgan.options import Running
from momgan.output import save_figure
from momgan.study import run_command
from simulations import IMAGE_STUDIES, StudyResult, read_study
from simulations.files import prepare_folder
from simulations.studies.image_report import read_grids
from simulations.studies.manifest import MANIFEST
from simulations.studies.rates import FULL_ROWS
from simulations.validation import check_keys

GALLERY = Path(figures.__file__).with_name("gallery")
STUDY_FILES = ("rates", "contamination", "exponents", "plateau", "blocks", "share")
PARTS = (*STUDY_FILES, "bounds", "huber", "images")
_IMAGES = ("table-1", "table-3", "blocks-mnist", "blocks-fashion")


def chosen_parts(named: Sequence[str], skipped: Sequence[str]) -> list[str]:
    check_keys("the gallery", [*named, *skipped], PARTS, noun="part")
    if chosen := [part for part in PARTS if part in (named or PARTS) and part not in skipped]:
        return chosen
    raise ValueError("--skip leaves no part of the gallery to reproduce")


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
        if part in STUDY_FILES:
            study = read_study(GALLERY / part / "study.toml")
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


def redraw(parts: list[str], out: Path, workers: int) -> None:
    names = {"huber": huber.FIGURES, "images": _IMAGES}
    jobs = [(part, name) for part in parts for name in names.get(part, [part])]
    for part in parts:
        prepare_folder(out / part, [])
    parallel = joblib.Parallel(min(workers, len(jobs)), return_as="generator", batch_size=1)
    for line in parallel(joblib.delayed(_redraw)(*job, out) for job in jobs):
        print(line, flush=True)
    print(f"The gallery is in {out}")


def _redraw(part: str, name: str, out: Path) -> str:
    """Says what was drawn, and from which results."""
    folder = out / part
    studies = huber.studies_of(name) if part == "huber" else [name] * (part != "bounds")
    places = [Path(part) if part in STUDY_FILES else Path(part, study) for study in studies]
    # One figure never mixes the user's results with the published ones.
    source = out if any((out / place / MANIFEST).exists() for place in places) else GALLERY
    results = [StudyResult.load(source / place) for place in places]
    if source != out:
        for result, place in zip(results, places, strict=True):
            result.save(out / place)
    drawn: Mapping[str, Figure | None] = {}
    with redirect_stdout(io.StringIO()):
        if part in STUDY_FILES:
            drawn = _study_figures(part, folder, results[0])
        elif part == "huber":
            drawn = {name: huber.draw_huber(name, results, folder)}
        elif part == "images":
            has_grids = IMAGE_STUDIES[name].printed
            grids = read_grids(grids_file(source / part, name)) if has_grids else []
            drawn = {name: report_images(name, results[0], grids, folder)}
        else:
            _save_bounds(folder)
    for stem, figure in drawn.items():
        if figure:
            save_figure(figure, folder, stem)
    origin = f"the results in {out}" if source == out else "the published results"
    missing = sum(result.missing for result in results)
    incomplete = f", which lack {missing} runs" * bool(missing)
    return f"{name}: from {origin if results else 'the formulas'}{incomplete}"


def _study_figures(part: str, folder: Path, result: StudyResult) -> dict[str, Figure]:
    if part != "rates":
        return figures.study_figures(result)
    save_bounds_and_errors(result, folder)
    return {"rates": figures.rate_figure(result, FULL_ROWS)}


def _save_bounds(folder: Path) -> None:
    setting = tomllib.loads((GALLERY / "bounds" / "setting.toml").read_text("utf-8"))
    save_bound_figures(FORMS["theorem-3.1"], Setting(**setting), folder)
