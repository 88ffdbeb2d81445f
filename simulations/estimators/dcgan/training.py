"""Algorithm 1 on images. Each step's randomness comes from its number, so a run resumes exactly."""

from typing import Annotated, Literal

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt
from torch import Tensor

from simulations.aggregators.weighing import Aggregator, Weigher
from simulations.data.images.image_set import SIDE
from simulations.devices import repeatable
from simulations.estimators.dcgan.networks import LATENT_DIM, make_critic, make_generator
from simulations.estimators.history import (
    history_arrays,
    history_of,
    is_recorded,
    stored_history,
)

_LAYOUT = torch.channels_last


class ImageSettings(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    blocks: PositiveInt
    aggregator: str = "median"
    partition: Literal["reshuffled", "ordered"]
    batches: Literal["shuffled", "consecutive"]
    width: Annotated[int, Field(ge=1, le=256)]
    steps: Annotated[int, Field(ge=0)]
    learning_rate: PositiveFloat
    clip: PositiveFloat
    critic_steps: PositiveInt
    batch_size: Annotated[int, Field(ge=2, le=4096)]


class Trainer:
    def __init__(
        self, settings: ImageSettings, rows: Tensor, seed: int, device: str, aggregator: Aggregator
    ) -> None:
        self.settings, self.seed, self._device = settings, seed, torch.device(device)
        self._images = rows.view(-1, 1, SIDE, SIDE).to(self._device)
        source = torch.Generator().manual_seed(seed)
        with torch.random.fork_rng([]):  # Layers draw their default weights from the global one.
            self.generator = make_generator(settings.width, source, float(rows.mean(1).median()))
            self.critic = make_critic(settings.width, source)
        self._networks = {"generator": self.generator, "critic": self.critic}
        for network in self._networks.values():
            network.to(self._device, memory_format=_LAYOUT)  # type: ignore[call-overload]
        self._optimisers = {
            name: torch.optim.RMSprop(network.parameters(), settings.learning_rate, foreach=True)
            for name, network in self._networks.items()
        }
        self._clip()
        self._epoch, self._order = -1, np.empty((0, 0), np.int64)
        self._weigher = Weigher(aggregator, [settings.blocks])
        self.steps_done = 0
        self.history: list[dict[str, float]] = []

    @property
    def is_done(self) -> bool:
        return self.steps_done >= self.settings.steps

    def step(self) -> bool:
        """Lines 3 to 15, with the critic ascending. Says whether the scores are still finite."""
        with repeatable(self._device):
            return self._step()

    def _step(self) -> bool:
        settings, rng = self.settings, np.random.default_rng([self.seed, 0, self.steps_done])
        shape = settings.critic_steps + 1, settings.batch_size, LATENT_DIM
        *practice, latents = torch.as_tensor(
            rng.standard_normal(shape, np.float32), device=self._device
        )
        for turn, own in enumerate(practice):
            real = self._batch(self.steps_done * settings.critic_steps + turn, rng)
            with torch.no_grad():
                fake, (real, weights) = self.generator(own), self.weighted_rows(real)
            scores = self.critic(torch.cat([real, fake]).contiguous(memory_format=_LAYOUT))
            of_real = scores[: len(real)].flatten()
            aggregate = of_real.mean() if weights is None else of_real @ weights
            loss = scores[len(real) :].mean() - aggregate
            self._descend("critic", loss)
            self._clip()
        fake = self.generator(latents)
        score = self.critic(fake).mean()
        self._descend("generator", -score)
        self.steps_done += 1
        is_finite = bool(score.isfinite())
        if is_recorded(self.steps_done, settings.steps) or not is_finite:
            spread = fake.detach().var(0, correction=0).mean().sqrt()
            row = {"step": self.steps_done, "objective": -loss.item(), "spread": spread.item()}
            self.history.append(row)
        return is_finite

    def weighted_rows(self, real: Tensor) -> tuple[Tensor, Tensor | None]:
        """The images of the blocks that count, and their weights unless those are equal.

        Blocks are runs of consecutive images, and the rest is dropped.
        """
        blocks = self.settings.blocks
        if blocks == 1:
            return real, None
        kept = real[: len(real) // blocks * blocks]
        scores, grouped = (
            self.critic(kept).view(1, blocks, -1),
            torch.unflatten(kept, 0, (blocks, -1)),
        )
        if self._weigher.chooses_one:
            return grouped[self._weigher.choose(scores.sum(2))[0]], None
        weights, size = self._weigher.weights(scores.mean(2))[0], grouped.shape[1]
        counted = weights != 0
        return grouped[counted].flatten(0, 1), (weights[counted] / size).repeat_interleave(size)

    def _descend(self, name: str, loss: Tensor) -> None:
        self._optimisers[name].zero_grad()
        torch.autograd.backward(loss, inputs=list(self._networks[name].parameters()))
        self._optimisers[name].step()

    def _clip(self) -> None:
        with torch.no_grad():
            for parameter in self.critic.parameters():
                parameter.clamp_(-self.settings.clip, self.settings.clip)

    def _batch(self, number: int, rng: np.random.Generator) -> Tensor:
        size, n = self.settings.batch_size, len(self._images)
        epoch, place = divmod(number, n // size)
        if epoch != self._epoch:
            shuffler = np.random.default_rng([self.seed, 1, epoch])
            rows = shuffler.permutation(n) if self.settings.batches == "shuffled" else np.arange(n)
            self._epoch, self._order = (
                epoch,
                shuffler.permutation(rows[: n // size * size].reshape(-1, size)),
            )
        rows = self._order[place]
        rows = rng.permutation(rows) if self.settings.partition == "reshuffled" else rows
        return self._images[torch.as_tensor(rows, device=self._device)]

    def state(self) -> dict[str, Tensor]:
        tensors = {"steps_done": torch.tensor(self.steps_done)}
        for name, network in self._networks.items():
            tensors |= network.state_dict(prefix=f"{name}.")
            for index, slots in self._optimisers[name].state_dict()["state"].items():
                tensors |= {
                    f"{name} optimiser.{index}.{slot}": value for slot, value in slots.items()
                }
        arrays = history_arrays(history_of(self.history))
        return tensors | {name: torch.tensor(array) for name, array in arrays.items()}

    def restore(self, tensors: dict[str, Tensor]) -> None:
        self.steps_done = int(tensors["steps_done"])
        columns = stored_history(tensors)
        self.history = [
            dict(zip(columns, row, strict=True)) for row in np.transpose([*columns.values()])
        ]
        for name, network in self._networks.items():
            network.load_state_dict(under(f"{name}.", tensors))
            optimiser, slots = self._optimisers[name], under(f"{name} optimiser.", tensors)
            state = {i: under(f"{i}.", slots) for i, _ in enumerate(network.parameters())}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state if slots else {}})


def under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}
