"""The studies behind `momgan huber`."""

from functools import partial
from typing import Any

from sklearn.linear_model import LinearRegression

from bounds.choices import check_choice
from simulations.data.contamination import HuberMixture
from simulations.data.gaussian import Gaussian, LinearModel
from simulations.data.noise import GaussianCluster
from simulations.estimators.clean_sample import CleanSample
from simulations.estimators.depth.deepest import MatrixDepthCovariance, TukeyMedian
from simulations.estimators.depth.deepest_regression import DeepestRegression
from simulations.estimators.fgan.estimator import JSGAN, TVGAN
from simulations.estimators.huber.baselines import CoordinatewiseMedian, MinCovDet, SampleMean
from simulations.metrics.parameters import LocationError, RegressionError, ScatterError
from simulations.studies.define.study import Study
from simulations.studies.define.sweep import Sweep

PROBLEMS = ("location", "scatter", "regression")
AXES = ("clean", "n", "p", "eps")
HUBER_STUDIES = (
    *(f"{problem}-{axis}" for problem in PROBLEMS for axis in AXES),
    "hidden-layers",
    "covariance-classes",
    "tv-gan",
)
RESPONSES = 2
# Near clusters cannot be told from inliers, and do the most harm to a good estimator.
_CLUSTERS = tuple(GaussianCluster(*c) for c in ((1.5, 1), (2.5, 1), (1.5, 0), (3, 0), (30, 1)))
_CLEAN = {"Clean sample": CleanSample()}


def huber_study(name: str, quick: bool = False) -> Study:
    """Make one of the studies of `momgan huber`.

    Parameters
    ----------
    name : str
        One of `HUBER_STUDIES`, such as "location-p".
    quick : bool
        Take few sizes and seeds, which only shows that everything runs.

    Returns
    -------
    Study
        The study, ready for `run_study`.

    Examples
    --------
    >>> list(huber_study("regression-n", quick=True).methods)
    ['Deepest regression', 'Least squares', 'Clean sample']
    """
    check_choice("name", name, *HUBER_STUDIES)
    problem, _, axis = name.partition("-")
    if problem in PROBLEMS:
        parts = _rate_parts(problem, axis, quick)
    else:
        parts = (
            _class_parts(quick) if name == "covariance-classes" else _distance_parts(name, quick)
        )
    seeds = 2 if quick else 6
    return Study(**parts, b=(), seeds=seeds, stack_width=seeds)


def _rate_parts(problem: str, axis: str, quick: bool) -> dict[str, Any]:
    """One of n, p and ε varies. The others are 8000, 8 and 0.1, or ε is 0 along "clean"."""
    sizes = [500, 2000, 8000, 32_000] if axis in ("clean", "n") else [8000]
    dimensions = [2, 4, 8, 16, 32] if axis == "p" else [8]
    fractions = [0.025, 0.05, 0.1, 0.2] if axis == "eps" else [0.1]
    clusters = _CLUSTERS
    if quick:
        sizes, dimensions = [n // 16 + 100 for n in sizes[:2]], [p // 2 for p in dimensions[:2]]
        fractions, clusters = fractions[-2:], clusters[-1:]
    mixtures = {
        str(noise): Sweep(partial(HuberMixture, noise), fraction=fractions) for noise in clusters
    }
    if problem == "regression":
        targets: list[Any] = [LinearModel(p, RESPONSES, coef=-0.5) for p in dimensions]
    else:
        targets = [Gaussian(p) for p in dimensions]
    methods, metric = _methods(problem)
    return {
        "targets": targets,
        "methods": methods | _CLEAN,
        "n": sizes,
        "contamination": None if axis == "clean" else mixtures,
        "metrics": {"squared error": metric},
    }


def _methods(problem: str) -> tuple[dict[str, Any], Any]:
    if problem == "location":
        return {
            "JS-GAN": JSGAN(scatter="identity"),
            "JS-GAN, talk's sigmoid layer": JSGAN(scatter="identity", discriminator="sigmoid"),
            "TV-GAN, talk's logistic": TVGAN(scatter="identity", discriminator="linear"),
            "Tukey's median": TukeyMedian(),
            "Coordinatewise median": CoordinatewiseMedian(),
        }, LocationError()
    if problem == "scatter":
        return {
            "JS-GAN": JSGAN(),
            # Without the theory's bounds this network overfits, and often does not settle.
            "JS-GAN, talk's sigmoid layer": JSGAN(
                discriminator="sigmoid", input_bound=2, output_bound=5
            ),
            "Matrix depth": MatrixDepthCovariance(assume_centered=True),
            "MinCovDet": MinCovDet(),
        }, ScatterError()
    return {
        "Deepest regression": DeepestRegression(fit_intercept=False),
        "Least squares": LinearRegression(fit_intercept=False),
    }, RegressionError()


def _cluster_at(distance: float) -> HuberMixture:
    return HuberMixture(GaussianCluster(distance), 0.2)


def _distance_parts(name: str, quick: bool) -> dict[str, Any]:
    # From the outliers' side, so that no robust result is owed to a robust start.
    located = partial(
        JSGAN if name == "hidden-layers" else TVGAN, scatter="identity", location_init=0.5
    )
    if name == "hidden-layers":
        layers = {
            "No hidden layer": "linear",
            "Sigmoid layer": "sigmoid",
            "Ramp layer": "ramp",
            "ReLU, then sigmoid": "relu-sigmoid",
        }
        methods = {label: located(discriminator=kind) for label, kind in layers.items()}
    else:
        methods = {
            "One logistic discriminator": located(discriminator="linear", rivals=1),
            "The best of eight": located(discriminator="linear"),
        }
    return {
        "targets": Gaussian(8),
        "methods": methods
        | {"Default discriminator": located(), "Contaminated mean": SampleMean()}
        | _CLEAN,
        "n": 500 if quick else 8000,
        "contamination": {
            "ε = 0.2": Sweep(_cluster_at, distance=[1, 8] if quick else [1, 2, 3, 4, 6, 8, 12, 16])
        },
        "metrics": {"error of the location": LocationError(squared=False)},
    }


def _class_parts(quick: bool) -> dict[str, Any]:
    # From a wrong start, since a discriminator that sees nothing leaves a good one alone.
    fitted = partial(JSGAN, assume_centered=True, covariance_init=3.0)
    return {
        "targets": Gaussian(4),
        "methods": {
            "Sigmoid, no intercepts": fitted(discriminator="sigmoid", intercepts=False),
            "ReLU, no intercepts": fitted(discriminator="relu", intercepts=False, input_bound=1),
            "Sigmoid with intercepts": fitted(discriminator="sigmoid"),
            "ReLU, then sigmoid": fitted(
                discriminator="relu-sigmoid", intercepts=False, input_bound=1
            ),
        }
        | _CLEAN,
        "n": [200, 800] if quick else [500, 2000, 8000, 32_000],
        "contamination": {
            "no outliers": None,
            **{
                f"10% from N(0, {spread**2} I)": HuberMixture(GaussianCluster(0, spread), 0.1)
                for spread in (10, 30)[: 2 - quick]
            },
        },
        "metrics": {"operator-norm error": ScatterError(squared=False)},
    }
