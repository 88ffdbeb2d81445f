"""Everything random: targets, contamination, distances, MoM-GANs and convergence studies."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simulations.data.contamination import Adversary, Contamination, HuberMixture, Outliers
from simulations.data.gaussian import Gaussian, LinearModel
from simulations.data.holder import HolderTarget
from simulations.data.noise import (
    CauchyNoise,
    Corner,
    FarCluster,
    GaussianCluster,
    GaussianNoise,
    ParetoNoise,
)
from simulations.data.targets import BetaMixture, Target, TransformTarget, Uniform
from simulations.distances.error import HolderError, SurrogateError, W1Error
from simulations.distances.exact import wasserstein
from simulations.distances.features import frechet_distance, kernel_distance
from simulations.distances.holder import holder_bracket, spline_surrogate
from simulations.distances.holder_distance import holder_distance
from simulations.distances.measurement import Measurement

if TYPE_CHECKING:
    from simulations.gan.estimator import DivergenceError, MoMGAN, fit_stack
    from simulations.gan.median import median_of_means
    from simulations.gan.review import FitReview, review_fit
    from simulations.gan.search import BlockSearch, search_blocks
    from simulations.gan.staircase import ProofGenerator, proof_generator
    from simulations.huber.baselines import CoordinatewiseMedian, MinCovDet, SampleMean
    from simulations.huber.deepest import DeepestRegression, MatrixDepthCovariance, TukeyMedian
    from simulations.huber.depths import Depths, halfspace_depth, matrix_depth, regression_depth
    from simulations.huber.errors import LocationError, RegressionError, ScatterError
    from simulations.huber.fgan import FGAN, JSGAN, TVGAN
    from simulations.huber.landscape import tv_landscape
    from simulations.huber.settling import ConvergenceError
    from simulations.images.estimator import ImageGAN
    from simulations.images.image_set import ImageSet
    from simulations.images.inception import InceptionFeatures
    from simulations.images.metrics import FID, KID, PollutionShare
    from simulations.images.pollution import BatchPollution, ImageNoise
    from simulations.images.reading import download_images, read_images
    from simulations.screening.groups import DistantGroup
    from simulations.screening.rows import Screening, screen_rows
    from simulations.studies.forecast import Forecast, forecast_study
    from simulations.studies.huber import HUBER_STUDIES, huber_study
    from simulations.studies.image_report import image_table, sample_grids
    from simulations.studies.images import IMAGE_STUDIES, image_study
    from simulations.studies.rates import rates_study
    from simulations.studies.result import StudyResult
    from simulations.studies.runner import collect_study, run_study
    from simulations.studies.study import CleanSample, Estimator, Study
    from simulations.studies.study_file import read_study
    from simulations.studies.sweep import Sweep
    from simulations.studies.worst import worst_case
    from simulations.tables import read_table

# These load torch or pandas, so each is imported when first used.
_LATE = {
    "gan.estimator": ("DivergenceError", "MoMGAN", "fit_stack"),
    "gan.median": ("median_of_means",),
    "gan.review": ("FitReview", "review_fit"),
    "gan.search": ("BlockSearch", "search_blocks"),
    "gan.staircase": ("ProofGenerator", "proof_generator"),
    "screening.groups": ("DistantGroup",),
    "screening.rows": ("Screening", "screen_rows"),
    "studies.forecast": ("Forecast", "forecast_study"),
    "studies.rates": ("rates_study",),
    "studies.result": ("StudyResult",),
    "studies.runner": ("collect_study", "run_study"),
    "studies.study": ("CleanSample", "Estimator", "Study"),
    "studies.study_file": ("read_study",),
    "studies.sweep": ("Sweep",),
    "huber.baselines": ("CoordinatewiseMedian", "MinCovDet", "SampleMean"),
    "huber.deepest": ("DeepestRegression", "MatrixDepthCovariance", "TukeyMedian"),
    "huber.depths": ("Depths", "halfspace_depth", "matrix_depth", "regression_depth"),
    "huber.errors": ("LocationError", "RegressionError", "ScatterError"),
    "huber.fgan": ("FGAN", "JSGAN", "TVGAN"),
    "huber.settling": ("ConvergenceError",),
    "huber.landscape": ("tv_landscape",),
    "studies.huber": ("HUBER_STUDIES", "huber_study"),
    "studies.worst": ("worst_case",),
    "images.estimator": ("ImageGAN",),
    "images.image_set": ("ImageSet",),
    "images.inception": ("InceptionFeatures",),
    "images.metrics": ("FID", "KID", "PollutionShare"),
    "images.pollution": ("BatchPollution", "ImageNoise"),
    "images.reading": ("download_images", "read_images"),
    "studies.images": ("IMAGE_STUDIES", "image_study"),
    "studies.image_report": ("image_table", "sample_grids"),
    "tables": ("read_table",),
}

__all__ = [
    "FGAN",
    "FID",
    "HUBER_STUDIES",
    "IMAGE_STUDIES",
    "JSGAN",
    "KID",
    "TVGAN",
    "Adversary",
    "BatchPollution",
    "BetaMixture",
    "BlockSearch",
    "CauchyNoise",
    "CleanSample",
    "Contamination",
    "ConvergenceError",
    "CoordinatewiseMedian",
    "Corner",
    "DeepestRegression",
    "Depths",
    "DistantGroup",
    "DivergenceError",
    "Estimator",
    "FarCluster",
    "FitReview",
    "Forecast",
    "Gaussian",
    "GaussianCluster",
    "GaussianNoise",
    "HolderError",
    "HolderTarget",
    "HuberMixture",
    "ImageGAN",
    "ImageNoise",
    "ImageSet",
    "InceptionFeatures",
    "LinearModel",
    "LocationError",
    "MatrixDepthCovariance",
    "Measurement",
    "MinCovDet",
    "MoMGAN",
    "Outliers",
    "ParetoNoise",
    "PollutionShare",
    "ProofGenerator",
    "RegressionError",
    "SampleMean",
    "ScatterError",
    "Screening",
    "Study",
    "StudyResult",
    "SurrogateError",
    "Sweep",
    "Target",
    "TransformTarget",
    "TukeyMedian",
    "Uniform",
    "W1Error",
    "collect_study",
    "download_images",
    "fit_stack",
    "forecast_study",
    "frechet_distance",
    "halfspace_depth",
    "holder_bracket",
    "holder_distance",
    "huber_study",
    "image_study",
    "image_table",
    "kernel_distance",
    "matrix_depth",
    "median_of_means",
    "proof_generator",
    "rates_study",
    "read_images",
    "read_study",
    "read_table",
    "regression_depth",
    "review_fit",
    "run_study",
    "sample_grids",
    "screen_rows",
    "search_blocks",
    "spline_surrogate",
    "tv_landscape",
    "wasserstein",
    "worst_case",
]


def __getattr__(name: str) -> Any:
    for module, names in _LATE.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
