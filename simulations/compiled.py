"""Compiles inner loops with numba, once per installation."""

from collections.abc import Callable
from typing import Any, cast

import numba

from simulations.sources import source_digest


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    return _cached(function, error_model="numpy")


def compiled_sum[Function: Callable[..., Any]](function: Function) -> Function:
    """For a sum that may be taken in any order, and so several terms at a time."""
    return _cached(function, fastmath={"reassoc", "contract"})


def _cached[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    try:
        kernel = numba.njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # A read-only installation with no home folder compiles at each start.
        return cast(Function, numba.njit(nogil=True, **options)(function))
    if kernel is not function:  # With NUMBA_DISABLE_JIT, it is.
        # numba's stamp covers the function's own file, and not its callees or constants elsewhere.
        index = kernel._cache._cache_file
        index._source_stamp = index._source_stamp, source_digest(function.__module__)
    return cast(Function, kernel)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """For a step of a compiled loop, which becomes part of its caller."""
    return cast(Function, numba.njit(inline="always")(function))
