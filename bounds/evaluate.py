"""Turns an expression into numbers, without overflow and without rounding a floor wrongly.

Whatever depends on single numbers alone is computed by mpmath, at a precision that grows with
them. Arrays go through numpy in chunks that stay in the cache. A chunk that overflows or underflows
is done again in extended precision, and failing that by mpmath.
"""

import functools
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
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

_CHUNK = 2**15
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
        self._exact = _Exact(self._scalars, self.rules)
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
                return _Vector(arrays, self.rules, self._constant, dtype).value(node)
        size = len(next(iter(arrays.values())))
        if size <= _EXACT_CHUNK:
            return [float(_Exact(row, self.rules).evaluate(node)) for row in self._rows(arrays)]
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
            above, below = _factors(node)
            product = self._combine(operator.mul, map(self.value, above))
            if not below:
                return product
            return self._divide(product, self._combine(operator.mul, map(self.value, below)))
        arguments = [self.value(x) for x in node.args]
        if isinstance(node, Computed):
            return self._call(node, arguments)
        if node.func in (sympy.floor, sympy.ceiling):
            sign = 1 if node.func is sympy.floor else -1
            return sign * self._floor(sign * arguments[0])
        if node.func not in self.operations:
            raise ValueError(f"{node.func.__name__} cannot be evaluated, in {node}")
        operation = self.operations[node.func]
        if node.is_Add:
            return self._combine(operation, arguments)
        if len(arguments) == 1:
            return operation(*arguments)
        return functools.reduce(operation, arguments)

    def _combine(self, operation: Callable[[Any, Any], Any], values: Iterable[Any]) -> Any:
        """Single numbers come first, so that they cost an array one pass between them."""
        return functools.reduce(operation, sorted(values, key=lambda x: isinstance(x, np.ndarray)))

    def _compare(self, relation: sympy.Basic) -> Any:
        if relation.func is sympy.Eq:
            return self.value(relation.lhs) == self.value(relation.rhs)
        small, large = self.value(relation.lts), self.value(relation.gts)
        # Both sides are at least zero in every relation here.
        if relation.rel_op in ("<", ">"):
            return small * (1 + self.slack) < large
        return small * (1 - self.slack) <= large

    def _piecewise(self, node: sympy.Piecewise) -> Any:
        raise NotImplementedError

    def _divide(self, above: Any, below: Any) -> Any:
        raise NotImplementedError

    def _floor(self, value: Any) -> Any:
        raise NotImplementedError

    def _call(self, node: Computed, arguments: list[Any]) -> Any:
        raise NotImplementedError


@functools.lru_cache(maxsize=4096)
def _factors(product: sympy.Mul) -> tuple[list[sympy.Expr], list[sympy.Expr]]:
    """Above and below the line. Dividing, unlike multiplying by 1/49, keeps 49/49 at one."""
    above, below = [], []
    for factor in product.args:
        if factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
            below.append(sympy.Pow(factor.base, -factor.exp, evaluate=factor.exp == -1))
        else:
            above.append(factor)
    return above or [sympy.S.One], below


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


def _power(base: Any, exponent: Any) -> Any:
    # numpy has quick routes for these, but takes them only for plain Python numbers.
    quick = {0.5: 0.5, -1: -1, 2: 2}
    return base ** (quick.get(exponent, exponent) if np.ndim(exponent) == 0 else exponent)


def _exp(values: Any) -> Any:
    # Exponentials are failure probabilities, which may as well be zero.
    with np.errstate(under="ignore"):
        return np.exp(values)


class _Vector(_Walker):
    slack = 2 * np.finfo(np.float64).eps
    operations: Mapping[type, Callable[..., Any]] = {
        sympy.Add: operator.add,
        sympy.Pow: _power,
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
        constant: Callable[[sympy.Basic, Any], Any],
        dtype: Any,
    ) -> None:
        super().__init__(rules)
        self._known = {symbol: array.astype(dtype, copy=False) for symbol, array in arrays.items()}
        self._constant, self._dtype = constant, dtype

    def _compute(self, node: sympy.Basic) -> Any:
        constant = self._constant(node, self._dtype)
        return super()._compute(node) if constant is None else constant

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
