"""Turns an expression into numbers, without overflow and without rounding a floor wrongly.

Whatever depends on single numbers alone is computed by mpmath, at a precision that grows with
them. Arrays go through numpy in chunks that stay in the cache. A chunk that overflows or underflows
is done again in extended precision, and failing that by mpmath.
"""

import functools
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
import sympy
from numpy.typing import NDArray

from bounds.engine.arithmetic import ArrayArithmetic, ExactArithmetic

Number = Fraction | NDArray[np.float64]

_CHUNK = 2**16
_EXACT_CHUNK = 32


class Evaluator:
    """Evaluates at `numbers`. A symbol without a number follows its rule, if it has one."""

    def __init__(
        self,
        numbers: Mapping[sympy.Symbol, Number],
        rules: Mapping[sympy.Symbol, sympy.Expr],
        shape: tuple[int, ...],
    ) -> None:
        self.numbers, self.shape = numbers, shape
        self.rules = {symbol: rule for symbol, rule in rules.items() if symbol not in numbers}
        self._scalars = {k: v for k, v in numbers.items() if isinstance(v, Fraction)}
        self._exact = ExactArithmetic(self._scalars, self.rules)
        self.inputs = functools.cache(self._inputs)
        self._constant = functools.cache(self._constant_in)

    def _inputs(self, node: sympy.Basic) -> frozenset[sympy.Symbol]:
        """The symbols that `node` depends on, once the rules are applied."""
        if node in self.rules:
            return self.inputs(self.rules[node])
        return frozenset([node] if node.is_Symbol else ()).union(*map(self.inputs, node.args))

    def missing(self, node: sympy.Basic) -> list[str]:
        return sorted(str(symbol) for symbol in self.inputs(node) if symbol not in self.numbers)

    def is_single(self, node: sympy.Basic) -> bool:
        """Whether single numbers alone decide it."""
        return self.inputs(node) <= self._scalars.keys()

    def as_sympy(self, node: sympy.Basic) -> sympy.Basic:
        """A single value, as an integer if it is a short one."""
        value = self._exact.evaluate(node)
        if isinstance(value, bool):
            return sympy.sympify(value)
        whole = mpmath.isint(value) and abs(value) < 10**9
        return sympy.Integer(int(value)) if whole else sympy.Float(value, 30)

    def number(self, node: sympy.Expr) -> Any:
        """An array; or a float; or an mpmath number, for a single value that no float can hold."""
        if self.shape:
            return self._over_arrays(node, np.float64)
        value = mpmath.mpf(self._exact.evaluate(node))
        fits = not mpmath.isfinite(value) or value == 0 or 1e-307 < abs(value) < 1e308
        return float(value) if fits else value

    def truth(self, relation: sympy.Basic) -> Any:
        if self.shape:
            return self._over_arrays(relation, np.bool_)
        return bool(self._exact.evaluate(relation))

    def _over_arrays(self, node: sympy.Basic, dtype: type) -> NDArray[Any]:
        arrays = {
            symbol: np.broadcast_to(np.asarray(self.numbers[symbol]), self.shape).reshape(-1)
            for symbol in self.inputs(node) - self._scalars.keys()
        }
        result: NDArray[Any] = np.empty(math.prod(self.shape), dtype)
        for start in range(0, len(result), _CHUNK):
            chunk = {symbol: array[start : start + _CHUNK] for symbol, array in arrays.items()}
            values = self._chunk(node, chunk)
            with np.errstate(over="ignore", under="ignore"):
                result[start : start + _CHUNK] = values
        return result.reshape(self.shape)

    def _chunk(self, node: sympy.Basic, arrays: dict[sympy.Symbol, NDArray[np.float64]]) -> Any:
        if not arrays:
            return float(self._exact.evaluate(node))

        for dtype in np.float64, np.longdouble:
            with (
                suppress(FloatingPointError),
                np.errstate(over="raise", under="raise", divide="ignore", invalid="ignore"),
            ):
                return ArrayArithmetic(arrays, self.rules, self._constant, dtype).value(node)
        size = len(next(iter(arrays.values())))
        if size <= _EXACT_CHUNK:
            return [
                float(ExactArithmetic(row, self.rules).evaluate(node)) for row in self._rows(arrays)
            ]
        # Halving leaves the slow arithmetic to the entries that need it.
        halves = slice(size // 2), slice(size // 2, None)
        parts = [{symbol: array[half] for symbol, array in arrays.items()} for half in halves]
        return np.concatenate([self._chunk(node, part) for part in parts])

    def _constant_in(self, node: sympy.Basic, dtype: Any) -> Any:
        """The value of a node that no array reaches, or else None."""
        if not self.is_single(node):
            return None
        value = self._exact.evaluate(node)
        if isinstance(value, bool):
            return value
        if not mpmath.isfinite(value):
            return dtype(float(value))
        mantissa, exponent = mpmath.frexp(value)
        return np.ldexp(dtype(float(mantissa)), max(min(exponent, 2**20), -(2**20)))

    def _rows(
        self, arrays: dict[sympy.Symbol, NDArray[np.float64]]
    ) -> Iterator[dict[sympy.Symbol, Fraction]]:
        for row in zip(*arrays.values(), strict=True):
            yield self._scalars | {k: Fraction(str(v)) for k, v in zip(arrays, row, strict=True)}
