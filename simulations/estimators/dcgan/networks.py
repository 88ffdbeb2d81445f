"""DCGAN networks for 28 × 28 images, through sides of 4, 7 and 14."""

import math
from typing import cast

import torch
from torch import nn

LATENT_DIM = 100
_INITIAL_SPREAD = 0.02


def make_generator(width: int, source: torch.Generator, brightness: float = 0.0) -> nn.Sequential:
    """It starts at `brightness`. From grey, a narrow one spends every channel on the background."""

    def grown(inputs: int, outputs: int, kernel: int) -> list[nn.Module]:
        layer = nn.ConvTranspose2d(inputs, outputs, kernel, stride=2, padding=1, bias=outputs == 1)
        return [nn.BatchNorm2d(inputs), nn.ReLU(inplace=True), layer]

    layers = [
        nn.Linear(LATENT_DIM, 64 * width, bias=False),
        nn.Unflatten(1, (4 * width, 4, 4)),
        *grown(4 * width, 2 * width, 3),
        *grown(2 * width, width, 4),
        *grown(width, 1, 4),
        nn.Tanh(),
    ]
    network = _initialised(nn.Sequential(*layers), source)
    nn.init.constant_(
        cast(torch.Tensor, network[-2].bias), math.atanh(min(max(brightness, -0.9), 0.9))
    )
    return network


def make_critic(width: int, source: torch.Generator) -> nn.Sequential:
    """It has no batch normalisation, which would let an outlier change the clean blocks' scores."""

    def shrunk(inputs: int, outputs: int, kernel: int) -> list[nn.Module]:
        return [
            nn.Conv2d(inputs, outputs, kernel, stride=2, padding=1),
            nn.LeakyReLU(0.2, inplace=True),
        ]

    layers = [
        *shrunk(1, width, 4),
        *shrunk(width, 2 * width, 4),
        *shrunk(2 * width, 4 * width, 3),
        nn.Flatten(),
        nn.Linear(64 * width, 1, bias=False),
        nn.Flatten(0),
    ]
    return _initialised(nn.Sequential(*layers), source)


def _initialised(network: nn.Sequential, source: torch.Generator) -> nn.Sequential:
    network.float()
    for name, parameter in network.named_parameters():
        if name.endswith("bias"):
            nn.init.zeros_(parameter)
        elif parameter.ndim > 1:
            nn.init.normal_(parameter, std=_INITIAL_SPREAD, generator=source)
    return network
