"""Compiles inner loops with numba, once per installation."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def compiled_sum(function: Function) -> Function:
    """For a sum that may be taken in any order, and so several terms at a time."""
    loose = {"reassoc", "contract"}
    return cast(Function, numba.njit(cache=True, nogil=True, fastmath=loose)(function))


def inlined(function: Function) -> Function:
    """For a step of a compiled loop, which becomes part of its caller."""
    return cast(Function, numba.njit(inline="always")(function))
