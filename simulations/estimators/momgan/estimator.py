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

from simulations.data.sobol import sobol_points
from simulations.devices import check_device, one_torch_thread
from simulations.estimators.momgan.in_studies import InStudies
from simulations.estimators.momgan.planning.frame import Box, BoxFrame, Frame
from simulations.estimators.momgan.planning.plan import (
    Plan,
    check_stack_memory,
    plan_fit,
    training_points,
)
from simulations.estimators.momgan.saving import Header, read_model, write_model
from simulations.estimators.momgan.settings import Critic, FrameKind, Partition, Settings
from simulations.estimators.momgan.training.generator import generate, mixings_of
from simulations.estimators.momgan.training.trainer import Trained, train
from simulations.screening.rows import Allowance, allowance_of
from simulations.validation import (
    Array,
    Seed,
    as_points,
    check_memory,
    note_columns,
    random_generator,
    whole_fit,
    whole_number,
)

Blocks = int | Literal["auto"] | Callable[[int], float]

_PROBE_POINTS = 1024


class DivergenceError(FloatingPointError):
    """Training ended in NaN or infinity. A study records the fit as failed."""


class MoMGAN(InStudies, BaseEstimator):  # type: ignore[misc]
    """A generator trained against the median of a critic's block means, after equation (2.3).

    Options left at None take the critic's own recipe, which docs/estimator.md lists.

    Parameters
    ----------
    blocks : K, or a function of n that gives it. It must exceed twice the number of outliers, and
        4 n_o + 1 does well. 1 is the plain mean, a WGAN. "auto" follows `outliers`, or the data.
    outliers : the most that there may be, as a count, a share below 1 or a function of n. It must
        be under n/2. By default it is what a given K withstands, or else what the data show.
    screen : whether to set aside the rows that stand apart before training; see `screen_rows`.
        False is the paper's method, in which the median alone resists them.
    snap : whether samples keep a column's sign and its whole numbers. "auto" does so, except in a
        study.
    critic : "ridge", "deep", or "clipped" for Algorithm 1.
    partition : blocks are "reshuffled" at each step, "fixed" once at random, or "ordered" runs of
        consecutive rows.
    bounded : whether the critic's values are bounded.
    support : None for a free generator, or a box (low, high) that holds it.
    frame : the networks see the data's "box", or each column's normal scores by "quantile".
        "auto" takes the box if the data fill it.
    generator_width, generator_depth, critic_width, critic_depth : units per hidden layer, and the
        number of hidden layers.
    directions : the number of directions of the ridge critic.
    latent_dim : the dimension of the latents; p by default.
    skip : whether the generator adds its input to its output.
    fixed_latents : train on m latents drawn once ("n" for m = n), rather than on fresh ones.
    radius, spectral_bound : r and M of A.3, imposed on the generator and on a network critic.
    steps, learning_rate, latent_batch : of the generator.
    critic_steps, critic_learning_rate, batch_size : of a deep or clipped critic.
    clip : Algorithm 1's bound on each parameter of the critic.
    device : the torch device to train on.
    random_state : makes `fit`, and the calls to `sample` after it, repeatable.

    Attributes
    ----------
    outliers_ : a mask of the rows of X that were set aside.
    settings_ : every option, as resolved.
    frame_ : the change of coordinates between the data and the networks.
    snapping_ : the signs and the whole-number columns that samples keep.
    feature_names_in_ : the column names, if X was a data frame.
    generator_layers_, critic_layers_ : (weights, biases) of each layer; None for the ridge critic.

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
        critic: Critic = "ridge",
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
        device: str = "cpu",
        random_state: Seed = None,
    ) -> None:
        self.blocks = blocks
        self.outliers = outliers
        self.screen = screen
        self.snap = snap
        self.critic = critic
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
        self.device = device
        self.random_state = random_state

    @classmethod
    def theorem(cls, blocks: Blocks = "auto", **options: Any) -> Self:
        """The estimator of Theorem 3.1, for data in the unit cube. `options` override it."""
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
        """Train on the rows of an array or data frame (n, p). A flat array is one column.

        A fit that is refused keeps any earlier fit, and one that diverges leaves none.
        """
        with whole_fit(self):
            if not fit_stack([self], [X])[0]:
                raise DivergenceError("training ended in NaN or infinity; lower the learning rates")
        return self

    def sample(self, n_samples: int = 1, random_state: Seed = None) -> Array:
        """Independent points, shape (n_samples, p)."""
        check_is_fitted(self)
        rng = self._sampling_rng if random_state is None else random_generator(random_state)
        return self._generate(rng.random((self._count(n_samples), self.settings_.latent_dim)))

    def sample_frame(self, n_samples: int = 1, random_state: Seed = None) -> pd.DataFrame:
        """`sample`, as a data frame with the column names that `fit` saw."""
        points = self.sample(n_samples, random_state)
        return pd.DataFrame(points, columns=getattr(self, "feature_names_in_", None))

    def sobol(self, n_samples: int, random_state: Seed = 0) -> Array:
        """Points that follow the fitted law more evenly than independent ones do."""
        check_is_fitted(self)
        count = self._count(n_samples)
        return self._generate(sobol_points(count, self.settings_.latent_dim, random_state))

    def plan(self, X: ArrayLike) -> tuple[Settings, Frame]:
        """The settings and the frame that `fit(X)` would use."""
        plan, _ = plan_fit(self.get_params(deep=False), as_points("X", X))
        return plan.settings, plan.frame

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted estimator to one safetensors file. A function of n becomes its value."""
        check_is_fitted(self)
        parameters = self.get_params(deep=False) | {"device": str(self.device)}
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
        plan = Plan(self.settings_, self.frame_, self.snapping_, self.outliers_)
        write_model(path, header, Trained(self.generator_layers_, self.critic_layers_), plan)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open what `save` wrote. Sampling goes on where it was, and needs no GPU."""
        header, trained, plan = read_model(path)
        support = header.parameters["support"]
        gan = cls(**header.parameters)
        gan.support = support and tuple(support)
        gan._adopt(trained, plan, 0, header.columns)
        gan._sampling_rng.bit_generator.state = header.sampling_state
        return gan

    def _count(self, n_samples: int) -> int:
        count = whole_number("n_samples", n_samples)
        width = self.settings_.latent_dim + self.n_features_in_
        check_memory(f"a sample of {count} points", 32 * count * width)
        return count

    def _generate(self, uniform: Array) -> Array:
        frame = self.frame_
        with one_torch_thread():
            working = generate(self.generator_layers_, self.settings_, frame, uniform)
        points = self.snapping_.apply(frame.from_working(working))
        if self.settings_.confined and isinstance(frame, BoxFrame):
            return points.clip(*self.snapping_.inside(frame.low, frame.high))
        return points

    def _adopt(self, trained: Trained, plan: Plan, seed: int, columns: Any) -> None:
        self.settings_, self.frame_ = plan.settings, plan.frame
        self.snapping_, self.outliers_ = plan.snapping, plan.set_aside
        self.generator_layers_, self.critic_layers_ = trained.generator, trained.critic
        self._sampling_rng = np.random.default_rng(seed)
        note_columns(self, len(trained.generator[-1][1]), columns)


def fit_stack(gans: Sequence[MoMGAN], data: Sequence[ArrayLike]) -> list[bool]:
    """Fit each estimator to its own data set, all of one shape, side by side.

    Says which converged; the others are left as they were. Members that differ only in K share one
    stack. A result depends on its own data, seed and slot, and on the width of the stack, but not
    on the other members' data or seeds.
    """
    point_sets = [as_points("X", X) for X in data]
    if len({points.shape for points in point_sets}) != 1 or len(gans) != len(data):
        raise ValueError(
            f"each of the {len(gans)} estimators needs a data set, all of one shape, "
            f"got {[points.shape for points in point_sets]}"
        )
    pairs = zip(gans, point_sets, strict=True)
    plans, doubted = zip(*(plan_fit(gan.get_params(False), x) for gan, x in pairs), strict=True)
    for plan in plans:
        check_stack_memory(plan.settings, len(point_sets[0]), point_sets[0].shape[1], len(gans))
        check_device(plan.settings.device)
    seeds = [int(random_generator(gan.random_state).integers(2**63)) for gan in gans]
    working = list(map(training_points, point_sets, plans, doubted, strict=True))
    # Members may differ in more than K, as with frame="auto". Each kind trains a whole stack, with
    # copies of its first member in the others' slots.
    kinds = [plan.settings.shared() for plan in plans]
    stacks = {}
    for kind in dict.fromkeys(kinds):
        slots = [slot if own == kind else kinds.index(kind) for slot, own in enumerate(kinds)]
        stacks[kind] = train(
            [working[slot] for slot in slots],
            [plans[slot].settings for slot in slots],
            [seeds[slot] for slot in slots],
            mixings_of([plans[slot].frame for slot in slots]),
        )
    members = [stacks[kind][slot] for slot, kind in enumerate(kinds)]
    converged = [
        _is_finite(trained, plan.settings, plan.frame)
        for trained, plan in zip(members, plans, strict=True)
    ]
    for slot, (trained, plan) in enumerate(zip(members, plans, strict=True)):
        if converged[slot]:
            name = getattr(data[slot], "name", None)
            columns = getattr(data[slot], "columns", None if name is None else [name])
            gans[slot]._adopt(trained, plan, seeds[slot], columns)
    return converged


def _is_finite(trained: Trained, settings: Settings, frame: Frame) -> bool:
    probe = generate(
        trained.generator, settings, frame, sobol_points(_PROBE_POINTS, settings.latent_dim)
    )
    arrays = [probe, *(weights for weights, _ in trained.generator + (trained.critic or []))]
    return all(np.isfinite(array).all() for array in arrays)
