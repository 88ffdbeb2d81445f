"""A stack of independent networks, with the backward pass written out.

Batches have shape (replicas, features, points). All parameters share one flat tensor, so that an
optimiser step is a handful of operations however many layers and replicas there are.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from simulations.nn.products import Matrices
from simulations.validation import Array

Layer = tuple[Array, Array]
"""Weights (outputs, inputs) and biases (outputs,)."""
Activation = Literal["relu", "sigmoid", "ramp"]
"""The ramp is min(max(x + 1/2, 0), 1)."""


def plain_layers(sizes: Sequence[int], rng: np.random.Generator) -> list[Layer]:
    """Layers drawn as `torch.nn.Linear` draws them."""
    return [
        (
            rng.uniform(-1, 1, (outputs, inputs)) / np.sqrt(inputs),
            rng.uniform(-1, 1, outputs) / np.sqrt(inputs),
        )
        for inputs, outputs in pairwise(sizes)
    ]


def spread_layers(
    sizes: Sequence[int], rng: np.random.Generator, hidden_gain: float, output_gain: float
) -> list[Layer]:
    """Layers whose first kinks all cross [-1, 1]^inputs, so that no unit starts dead or linear."""
    *hidden, (weights, biases) = plain_layers(sizes[1:], rng)
    normals = rng.standard_normal((sizes[1], sizes[0]))
    normals *= 2 / np.linalg.norm(normals, axis=1, keepdims=True)
    return [
        (normals, -(normals * rng.uniform(-1, 1, normals.shape)).sum(axis=1)),
        *((hidden_gain * weight, bias) for weight, bias in hidden),
        (output_gain * weights, output_gain * biases),
    ]


def network_bytes(ends: int, width: int, depth: int, batch: int) -> int:
    """Parameters with their optimiser's copies, and a batch's activations with their gradients."""
    return 56 * width * (ends + (depth - 1) * width) + 16 * batch * (ends + width * depth)


class StackedNetwork:
    """Hidden layers are ReLU unless `activations` names one for each."""

    def __init__(
        self,
        replicas: Sequence[Sequence[Layer]],
        device: torch.device,
        activations: Sequence[Activation] = (),
    ) -> None:
        kinds = activations or ["relu"] * (len(replicas[0]) - 1)
        self._hidden = [_HIDDEN_LAYERS[kind][0] for kind in kinds]
        self._pull_back = [_HIDDEN_LAYERS[kind][1] for kind in kinds]
        parts = []
        for layer in zip(*replicas, strict=True):
            parts.append(np.stack([weight for weight, _ in layer]))
            parts.append(np.stack([bias[:, None] for _, bias in layer]))
        flat = np.concatenate([part.ravel() for part in parts])
        self.parameters = torch.as_tensor(flat, dtype=torch.float32, device=device)
        self.gradient = torch.zeros_like(self.parameters)

        def views(tensor: Tensor) -> tuple[list[Tensor], list[Tensor]]:
            pieces = torch.split(tensor, [part.size for part in parts])
            shaped = [piece.view(part.shape) for piece, part in zip(pieces, parts, strict=True)]
            return shaped[0::2], shaped[1::2]

        self.weights, self.biases = views(self.parameters)
        self._weight_gradients, self._bias_gradients = views(self.gradient)
        self._affine = list(map(Matrices, self.weights, self.biases, strict=True))
        self._linear = list(map(Matrices, self.weights))
        self._transposed = [Matrices(weight.mT) for weight in self.weights]
        self._layer_gradients = list(
            map(Matrices, self._weight_gradients, self._bias_gradients, strict=True)
        )

    def snapshot(self, replica: int) -> list[Layer]:
        return [
            (weight[replica].cpu().double().numpy(), bias[replica, :, 0].cpu().double().numpy())
            for weight, bias in zip(self.weights, self.biases, strict=True)
        ]

    def forward(self, points: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The output, and the input of each layer."""
        inputs = [points]
        for hidden, affine in zip(self._hidden, self._affine, strict=False):
            inputs.append(hidden(affine, inputs[-1]))
        return self._affine[-1].apply(inputs[-1]), inputs

    def backward(self, inputs: list[Tensor], output_gradient: Tensor) -> list[Tensor]:
        """The gradient at each layer's output, before its activation."""
        deltas = [output_gradient]
        for layer in range(len(self._pull_back), 0, -1):
            pull_back = self._pull_back[layer - 1]
            deltas.append(pull_back(self._transposed[layer], deltas[-1], inputs[layer]))
        return deltas[::-1]

    def input_gradient(self, deltas: list[Tensor]) -> Tensor:
        return self._transposed[0].apply(deltas[0])

    def store_gradient(self, inputs: list[Tensor], deltas: list[Tensor]) -> None:
        """Fill `gradient` from a backward pass."""
        for gradient, hidden, delta in zip(self._layer_gradients, inputs, deltas, strict=True):
            gradient.store_outer(delta, hidden)

    def gradients(self) -> list[Tensor]:
        """Views of `gradient`, for the weights and then the biases."""
        return self._weight_gradients + self._bias_gradients

    def decay_weights(self, decay: float) -> None:
        """Add to `gradient` that of decay · ‖weights‖² / 2. Biases go free."""
        for weight, gradient in zip(self.weights, self._weight_gradients, strict=True):
            gradient.add_(weight, alpha=decay)

    def store_slope_gradient(
        self, inputs: list[Tensor], deltas: list[Tensor], values: Tensor, directions: Tensor
    ) -> None:
        """Fill `gradient` for Σ_i values_i f(x_i) + directions_i · ∇f(x_i), for a ReLU f.

        `deltas` is the backward pass of f itself. A slope is the same network without biases and
        with its ReLUs frozen, so both terms share that pass.
        """
        tangent = directions
        for layer, (hidden, delta) in enumerate(zip(inputs, deltas, strict=True)):
            if layer:
                tangent = self._linear[layer - 1].apply(tangent, gates=hidden)
            combined = torch.addcmul(tangent, hidden, values)
            self._layer_gradients[layer].store_outer(delta, combined)
            self._bias_gradients[layer].copy_(torch.bmm(values, delta.mT).mT)


_Forward = Callable[[Matrices, Tensor], Tensor]
_Backward = Callable[[Matrices, Tensor, Tensor], Tensor]
_aten = torch.ops.aten

# Each kind's output from its input; and the gradient before its activation, from the next layer's
# transposed weights and gradient, and from its own output.
_HIDDEN_LAYERS: dict[str, tuple[_Forward, _Backward]] = {
    "relu": (
        lambda layer, points: layer.apply(points, rectify=True),
        lambda back, above, output: back.apply(above, gates=output),
    ),
    "sigmoid": (
        lambda layer, points: layer.apply(points).sigmoid_(),
        lambda back, above, output: _aten.sigmoid_backward.default(back.apply(above), output),
    ),
    "ramp": (
        lambda layer, points: layer.apply(points).add_(0.5).clamp_(0, 1),
        lambda back, above, output: _aten.hardtanh_backward.default(
            back.apply(above), output, 0, 1
        ),
    ),
}
