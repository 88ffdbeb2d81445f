"""Descent steps on a stacked network's flat parameters, and the projection onto A.3."""

from typing import Protocol

import torch

from simulations.nn.networks import StackedNetwork

_SQUARE_DECAY = 0.99
_EPSILON = 1e-8
_NO_LIMIT = 1e15


class Trainable(Protocol):
    parameters: torch.Tensor
    gradient: torch.Tensor


class RMSProp:
    """`torch.optim.RMSprop` at its defaults."""

    def __init__(self, network: Trainable) -> None:
        self._parameters, self._gradient = network.parameters, network.gradient
        self._square = torch.zeros_like(network.parameters)

    def step(self, rate: float) -> None:
        self._parameters.addcdiv_(self._gradient, self._root_mean_square(), value=-rate)

    def _root_mean_square(self) -> torch.Tensor:
        gradient = self._gradient
        self._square.mul_(_SQUARE_DECAY).addcmul_(gradient, gradient, value=1 - _SQUARE_DECAY)
        # On a CPU these two are faster than `sqrt`, which is slow on zeros.
        return self._square.rsqrt().reciprocal_().add_(_EPSILON)


class Adam(RMSProp):
    """Adam with decays (momentum, 0.99).

    The optimistic form takes twice each step and takes back the one before, which damps the
    circling of two players round an equilibrium.
    """

    def __init__(self, network: Trainable, momentum: float, optimistic: bool = False) -> None:
        super().__init__(network)
        self._momentum, self._optimistic = momentum, optimistic
        self._mean = torch.zeros_like(network.parameters)
        self._previous = torch.zeros_like(network.parameters)
        self._steps = 0

    def step(self, rate: float) -> None:
        self._steps += 1
        unbias = (1 - _SQUARE_DECAY**self._steps) ** 0.5 / (1 - self._momentum**self._steps)
        self._mean.lerp_(self._gradient, 1 - self._momentum)
        scale = self._root_mean_square()
        if self._optimistic:
            move = torch.div(self._mean, scale, out=scale).mul_(rate * unbias)
            self._parameters.sub_(move, alpha=2).add_(self._previous)
            self._previous = move
        else:
            self._parameters.addcdiv_(self._mean, scale, value=-rate * unbias)


class NormBounds(Protocol):
    @property
    def radius(self) -> float | None: ...

    @property
    def spectral_bound(self) -> float | None: ...


def project_weights(network: StackedNetwork, settings: NormBounds) -> None:
    """Move each replica to the nearest parameters that satisfy A.3.

    These have a Frobenius norm of at most `radius`, biases included, and no singular value above
    `spectral_bound`. The nearest point shrinks everything by one factor and then caps the
    singular values; the factor is the largest that meets the radius.
    """
    if settings.radius is None and settings.spectral_bound is None:
        return
    radius = min(settings.radius or _NO_LIMIT, _NO_LIMIT)
    spectral_bound = min(settings.spectral_bound or radius, radius)
    squares = torch.stack([part.square().sum((1, 2)) for part in network.weights + network.biases])
    layers = len(network.weights)
    outside = squares.sum(0) > radius**2
    for weight, square in zip(network.weights, squares[:layers], strict=True):
        if (square > spectral_bound**2).any():
            # M²I - WᵀW has a Cholesky factor exactly when M is met, at a fraction of an SVD's cost.
            margin = -torch.bmm(weight.mT, weight)
            margin.diagonal(dim1=1, dim2=2).add_(spectral_bound**2)
            outside |= torch.linalg.cholesky_ex(margin).info > 0
    rows = (outside & squares.sum(0).isfinite()).nonzero()[:, 0]
    if not len(rows):
        return
    factors = [torch.linalg.svd(weight[rows], full_matrices=False) for weight in network.weights]
    singular = torch.cat([factor.S for factor in factors], dim=1)
    bias_square = squares[layers:, rows].sum(0)[:, None]
    # With the k largest values capped, the norm is a quadratic in the factor. The true norm is the
    # least of these, so the true factor is the greatest of their roots.
    ascending = singular.sort(dim=1).values.square()
    uncapped = torch.cat([bias_square, ascending], dim=1).cumsum(1).flip(1)
    capped = torch.arange(uncapped.shape[1], device=uncapped.device)
    room = radius**2 - capped * spectral_bound**2
    shrink = (room / uncapped.clamp_min(1e-30)).amax(1, keepdim=True).sqrt().clamp_max(1)
    for weight, bias, (left, values, right) in zip(
        network.weights, network.biases, factors, strict=True
    ):
        weight[rows] = left * (values * shrink).clamp_max(spectral_bound)[:, None] @ right
        bias[rows] *= shrink[:, None]
