"""The compiled products against numpy in double precision, on sizes that leave ragged tiles."""

import itertools

import numpy as np
import pytest
import torch

from simulations.nn import products
from simulations.nn.simd import LANES

SIZES = [1, LANES - 1, LANES, LANES + 1, 2 * LANES, 3 * LANES + 5]
SHAPES = [(1, 1, 1), (3, 32, 2), (2, 1, 32), (2, 7, 5), (1, 130, 130)]


def draw(*shape):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(sum(shape)))


def assert_close(tensor, expected):
    np.testing.assert_allclose(tensor.numpy(), expected, atol=1e-4)


@pytest.mark.parametrize(("shape", "size"), list(itertools.product(SHAPES, SIZES)))
def test_each_product_is_numpy_s(shape, size):
    replicas, outputs, inputs = shape
    weights, biases = draw(*shape), draw(replicas, outputs, 1)
    points, above = draw(replicas, inputs, size), draw(replicas, outputs, size).flip(2)
    w, b, x, d = (tensor.double().numpy() for tensor in (weights, biases, points, above))
    layer = products.Matrices(weights, biases)
    assert_close(layer.apply(points), w @ x + b)
    assert_close(layer.apply(points, rectify=True), np.maximum(w @ x + b, 0))
    assert_close(layer.apply(points.mT.contiguous().mT), w @ x + b)
    back = products.Matrices(weights.mT).apply(above, gates=points.relu())
    assert_close(back, (w.mT @ d) * (x > 0))
    layer.store_outer(above, points)
    assert_close(weights, d @ x.mT)
    assert_close(biases, d.sum(axis=2, keepdims=True))


def test_small_products_go_to_the_loops_and_see_changed_weights(monkeypatch):
    monkeypatch.delattr(torch, "bmm")
    weights = torch.zeros(1, 2, 2)
    layer = products.Matrices(weights)
    weights += 1
    assert layer.apply(torch.ones(1, 2, 64)).unique().tolist() == [2]


def test_nan_passes_the_relu_and_stays_in_its_replica():
    weights = torch.ones(2, 4, 4)
    weights[0] = torch.nan
    values = products.Matrices(weights).apply(torch.ones(2, 4, 64), rectify=True)
    assert values[0].isnan().all()
    assert values[1].unique().tolist() == [4]


@pytest.mark.parametrize("shape", [(2, 5, 64), (3, 4, 64)])
def test_points_of_another_shape_are_refused(shape):
    with pytest.raises(RuntimeError, match="size"):
        products.Matrices(torch.ones(2, 4, 4)).apply(torch.ones(shape))


def test_the_default_device_has_no_say():
    layer, points = products.Matrices(torch.ones(1, 2, 2)), torch.ones(1, 2, 64)
    with torch.device("meta"):
        assert layer.apply(points).is_cpu
