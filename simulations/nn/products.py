"""The three matrix products of a stacked network, on batches (replicas, features, points).

Small products on a CPU go to compiled loops, which add the bias and apply the ReLU on the way and
take under half of torch's time. Everything else is torch's.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from simulations.compiled import compiled, compiled_sum, inlined
from simulations.nn.simd import (
    IS_COMPILED,
    LANES,
    MOST_LANES,
    add_product,
    load,
    spread,
    store,
    where_positive,
)

# Beyond this a layer's weights leave the cache, which the loops do not allow for.
_MOST_WEIGHTS = 2**14
_TILE_ROWS = 4
_NO_GATES = np.empty((0, 0, 0), np.float32)


class Matrices:
    """A matrix (outputs, inputs) for each replica, and perhaps biases. Both may change in place."""

    def __init__(self, weights: Tensor, biases: Tensor | None = None) -> None:
        self._weights, self._biases = weights, biases
        self._replicas, self._outputs, inputs = weights.shape
        self._takes = self._replicas, inputs
        self._arrays: tuple[Any, Any] | None = None
        is_small = self._outputs * inputs <= _MOST_WEIGHTS
        if IS_COMPILED and is_small and weights.is_cpu and weights.element_size() == 4:
            added = (
                weights.new_zeros(self._replicas, self._outputs, 1) if biases is None else biases
            )
            self._arrays = weights.numpy(), added.numpy()

    def apply(self, points: Tensor, rectify: bool = False, gates: Tensor | None = None) -> Tensor:
        """weights @ points + biases, then a ReLU if `rectify`, and 0 wherever `gates` is ≤ 0."""
        if self._arrays and self._suits_loops(points):
            out = points.new_empty((self._replicas, self._outputs, points.shape[2]))
            given = _NO_GATES if gates is None else gates.contiguous().numpy()
            _product(*self._arrays, points.numpy(), given, rectify, out.numpy())
            return out
        if self._biases is None:
            out = torch.bmm(self._weights, points)
        else:
            out = torch.baddbmm(self._biases, self._weights, points)
        if gates is not None:
            # ReLU's own backward kernel: one pass, where a mask and a product take three.
            out = torch.ops.aten.threshold_backward.default(out, gates, 0)
        return out.relu_() if rectify else out

    def store_outer(self, first: Tensor, second: Tensor) -> None:
        """Set the weights to first @ second.mT, and the biases to the row sums of `first`."""
        if self._arrays and self._suits_loops(second):
            _outer(first.contiguous().numpy(), second.numpy(), *self._arrays)
        else:
            torch.bmm(first, second.mT, out=self._weights)
            torch.sum(first, dim=2, keepdim=True, out=self._biases)

    def _suits_loops(self, points: Tensor) -> bool:
        replicas, inputs, size = points.shape
        return size >= MOST_LANES and (replicas, inputs) == self._takes and points.is_contiguous()


@inlined
def _tile_rows(first: int, count: int) -> tuple[Any, Any, Any, Any]:
    """A last tile repeats its last row. Unsigned indices need no test for being negative."""
    last = count - 1
    return (
        np.uint64(first),
        np.uint64(min(first + 1, last)),
        np.uint64(min(first + 2, last)),
        np.uint64(min(first + 3, last)),
    )


@inlined
def _start(biases: Any, replica: int, row: Any) -> tuple[Any, Any]:
    lanes = spread(biases[replica, row, 0])
    return lanes, lanes


@inlined
def _add_lanes(sums: tuple[Any, Any], weight: Any, left: Any, right: Any) -> tuple[Any, Any]:
    lanes = spread(weight)
    return add_product(sums[0], lanes, left), add_product(sums[1], lanes, right)


@compiled
def _product(weights: Any, biases: Any, points: Any, gates: Any, rectify: bool, out: Any) -> None:
    """A tile of four rows by two runs of lanes stays in registers. The last runs overlap."""
    (replicas, outputs, inputs), size = weights.shape, points.shape[2]
    for r in range(replicas):
        for start in range(0, size, 2 * LANES):
            columns = min(start, size - LANES), min(start + LANES, size - LANES)
            for top in range(0, outputs, _TILE_ROWS):
                rows = _tile_rows(top, outputs)
                a, b = _start(biases, r, rows[0]), _start(biases, r, rows[1])
                c, d = _start(biases, r, rows[2]), _start(biases, r, rows[3])
                for k in range(inputs):
                    left, right = load(points, r, k, columns[0]), load(points, r, k, columns[1])
                    a = _add_lanes(a, weights[r, rows[0], k], left, right)
                    b = _add_lanes(b, weights[r, rows[1], k], left, right)
                    c = _add_lanes(c, weights[r, rows[2], k], left, right)
                    d = _add_lanes(d, weights[r, rows[3], k], left, right)
                for i, sums in enumerate((a, b, c, d)):
                    for j, lanes in enumerate(sums):
                        if gates.size:
                            lanes = where_positive(load(gates, r, rows[i], columns[j]), lanes)
                        lanes = where_positive(lanes, lanes) if rectify else lanes
                        store(out, r, rows[i], columns[j], lanes)


@inlined
def _add_four(sums: Any, factor: Any, values: Any) -> tuple[Any, Any, Any, Any]:
    return (
        sums[0] + factor * values[0],
        sums[1] + factor * values[1],
        sums[2] + factor * values[2],
        sums[3] + factor * values[3],
    )


@compiled_sum
def _outer(first: Any, second: Any, out: Any, totals: Any) -> None:
    """Sixteen sums at a time, so that each number that is read is used four times."""
    (replicas, outputs, inputs), zero = out.shape, np.float32(0)
    for r in range(replicas):
        x, y = first[r], second[r]
        for top in range(0, outputs, _TILE_ROWS):
            rows = _tile_rows(top, outputs)
            for left in range(0, inputs, _TILE_ROWS):
                columns = _tile_rows(left, inputs)
                a = b = c = d = zero, zero, zero, zero
                for k in range(x.shape[1]):
                    values = y[columns[0], k], y[columns[1], k], y[columns[2], k], y[columns[3], k]
                    a = _add_four(a, x[rows[0], k], values)
                    b = _add_four(b, x[rows[1], k], values)
                    c = _add_four(c, x[rows[2], k], values)
                    d = _add_four(d, x[rows[3], k], values)
                for i, sums in enumerate((a, b, c, d)):
                    for j, total in enumerate(sums):
                        out[r, rows[i], columns[j]] = total
            row_sums = zero, zero, zero, zero
            for k in range(x.shape[1]):
                values = x[rows[0], k], x[rows[1], k], x[rows[2], k], x[rows[3], k]
                row_sums = _add_four(row_sums, np.float32(1), values)
            for i, total in enumerate(row_sums):
                totals[r, rows[i], 0] = total
