"""Everything random: targets, contamination, distances, MoM-GANs and convergence studies."""

from simulations.data.contamination import Adversary, Contamination, HuberMixture, Outliers
from simulations.data.holder import HolderTarget
from simulations.data.noise import CauchyNoise, Corner, FarCluster, GaussianNoise, ParetoNoise
from simulations.data.targets import BetaMixture, Target, TransformTarget, Uniform
from simulations.distances.error import Measurement, W1Error
from simulations.distances.exact import wasserstein
from simulations.gan.estimator import DivergenceError, MoMGAN, fit_stack
from simulations.gan.median import median_of_means
from simulations.studies.rates import rates_study
from simulations.studies.result import StudyResult
from simulations.studies.runner import run_study
from simulations.studies.study import CleanSample, Estimator, Study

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
