"""Two ways to walk an expression: in mpmath numbers, and in numpy arrays."""

import functools
import operator
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
import sympy
from numpy.typing import NDArray
from scipy import special

from bounds.engine.special_functions import Computed
from bounds.symbols import m, n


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


def _exact_exp(value: Any) -> Any:
    """A failure probability this small is zero. Its digits would take minutes to find."""
    return mpmath.exp(value) if value > -1e100 else mpmath.mpf(0)


def _exact_loggamma(value: Any) -> Any:
    """No floor is taken of it, and at thousands of digits it takes minutes."""
    with mpmath.workprec(400):
        return mpmath.loggamma(value)


class ExactArithmetic(_Walker):
    operations: Mapping[type, Callable[..., Any]] = {
        sympy.Add: operator.add,
        sympy.Pow: _real_power,
        sympy.Max: max,
        sympy.Min: min,
        sympy.And: operator.and_,
        sympy.Or: operator.or_,
        sympy.exp: _exact_exp,
        sympy.log: lambda x: mpmath.log(x) if x >= 0 else mpmath.nan,
        sympy.loggamma: _exact_loggamma,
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


class ArrayArithmetic(_Walker):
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
