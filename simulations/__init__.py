"""Everything random: targets, contamination, distances, MoM-GANs and convergence studies."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simulations.data.contamination import Adversary, Contamination, HuberMixture, Outliers
from simulations.data.holder import HolderTarget
from simulations.data.noise import CauchyNoise, Corner, FarCluster, GaussianNoise, ParetoNoise
from simulations.data.targets import BetaMixture, Target, TransformTarget, Uniform
from simulations.distances.error import HolderError, SurrogateError, W1Error, holder_distance
from simulations.distances.exact import wasserstein
from simulations.distances.holder import holder_bracket, spline_surrogate
from simulations.distances.measurement import Measurement

if TYPE_CHECKING:
    from simulations.gan.estimator import DivergenceError, MoMGAN, fit_stack
    from simulations.gan.median import median_of_means
    from simulations.gan.search import BlockSearch, search_blocks
    from simulations.gan.staircase import ProofGenerator, proof_generator
    from simulations.studies.forecast import Forecast, forecast_study
    from simulations.studies.rates import rates_study
    from simulations.studies.result import StudyResult
    from simulations.studies.runner import collect_study, run_study
    from simulations.studies.study import CleanSample, Estimator, Study
    from simulations.studies.study_file import read_study
    from simulations.studies.sweep import Sweep
    from simulations.tables import read_table

# These load torch or pandas, so each is imported when first used.
_LATE = {
    "gan.estimator": ("DivergenceError", "MoMGAN", "fit_stack"),
    "gan.median": ("median_of_means",),
    "gan.search": ("BlockSearch", "search_blocks"),
    "gan.staircase": ("ProofGenerator", "proof_generator"),
    "studies.forecast": ("Forecast", "forecast_study"),
    "studies.rates": ("rates_study",),
    "studies.result": ("StudyResult",),
    "studies.runner": ("collect_study", "run_study"),
    "studies.study": ("CleanSample", "Estimator", "Study"),
    "studies.study_file": ("read_study",),
    "studies.sweep": ("Sweep",),
    "tables": ("read_table",),
}

__all__ = [
    "Adversary",
    "BetaMixture",
    "BlockSearch",
    "CauchyNoise",
    "CleanSample",
    "Contamination",
    "Corner",
    "DivergenceError",
    "Estimator",
    "FarCluster",
    "Forecast",
    "GaussianNoise",
    "HolderError",
    "HolderTarget",
    "HuberMixture",
    "Measurement",
    "MoMGAN",
    "Outliers",
    "ParetoNoise",
    "ProofGenerator",
    "Study",
    "StudyResult",
    "SurrogateError",
    "Sweep",
    "Target",
    "TransformTarget",
    "Uniform",
    "W1Error",
    "collect_study",
    "fit_stack",
    "forecast_study",
    "holder_bracket",
    "holder_distance",
    "median_of_means",
    "proof_generator",
    "rates_study",
    "read_study",
    "read_table",
    "run_study",
    "search_blocks",
    "spline_surrogate",
    "wasserstein",
]


def __getattr__(name: str) -> Any:
    for module, names in _LATE.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
