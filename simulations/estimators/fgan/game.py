"""The options of an f-GAN, checked and resolved."""

import math
from dataclasses import dataclass
from typing import Any, cast, get_args

from torch import Tensor

from bounds.choices import check_choice
from simulations.estimators.fgan.divergences import DIVERGENCES, Divergence
from simulations.estimators.huber.settling import FEWEST_ROUNDS
from simulations.nn.networks import Activation
from simulations.validation import check_flag, positive_number, whole_number

ROUND_STEPS = 500
_USUAL_RATES = {"generator": 0.01, "default": 0.005, "talk": 0.02}
_BOUNDS = ("input_bound", "hidden_bound", "output_bound")


@dataclass(frozen=True)
class Game:
    n: int
    p: int
    divergence: Divergence
    fits_location: bool
    fits_scatter: bool
    is_default: bool
    """Whether the discriminator is ours, rather than a plain network of the talk."""
    activations: tuple[Activation, ...]
    width: int
    intercepts: bool
    one_sided: bool
    rivals: int
    input_bound: float | None
    hidden_bound: float | None
    output_bound: float | None
    max_steps: int
    learning_rate: float
    discriminator_learning_rate: float
    batch_size: int
    device: str

    @property
    def real_batch(self) -> int:
        return min(self.batch_size, self.n)

    @property
    def pace(self) -> float:
        """Below 1 for slow players, who move little however far they are from settling."""
        usual = _USUAL_RATES["default" if self.is_default else "talk"]
        return min(self.learning_rate / _USUAL_RATES["generator"], 1) * min(
            self.discriminator_learning_rate / usual, 1
        )

    def objective(self, logits: Tensor) -> Tensor:
        real, fake = logits.tensor_split([self.real_batch], dim=2)
        return self.divergence.real(real).mean((1, 2)) - self.divergence.fake(fake).mean((1, 2))

    def bytes_needed(self) -> int:
        units = (self.p + self.width * len(self.activations)) * self.rivals
        rounds = self.max_steps // ROUND_STEPS + 16
        return (
            40 * self.n * self.p
            + 64 * (self.batch_size + self.width) * units
            + 8 * rounds * self.p**2
        )


def plan_game(options: dict[str, Any], n: int, p: int) -> Game:
    check_choice("divergence", options["divergence"], *DIVERGENCES)
    check_choice("scatter", options["scatter"], "full", "identity")
    fits_scatter = options["scatter"] == "full"
    fits_location = not check_flag("assume_centered", options["assume_centered"])
    if not (fits_scatter or fits_location):
        raise ValueError("scatter='identity' with assume_centered=True leaves nothing to fit")
    activations = _activations(options["discriminator"])
    is_default = options["discriminator"] == "default"
    bounds = {k: None if options[k] is None else positive_number(k, options[k]) for k in _BOUNDS}
    intercepts = check_flag("intercepts", options["intercepts"])
    if is_default and (
        any(bounds.values()) or not intercepts or options["rivals"] not in (None, 1)
    ):
        raise ValueError(
            "norm bounds, rivals and intercepts=False apply to the talk's discriminators; choose "
            "one, as with discriminator='sigmoid'"
        )

    def given(name: str, default: object) -> Any:
        return default if options[name] is None else options[name]

    is_rugged = options["divergence"] == "tv" and not is_default
    # The noise of the averaged steps must stay below the sample's own.
    batch = whole_number("batch_size", given("batch_size", min(max(n // 100, 512), 8192)), 2)
    return Game(
        n=n,
        p=p,
        divergence=DIVERGENCES[options["divergence"]],
        fits_location=fits_location,
        fits_scatter=fits_scatter,
        is_default=is_default,
        activations=activations,
        width=whole_number(
            "width", given("width", 16 if is_default else max(20, 2 * p * fits_scatter))
        ),
        intercepts=intercepts,
        one_sided=check_flag("one_sided", given("one_sided", is_default)),
        rivals=whole_number("rivals", given("rivals", 8 if is_rugged else 1)),
        max_steps=whole_number("max_steps", options["max_steps"], FEWEST_ROUNDS * ROUND_STEPS),
        learning_rate=positive_number(
            "learning_rate", given("learning_rate", _USUAL_RATES["generator"])
        ),
        discriminator_learning_rate=positive_number(
            "discriminator_learning_rate",
            given("discriminator_learning_rate", _USUAL_RATES["default" if is_default else "talk"]),
        ),
        batch_size=2 * math.ceil(batch / 2),
        device=str(options["device"]),
        **bounds,
    )


def _activations(name: object) -> tuple[Activation, ...]:
    layers = {"default": ["relu"], "linear": []}.get(str(name), str(name).split("-"))
    if not set(layers) <= set(get_args(Activation)):
        raise ValueError(
            "discriminator must be 'default', 'linear', or its hidden layers from 'sigmoid', "
            f"'ramp' and 'relu', as in 'sigmoid' or 'relu-sigmoid', got {name!r}"
        )
    return cast(tuple[Activation, ...], tuple(layers))
