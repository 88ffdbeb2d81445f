"""What is read off a finished image study: its table beside the paper's, and grids of samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special
from sklearn.base import clone

from simulations.images.estimator import ImageGAN
from simulations.images.image_set import SIDE, Bytes, to_bytes
from simulations.studies.images import IMAGE_STUDIES, MOM_GAN, REAL, SHARE, WGAN
from simulations.studies.result import StudyResult
from simulations.studies.sampling import Purpose, draw_data, run_seed
from simulations.studies.study import Study

GRID_SIDE = 10


def image_table(name: str, result: StudyResult) -> pd.DataFrame:
    """A row per metric and pollution: both methods' means, and their difference by seed.

    `gain` is WGAN's value less MoM-GAN's, with Student's 95% interval. The two share their data and
    their first weights, so the seeds are paired.
    """
    rows, printed = [], IMAGE_STUDIES[name].printed
    for (metric, pollution), runs in result.runs.groupby(["metric", "contamination"], sort=False):
        errors = runs.pivot(index="seed", columns="method", values="error")
        gains: Any = errors[WGAN] - errors[MOM_GAN]
        gain = gains.mean(skipna=False)
        margin = special.stdtrit(len(gains) - 1, 0.975) * gains.sem(skipna=False)
        verdict = (
            "MoM-GAN better"
            if gain > margin
            else "WGAN better"
            if gain < -margin
            else "no clear difference"
        )
        paper = printed.get(str(pollution)) if metric == "FID" else None
        rows.append(
            {"metric": metric, "pollution": pollution}
            | {method: errors[method].mean(skipna=False) for method in (MOM_GAN, WGAN, REAL)}
            | {"gain": gain, "gain_low": gain - margin, "gain_high": gain + margin}
            | {"verdict": "fits failed or are missing" if np.isnan(gain) else verdict}
            | dict(zip(("paper_mom_gan", "paper_wgan"), paper or (np.nan, np.nan), strict=True))
        )
    order = {metric: place for place, metric in enumerate(result.runs["metric"].unique())}
    table = pd.DataFrame(rows).sort_values(
        "metric", key=lambda names: names.map(order), kind="stable"
    )
    return table.reset_index(drop=True)


@dataclass(frozen=True)
class SampleGrid:
    method: str
    pollution: str
    images: Bytes
    """Shape (count, 28, 28)."""
    flags: NDArray[np.bool_]


def sample_grids(study: Study) -> list[SampleGrid]:
    """The first images, unselected, of the first seed's fits that have a finished checkpoint."""
    pieces, grids = study.pieces(), []
    target, n, seed = pieces["target"][0].piece, study.sizes[0], study.seed_list[0]
    detector: Any = next(metric.piece for metric in pieces["metric"] if metric.name == SHARE)
    for pollution in pieces["contamination"]:
        observed = draw_data(target, pollution.piece, n, seed)[1]
        for method in pieces["method"]:
            if isinstance(method.piece, ImageGAN):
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
