"""The studies behind `momgan images`: the paper's six tables, and its curves over K."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from os import PathLike
from typing import Any, Literal

from bounds.choices import check_choice
from simulations.data.images.image_set import ImageSet
from simulations.data.images.pollution import BatchPollution, ImageNoise
from simulations.data.noise import GaussianNoise, Noise, ParetoNoise
from simulations.estimators.clean_sample import CleanSample
from simulations.estimators.dcgan.estimator import ImageGAN
from simulations.metrics.images import FID, KID, Features, PollutionShare
from simulations.metrics.inception import InceptionFeatures
from simulations.studies.define.study import Study
from simulations.studies.define.sweep import Sweep

ImageProfile = Literal["quick", "reduced", "paper"]
MOM_GAN, WGAN, REAL, CLEAN = "MoM-GAN", "WGAN", "Training images", "clean"
SHARE = "share like the pollution"
_BATCH, _PAPER_EPOCHS = 64, 200
_BLOCKS = {"mnist": 4, "fashion": 8}
_SWEPT_BLOCKS = (1, 2, 4, 8, 16, 24)


@dataclass(frozen=True)
class Experiment:
    data: str
    noise: str
    printed: dict[str, tuple[float, float]]
    """The paper's FID for MoM-GAN and WGAN, by the name of the pollution."""
    block_pollution: float | None = None


IMAGE_STUDIES = {
    "table-1": Experiment("mnist", "Gaussian", {"2%": (18.55, 76.51), "4%": (20.64, 79.72)}),
    "table-2": Experiment("mnist", "Pareto", {"2%": (20.89, 33.71), "4%": (20.17, 45.92)}),
    "table-3": Experiment("fashion", "digit", {"2%": (20.17, 23.75), "4%": (21.48, 25.61)}),
    "table-4": Experiment(
        "mnist", "Gaussian", {"30% of blocks": (21.61, 93.43), "50% of blocks": (25.11, 93.43)}, 0.1
    ),
    "table-5": Experiment(
        "mnist", "Pareto", {"30% of blocks": (24.93, 87.99), "50% of blocks": (30.27, 87.99)}, 0.1
    ),
    "table-6": Experiment(
        "fashion",
        "digit",
        {"30% of blocks": (23.92, 118.09), "50% of blocks": (24.31, 118.09)},
        0.13,
    ),
    "blocks-mnist": Experiment("mnist", "Gaussian", {}),
    "blocks-fashion": Experiment("fashion", "digit", {}),
}


@dataclass(frozen=True)
class _Protocol:
    training: dict[str, Any]
    side: int
    measured_images: int
    seeds: int
    most_images: int = 10**6


PROTOCOLS = {
    "quick": _Protocol({"width": 4, "steps": 10}, 75, 50, 2, most_images=640),
    "reduced": _Protocol({}, 75, 2000, 3),
    "paper": _Protocol(
        {"width": 64, "critic_steps": 5, "learning_rate": 5e-5, "clip": 0.01}, 299, 10_000, 3
    ),
}


def image_study(
    name: str,
    images: Callable[[str], ImageSet],
    profile: ImageProfile = "reduced",
    *,
    seeds: int | None = None,
    features: Features | None = None,
    checkpoints: str | PathLike[str] | None = None,
    device: str = "cpu",
) -> Study:
    """Make one of the studies of `momgan images`.

    Parameters
    ----------
    name : str
        One of `IMAGE_STUDIES`, such as "table-1".
    images : callable
        Gives the `ImageSet` of "mnist" or of "fashion", as `download_images` does.
    profile : {"quick", "reduced", "paper"}
        "paper" is the full protocol, for a GPU, and "reduced" suits a CPU. "quick" only shows that
        everything runs.
    seeds : int, optional
        The number of seeds. The default is 3, or 2 if quick.
    features : callable, optional
        The features for FID and KID. The default is Inception's.
    checkpoints : str or path, optional
        A folder in which each fit stores its state. `sample_grids` needs one.
    device : str
        The torch device to train and to take features on.

    Returns
    -------
    Study
        The study, ready for `run_study`.
    """
    check_choice("name", name, *IMAGE_STUDIES)
    check_choice("profile", profile, *PROTOCOLS)
    experiment, protocol = IMAGE_STUDIES[name], PROTOCOLS[profile]
    target, noise = images(experiment.data), _noise(experiment.noise, images)
    n, blocks = min(len(target.train), protocol.most_images), _BLOCKS[experiment.data]
    training = dict(protocol.training)
    if profile == "paper":
        training["steps"] = _PAPER_EPOCHS * (n // _BATCH) // training["critic_steps"]
    gan = partial(
        ImageGAN,
        **training,
        batches="consecutive",
        partition="ordered" if experiment.block_pollution else "reshuffled",
        checkpoints=checkpoints,
        device=device,
    )
    methods: dict[str, Any] = {MOM_GAN: gan(blocks), WGAN: gan(1)}
    pollutions: dict[str, Any] = {CLEAN: None}
    if share := experiment.block_pollution:
        for part in 0.3, 0.5:
            pollutions[f"{part:.0%} of blocks"] = BatchPollution(
                noise, share, blocks=blocks, block_share=part
            )
    elif experiment.printed:
        pollutions |= {f"{share:.0%}": BatchPollution(noise, share) for share in (0.02, 0.04)}
    else:
        methods = {MOM_GAN: Sweep(gan(), blocks=_SWEPT_BLOCKS)}
        pollutions["4%"] = BatchPollution(noise, 0.04)
    features, count = (
        features or InceptionFeatures(protocol.side, device=device),
        protocol.measured_images,
    )
    return Study(
        targets={target.name: target},
        methods=methods | {REAL: CleanSample()},
        n=n,
        seeds=protocol.seeds if seeds is None else seeds,
        contamination=pollutions,
        b=(),
        metrics={
            "FID": FID(features, count),
            "KID": KID(features, count),
            SHARE: PollutionShare(noise, count),
        },
    )


def _noise(kind: str, images: Callable[[str], ImageSet]) -> Noise:
    if kind == "digit":
        return ImageNoise(images("mnist").of_class(3), "MNIST's digit 3")
    return GaussianNoise(0, 1) if kind == "Gaussian" else ParetoNoise(shape=2, scale=1)
