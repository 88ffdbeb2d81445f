"""The Rademacher complexity of ReLU networks under A.3, from below, by projected ascent."""

from dataclasses import dataclass

import numpy as np
import torch

from simulations.devices import one_torch_thread
from simulations.nn.networks import StackedNetwork, plain_layers
from simulations.nn.optimisers import project_weights
from simulations.validation import Array

_STEPS, _RESTARTS = 100, 3


@dataclass(frozen=True)
class NetworkClass:
    depth: int
    width: int
    radius: float
    spectral_bound: float = 1.0
    has_biases: bool = False


def ascended_complexity(
    networks: NetworkClass, points: Array, draws: int, rng: np.random.Generator
) -> tuple[float, float]:
    """The mean, over draws of the signs, of the best correlation found; and its standard error."""
    n, p = points.shape
    sizes, count = [p, *[networks.width] * networks.depth, 1], draws * _RESTARTS
    signs = np.repeat(rng.choice([-1.0, 1.0], (draws, 1, n)), _RESTARTS, axis=0)
    with one_torch_thread(), torch.inference_mode():
        network = StackedNetwork(
            [plain_layers(sizes, rng) for _ in range(count)], torch.device("cpu")
        )
        best = torch.zeros(count)
        inputs = torch.tensor(points.T, dtype=torch.float32).expand(count, p, n)
        weights = torch.tensor(signs / n, dtype=torch.float32)
        for step in range(_STEPS):
            for bias in () if networks.has_biases else network.biases:
                bias.zero_()
            project_weights(network, networks)
            values, hidden = network.forward(inputs)
            best = torch.maximum(best, (values * weights).sum((1, 2)).abs())
            network.store_gradient(hidden, network.backward(hidden, -weights))
            _descend_along_the_gradient(network, networks.radius * (1 - step / _STEPS))
    suprema = best.view(draws, _RESTARTS).amax(1).double().numpy()
    return float(suprema.mean()), float(suprema.std(ddof=1) / np.sqrt(draws))


def _descend_along_the_gradient(network: StackedNetwork, length: float) -> None:
    """Steps scaled coordinate by coordinate would stop short on the boundary of A.3."""
    parts = list(zip(network.weights + network.biases, network.gradients(), strict=True))
    norms = torch.stack([gradient.square().sum((1, 2)) for _, gradient in parts]).sum(0).sqrt()
    for parameter, gradient in parts:
        parameter.sub_(gradient * (length / norms.clamp_min(1e-30))[:, None, None])
