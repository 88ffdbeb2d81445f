"""`FGAN`, `JSGAN` and `TVGAN`: a Gaussian fitted by a game against a discriminator."""

import inspect
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from numpy.typing import ArrayLike

from simulations.column_names import column_names
from simulations.devices import check_device
from simulations.estimators.fgan.divergences import DivergenceName
from simulations.estimators.fgan.game import Game, plan_game
from simulations.estimators.fgan.training import Settled, play
from simulations.estimators.huber.base import GaussianEstimator
from simulations.estimators.huber.coordinates import (
    Coordinates,
    concentrated_centre,
    scatter_coordinates,
)
from simulations.estimators.huber.labels import Names, ordered_matrix, ordered_vector
from simulations.estimators.huber.settling import ConvergenceError
from simulations.validation import (
    Array,
    Seed,
    as_covariance,
    as_points,
    as_vector,
    check_memory,
    draw_seed,
    random_generator,
    whole_fit,
)


@dataclass(eq=False, repr=False)
class FGAN(GaussianEstimator):
    """The Gaussian that a discriminator finds hardest to tell from the data, in an f-divergence.

    `fit` raises `ConvergenceError` unless the estimate has settled.

    Parameters
    ----------
    divergence : {"js", "kl", "hellinger", "tv"}
        Jensen-Shannon, Kullback-Leibler, squared Hellinger or total variation.
    scatter : {"full", "identity"}
        "identity" takes the covariance as known, and fits the location alone.
    assume_centered : bool
        Whether the location is known to be 0.
    discriminator : str
        "default", or a network of the talk. "linear" has no hidden layer. Others name their hidden
        layers, as in "sigmoid", "ramp" or "relu-sigmoid".
    width : int, optional
        The units in each hidden layer.
    intercepts : bool
        Whether the units have intercepts.
    one_sided : bool, optional
        Whether the generator answers only for where it has more mass than the data. By default it
        does with the default discriminator, and not with the talk's.
    rivals : int, optional
        How many of the talk's networks compete. The generator answers to the best. By default there
        are 8 for the total variation, and otherwise 1.
    input_bound, hidden_bound, output_bound : float, optional
        Bounds on each unit's weights: on their length in the first layer, and on the sum of their
        absolute values in later layers and in the last (κ).
    location_init, covariance_init : array_like, optional
        Where to start, in place of a rough robust fit. A number stands for that number in each
        coordinate, or times the identity.
    max_steps : int
        The most steps to take, and at least 2000.
    learning_rate, discriminator_learning_rate : float, optional
        The step sizes of the generator and of the discriminator.
    batch_size : int, optional
        The points in each step.
    device : str
        The torch device to train on.
    random_state : int, numpy.random.Generator or None
        Makes `fit`, and the calls to `sample` after it, repeatable.

    Attributes
    ----------
    location_ : ndarray, shape (p,)
        The estimate of the centre.
    covariance_ : ndarray, shape (p, p)
        The estimate of the covariance.
    n_iter_ : int
        The number of steps taken.
    objective_ : float
        The game's value on the last batch, which estimates the divergence.
    """

    divergence: DivergenceName = "js"
    _: KW_ONLY
    scatter: Literal["full", "identity"] = "full"
    assume_centered: bool = False
    discriminator: str = "default"
    width: int | None = None
    intercepts: bool = True
    one_sided: bool | None = None
    rivals: int | None = None
    input_bound: float | None = None
    hidden_bound: float | None = None
    output_bound: float | None = None
    location_init: ArrayLike | None = None
    covariance_init: ArrayLike | None = None
    max_steps: int = 20_000
    learning_rate: float | None = None
    discriminator_learning_rate: float | None = None
    batch_size: int | None = None
    device: str = "cpu"
    random_state: Seed = None

    def plan(self, points: Array, replicas: int = 1) -> Game:
        """Check the options and the memory that a fit needs, without training.

        Parameters
        ----------
        points : ndarray, shape (n, p)
            The data, of which only the shape counts.
        replicas : int
            How many fits train side by side.

        Returns
        -------
        Game
            The game that `fit` would play, with no default left open.
        """
        game = plan_game(self.get_params() | {"divergence": self.divergence}, *points.shape)
        check_memory(f"{replicas} fit(s) to {game.n} × {game.p}", replicas * game.bytes_needed())
        return game

    def estimated_attributes(self) -> tuple[str, ...]:
        """Name what `fit` estimates from the data. A study refuses a metric of anything else.

        Returns
        -------
        tuple of str
            Names of fitted attributes, such as "location_". What the estimator is told is left out.
        """
        return ("location_",) if self.scatter == "identity" else super().estimated_attributes()

    def check_can_fit(self, X: Array, stack_width: int) -> None:
        """Raise a ValueError for settings that a fit would refuse. Nothing is trained.

        Parameters
        ----------
        X : ndarray, shape (n, p)
            A data set of the study.
        stack_width : int
            How many fits train side by side.
        """
        self.plan(X, stack_width)

    def check_device(self) -> None:
        """Raise a ValueError if torch cannot use the estimator's `device` on this machine."""
        check_device(self.device)

    def can_fit_side_by_side(self) -> bool:
        """Say whether a study may train several seeds in one stack.

        Returns
        -------
        bool
            True, unless a subclass trains in its own way.
        """
        return type(self)._fit is FGAN._fit

    @staticmethod
    def fit_side_by_side(estimators: Sequence[FGAN], data: Sequence[ArrayLike]) -> list[bool]:
        """Fit each estimator to its own data set, in one stack.

        Parameters
        ----------
        estimators : sequence of FGAN
            They differ in their seeds alone.
        data : sequence of ndarray
            A data set for each, all of one shape (n, p).

        Returns
        -------
        list of bool
            Which fits converged.
        """
        point_sets = [as_points("X", X) for X in data]
        with whole_fit(*estimators):
            failures = _fit_together(estimators, point_sets, list(map(column_names, data)))
        for gan, X, points, failure in zip(estimators, data, point_sets, failures, strict=True):
            if not failure:
                gan._note_columns(X, points.shape[1])
        return [not failure for failure in failures]

    def _fit(self, points: Array) -> None:
        (failure,) = _fit_together([self], [points], [self._names])
        if failure:
            raise failure

    def _start(self, game: Game, points: Array, names: Names) -> Coordinates:
        if self.location_init is not None and not game.fits_location:
            raise ValueError("location_init has no use with assume_centered=True")
        if self.covariance_init is not None and not game.fits_scatter:
            raise ValueError("covariance_init has no use with scatter='identity'")
        if game.fits_scatter:
            rough = scatter_coordinates(points, self.assume_centered)
        else:
            rough = concentrated_centre(points)
        centre = rough.centre
        if self.location_init is not None:
            centre = as_vector("location_init", ordered_vector(names, self.location_init), game.p)
        if self.covariance_init is None:
            return Coordinates(centre, rough.root)
        scatter = ordered_matrix(names, names, self.covariance_init)
        return Coordinates.of(centre, as_covariance("covariance_init", scatter, game.p))


