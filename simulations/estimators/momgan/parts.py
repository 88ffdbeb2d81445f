"""The objects that a fit trains with, from the words or objects that `MoMGAN` was given."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from simulations.aggregators.weighing import Aggregator, chooses_one
from simulations.estimators.momgan.critics.critic import Critic
from simulations.estimators.momgan.critics.module import ModuleCritic
from simulations.estimators.plugins import aggregator_from, check_is_code, piece_named

if TYPE_CHECKING:
    # The registry imports these by name. Stored runs follow their source because of this line.
    import simulations.estimators.momgan.critics  # noqa: F401


@dataclass(frozen=True)
class Parts:
    critic: Critic
    aggregator: Aggregator
    generator: Any = None
    """A user's module, or what makes one."""

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Parts:
        critic, generator = options["critic"], options["generator"]
        if isinstance(generator, str):
            check_is_code("generator", generator)
        if isinstance(critic, str) or not (callable(critic) or isinstance(critic, Critic)):
            critic = piece_named("critic", str(critic))
        elif isinstance(critic, type) and issubclass(critic, Critic):
            critic = critic()
        elif not isinstance(critic, Critic):
            critic = ModuleCritic(critic)
        return cls(critic, aggregator_from(options["aggregator"]), generator)

    @property
    def needs_autograd(self) -> bool:
        return self.critic.needs_autograd or self.generator is not None

    @property
    def mixes_blocks(self) -> bool:
        """Whether members that differ in K can share a stack."""
        return chooses_one(self.aggregator)
