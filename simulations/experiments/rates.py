"""The study behind `momgan rates`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from bounds.choices import check_choice
from simulations.data.contamination import Outliers
from simulations.data.holder import HolderTarget
from simulations.data.noise import FarCluster
from simulations.estimators.clean_sample import CleanSample
from simulations.estimators.momgan.estimator import MoMGAN
from simulations.estimators.protocol import Estimator
from simulations.studies.define.study import Study
from simulations.validation import whole_number

Profile = Literal["quick", "default", "full"]

OUTLIERS, BLOCKS = 5, 21

CLEAN = "Clean sample"
MOM_GAN = "MoM-GAN (ridge critic)"
WGAN = "WGAN"
BOUNDED_WGAN = "WGAN (bounded critic)"
ALGORITHM_1 = "Algorithm 1"
DEEP = "MoM-GAN (deep critic)"
THEOREM = "Theorem's estimator"
UNTRAINED = "Untrained generator"

FULL_ROWS = {
    "Robustness": [MOM_GAN, WGAN, BOUNDED_WGAN, CLEAN],
    "Ways of training": [MOM_GAN, DEEP, ALGORITHM_1, THEOREM, UNTRAINED, CLEAN],
}


def rates_study(
    profile: Profile = "default",
    *,
    p: Sequence[int] = (1, 2),
    b: float | Sequence[float] = 1,
    n: int | Sequence[int] | None = None,
    seeds: int | Sequence[int] | None = None,
    outliers: int = OUTLIERS,
    blocks: int | None = None,
    smoothness: float = 1.5,
    device: str = "cpu",
) -> Study:
    """MoM-GAN and its rivals on a Hölder target with far outliers.

    No row is screened, so the median alone protects them. K is 21 by default, or 4·outliers + 1 if
    that is more. "quick" has fewer sizes, seeds and steps, and only shows that everything runs.
    """
    check_choice("profile", profile, "quick", "default", "full")
    quick = profile == "quick"
    outliers = whole_number("outliers", outliers, least=0)
    blocks = max(BLOCKS, 4 * outliers + 1) if blocks is None else blocks
    shared: dict[str, Any] = {"screen": False, "device": device, "steps": 600 if quick else None}
    methods: dict[str, Estimator] = {
        MOM_GAN: MoMGAN(blocks, **shared),
        WGAN: MoMGAN(1, **shared),
        BOUNDED_WGAN: MoMGAN(1, bounded=True, support=(0, 1), **shared),
        ALGORITHM_1: MoMGAN(blocks, critic="clipped", **shared),
    }
    if profile == "full":
        methods[DEEP] = MoMGAN(blocks, screen=False, critic="deep", device=device)
        methods[THEOREM] = MoMGAN.theorem(blocks, device=device)
        methods[UNTRAINED] = MoMGAN(1, screen=False, steps=0, support=(0, 1), device=device)
    if n is None:
        # Elsewhere a generator's error at the largest n is too small to resolve.
        is_refined = set(np.ravel(b)) == {1} and set(p) <= {1, 2}
        n = (64, 256, 1024, 4096, 16384)[: 3 if quick else 5 if is_refined else 4]
    if seeds is None:
        seeds = 4 if quick else Study.seeds
    return Study(
        targets=[HolderTarget(dimension, smoothness) for dimension in p],
        methods={**methods, CLEAN: CleanSample()},
        n=n,
        seeds=seeds,
        contamination=Outliers(FarCluster(distance=1000), count=outliers) if outliers else None,
        b=b,
        stack_width=4 if quick else 16,
    )


def published_rates_study() -> Study:
    """The full study, under the names that the gallery's tables give its data."""
    study = rates_study("full")
    return replace(
        study,
        targets={"Hölder": study.targets},
        contamination={f"{OUTLIERS} outliers at distance 1000": study.contamination},
    )
