"""What a parameter is, and the table of all that have been defined."""

import math
from dataclasses import dataclass

import sympy


@dataclass(frozen=True)
class Parameter:
    symbol: sympy.Symbol
    meaning: str
    tex: str
    low: float
    high: float
    brackets: str
    """Which ends of the range are allowed, as in [) for the lower only."""
    whole: bool


PARAMETERS: dict[str, Parameter] = {}
"""Every parameter that a `Setting` takes, by name, with its meaning and its range."""


def parameter(
    name: str,
    meaning: str,
    tex: str = "",
    low: float = 0,
    high: float = math.inf,
    brackets: str = "[)",
    whole: bool = False,
) -> sympy.Symbol:
    """A new symbol, which a `Setting` then accepts between `low` and `high`."""
    if low < 0:
        raise ValueError(f"the arithmetic needs parameters of at least 0, got {low=} for {name}")
    if name in PARAMETERS:
        raise ValueError(f"a parameter needs a new name, and {name} is {PARAMETERS[name].meaning}")
    positive = low > 0 or brackets[0] == "("
    symbol = sympy.Symbol(name, positive=True) if positive else sympy.Symbol(name, nonnegative=True)
    PARAMETERS[name] = Parameter(symbol, meaning, tex or name, low, high, brackets, whole)
    return symbol


def count_parameter(name: str, meaning: str, tex: str = "", high: float = math.inf) -> sympy.Symbol:
    return parameter(name, meaning, tex, 1, high, "[)" if high == math.inf else "[]", whole=True)


def positive_parameter(name: str, meaning: str, tex: str = "") -> sympy.Symbol:
    return parameter(name, meaning, tex, brackets="()")


def to_latex(expression: sympy.Basic) -> str:
    """With each parameter under its own sign."""
    signs = {own.symbol: own.tex for own in PARAMETERS.values()}
    return str(sympy.latex(expression, symbol_names=signs))
