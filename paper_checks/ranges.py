"""The range of a variable in an inequality."""

import math
from typing import Any

import numpy as np
import sympy

from simulations.validation import Array

_DECADES = 12


class Axis:
    """A variable's closed range, which may be endless, and a map onto it from [0, 1]."""

    def __init__(self, symbol: sympy.Symbol, span: Any) -> None:
        self.symbol, self.is_whole = symbol, isinstance(span, range) or bool(symbol.is_integer)
        try:
            if isinstance(span, range) and span.step != 1:
                raise ValueError
            ends = (span.start, span.stop - 1) if isinstance(span, range) else span
            self.ends = [exact_expression(end) for end in ends]
            if self.is_whole:
                self.ends = [sympy.ceiling(self.ends[0]), sympy.floor(self.ends[1])]
            self.low, self.high = map(float, self.ends)
            if not self.low <= self.high or self.low == math.inf or self.high == -math.inf:
                raise ValueError
        except TypeError, ValueError, IndexError:
            raise ValueError(
                f"the range of {symbol} must be (low, high), or a range of step 1, got {span!r}"
            ) from None
        if (symbol.is_nonnegative and self.low < 0) or (symbol.is_nonpositive and self.high > 0):
            raise ValueError(f"the range {span!r} contradicts the sign that {symbol} was given")

    def at(self, shares: Array) -> Array:
        """Near each end the scale is logarithmic, since inequalities tend to fail there."""
        odds = np.sinh((2 * shares - 1) * np.arcsinh(_DECADES * np.log(10)))
        if math.isfinite(self.high - self.low):
            values = self.low + (self.high - self.low) / (1 + np.exp(-odds))
        elif math.isfinite(self.low):
            values = self.low + np.exp(odds)
        else:
            values = self.high - np.exp(-odds) if math.isfinite(self.high) else np.sinh(odds)
        for share, end in (0, self.low), (1, self.high):
            if math.isfinite(end) and (end or not self.symbol.is_nonzero):
                values = np.where(shares == share, end, values)
        return np.asarray(values.round() if self.is_whole else values).clip(self.low, self.high)

    def exactly(self, value: float) -> sympy.Expr:
        on_end = (end for end in self.ends if float(end) == value)
        return next(on_end, sympy.Rational(value))

    def images(self) -> list[sympy.Expr]:
        """Expressions in a positive variable that cover the range between them."""
        (low, high), u = self.ends, sympy.Dummy(positive=True)
        closed = [
            end for end in (low, high) if end.is_finite and (end or not self.symbol.is_nonzero)
        ]
        if low == high:
            return closed
        if low.is_finite and high.is_finite:
            return [(low + high * u) / (1 + u), *closed]
        if low.is_finite or high.is_finite:
            return [low + u if low.is_finite else high - u, *closed]
        return [u, -u, sympy.Integer(0)]


def exact_expression(value: Any) -> sympy.Expr:
    """Decimals mean what they say, so 0.1 is a tenth."""
    try:
        expression = sympy.sympify(value, strict=True)
    except sympy.SympifyError:
        expression = None
    if not isinstance(expression, sympy.Expr):
        raise ValueError(f"each side must be a sympy expression or a number, got {value!r}")
    return expression.xreplace(
        {x: sympy.Rational(repr(float(x))) for x in expression.atoms(sympy.Float)}
    )
