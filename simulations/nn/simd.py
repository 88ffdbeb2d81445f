"""A run of single-precision numbers that numba keeps in vector registers.

Left to itself, numba vectorises one loop and keeps no sums in registers across it. These few
operations let a loop do that. Nothing here checks an index. numba's cache does not see an edit of
this file, so touch products.py after one.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils, config
from numba.extending import intrinsic, models, register_model

MOST_LANES = 16
"""Rows must be this long on any processor, as a shared cache may hold another one's code."""
IS_COMPILED = not vars(config)["DISABLE_JIT"]
LANES = MOST_LANES if binding.get_host_cpu_features().get("avx512f") else 8

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_ZEROS = ir.Constant(_VECTOR, None)


class _Lanes(types.Type):
    pass


_lanes = _Lanes(f"lanes{LANES}")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))

_operation: Callable[[Any], Any] = intrinsic


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    first = cgutils.get_item_pointer(context, builder, kind, array, values[1:4])
    return builder.bitcast(first, _VECTOR.as_pointer())


@_operation
def load(_: Any, array: Any, replica: Any, row: Any, column: Any) -> Any:
    """array[replica, row, column : column + LANES]."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _lanes(array, types.intp, types.intp, types.intp), emit


@_operation
def store(_: Any, array: Any, replica: Any, row: Any, column: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[4], _address(context, builder, signature, values), align=4)

    return types.none(array, types.intp, types.intp, types.intp, _lanes), emit


@_operation
def spread(_: Any, number: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        index = ir.IntType(32)
        first = builder.insert_element(_ZEROS, values[0], index(0))
        return builder.shuffle_vector(first, _ZEROS, ir.VectorType(index, LANES)(None))

    return _lanes(types.float32), emit


@_operation
def add_product(_: Any, total: Any, first: Any, second: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        fused = ["contract"]
        return builder.fadd(values[0], builder.fmul(*values[1:], flags=fused), flags=fused)

    return _lanes(_lanes, _lanes, _lanes), emit


@_operation
def where_positive(_: Any, gate: Any, lanes: Any) -> Any:
    """Zero where the gate is zero or less. NaN passes, as it does in torch."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<=", values[0], _ZEROS), _ZEROS, values[1])

    return _lanes(_lanes, _lanes), emit
