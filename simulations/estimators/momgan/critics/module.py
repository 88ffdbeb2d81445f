"""A user's `torch.nn.Module` as the critic. It has the deep critic's loss, through autograd."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, override

import torch
from torch import Tensor, nn

from simulations.aggregators.weighing import Aggregator
from simulations.devices import seeded_torch
from simulations.estimators.momgan.critics.critic import Opponent
from simulations.estimators.momgan.critics.deep import DeepCritic, DeepOpponent
from simulations.estimators.momgan.settings import FrameKind, Settings
from simulations.estimators.momgan.training.batches import Rngs
from simulations.nn.modules import ModuleNetwork, built_module, output_width
from simulations.validation import Array


@dataclass(frozen=True)
class ModuleCritic(DeepCritic):
    given: Any
    """A module, or what makes one."""

    needs_autograd: ClassVar = True

    @override
    def recipe(self, p: int, blocks: int, frame: FrameKind) -> dict[str, Any]:
        recipe = super().recipe(p, blocks, frame)
        del recipe["critic_width"], recipe["critic_depth"]
        # PyTorch's usual first weights are small, and need longer steps than ours do.
        faster = {"learning_rate": 2e-4, "critic_learning_rate": 2e-3}
        return recipe | faster | {"steps": 3000 if p == 1 else 6000}

    @override
    def checked(self, settings: Settings, n: int, p: int, fewest: Settings) -> Settings:
        with seeded_torch(0, torch.device("cpu")):
            module = self.module(p)
        if any(isinstance(layer, nn.modules.batchnorm._BatchNorm) for layer in module.modules()):
            raise ValueError(
                "a critic must score each row by itself, but batch normalisation would carry one "
                "outlier into every block; use LayerNorm, or none"
            )
        return super().checked(settings, n, p, fewest)

    @override
    def start(
        self, data: Sequence[Array], members: Sequence[Settings], rngs: Rngs, aggregator: Aggregator
    ) -> Opponent:
        return _ModuleOpponent(self.module(data[0].shape[1]), data, members, rngs, aggregator)

    def module(self, p: int) -> nn.Module:
        module = built_module("critic", self.given, p)
        if (width := output_width("critic", module, p)) != 1:
            raise ValueError(f"the critic must give one number for each row, got {width}")
        return module


class _ModuleOpponent(DeepOpponent):
    def __init__(self, module: nn.Module, *arguments: Any) -> None:
        self._module = module.train()
        super().__init__(*arguments)

    @override
    def _first_network(self, sizes: list[int], rngs: Rngs) -> Any:
        return self._module

    @override
    def _adopt(self, layers: Any) -> None:
        self.network = ModuleNetwork(layers, torch.device(self._settings.device))

    @override
    def _values(self, points: Tensor) -> Tensor:
        values: Tensor = self.network.apply(points)
        return values.clamp(-1, 1) if self._settings.bounded else values

    @override
    def _differentiate(self, points: Tensor, weights: Tensor, penalty: Tensor) -> Tensor:
        with torch.enable_grad():
            values = self._values(points.requires_grad_().clone())
            (slopes,) = torch.autograd.grad(values.sum(), points, create_graph=True)
            loss = (weights * values).sum() + (penalty * slopes.square()).sum() / 2
        self.network.descend_on(loss)
        return slopes.detach()
