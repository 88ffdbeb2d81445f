"""Names all that `simulations` offers, and imports each thing only when it is first used.

The package's exports, the types of a study file, the methods of `momgan fit` and the API reference
all come from here. So shipping a piece takes its own file and one line below.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

type Kind = Literal[
    "estimator", "critic", "aggregator", "target", "contamination", "noise", "metric"
]


@dataclass(frozen=True)
class Piece:
    """Something that a study is made of. `module` is within this package."""

    kind: Kind
    module: str
    name: str
    words: tuple[str, ...] = ()
    """What else it goes by: as a `--method`, or as the option `critic` or `aggregator`."""

    def load(self) -> Any:
        return getattr(import_module(f"{__package__}.{self.module}"), self.name)


PIECES = [
    Piece("estimator", "estimators.momgan.estimator", "MoMGAN", ("momgan", "wgan")),
    Piece("estimator", "estimators.fgan.estimator", "JSGAN", ("jsgan",)),
    Piece("estimator", "estimators.fgan.estimator", "TVGAN", ("tvgan",)),
    Piece("estimator", "estimators.fgan.estimator", "FGAN", ("fgan",)),
    Piece("estimator", "estimators.depth.deepest", "MatrixDepthCovariance", ("matrix-depth",)),
    Piece("estimator", "estimators.huber.baselines", "MinCovDet", ("mcd",)),
    Piece("estimator", "estimators.huber.baselines", "SampleMean", ("mean",)),
    Piece("estimator", "estimators.depth.deepest", "TukeyMedian", ("tukey",)),
    Piece("estimator", "estimators.huber.baselines", "CoordinatewiseMedian", ("median",)),
    Piece(
        "estimator",
        "estimators.depth.deepest_regression",
        "DeepestRegression",
        ("deepest-regression",),
    ),
    Piece("estimator", "estimators.dcgan.estimator", "ImageGAN"),
    Piece("estimator", "estimators.clean_sample", "CleanSample"),
    Piece("critic", "estimators.momgan.critics.ridge", "RidgeCritic", ("ridge",)),
    Piece("critic", "estimators.momgan.critics.deep", "DeepCritic", ("deep",)),
    Piece("critic", "estimators.momgan.critics.clipped", "ClippedCritic", ("clipped",)),
    Piece("aggregator", "aggregators.median", "Median", ("median",)),
    Piece("aggregator", "aggregators.mean", "Mean", ("mean",)),
    Piece("aggregator", "aggregators.trimmed_mean", "TrimmedMean", ("trimmed",)),
    Piece("aggregator", "aggregators.catoni", "Catoni", ("catoni",)),
    Piece("target", "data.targets", "Uniform"),
    Piece("target", "data.targets", "BetaMixture"),
    Piece("target", "data.holder", "HolderTarget"),
    Piece("target", "data.gaussian", "Gaussian"),
    Piece("target", "data.gaussian", "LinearModel"),
    Piece("contamination", "data.contamination", "Outliers"),
    Piece("contamination", "data.contamination", "HuberMixture"),
    Piece("contamination", "data.contamination", "Adversary"),
    Piece("contamination", "data.images.pollution", "BatchPollution"),
    Piece("noise", "data.noise", "CauchyNoise"),
    Piece("noise", "data.noise", "Corner"),
    Piece("noise", "data.noise", "FarCluster"),
    Piece("noise", "data.noise", "GaussianCluster"),
    Piece("noise", "data.noise", "GaussianNoise"),
    Piece("noise", "data.noise", "ParetoNoise"),
    Piece("metric", "metrics.parameters", "LocationError"),
    Piece("metric", "metrics.parameters", "ScatterError"),
    Piece("metric", "metrics.parameters", "RegressionError"),
    Piece("metric", "metrics.images", "FID"),
    Piece("metric", "metrics.images", "KID"),
    Piece("metric", "metrics.images", "PollutionShare"),
]

_OTHER_NAMES = {
    "aggregators.median": ["median_of_means"],
    "aggregators.weighing": ["Aggregator"],
    "data.contamination": ["Contamination"],
    "data.images.image_set": ["ImageSet"],
    "data.images.pollution": ["ImageNoise"],
    "data.images.reading": ["download_images", "read_images"],
    "data.targets": ["Target", "TransformTarget"],
    "distances.against_target.errors": ["HolderError", "SurrogateError", "W1Error"],
    "distances.features": ["frechet_distance", "kernel_distance"],
    "distances.holder.point_sets": ["holder_bracket", "spline_surrogate"],
    "distances.holder_distance": ["holder_distance"],
    "distances.measurement": ["Measurement"],
    "distances.transport.point_sets": ["wasserstein"],
    "estimators.depth.depths": ["Depths", "halfspace_depth", "matrix_depth", "regression_depth"],
    "estimators.fgan.landscape": ["tv_landscape"],
    "estimators.history": ["DivergenceError", "TrainingStep"],
    "estimators.huber.settling": ["ConvergenceError"],
    "estimators.momgan.block_search": ["BlockSearch", "search_blocks"],
    "estimators.momgan.critics.critic": ["Critic"],
    "estimators.momgan.estimator": ["fit_stack"],
    "estimators.momgan.proof_generator": ["ProofGenerator", "proof_generator"],
    "estimators.momgan.review": ["FitReview", "review_fit"],
    "estimators.protocol": ["Estimator"],
    "experiments.huber": ["HUBER_STUDIES", "huber_study"],
    "experiments.image_report": ["image_table", "sample_grids"],
    "experiments.images": ["IMAGE_STUDIES", "image_study"],
    "experiments.rates": ["rates_study"],
    "io.tables.reading": ["read_table"],
    "metrics.inception": ["InceptionFeatures"],
    "screening.groups": ["DistantGroup"],
    "screening.rows": ["Screening", "screen_rows"],
    "studies.define.study": ["Study"],
    "studies.define.study_file": ["read_study"],
    "studies.define.sweep": ["Sweep"],
    "studies.run.forecast": ["Forecast", "forecast_study"],
    "studies.run.runner": ["collect_study", "run_study"],
    "studies.summarise.kept_models": ["load_model"],
    "studies.summarise.result": ["StudyResult"],
    "studies.summarise.worst": ["worst_case"],
}


def exports() -> dict[str, list[str]]:
    """The public names, by their module."""
    names = {module: list(own) for module, own in _OTHER_NAMES.items()}
    for piece in PIECES:
        names.setdefault(piece.module, []).append(piece.name)
    return names


def by_word(kind: Kind) -> dict[str, Piece]:
    """The pieces of one kind, by the words that they go by."""
    return {word: piece for piece in PIECES if piece.kind == kind for word in piece.words}
