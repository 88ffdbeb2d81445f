"""Turns an expression into numbers, without overflow and without rounding a floor wrongly.

Whatever depends on single numbers alone is computed by mpmath, at a precision that grows with
them. Arrays go through numpy in chunks that stay in the cache. A chunk that overflows or underflows
is done again in extended precision, and failing that by mpmath.
"""

import functools
import math
import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
import sympy
from numpy.typing import NDArray
from scipy import special

from bounds.functions import Computed
from bounds.symbols import m, n

Number = Fraction | NDArray[np.float64]

_CHUNK = 2**14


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
        self._exact = _Exact(self._scalars, self.rules)
        self.inputs = functools.cache(self._inputs)

    def _inputs(self, node: sympy.Basic) -> frozenset[sympy.Symbol]:
        """The symbols that `node` depends on, once the rules are applied."""
        if node in self.rules:
            return self.inputs(self.rules[node])
        return frozenset([node] if node.is_Symbol else ()).union(*map(self.inputs, node.args))

    def missing(self, node: sympy.Basic) -> list[str]:
        return sorted(str(symbol) for symbol in self.inputs(node) if symbol not in self.numbers)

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

        def constant(part: sympy.Basic) -> Any:
            return None if self.inputs(part) & arrays.keys() else self._exact.evaluate(part)

        for dtype in np.float64, np.longdouble:
            with (
                suppress(FloatingPointError),
                np.errstate(over="raise", under="raise", divide="ignore", invalid="ignore"),
            ):
                return _Vector(arrays, self.rules, constant, dtype).value(node)
        return [float(_Exact(row, self.rules).evaluate(node)) for row in self._rows(arrays)]

    def _rows(
        self, arrays: dict[sympy.Symbol, NDArray[np.float64]]
    ) -> Iterator[dict[sympy.Symbol, Fraction]]:
        for row in zip(*arrays.values(), strict=True):
            yield self._scalars | {k: Fraction(str(v)) for k, v in zip(arrays, row, strict=True)}


class _Walker:
    """What the two kinds of arithmetic share. Each node is computed once."""

    slack: Any
    """A few roundings. Numbers this close, relative to their size, count as equal."""
    operations: Mapping[type, Callable[..., Any]]

    def __init__(self, rules: Mapping[sympy.Symbol, sympy.Expr]) -> None:
        self._rules = rules
        self._known: dict[sympy.Basic, Any] = {}

    def value(self, node: sympy.Basic) -> Any:
        if node not in self._known:
            self._known[node] = self._compute(node)
        return self._known[node]

    def _compute(self, node: sympy.Basic) -> Any:
        if node in self._rules:
            return self.value(self._rules[node])
        if node.is_Piecewise:
            return self._piecewise(node)
        if node.is_Relational:
            return self._compare(node)
        if node.is_Mul:
            # Dividing, rather than multiplying by a reciprocal, keeps 49 / 49 at one.
            below = [x.base for x in node.args if x.is_Pow and x.exp == -1]
            above = [x for x in node.args if not (x.is_Pow and x.exp == -1)]
            product = functools.reduce(operator.mul, map(self.value, above or [sympy.S.One]))
            return functools.reduce(self._divide, map(self.value, below), product)
        arguments = [self.value(x) for x in node.args]
        if isinstance(node, Computed):
            return self._call(node, arguments)
        if node.func in (sympy.floor, sympy.ceiling):
            sign = 1 if node.func is sympy.floor else -1
            return sign * self._floor(sign * arguments[0])
        if node.func not in self.operations:
            raise ValueError(f"{node.func.__name__} cannot be evaluated, in {node}")
        operation = self.operations[node.func]
        return (
            operation(*arguments) if len(arguments) == 1 else functools.reduce(operation, arguments)
        )

    def _compare(self, relation: sympy.Basic) -> Any:
        if relation.func is sympy.Eq:
            return self.value(relation.lhs) == self.value(relation.rhs)
        small, large = self.value(relation.lts), self.value(relation.gts)
        margin = self.slack * abs(small)
        return small + margin < large if relation.rel_op in ("<", ">") else small - margin <= large

    def _piecewise(self, node: sympy.Piecewise) -> Any:
        raise NotImplementedError

    def _divide(self, above: Any, below: Any) -> Any:
        raise NotImplementedError

    def _floor(self, value: Any) -> Any:
        raise NotImplementedError

    def _call(self, node: Computed, arguments: list[Any]) -> Any:
        raise NotImplementedError


def _real_power(base: Any, exponent: Any) -> Any:
    if base == 0 and exponent < 0:
        return mpmath.inf
    power = base**exponent
    return power if isinstance(power, mpmath.mpf) else mpmath.nan


