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
    """Make the study of `momgan rates`: MoM-GAN and its rivals on data with far outliers.

    No row is screened, so the median alone protects them.

    Parameters
    ----------
    profile : {"quick", "default", "full"}
        "full" adds the deep critic, the theorem's estimator and the untrained generator. "quick"
        has fewer sizes, seeds and steps, and only shows that everything runs.
    p : sequence of int
        The dimensions.
    b : float or sequence of float
        The smoothness of the distance's test functions. 1 is W1.
    n : int or sequence of int, optional
        The sample sizes. By default they run from 64 to 4096, or to 16384 for W1 with p ≤ 2.
    seeds : int or sequence of int, optional
        The seeds, or how many. The default is 16.
    outliers : int
        The number of outliers, at distance 1000.
    blocks : int, optional
        The number of blocks K. The default is 21, or 4 × outliers + 1 if that is more.
    smoothness : float
        The Hölder smoothness of the target's density.
    device : str
        The torch device to train on.

    Returns
    -------
    Study
        The study, ready for `run_study`.

    Examples
    --------
    >>> rates_study("quick", p=[1]).sizes
    [64, 256, 1024]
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
