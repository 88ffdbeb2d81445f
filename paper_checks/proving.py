"""Proves simple inequalities. It is sound and incomplete, and gives up on what would take long.

Each variable is written through a positive one, and the sign is then read off a factorisation.
"""

import itertools
import math
from collections.abc import Mapping, Sequence

import sympy
from sympy import Expr

Images = Mapping[sympy.Symbol, Sequence[Expr]]
"""For each variable, expressions in positive symbols that cover its range between them."""
_MOST_OPERATIONS, _HIGHEST_POWER, _MOST_TERMS, _MOST_CASES = 120, 12, 2000, 81


def is_proved(left: Expr, right: Expr, images: Images) -> bool:
    """Whether `left` ≤ `right` was shown."""
    if isinstance(left, sympy.Max):
        return all(is_proved(part, right, images) for part in left.args)
    if isinstance(right, sympy.Min):
        return all(is_proved(left, part, images) for part in right.args)
    if isinstance(left, sympy.Min):
        return any(is_proved(part, right, images) for part in left.args)
    if isinstance(right, sympy.Max):
        return any(is_proved(left, part, images) for part in right.args)
    if left.func == right.func == sympy.exp:
        return is_proved(left.args[0], right.args[0], images)
    difference = right - left
    if sympy.count_ops(difference) > _MOST_OPERATIONS:
        return False
    if _factored(difference).is_nonnegative:
        return True
    used = [symbol for symbol in images if difference.has(symbol)]
    if math.prod(len(images[symbol]) for symbol in used) > _MOST_CASES:
        return False
    cases = itertools.product(*(images[symbol] for symbol in used))
    places = (dict(zip(used, case, strict=True)) for case in cases)
    return all(_has_order(left.xreplace(place), right.xreplace(place)) for place in places)


def _has_order(left: Expr, right: Expr) -> bool:
    if (right - left).is_nonnegative or _factored(right - left).is_nonnegative:
        return True
    return bool(_factored(right).is_nonnegative and _factored(right**2 - left**2).is_nonnegative)


def _factored(expression: Expr) -> Expr:
    """Functions become symbols of their sign, or sympy would take exp(1e6 x) for a polynomial."""
    unknowns: dict[Expr, Expr] = {}

    def unknown(node: Expr) -> Expr:
        signs = {
            sign: True
            for sign in ("positive", "nonnegative", "negative", "real")
            if getattr(node, f"is_{sign}")
        }
        return unknowns.setdefault(node, sympy.Dummy(**signs))

    def hidden(node: Expr) -> Expr:
        if node.is_Add or node.is_Mul:
            return node.func(*map(hidden, node.args))
        if (
            node.is_Pow
            and node.exp.is_Rational
            and max(abs(node.exp.p), node.exp.q) <= _HIGHEST_POWER
        ):
            base = hidden(node.base)
            return (base if node.exp.is_Integer else _factor(base)) ** node.exp
        if node.func == sympy.exp and node.args[0].could_extract_minus_sign():
            return 1 / unknown(sympy.exp(-node.args[0]))
        return node if node.is_Atom else unknown(node)

    def split(argument: Expr) -> Expr:
        is_rational = argument.is_rational_function()
        return sympy.expand_log(sympy.log(_factor(argument) if is_rational else argument))

    return _factor(hidden(expression.replace(sympy.log, split)))


def _factor(expression: Expr) -> Expr:
    return sympy.factor(expression) if _terms(expression) <= _MOST_TERMS else expression


def _terms(node: Expr) -> float:
    """About how many terms there would be once multiplied out."""
    if node.is_Pow and node.exp.is_Rational:
        power = math.ceil(abs(node.exp))
        return math.inf if power > 2 * _HIGHEST_POWER else min(_terms(node.base), 1e6) ** power
    parts = [_terms(part) for part in node.args]
    return sum(parts) if node.is_Add else math.prod(parts) if node.is_Mul else 1.0