def _with_documented_options[Kind: type](kind: Kind) -> Kind:
    """Fills in a docstring's {options} with those of `FGAN`, less the divergence."""
    shared = inspect.cleandoc(FGAN.__doc__ or "").partition("\nscatter :")[2]
    options = f"Parameters\n----------\nscatter :{shared}"
    kind.__doc__ = (kind.__doc__ or "").replace("{options}", options)
    return kind


@_with_documented_options
@dataclass(eq=False, repr=False)
class JSGAN(FGAN):
    """`FGAN` with the Jensen-Shannon divergence.

    {options}

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).standard_normal((1000, 2))
    >>> X[:200] += 5
    >>> bool(np.abs(JSGAN(random_state=0).fit(X).location_).max() < 0.15)
    True
    """

    divergence: DivergenceName = field(default="js", init=False)


@_with_documented_options
@dataclass(eq=False, repr=False)
class TVGAN(FGAN):
    """`FGAN` with the total variation. The talk's own TV-GAN has `discriminator="linear"`.

    {options}
    """

    divergence: DivergenceName = field(default="tv", init=False)


def _fit_together(
    gans: Sequence[FGAN], data: list[Array], names: Sequence[Names]
) -> list[ConvergenceError | None]:
    game = gans[0].plan(data[0], len(gans))
    check_device(game.device)
    rngs = [random_generator(gan.random_state) for gan in gans]
    starts = [gan._start(game, x, own) for gan, x, own in zip(gans, data, names, strict=True)]
    standard = [start.standardise(points) for start, points in zip(starts, data, strict=True)]
    outcomes = play(game, standard, list(map(draw_seed, rngs)))
    for gan, start, rng, outcome in zip(gans, starts, rngs, outcomes, strict=True):
        if isinstance(outcome, Settled):
            gan._adopt(
                start.restore(outcome.location), start.restore_covariance(outcome.covariance), rng
            )
            gan.n_iter_, gan.objective_ = outcome.steps, outcome.objective
    return [None if isinstance(outcome, Settled) else outcome for outcome in outcomes]
