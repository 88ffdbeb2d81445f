"""A user's `torch.nn.Module`, trained through autograd by the optimisers of a stacked network."""

import copy
from typing import Any

import torch
from torch import Tensor, nn

from simulations.validation import signature_of, takes_arguments

_PROBE_ROWS = 8


def built_module(role: str, given: Any, p: int) -> nn.Module:
    """A copy of a module, or what a class or function makes from p or from nothing."""
    if isinstance(given, nn.Module):
        module = given
    elif takes_arguments(given, 0):
        module = given(p=p) if "p" in signature_of(given).parameters else given()
    elif takes_arguments(given, 1):
        module = given(p)
    else:
        module = None
    if not isinstance(module, nn.Module):
        raise ValueError(
            f"{role} must be a torch.nn.Module, or a class or function that makes one from the "
            f"number of columns p, got {given!r}"
        )
    # A function may hand out one module again and again.
    return copy_of_module(module).to("cpu", torch.float32)


def copy_of_module(module: nn.Module) -> nn.Module:
    """Weight and spectral norms keep a computed weight, which `deepcopy` by itself refuses."""
    computed = {
        id(value): value.detach().clone()
        for layer in module.modules()
        for value in vars(layer).values()
        if isinstance(value, Tensor) and not value.is_leaf
    }
    return copy.deepcopy(module, computed)


def output_width(role: str, module: nn.Module, inputs: int, advice: str = "") -> int:
    """Try the module on a few rows. A flat output is one column."""
    was_training = module.training
    try:
        with torch.no_grad():
            output = module.eval()(torch.zeros(_PROBE_ROWS, inputs, dtype=torch.float32))
    except (RuntimeError, IndexError) as error:
        raise ValueError(
            f"the {role} must take a tensor of shape (rows, {inputs}), but raised: {error}{advice}"
        ) from error
    finally:
        module.train(was_training)
    if not (isinstance(output, Tensor) and output.ndim in (1, 2) and len(output) == _PROBE_ROWS):
        got = tuple(output.shape) if isinstance(output, Tensor) else type(output).__name__
        raise ValueError(f"the {role} must give a tensor with a row for each input, got {got}")
    if not any(parameter.requires_grad for parameter in module.parameters()):
        raise ValueError(f"the {role} must have parameters to train, got none")
    return output.numel() // _PROBE_ROWS


class ModuleNetwork:
    """One replica, with batches (1, features, points) and flat parameters, as in a stack."""

    def __init__(self, module: nn.Module, device: torch.device) -> None:
        self.module = module.to(device)
        self._trained = [own for own in module.parameters() if own.requires_grad]
        self.parameters = torch.cat([own.detach().flatten() for own in self._trained])
        self.gradient = torch.zeros_like(self.parameters)
        parts = torch.split(self.parameters, [own.numel() for own in self._trained])
        for own, part in zip(self._trained, parts, strict=True):
            own.data = part.view(own.shape)

    def apply(self, points: Tensor) -> Tensor:
        """The output, within whatever graph is being recorded."""
        output: Tensor = self.module(points[0].mT)
        return output.reshape(points.shape[2], -1).mT[None]

    def descend_on(self, loss: Tensor) -> None:
        """Fill `gradient`."""
        found = torch.autograd.grad(loss, self._trained, materialize_grads=True)
        torch.cat([part.flatten() for part in found], out=self.gradient)

    def forward(self, points: Tensor) -> tuple[Tensor, list[Tensor]]:
        with torch.enable_grad():
            output = self.apply(points.clone())
        return output.detach().clone(memory_format=torch.contiguous_format), [points, output]

    def backward(self, inputs: list[Tensor], output_gradient: Tensor) -> list[Tensor]:
        return [output_gradient]

    def store_gradient(self, inputs: list[Tensor], deltas: list[Tensor]) -> None:
        with torch.enable_grad():
            loss = (inputs[-1] * deltas[-1]).sum()
        self.descend_on(loss)

    def snapshot(self, replica: int) -> nn.Module:
        """A copy on the CPU, ready to be evaluated."""
        kept = copy_of_module(self.module).cpu().eval()
        for own in kept.parameters():
            own.data = own.data.clone()
        return kept
