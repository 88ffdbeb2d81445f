"""`MoMGAN`, the estimator that users see."""

from collections.abc import Callable, Sequence
from numbers import Integral
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from simulations.aggregators.weighing import Aggregator
from simulations.data.sobol import sobol_points
from simulations.devices import check_device
from simulations.estimators.history import (
    Callback,
    DivergenceError,
    HasHistory,
    ShowsProgress,
    diverged,
)
from simulations.estimators.momgan.critics.critic import Critic
from simulations.estimators.momgan.in_studies import InStudies
from simulations.estimators.momgan.planning.frame import Box, Frame
from simulations.estimators.momgan.planning.plan import (
    Plan,
    check_stack_memory,
    generated_points,
    plan_fit,
    training_points,
)
from simulations.estimators.momgan.saving import Header, read_model, write_model
from simulations.estimators.momgan.settings import FrameKind, Partition, Settings
from simulations.estimators.momgan.training.stacking import Member, has_converged, train_members
from simulations.estimators.momgan.training.trainer import Trained
from simulations.estimators.plugins import as_stored, from_stored
from simulations.estimators.sampling import Sampling
from simulations.screening.rows import Allowance, allowance_of
from simulations.validation import (
    Array,
    Seed,
    as_points,
    check_memory,
    draw_seed,
    note_columns,
    whole_fit,
    whole_number,
)

Blocks = int | Literal["auto"] | Callable[[int], float]

_PLUGINS = "critic", "aggregator", "generator"
_SAVED = {
    "settings_", "frame_", "snapping_", "outliers_", "generator_", "generator_layers_",
    "critic_", "critic_layers_", "n_features_in_", "feature_names_in_",
}  # fmt: skip