class _Exact(_Walker):
    operations: Mapping[type, Callable[..., Any]] = {
        sympy.Add: operator.add,
        sympy.Pow: _real_power,
        sympy.Max: max,
        sympy.Min: min,
        sympy.And: operator.and_,
        sympy.Or: operator.or_,
        sympy.exp: mpmath.exp,
        sympy.log: lambda x: mpmath.log(x) if x >= 0 else mpmath.nan,
        sympy.loggamma: mpmath.loggamma,
    }

    def __init__(
        self, numbers: Mapping[sympy.Symbol, Fraction], rules: Mapping[sympy.Symbol, sympy.Expr]
    ) -> None:
        super().__init__(rules)
        self._numbers = numbers
        # Sample sizes enter smoothly, so their hundredth digit is of no account.
        bits = [
            min(int(x).bit_length(), 400 if symbol in (n, m) else 2**20)
            for symbol, x in numbers.items()
        ]
        self._bits = 200 + 2 * max(bits, default=0)
        self.slack = mpmath.ldexp(1, 50 - self._bits)

    def evaluate(self, node: sympy.Basic) -> Any:
        if node in self._known:
            return self._known[node]
        with mpmath.workprec(self._bits):
            return self.value(node)

    def _compute(self, node: sympy.Basic) -> Any:
        if node in self._numbers or node.is_Rational:
            ratio = self._numbers.get(node, node)
            return mpmath.mpf(ratio.numerator) / ratio.denominator
        if node in (sympy.true, sympy.false):
            return bool(node)
        if node.is_Atom and node.is_number:
            return mpmath.mpf(node.evalf(mpmath.mp.dps) if node.is_finite else float(node))
        return super()._compute(node)

    def _piecewise(self, node: sympy.Piecewise) -> Any:
        return next(self.value(piece) for piece, where in node.args if self.value(where))

    def _divide(self, above: Any, below: Any) -> Any:
        return above / below if below else above * mpmath.inf

    def _floor(self, value: Any) -> Any:
        return mpmath.floor(value + self.slack * abs(value))

    def _call(self, node: Computed, arguments: list[Any]) -> Any:
        return node.exact(*arguments)


def _exp(values: Any) -> Any:
    # Exponentials are failure probabilities, which may as well be zero.
    with np.errstate(under="ignore"):
        return np.exp(values)


class _Vector(_Walker):
    slack = 2 * np.finfo(np.float64).eps
    operations: Mapping[type, Callable[..., Any]] = {
        sympy.Add: operator.add,
        sympy.Pow: operator.pow,
        sympy.Max: np.maximum,
        sympy.Min: np.minimum,
        sympy.And: np.logical_and,
        sympy.Or: np.logical_or,
        sympy.exp: _exp,
        sympy.log: np.log,
        sympy.loggamma: lambda x: special.gammaln(x.astype(np.float64)),
    }

    def __init__(
        self,
        arrays: Mapping[sympy.Symbol, NDArray[np.float64]],
        rules: Mapping[sympy.Symbol, sympy.Expr],
        constant: Callable[[sympy.Basic], Any],
        dtype: Any,
    ) -> None:
        super().__init__(rules)
        self._known = {symbol: array.astype(dtype, copy=False) for symbol, array in arrays.items()}
        self._constant, self._dtype = constant, dtype

    def _compute(self, node: sympy.Basic) -> Any:
        constant = self._constant(node)
        if constant is None:
            return super()._compute(node)
        if isinstance(constant, bool):
            return constant
        if not mpmath.isfinite(constant):
            return self._dtype(float(constant))
        mantissa, exponent = mpmath.frexp(constant)
        return np.ldexp(self._dtype(float(mantissa)), max(min(exponent, 2**20), -(2**20)))

    def _piecewise(self, node: sympy.Piecewise) -> Any:
        conditions, pieces = [], []
        for piece, where in node.args:
            holds = self.value(where)
            if np.any(holds):
                conditions.append(holds)
                pieces.append(self.value(piece))
            if np.all(holds):
                break
        result = pieces.pop()
        for holds, values in zip(conditions[-2::-1], pieces[::-1], strict=True):
            result = np.where(holds, values, result)
        return result

    def _divide(self, above: Any, below: Any) -> Any:
        return above / below

    def _floor(self, value: Any) -> Any:
        nearest = np.rint(value)
        return np.where(
            np.abs(value - nearest) <= self.slack * abs(value), nearest, np.floor(value)
        )

    def _call(self, node: Computed, arguments: list[Any]) -> Any:
        return node.vector(*arguments)
