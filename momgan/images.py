"""`momgan images`: the paper's image tables, its sample grids, and FID against K."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from figures import grid_figure, study_figures
from momgan.options import Running
from momgan.output import figure_files, mark_as_quick, save_figure, save_table
from momgan.printing import print_table
from momgan.study import obtain_result, print_summary
from simulations import (
    ImageSet,
    InceptionFeatures,
    Study,
    StudyResult,
    download_images,
    read_images,
)
from simulations.data.images.reading import SOURCES
from simulations.experiments.image_report import SampleGrid, image_table, sample_grids, write_grids
from simulations.experiments.images import (
    CLEAN,
    IMAGE_STUDIES,
    MOM_GAN,
    PROTOCOLS,
    REAL,
    WGAN,
    ImageProfile,
    image_study,
)
from simulations.io.files import prepare_folder
from simulations.validation import check_keys


@dataclass(frozen=True)
class ImageRequest:
    names: Sequence[str]
    profile: ImageProfile
    paths: Mapping[str, Path | None]
    weights: Path | None
    seeds: int | None
    device: str


def run_images(request: ImageRequest, out: Path, running: Running) -> None:
    out = out.expanduser()
    for name, study in image_studies(request, out, running).items():
        run_image_study(name, study, out, running, request.profile == "quick")
    if not running.dry_run:
        print(f"Tables and figures are in {out}")


def image_studies(request: ImageRequest, out: Path, running: Running) -> dict[str, Study]:
    """All are made first, as a bad file must show before hours of training."""
    check_keys("momgan images", request.names, IMAGE_STUDIES, noun="study")

    @functools.cache
    def images(name: str) -> ImageSet:
        path = request.paths[name]
        return download_images(name) if path is None else read_images(path, SOURCES[name][0])

    weights = None if request.weights is None else str(request.weights.expanduser().resolve())
    features = InceptionFeatures(PROTOCOLS[request.profile].side, weights, request.device)
    if not (running.collect or running.scheduler):
        features.load()
    return {
        name: image_study(
            name,
            images,
            request.profile,
            seeds=request.seeds,
            features=features,
            checkpoints=(out / "checkpoints").resolve(),
            device=request.device,
        )
        for name in request.names or IMAGE_STUDIES
    }


def run_image_study(
    name: str, study: Study, out: Path, running: Running, quick: bool = False
) -> None:
    if not running.dry_run:
        prepare_folder(out, [*figure_files(name), f"{name}.csv"])
    if result := obtain_result(study, out / name, running):
        grids = sample_grids(study) if IMAGE_STUDIES[name].printed else []
        if grids:
            write_grids(grids_file(out, name), grids)
        if figure := report_images(name, result, grids, out):
            save_figure(mark_as_quick(figure) if quick else figure, out, name)


def grids_file(folder: Path, name: str) -> Path:
    return folder / f"{name}.safetensors"


def report_images(
    name: str, result: StudyResult, grids: list[SampleGrid], out: Path
) -> Figure | None:
    """Prints the table and writes its numbers."""
    if not IMAGE_STUDIES[name].printed:
        print_summary(result)
        save_table(result.means, out / f"{name}.csv")
        return study_figures(result)["sweep-blocks"]
    table, pieces = image_table(name, result), result.description.pieces
    save_table(table, out / f"{name}.csv")
    data, seeds = pieces["target"][0].summary, len(result.description.seeds)
    title = f"{name.capitalize().replace('-', ' ')}: {data}, {seeds} seeds"
    print_table(
        _for_readers(table), title, lambda column: column not in ("metric", "pollution", "verdict")
    )
    caption = (
        f"{data}. The last column has {pieces['contamination'][-1].summary}. MoM-GAN has "
        f"{pieces['method'][0].summary}. These are the first images of the first seed, unselected. "
        "An image is boxed if it is nearer to an example of the pollution than to a test image."
    )
    return grid_figure(grids, caption) if grids else None


def _for_readers(table: pd.DataFrame) -> pd.DataFrame:
    def pair(form: str, first: str, second: str) -> list[str]:
        return [
            "" if pd.isna(a) else form.format(a, b)
            for a, b in zip(table[first], table[second], strict=True)
        ]

    shown = table[["metric", "pollution"]].join(table[[MOM_GAN, WGAN, REAL]].map("{:.3g}".format))
    shown["WGAN − MoM-GAN, 95%"] = pair("[{:.3g}, {:.3g}]", "gain_low", "gain_high")
    shown["wins"], shown["verdict"] = table["wins"].astype(str), table["verdict"]
    net = pair("[{:.3g}, {:.3g}]", "net_gain_low", "net_gain_high")
    shown["net of clean"] = pd.Series(net).mask(table["pollution"] == CLEAN, "")
    shown["paper"] = pair("{} and {}", "paper_mom_gan", "paper_wgan")
    return shown