class MoMGAN(InStudies, HasHistory, Sampling, BaseEstimator):  # type: ignore[misc]
    """A generator trained against the median of a critic's block means, after equation (2.3).

    Options left at None take the critic's own recipe, which docs/estimator.md lists.

    Parameters
    ----------
    blocks : int, "auto" or callable, default "auto"
        K, or a function of n that gives it. It must exceed twice the number of outliers, and
        4 n_o + 1 does well. 1 is the plain mean, a WGAN. "auto" follows `outliers`, or the data.
    outliers : int, float or callable, optional
        The most that there may be, as a count, a share below 1 or a function of n. It must be
        under n/2. By default it is what a given K withstands, or else what the data show.
    screen : bool, default True
        Whether to set aside the rows that stand apart before training; see `screen_rows`. False is
        the paper's method, in which the median alone resists them.
    snap : bool or "auto", default "auto"
        Whether samples keep a column's sign and its whole numbers. "auto" does so, except in a
        study.
    critic : str, Critic, torch.nn.Module or callable, default "ridge"
        One of "ridge", "deep", and "clipped" for Algorithm 1. Or your own module, from (rows, p)
        to one number a row; or a class or function that makes one, from p or from nothing.
    aggregator : str or callable, default "median"
        One of "median", "mean", "trimmed" and "catoni". Or a function from the critic's block
        means to the blocks' weights, both torch tensors of shape (..., K).
    generator : torch.nn.Module or callable, optional
        Your own module, from (rows, latent_dim) to (rows, p), or what makes one. It works in the
        frame's coordinates, where the data lie in [-1, 1]. By default it is a ReLU network.
    partition : {"reshuffled", "fixed", "ordered"}, default "reshuffled"
        Blocks are dealt anew at each step, or once at random, or are runs of consecutive rows.
    bounded : bool, default False
        Whether the critic's values are bounded.
    support : tuple, optional
        A box (low, high) that holds the generator. By default it is free.
    frame : {"auto", "box", "quantile"}, default "auto"
        The networks see the data's box, or each column's normal scores. "auto" takes the box if
        the data fill it.
    generator_width, generator_depth, critic_width, critic_depth : int, optional
        The units in each hidden layer, and the number of hidden layers.
    directions : int, optional
        The number of directions of the ridge critic.
    latent_dim : int, optional
        The dimension of the latents. By default it is p, or what your generator takes.
    skip : bool, optional
        Whether the generator's input is added to its output. For your own it is not, by default.
    fixed_latents : int or "n", optional
        Train on m latents that are drawn once ("n" for m = n), rather than on fresh ones.
    radius, spectral_bound : float, optional
        The r and M of A.3, imposed on the generator and on a deep or clipped critic.
    steps : int, optional
        The number of the generator's steps.
    learning_rate : float, optional
        The generator's learning rate.
    latent_batch : int, optional
        The number of points that it generates at each step.
    critic_steps : int, optional
        How many steps a network critic takes for each of the generator's.
    critic_learning_rate : float, optional
        A network critic's learning rate.
    batch_size : int, optional
        The number of rows that a network critic sees at each step.
    clip : float, optional
        Algorithm 1's bound on each parameter of the critic.
    callback : callable, optional
        Called with a `TrainingStep` at each step of `history_`. It may return a dictionary of
        numbers, which become columns of `history_`, or True to stop.
    progress : bool or "auto", default "auto"
        Whether to show a progress bar. "auto" shows one in a terminal or a notebook, once a single
        fit has taken two seconds.
    device : str, default "cpu"
        The torch device to train on.
    random_state : int or numpy.random.Generator, optional
        Makes `fit`, and the calls to `sample` after it, repeatable.

    Attributes
    ----------
    outliers_ : boolean array of shape (n,)
        The rows of X that were set aside.
    history_ : pandas.DataFrame
        Up to about a hundred steps of the training; see `figures.training_figure`.
    settings_ : Settings
        Every option, as resolved.
    frame_ : object
        The change of coordinates between the data and the networks.
    snapping_ : object
        The signs and the whole-number columns that samples keep.
    feature_names_in_ : array of str
        The column names, if X was a data frame.
    generator_layers_, critic_layers_ : list of tuple, or None
        The weights and biases of each layer. None for the ridge critic, and for your own module.
    generator_, critic_ : torch.nn.Module or None
        The trained copy of your own module.

    Examples
    --------
    >>> X = np.random.default_rng(0).beta(2, 5, (500, 1))
    >>> X[:3] = 1000
    >>> gan = MoMGAN(random_state=0).fit(X)
    >>> gan.outliers_.nonzero()[0].tolist(), bool(gan.sample(10_000).max() < 2)
    ([0, 1, 2], True)
    """

    def __init__(
        self,
        blocks: Blocks = "auto",
        *,
        outliers: Allowance = None,
        screen: bool = True,
        snap: bool | Literal["auto"] = "auto",
        critic: str | Critic | Callable[..., Any] = "ridge",
        aggregator: str | Aggregator = "median",
        generator: Callable[..., Any] | None = None,
        partition: Partition = "reshuffled",
        bounded: bool = False,
        support: Box | None = None,
        frame: FrameKind | Literal["auto"] = "auto",
        generator_width: int | None = None,
        generator_depth: int | None = None,
        critic_width: int | None = None,
        critic_depth: int | None = None,
        directions: int | None = None,
        latent_dim: int | None = None,
        skip: bool | None = None,
        fixed_latents: int | Literal["n"] | None = None,
        radius: float | None = None,
        spectral_bound: float | None = None,
        steps: int | None = None,
        learning_rate: float | None = None,
        latent_batch: int | None = None,
        critic_steps: int | None = None,
        critic_learning_rate: float | None = None,
        batch_size: int | None = None,
        clip: float | None = None,
        callback: Callback | None = None,
        progress: ShowsProgress = "auto",
        device: str = "cpu",
        random_state: Seed = None,
    ) -> None:
        self.blocks = blocks
        self.outliers = outliers
        self.screen = screen
        self.snap = snap
        self.critic = critic
        self.aggregator = aggregator
        self.generator = generator
        self.partition = partition
        self.bounded = bounded
        self.support = support
        self.frame = frame
        self.generator_width = generator_width
        self.generator_depth = generator_depth
        self.critic_width = critic_width
        self.critic_depth = critic_depth
        self.directions = directions
        self.latent_dim = latent_dim
        self.skip = skip
        self.fixed_latents = fixed_latents
        self.radius = radius
        self.spectral_bound = spectral_bound
        self.steps = steps
        self.learning_rate = learning_rate
        self.latent_batch = latent_batch
        self.critic_steps = critic_steps
        self.critic_learning_rate = critic_learning_rate
        self.batch_size = batch_size
        self.clip = clip
        self.callback = callback
        self.progress = progress
        self.device = device
        self.random_state = random_state

    @classmethod
    def theorem(cls, blocks: Blocks = "auto", **options: Any) -> Self:
        """Make the estimator of Theorem 3.1, for data in the unit cube.

        Parameters
        ----------
        blocks : int, "auto" or callable, default "auto"
            The number of blocks, K.
        **options : dict
            Any other option of `MoMGAN`, in place of the preset's.

        Returns
        -------
        MoMGAN
            With fixed blocks and latents, one latent dimension, and a bounded deep critic.
        """
        preset: dict[str, Any] = {
            "screen": False,
            "snap": False,
            "critic": "deep",
            "partition": "fixed",
            "fixed_latents": "n",
            "latent_dim": 1,
            "skip": False,
            "bounded": True,
            "support": (0, 1),
            "radius": 30.0,
            "spectral_bound": 15.0,
            "steps": 5000,
            "learning_rate": 1e-4,
            "critic_learning_rate": 5e-4,
        }
        return cls(blocks, **preset | options)

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Train the generator. A refused fit keeps any earlier one, and a diverged one leaves none.

        Parameters
        ----------
        X : array or data frame of shape (n, p)
            A row for each point. A flat array is one column.
        y : None
            Not used.

        Returns
        -------
        MoMGAN
            This estimator.
        """
        with whole_fit(self):
            (failure,) = _fit_together([self], [X], self.progress)
            if failure:
                raise failure
        return self

    def sample(self, n_samples: int = 1, random_state: Seed = None) -> Array:
        """Draw independent points of the fitted law.

        Parameters
        ----------
        n_samples : int, default 1
            The number of points.
        random_state : int or numpy.random.Generator, optional
            By default each call goes on from the last.

        Returns
        -------
        array of shape (n_samples, p)
            The points.
        """
        rng = self._rng_for(random_state)
        return self._generate(rng.random((self._count(n_samples), self.settings_.latent_dim)))

    def sample_frame(self, n_samples: int = 1, random_state: Seed = None) -> pd.DataFrame:
        """Draw the points of `sample` as a data frame.

        Parameters
        ----------
        n_samples : int, default 1
            The number of points.
        random_state : int or numpy.random.Generator, optional
            By default each call goes on from the last.

        Returns
        -------
        pandas.DataFrame
            The points, under the column names that `fit` saw.
        """
        points = self.sample(n_samples, random_state)
        return pd.DataFrame(points, columns=getattr(self, "feature_names_in_", None))

    def sobol(self, n_samples: int, random_state: Seed = 0) -> Array:
        """Draw points that follow the fitted law more evenly than independent ones do.

        Parameters
        ----------
        n_samples : int
            The number of points.
        random_state : int or numpy.random.Generator, default 0
            Scrambles the Sobol sequence.

        Returns
        -------
        array of shape (n_samples, p)
            The points.
        """
        check_is_fitted(self)
        count = self._count(n_samples)
        return self._generate(sobol_points(count, self.settings_.latent_dim, random_state))

    def plan(self, X: ArrayLike) -> tuple[Settings, Frame]:
        """Find what `fit(X)` would use, or refuse what it would refuse, without training.

        Parameters
        ----------
        X : array or data frame of shape (n, p)
            The data.

        Returns
        -------
        settings : Settings
            Every option, as resolved.
        frame : object
            The change of coordinates between the data and the networks.
        """
        plan, *_ = plan_fit(self._options(), as_points("X", X))
        return plan.settings, plan.frame

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fit to one safetensors file, which holds no code.

        A function of n becomes its value. Of your own modules the file keeps the weights.

        Parameters
        ----------
        path : str or path
            The file, which is replaced.
        """
        check_is_fitted(self)
        if unknown := sorted(name for name in vars(self).keys() - _SAVED if name.endswith("_")):
            raise ValueError(
                f"a {type(self).__name__} needs its own `save` and `load`, as the file of a MoMGAN "
                f"has no place for {', '.join(unknown)}"
            )
        parameters = {name: getattr(self, name) for name in (*_OPTIONS, *_arguments_of(type(self)))}
        parameters |= {"device": str(self.device), "callback": None}
        parameters |= {name: as_stored(parameters[name]) for name in _PLUGINS}
        if not isinstance(self.random_state, Integral):
            parameters["random_state"] = None
        if callable(self.blocks):
            parameters["blocks"] = self.settings_.blocks
        if callable(self.outliers):
            parameters["outliers"] = allowance_of(self.outliers, len(self.outliers_))
        if self.support is not None:
            parameters["support"] = [np.asarray(end).tolist() for end in self.support]
        header = Header(
            format_version=1,
            parameters={
                k: v.item() if isinstance(v, np.generic) else v for k, v in parameters.items()
            },
            settings=self.settings_,
            columns=list(getattr(self, "feature_names_in_", [])) or None,
            sampling_state=dict(self._sampling_rng.bit_generator.state),
        )
        write_model(path, header, self._trained, self._plan)

    @classmethod
    def load(
        cls,
        path: str | PathLike[str],
        *,
        generator: Callable[..., Any] | None = None,
        critic: Callable[..., Any] | None = None,
    ) -> Self:
        """Open what `save` wrote. Sampling goes on where it was, and needs no GPU.

        Parameters
        ----------
        path : str or path
            The file.
        generator, critic : torch.nn.Module or callable, optional
            Your own modules, as `MoMGAN` was given them, to take the stored weights. Sampling
            needs only the generator.

        Returns
        -------
        MoMGAN
            The fitted estimator.
        """
        modules: dict[str, Any] = {"generator": generator, "critic": critic}
        header, trained, plan = read_model(path, modules)
        given = header.parameters
        for kind in "critic", "aggregator":
            given[kind] = from_stored(kind, given.get(kind, "median"))
        given |= {role: own for role, own in modules.items() if own is not None}
        # A subclass may take other arguments than these.
        gan = cls(**{name: given[name] for name in _arguments_of(cls) if name in given})
        for name, value in given.items():
            setattr(gan, name, value)
        gan.support = given["support"] and tuple(given["support"])
        gan._adopt(trained, plan, 0, header.columns)
        gan._sampling_rng.bit_generator.state = header.sampling_state
        return gan

    def _options(self) -> dict[str, Any]:
        """A subclass may have other arguments than these."""
        return {name: getattr(self, name) for name in _OPTIONS}

    @property
    def _plan(self) -> Plan:
        return Plan(self.settings_, self.frame_, self.snapping_, self.outliers_)

    @property
    def _trained(self) -> Trained:
        generator = self.generator_layers_ or self.generator_
        return Trained(generator, self.critic_layers_ or self.critic_, self._history)

    def _count(self, n_samples: int) -> int:
        count = whole_number("n_samples", n_samples)
        width = self.settings_.latent_dim + self.n_features_in_
        check_memory(f"a sample of {count} points", 32 * count * width)
        return count

    def _generate(self, uniform: Array) -> Array:
        return generated_points(self._trained.generator, self._plan, uniform)

    def _adopt(self, trained: Trained, plan: Plan, seed: int, columns: Any) -> None:
        self.settings_, self.frame_ = plan.settings, plan.frame
        self.snapping_, self.outliers_ = plan.snapping, plan.set_aside
        self.generator_layers_, self.generator_ = _as_layers_or_module(trained.generator)
        self.critic_layers_, self.critic_ = _as_layers_or_module(trained.critic)
        self._history = trained.history
        self._seed_sampling(seed)
        note_columns(self, len(plan.snapping.whole), columns)


