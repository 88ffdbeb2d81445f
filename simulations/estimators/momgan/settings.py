"""Every choice that one fit depends on, checked and with no default left open."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

Latents = Literal["uniform", "gaussian"]
Partition = Literal["reshuffled", "fixed", "ordered"]
FrameKind = Literal["box", "quantile"]
Count = Annotated[int, Field(ge=1)]
Size = Annotated[int, Field(ge=1, le=4096)]
Depth = Annotated[int, Field(ge=1, le=64)]
MOST_BATCH = 2**16
Batch = Annotated[int, Field(ge=1, le=MOST_BATCH)]
Positive = Annotated[float, Field(gt=0, le=1e30)]


class Settings(BaseModel):
    """The options of `MoMGAN`. Those that the critic does not use keep the values below."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    critic: str
    aggregator: str = "median"
    generator: str | None = None
    """The name of the user's module, if it stands in for the ReLU network."""
    latents: Latents
    blocks: Count
    partition: Partition
    bounded: bool
    confined: bool
    frame: FrameKind
    generator_width: Size
    generator_depth: Depth
    latent_dim: Size
    skip: bool
    fixed_latents: Annotated[int, Field(ge=1, le=10**7)] | None = None
    radius: Positive | None = None
    spectral_bound: Positive | None = None
    steps: Annotated[int, Field(ge=0)]
    learning_rate: Positive
    latent_batch: Batch
    device: str
    directions: Size = 1
    critic_width: Size = 1
    critic_depth: Depth = 1
    critic_steps: Count = 1
    critic_learning_rate: Positive = 1.0
    batch_size: Batch = 1
    clip: Positive = 1.0
    block_places: Count = 1
    """What a network critic's median block is filled up to, whatever K the data lead to."""

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, stored: dict[str, Any]) -> dict[str, Any]:
        """The first saved models leave the latents' law to be known from the critic."""
        return {"latents": "gaussian" if stored.get("critic") == "clipped" else "uniform"} | stored

    def batch_block(self, n: int) -> int:
        """How many of n points a block of a network critic's batch holds."""
        return min(self.batch_size, n) // self.blocks

    def shared(self) -> Settings:
        """What the members of one stack have in common."""
        return self.model_copy(update={"blocks": 1, "batch_size": 1, "block_places": 1})
