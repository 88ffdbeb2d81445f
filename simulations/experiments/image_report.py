"""What is read off a finished image study: its table beside the paper's, and grids of samples."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel
from sklearn.base import clone

from simulations.data.images.image_set import SIDE, Bytes, to_bytes
from simulations.estimators.protocol import hook
from simulations.experiments.images import CLEAN, IMAGE_STUDIES, MOM_GAN, REAL, WGAN
from simulations.intervals import mean_interval
from simulations.io.array_files import read_arrays, write_arrays
from simulations.studies.define.run_data import Purpose, draw_data, run_seed
from simulations.studies.define.study import Study
from simulations.studies.summarise.result import StudyResult
from simulations.studies.summarise.summary import SHARES

GRID_SIDE = 10


def image_table(name: str, result: StudyResult) -> pd.DataFrame:
    """Set MoM-GAN beside WGAN, and beside the paper's table, for each metric and pollution.

    The two methods share their data and first weights, so seeds are paired. Intervals are
    Student's, at 95%.

    Parameters
    ----------
    name : str
        One of "table-1" to "table-6".
    result : StudyResult
        The result of that `image_study`.

    Returns
    -------
    DataFrame
        Each method's mean, and the differences. `gain` is WGAN's value less MoM-GAN's, and `wins`
        counts the seeds on which it is positive. `net_gain` takes away the same seed's gain on
        clean data, which leaves the effect of pollution.
    """
    rows, printed = [], IMAGE_STUDIES[name].printed
    for metric, runs in result.runs.groupby("metric", sort=False):
        errors = runs.pivot(index="seed", columns=["contamination", "method"], values="error")
        largest = 1.0 if metric in result.runs.attrs.get(SHARES, ()) else np.inf
        clean_gains = errors[CLEAN][WGAN] - errors[CLEAN][MOM_GAN]
        for pollution in runs["contamination"].unique():
            own: Any = errors[pollution]
            gains, paper = (
                own[WGAN] - own[MOM_GAN],
                printed.get(pollution) if metric == "FID" else None,
            )
            gain = _paired("gain", gains, largest)
            rows.append(
                {"metric": metric, "pollution": pollution}
                | {method: own[method].mean(skipna=False) for method in (MOM_GAN, WGAN, REAL)}
                | gain
                | {"wins": int((gains > 0).sum()), "verdict": _verdict(*gain.values())}
                | _paired("net_gain", gains - clean_gains, 2 * largest)
                | dict(zip(("paper_mom_gan", "paper_wgan"), paper or (np.nan, np.nan), strict=True))
            )
    return pd.DataFrame(rows)


def _paired(name: str, differences: Any, largest: float) -> dict[str, float]:
    """The interval stays within ±`largest`, as the differences do."""
    mean = differences.mean(skipna=False)
    low, high = np.clip(mean_interval(differences), -largest, largest)
    return {name: mean, f"{name}_low": low, f"{name}_high": high}


def _verdict(gain: float, low: float, high: float) -> str:
    if np.isnan(low):
        return "fits failed or are missing" if np.isnan(gain) else "too few seeds"
    return "MoM-GAN better" if low > 0 else "WGAN better" if high < 0 else "not resolved"


@dataclass(frozen=True)
class SampleGrid:
    method: str
    pollution: str
    images: Bytes
    """Shape (count, 28, 28)."""
    flags: NDArray[np.bool_]


class _GridsHeader(BaseModel):
    format_version: Literal[1]
    labels: list[tuple[str, str]]


def write_grids(path: Path, grids: list[SampleGrid]) -> None:
    labels = [(grid.method, grid.pollution) for grid in grids]
    arrays = {
        name: np.stack([getattr(grid, name) for grid in grids]) for name in ("images", "flags")
    }
    write_arrays(path, _GridsHeader(format_version=1, labels=labels), arrays)


def read_grids(path: Path) -> list[SampleGrid]:
    header, arrays = read_arrays(path, _GridsHeader, "set of sample grids")
    parts = zip(header.labels, arrays["images"], arrays["flags"], strict=True)
    return [SampleGrid(*label, images, flags) for label, images, flags in parts]


def sample_grids(study: Study) -> list[SampleGrid]:
    """Draw the first 100 images, unselected, from each fit of a study's first seed.

    Parameters
    ----------
    study : Study
        An `image_study` that has run with `checkpoints`. Unfinished fits are left out.

    Returns
    -------
    list of SampleGrid
        One for each method and pollution, with `images`, and `flags` on those that look like the
        pollution.
    """
    pieces, grids = study.pieces(), []
    target, n, seed = pieces["target"][0].piece, study.sizes[0], study.seed_list[0]
    detector: Any = next(metric.piece for metric in pieces["metric"] if hook(metric.piece, "flags"))
    for pollution in pieces["contamination"]:
        observed = draw_data(target, pollution.piece, n, seed)[1]
        for method in pieces["method"]:
            if hook(method.piece, "recover"):
                gan = clone(method.piece).set_params(
                    random_state=run_seed(Purpose.FIT, target.p, n, seed)
                )
                if gan.recover(observed):
                    images = to_bytes(gan.sample(GRID_SIDE**2))
                    flags = detector.flags(images, target)
                    grids.append(
                        SampleGrid(
                            method.label, pollution.label, images.reshape(-1, SIDE, SIDE), flags
                        )
                    )
    return grids