_OPTIONS: list[str] = MoMGAN._get_param_names()


def _arguments_of(kind: Any) -> list[str]:
    return _OPTIONS if kind.__init__ is MoMGAN.__init__ else list(kind._get_param_names())


def fit_stack(gans: Sequence[MoMGAN], data: Sequence[ArrayLike]) -> list[bool]:
    """Fit each estimator to its own data set, side by side, which is several times faster.

    Members that differ only in K share one stack. Those with a module or a callback of your own
    train alone. A result depends on its own data, seed and slot, and on the width of the stack, but
    not on the other members' data or seeds.

    Parameters
    ----------
    gans : sequence of MoMGAN
        The estimators.
    data : sequence of arrays or data frames
        A data set for each, all of one shape.

    Returns
    -------
    list of bool
        Which fits converged. The other estimators are left as they were.
    """
    is_asked = any(gan.progress is True for gan in gans)
    return [failure is None for failure in _fit_together(gans, data, is_asked)]


def _fit_together(
    gans: Sequence[MoMGAN], data: Sequence[ArrayLike], progress: ShowsProgress
) -> list[DivergenceError | None]:
    point_sets = [as_points("X", X) for X in data]
    if len({points.shape for points in point_sets}) != 1 or len(gans) != len(data):
        raise ValueError(
            f"each of the {len(gans)} estimators needs a data set, all of one shape, "
            f"got {[points.shape for points in point_sets]}"
        )
    planned = [plan_fit(gan._options(), x) for gan, x in zip(gans, point_sets, strict=True)]
    n, p = point_sets[0].shape
    for plan, parts, _ in planned:
        check_stack_memory(plan.settings, parts, n, p, len(gans))
        check_device(plan.settings.device)
    members = [
        Member(
            plan,
            parts,
            training_points(x, plan, doubted),
            draw_seed(gan.random_state),
            gan.callback,
        )
        for gan, x, (plan, parts, doubted) in zip(gans, point_sets, planned, strict=True)
    ]
    fits = train_members(members, progress)
    failures = [
        None if has_converged(trained, own.plan) else diverged(trained.history)
        for trained, own in zip(fits, members, strict=True)
    ]
    for gan, X, own, trained, failure in zip(gans, data, members, fits, failures, strict=True):
        if failure is None:
            name = getattr(X, "name", None)
            columns = getattr(X, "columns", None if name is None else [name])
            gan._adopt(trained, own.plan, own.seed, columns)
    return failures


def _as_layers_or_module(network: Any) -> tuple[Any, Any]:
    return (network, None) if isinstance(network, list) else (None, network)
