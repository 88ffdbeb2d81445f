"""Says which values a hypothesis was given, for the caveat of a result that fails it."""

import re
from typing import Any

import mpmath
import numpy as np
import sympy

from bounds.engine.evaluate import Evaluator
from bounds.engine.parameters import PARAMETERS
from bounds.engine.statement import Hypothesis

_LONGEST_WHOLE = 10**15


def what_was_given(hypothesis: Hypothesis, evaluator: Evaluator, place: tuple[Any, ...]) -> str:
    """As in "n_o = 40 and K = 5", at one `place` in the setting's shape."""

    def is_known(relation: sympy.Basic | None) -> bool:
        return relation is not None and not evaluator.missing(relation)

    def is_true(relation: sympy.Basic) -> bool:
        return bool(np.asarray(evaluator.truth(relation))[place])

    def valued(symbol: sympy.Symbol) -> str:
        value = evaluator.number(symbol)
        return f"{symbol} = {number_text(value[place] if place else value)}"

    def explained(symbol: sympy.Symbol) -> str:
        if symbol in evaluator.numbers or not (sources := _in_order(evaluator.inputs(symbol))):
            return valued(symbol)
        return f"{valued(symbol)} (from {_listed(list(map(valued, sources)))})"

    if is_known(hypothesis.fails) and is_true(hypothesis.fails):
        failed = [hypothesis.fails]
    else:
        failed = [own for own in hypothesis.holds if is_known(own) and not is_true(own)]
    if not failed:
        # The first relation is the one that names what must be given.
        unknown = next(own for own in hypothesis.holds if not is_known(own))
        return "no " + " or ".join(evaluator.missing(unknown))
    words = re.findall(r"[A-Za-z_]+", hypothesis.requirement)
    symbols = _in_order(sympy.Tuple(*failed).free_symbols)
    symbols.sort(key=lambda symbol: [*words, str(symbol)].index(str(symbol)))
    return _listed(list(map(explained, symbols)))


def number_text(value: Any) -> str:
    """Enough digits that a value which fails a relation does not look like one that meets it."""
    if abs(value) < _LONGEST_WHOLE and value == int(value):
        return str(int(value))
    return str(mpmath.nstr(mpmath.mpf(value), 15))


def _in_order(symbols: Any) -> list[sympy.Symbol]:
    return [own.symbol for own in PARAMETERS.values() if own.symbol in symbols]


def _listed(texts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(texts[:-1]), texts[-1]]))
