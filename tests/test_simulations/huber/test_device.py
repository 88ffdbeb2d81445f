"""Apple's GPUs have no float64. A stand-in for one runs on the CPU, and refuses it as they do."""

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

import simulations as sim

MPS = torch.device("mps")


def is_mps(value):
    return isinstance(value, str | torch.device) and str(value) == "mps"


def is_there(value):
    return getattr(value, "on_stand_in", False)


class StandIn(TorchFunctionMode):
    tensors = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        given = tree_leaves((args, kwargs))
        if getattr(function, "__self__", None) is torch.Tensor.device and is_there(args[0]):
            return MPS
        if function is torch.Tensor.cpu:
            return args[0].clone()
        if function is torch.device:
            return function(*args)
        args, kwargs = tree_map(lambda x: "cpu" if is_mps(x) else x, (args, kwargs or {}))
        result = function(*args, **kwargs)
        if any(is_mps(x) or is_there(x) for x in given):
            for tensor in filter(torch.is_tensor, tree_leaves(result)):
                if tensor.dtype == torch.float64:
                    raise TypeError(f"{function.__name__} makes float64 on the device")
                tensor.on_stand_in = True
                self.tensors += 1
        return result


def test_the_stand_in_refuses_float64():
    with StandIn():
        assert torch.ones(2, device="mps").cpu().double().sum() == 2
        with pytest.raises(TypeError, match="float64"):
            (torch.ones(2, device="mps") + 1).double()


@pytest.mark.parametrize(
    "gan",
    [
        sim.JSGAN(),
        sim.TVGAN(scatter="identity", discriminator="linear"),
        sim.FGAN("kl", discriminator="relu-sigmoid", input_bound=2, hidden_bound=2, output_bound=5),
    ],
    ids=["default", "rivals", "bounded"],
)
def test_an_fgan_needs_no_float64_on_its_device(gan, short_games):
    X = sim.Gaussian(2).sample(600, 0)
    expected = gan.set_params(random_state=0, device="cpu").fit(X).location_
    with StandIn() as device:
        gan.set_params(device="mps").fit(X)
    assert device.tensors > 100
    assert np.allclose(gan.location_, expected, atol=1e-4)
