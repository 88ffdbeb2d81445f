"""What a critic decides: its options' defaults, the generator's latents, and how both learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np
from torch import Tensor, nn

from simulations.aggregators.weighing import Aggregator
from simulations.estimators.momgan.settings import FrameKind, Latents, Settings
from simulations.estimators.momgan.training.batches import Rngs
from simulations.nn.networks import Layer, spread_layers
from simulations.nn.optimisers import Adam, RMSProp, Trainable
from simulations.validation import Array


class Opponent(Protocol):
    """A critic in training, for a stack of replicas. Batches have shape (replicas, p, points)."""

    practice_batches: int
    """How many generated batches it learns from at each step, besides the one that it judges."""

    def respond(self, practice: Sequence[Tensor], fake: Tensor, pace: float) -> Tensor:
        """Learn at `pace` times the full rate, and give the critic's gradient at `fake`."""

    def objective(self, fake: Tensor) -> Tensor:
        """Each replica's aggregated mean on the data, less its mean on the batch just judged."""

    def snapshot(self, replica: int) -> list[Layer] | nn.Module | None:
        """Its network, if it has one to keep."""


@dataclass(frozen=True)
class Critic:
    """The base of the critics. A subclass writes `recipe`, `memory` and `start`.

    To try a network of your own, give `MoMGAN` the `torch.nn.Module` itself.

    Attributes
    ----------
    latents : {"uniform", "gaussian"}
        The law of the generator's input. Uniform ones are Sobol points in [-1, 1].
    anneals : bool
        Whether the learning rate warms up and decays, and the last weights are averaged.
    takes_quantiles : bool
        Whether it can train in the quantile frame.
    needs_autograd : bool
        Whether it does. Such fits train one at a time.
    """

    latents: ClassVar[Latents] = "uniform"
    anneals: ClassVar = True
    takes_quantiles: ClassVar = True
    needs_autograd: ClassVar = False

    def recipe(self, p: int, blocks: int, frame: FrameKind) -> dict[str, Any]:
        """Give the default of each option that this critic uses. `MoMGAN` refuses the others.

        Parameters
        ----------
        p : int
            The number of columns.
        blocks : int
            The number of blocks, K.
        frame : {"box", "quantile"}
            The coordinates that the networks see.

        Returns
        -------
        dict
            Values by the names of `MoMGAN`'s options.
        """
        raise NotImplementedError

    def checked(self, settings: Settings, n: int, p: int, fewest: Settings) -> Settings:
        """Refuse settings that this critic cannot train with, and complete the rest.

        Parameters
        ----------
        settings : Settings
            Every option, as resolved.
        n, p : int
            The shape of the data.
        fewest : Settings
            The same at the least K that a member of the same stack may have.

        Returns
        -------
        Settings
            What the fit will use.
        """
        return settings

    def memory(self, settings: Settings, n: int, p: int) -> int:
        """Estimate the memory that this critic needs for one fit.

        Parameters
        ----------
        settings : Settings
            Every option, as resolved.
        n, p : int
            The shape of the data.

        Returns
        -------
        int
            A number of bytes.
        """
        raise NotImplementedError

    def start(
        self, data: Sequence[Array], members: Sequence[Settings], rngs: Rngs, aggregator: Aggregator
    ) -> Opponent:
        """Set up the critic for a stack of fits.

        Parameters
        ----------
        data : sequence of arrays of shape (n, p)
            Each fit's points, in the frame's coordinates.
        members : sequence of Settings
            Each fit's settings. They differ at most in K.
        rngs : sequence of numpy.random.Generator
            Each fit's source of randomness.
        aggregator : Aggregator
            Turns block scores into block weights.

        Returns
        -------
        Opponent
            An object with `practice_batches`, `respond`, `objective` and `snapshot`.
        """
        raise NotImplementedError

    def first_layers(self, sizes: list[int], skip: bool, rng: np.random.Generator) -> list[Layer]:
        """Draw the generator's first weights. With a skip connection it starts as the identity.

        Parameters
        ----------
        sizes : list of int
            The number of units in each layer, from the latents to the output.
        skip : bool
            Whether the generator adds its input to its output.
        rng : numpy.random.Generator
            The source of randomness.

        Returns
        -------
        list of tuple
            The weights and the biases of each layer.
        """
        return spread_layers(sizes, rng, hidden_gain=2, output_gain=0 if skip else 1)

    def optimiser(self, generator: Trainable) -> RMSProp:
        """Choose how the generator descends.

        Parameters
        ----------
        generator : object
            It has the flat tensors `parameters` and `gradient`.

        Returns
        -------
        object
            It has `step(rate)`.
        """
        return Adam(generator, momentum=0.9)
