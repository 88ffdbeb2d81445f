"""The order in n of an expression whose parameters grow as powers of n."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import sympy

from bounds import symbols as s
from bounds.engine.parameters import PARAMETERS
from bounds.engine.setting import Setting
from bounds.engine.special_functions import BinomialLevel, DyadicChain, LogBinomial
from bounds.engine.statement import Statement

_DEFAULT_POWERS = {"K": 0.0, "n_o": 0.0, "m": 1.0, "r": 0.0, "M": 0.0}
_RULES = {s.eps: s.n_o / s.n, s.eta: sympy.S.One}


class Order(NamedTuple):
    """The order of growth n^power (log n)^log_power. Orders compare as their growth does.

    Parameters
    ----------
    power : float
        The exponent of n.
    log_power : float, default 0
        The exponent of log n.
    """

    power: float
    log_power: float = 0.0


@dataclass(frozen=True)
class Asymptotics:
    """The order in n of each term of a bound, as `Result.asymptotics` finds it.

    Attributes
    ----------
    terms : dict of str to Order
        Each term's order, by its name.
    total : Order
        The order of the whole bound, which is the largest of these.
    dominant : list of str
        The names of the terms that have that order.
    """

    terms: dict[str, Order]

    @property
    def total(self) -> Order:
        return max(self.terms.values())

    @property
    def dominant(self) -> list[str]:
        """Every term of the total's order."""
        return [name for name, order in self.terms.items() if order == self.total]


def asymptotics(
    statement: Statement,
    setting: Setting,
    powers: Mapping[str, float],
    require: Callable[[sympy.Basic], None],
) -> Asymptotics:
    """Where K and n_o have one order, K is taken to be a large enough multiple of n_o."""
    for name, power in powers.items():
        if name not in _DEFAULT_POWERS:
            raise ValueError(f"powers can be given for {', '.join(_DEFAULT_POWERS)}, got {name!r}")
        low, high = {"K": (0, 1), "n_o": (0, 1), "m": (0, 1000)}.get(name, (-1000, 1000))
        if not (isinstance(power, Real) and low <= power <= high):
            raise ValueError(f"the power of {name} must be in [{low}, {high}], got {power!r}")
    if setting.shape:
        raise ValueError("asymptotics take a setting of single numbers, got arrays")
    fixed_fraction = {"n_o": 1.0} if setting.eps else {}
    powers = {"n": 1.0, **_DEFAULT_POWERS, **fixed_fraction, **powers}
    needs_sane_blocks = any(
        hypothesis.defines and relation.has(s.eta, s.n_o)
        for hypothesis in statement.hypotheses
        for relation in hypothesis.holds
    )
    if needs_sane_blocks and powers["n_o"] > powers["K"]:
        raise ValueError(
            f"{statement.name} needs most blocks free of outliers, so K must grow at least as "
            f"fast as n_o, got powers {powers['K']} and {powers['n_o']}"
        )
    growth = {PARAMETERS[name].symbol: Order(float(power)) for name, power in powers.items()}
    walker = _Orders(growth, setting, require)
    for hypothesis in statement.hypotheses:
        if hypothesis.defines and not all(map(walker.possible, hypothesis.holds)):
            raise ValueError(f"{statement.name} needs {hypothesis.name}")
    return Asymptotics({name: walker.order(term) for name, term in statement.terms.items()})


class _Orders:
    """Sums take their largest order. The hypotheses keep differences such as γ away from zero."""

    def __init__(
        self,
        growth: Mapping[sympy.Symbol, Order],
        setting: Setting,
        require: Callable[[sympy.Basic], None],
    ) -> None:
        self._growth, self._require = growth, require
        self._evaluator = setting.evaluator()

    def order(self, node: sympy.Basic) -> Order:
        if node in self._growth:
            return self._growth[node]
        if node in _RULES:
            return self.order(_RULES[node])
        if node is sympy.oo:
            return Order(math.inf)
        if not self._varies(node) or isinstance(node, BinomialLevel):
            return Order(0.0)
        if node.is_Piecewise:
            return next(self.order(piece) for piece, where in node.args if self._holds(where))
        orders = [self.order(argument) for argument in node.args]
        if node.is_Mul:
            return _rounded(*map(sum, zip(*orders, strict=True)))
        if node.is_Pow and not self._varies(node.exp):
            return (
                orders[0] if orders[0] == (0, 0) else _scaled(orders[0], self._constant(node.exp))
            )
        if node.func in (sympy.Add, sympy.Max, sympy.floor, sympy.ceiling, LogBinomial):
            return max(orders)
        if node.func is sympy.Min:
            return min(orders)
        if node.func is sympy.log:
            return Order(0.0, float(orders[0].power != 0))
        if isinstance(node, DyadicChain):
            ratio, size = self._constant(node.args[2] / node.args[1]), orders[0].power
            return _rounded(-size * min(ratio, 0.5), float(ratio == 0.5 and size > 0))
        raise ValueError(f"the order of {node} is not known; give it as a sympy expression in n")

    def possible(self, relation: sympy.Basic) -> bool:
        """False only for a relation that the setting breaks, and that no growth changes."""
        grows = any(self._growth.get(x, Order(0.0)).power for x in self._evaluator.inputs(relation))
        return bool(grows or self._evaluator.missing(relation) or self._evaluator.truth(relation))

    def _holds(self, relation: sympy.Basic) -> bool:
        if self._varies(relation):
            return self.order(relation.lts) <= self.order(relation.gts) and self.possible(relation)
        self._require(relation)
        return self.possible(relation)

    def _varies(self, node: sympy.Basic) -> bool:
        return bool(node.has(*self._growth, *_RULES))

    def _constant(self, node: sympy.Expr) -> float:
        self._require(node)
        return float(self._evaluator.number(node))


def _scaled(order: Order, factor: float) -> Order:
    return _rounded(order.power * factor, order.log_power * factor)


def _rounded(power: float, log_power: float) -> Order:
    """Equal orders must compare equal, by whatever sums they were reached."""

    def nearest_fraction(value: float) -> float:
        finite = math.isfinite(value)
        return float(sympy.Rational(value).limit_denominator(10**7)) if finite else value

    return Order(nearest_fraction(power), nearest_fraction(log_power))
