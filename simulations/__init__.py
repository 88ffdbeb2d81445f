"""Everything random: targets, contamination, distances, MoM-GANs and convergence studies."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simulations.data.contamination import Adversary, Contamination, HuberMixture, Outliers
from simulations.data.holder import HolderTarget
from simulations.data.noise import CauchyNoise, Corner, FarCluster, GaussianNoise, ParetoNoise
from simulations.data.targets import BetaMixture, Target, TransformTarget, Uniform
from simulations.distances.error import Measurement, W1Error
from simulations.distances.exact import wasserstein

if TYPE_CHECKING:
    from simulations.gan.estimator import DivergenceError, MoMGAN, fit_stack
    from simulations.gan.median import median_of_means
    from simulations.studies.rates import rates_study
    from simulations.studies.result import StudyResult
    from simulations.studies.runner import run_study
    from simulations.studies.study import CleanSample, Estimator, Study

# These load torch, so each is imported when first used.
_LATE = {
    "gan.estimator": ("DivergenceError", "MoMGAN", "fit_stack"),
    "gan.median": ("median_of_means",),
    "studies.rates": ("rates_study",),
    "studies.result": ("StudyResult",),
    "studies.runner": ("run_study",),
    "studies.study": ("CleanSample", "Estimator", "Study"),
}

__all__ = [
    "Adversary",
    "BetaMixture",
    "CauchyNoise",
    "CleanSample",
    "Contamination",
    "Corner",
    "DivergenceError",
    "Estimator",
    "FarCluster",
    "GaussianNoise",
    "HolderTarget",
    "HuberMixture",
    "Measurement",
    "MoMGAN",
    "Outliers",
    "ParetoNoise",
    "Study",
    "StudyResult",
    "Target",
    "TransformTarget",
    "Uniform",
    "W1Error",
    "fit_stack",
    "median_of_means",
    "rates_study",
    "run_study",
    "wasserstein",
]


def __getattr__(name: str) -> Any:
    for module, names in _LATE.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
