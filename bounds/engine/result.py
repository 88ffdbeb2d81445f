"""A statement at a setting: its value, and whether that value promises anything."""

import functools
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from bounds.engine.caveats import what_was_given
from bounds.engine.orders import Asymptotics, asymptotics
from bounds.engine.parameters import PARAMETERS, to_latex
from bounds.engine.setting import ALTERNATIVES, Setting
from bounds.engine.statement import Hypothesis, Statement, cases

MET, BROKEN, NOT_CHECKABLE = "met", "broken", "not checkable"


class MissingParameterError(ValueError):
    """The `ValueError` that is raised when a formula needs parameters that the setting lacks.

    Parameters
    ----------
    what : str
        The result or the question that needs them.
    names : list of str
        The missing parameters. The list is kept as the attribute `names`.
    """

    def __init__(self, what: str, names: list[str]) -> None:
        self.names = names
        wanted = [
            f"{name}{f' or {ALTERNATIVES[name]}' if name in ALTERNATIVES else ''} "
            f"({PARAMETERS[name].meaning})"
            for name in names
            if not (name == "eps" and "n_o" in names)
        ]
        super().__init__(f"{what} needs {'; '.join(wanted)}")


class Result:
    """A bound at a setting: its value, and whether that value promises anything.

    Functions such as `theorem_3_1` return one. It says that `quantity` is at most `value`, with at
    least `probability`. That is proved only where `is_guarantee` is true.

    Each number has the setting's shape, and is computed when first asked for. Asking for one whose
    parameters are missing raises `MissingParameterError`.

    Parameters
    ----------
    statement : Statement
        The bound in symbols: its terms, its probability and its hypotheses.
    setting : Setting, optional
        The values of the parameters.

    Attributes
    ----------
    name, form, quantity : str
        Which result this is, in which form, and what it bounds.
    value : float or ndarray
        The bound. Beyond float64, a single value is an mpmath number, and an entry of an array is
        inf or 0.
    log_value : float or ndarray
        Its natural logarithm, which is right beyond float64 too.
    probability : float, ndarray or None
        The probability as stated, which may be negative. None if the source states none.
    terms : dict
        The summands of the value, by name.
    dominant : str or ndarray
        The name of the largest term.
    details, log_details : dict
        Side quantities such as γ, as far as the setting gives them, and their logarithms.
    derived : dict
        The parameters that were left out and were worked out from the others.
    hypotheses : dict of str to str
        What each hypothesis says.
    conditions : dict
        Each hypothesis as "met", "broken" or "not checkable".
    is_guarantee : bool or ndarray
        Whether the bound is proved, given the hypotheses that no setting can check.
    caveats : list of str
        The reasons why it is no guarantee.
    trivial : float, ndarray or None
        The bound that needs no data, if the setting gives one.
    is_vacuous : bool or ndarray
        Whether the value is no better than `trivial`, or the probability is not positive.
    formula, expr : sympy.Expr
        The bound in symbols, and with the setting's single numbers put in.

    Notes
    -----
    Some hypotheses, such as η > 1/2, are needed for the formula to be defined. Where one is broken
    there is no bound: the value is infinite and the probability is zero.
    """

    def __init__(self, statement: Statement, setting: Setting | None = None) -> None:
        self.statement, self.setting = statement, as_setting(setting)
        self.name, self.form, self.quantity = statement.name, statement.form, statement.quantity
        self._evaluator = self.setting.evaluator(statement.derived)

    def __repr__(self) -> str:
        title = f"{self.name} ({self.form})"
        if missing := self._evaluator.missing(self._stated):
            return f"<{title}: needs {', '.join(missing)}>"
        facts = {
            "value": self.value,
            "probability": self.probability,
            "guarantee": self.is_guarantee,
        }
        return f"<{title}: {', '.join(f'{name} {fact}' for name, fact in facts.items())}>"

    @property
    def formula(self) -> sympy.Expr:
        """The bound, all in symbols."""
        return self.statement.total

    @cached_property
    def expr(self) -> sympy.Expr:
        """The bound with the setting's single numbers put in, and worked out to 30 digits.

        Arrays stay symbols. So does what was left out, unless all of that can be derived.
        """
        evaluator = self._evaluator
        rules = {} if evaluator.missing(self.formula) else evaluator.rules

        def filled(node: sympy.Basic) -> sympy.Basic:
            if node in rules:
                return filled(rules[node])
            if isinstance(node, sympy.Tuple):
                return node.func(*map(filled, node.args))
            if (
                node.free_symbols
                and evaluator.is_single(node)
                and (rules or not node.has(*evaluator.rules))
            ):
                return evaluator.as_sympy(node)
            return node.func(*map(filled, node.args)) if node.args else node

        return filled(self.formula) if np.any(self._defined) else sympy.oo

    def latex(self, substitute: bool = False) -> str:
        """Write the bound in LaTeX.

        Parameters
        ----------
        substitute : bool, default False
            Whether to put in the setting's single numbers.

        Returns
        -------
        str
            The LaTeX, without dollar signs.
        """
        return to_latex(self.expr if substitute else self.formula)

    @cached_property
    def value(self) -> Any:
        """A single value beyond float64 is an mpmath number. In an array it is inf or 0."""
        return self._number(self.formula)

    @cached_property
    def log_value(self) -> Any:
        """The natural logarithm, also where the value is beyond float64."""
        return self._log(self.formula)

    @cached_property
    def probability(self) -> Any:
        """As stated, so it may be negative. None if the source does not state it."""
        if self.statement.probability is None:
            return None
        return self._number(self.statement.probability, undefined=0)

    @cached_property
    def terms(self) -> dict[str, Any]:
        return {name: self._number(term) for name, term in self.statement.terms.items()}

    @cached_property
    def dominant(self) -> Any:
        """The name of the largest term."""
        logs = [self._log(x) for x in self.statement.terms.values()]
        names = np.array(list(self.statement.terms))[np.argmax(logs, axis=0)]
        return self._unwrap(np.where(self._defined, names, "none"))

    @cached_property
    def details(self) -> dict[str, Any]:
        """Other quantities of the statement, as far as the setting gives them."""
        return self._available(self.statement.details, self._number)

    @cached_property
    def log_details(self) -> dict[str, Any]:
        return self._available(self.statement.details, self._log)

    @cached_property
    def derived(self) -> dict[str, Any]:
        """The parameters that were left out and were worked out from the others."""
        used = self._stated.free_symbols
        names = {str(symbol): symbol for symbol in self._evaluator.rules if symbol in used}
        return self._available(names, self._evaluator.number)

    @property
    def hypotheses(self) -> dict[str, str]:
        """What each of `conditions` says."""
        return {hypothesis.name: hypothesis.text for hypothesis in self.statement.hypotheses}

    @cached_property
    def conditions(self) -> dict[str, Any]:
        """Each hypothesis as "met", "broken" or "not checkable"."""
        statuses = {}
        for hypothesis in self.statement.hypotheses:
            met, broken = self._judge(hypothesis)
            status = np.where(broken, BROKEN, np.where(met, MET, NOT_CHECKABLE))
            statuses[hypothesis.name] = self._unwrap(status)
        return statuses

    @cached_property
    def is_guarantee(self) -> Any:
        """Whether the bound is proved, given the hypotheses that no setting can check."""
        sound = np.full(self.setting.shape, self.statement.flaw is None)
        for _, fault in self._faults():
            sound &= ~fault
        return self._unwrap(sound)

    @property
    def caveats(self) -> list[str]:
        """Why it is not a guarantee, at any point of the setting.

        A hypothesis reads as what is needed and what was given, at the first point that fails it.
        """
        flaws = [] if self.statement.flaw is None else [self.statement.flaw]
        return flaws + [self._caveat(own, fault) for own, fault in self._faults() if fault.any()]

    @cached_property
    def trivial(self) -> Any:
        """The bound that needs no data, or None if the setting does not give one."""
        trivial = self.statement.trivial
        if trivial is None or self._evaluator.missing(trivial):
            return None
        return self._evaluator.number(trivial)

    @cached_property
    def is_vacuous(self) -> Any:
        """Whether the value is no better than trivial, or the probability is not positive."""
        limit = np.inf if self.trivial is None else self.trivial
        unlikely = self.probability is not None and self.probability <= 0
        return self._unwrap((self.value >= limit) | unlikely)

    def asymptotics(self, **powers: float) -> Asymptotics:
        """Find the order in n of each term, when other parameters grow as powers of n.

        Where K and n_o have the same power, K is taken to be a large enough multiple of n_o.

        Parameters
        ----------
        **powers : float
            The power of n for any of `K`, `n_o`, `m`, `r` and `M`. By default m = n and the others
            are fixed, but a positive `eps` keeps n_o = εn.

        Returns
        -------
        Asymptotics
            The order of each term and of their sum.

        Examples
        --------
        >>> from bounds import theorem_3_1
        >>> theorem_3_1(Setting(p=4, b=1)).asymptotics().total
        Order(power=-0.25, log_power=0.0)
        """
        return asymptotics(self.statement, self.setting, powers, self._require)

    @property
    def _stated(self) -> sympy.Basic:
        return sympy.Tuple(self.formula, self.statement.probability or 1)

    @cached_property
    def _domain(self) -> list[sympy.Basic]:
        return [
            relation
            for hypothesis in self.statement.hypotheses
            for relation in hypothesis.holds
            if hypothesis.defines and not self._evaluator.missing(relation)
        ]

    @cached_property
    def _defined(self) -> Any:
        truths = map(self._evaluator.truth, self._domain)
        return functools.reduce(np.logical_and, truths, np.True_)

    def _require(self, node: sympy.Basic) -> None:
        if missing := self._evaluator.missing(node):
            raise MissingParameterError(f"{self.name} ({self.form})", missing)

    def _number(self, node: sympy.Expr, undefined: sympy.Expr = sympy.oo) -> Any:
        self._require(node)
        if self._domain:
            node = cases((node, sympy.And(*self._domain, evaluate=False)), (undefined, True))
        value = self._evaluator.number(node)
        if np.any(value != value):
            raise ArithmeticError(f"{self.name} ({self.form}) has no value at {self.setting}")
        return value

    def _log(self, node: sympy.Expr) -> Any:
        return self._number(sympy.log(node, evaluate=False))

    def _available(
        self, nodes: Mapping[str, sympy.Expr], evaluate: Callable[[sympy.Expr], Any]
    ) -> dict[str, Any]:
        return {name: evaluate(x) for name, x in nodes.items() if not self._evaluator.missing(x)}

    def _judge(self, hypothesis: Hypothesis) -> tuple[Any, Any]:
        """Where it is met, and where it is broken."""
        met = np.full(self.setting.shape, bool(hypothesis.holds))
        broken = np.full(self.setting.shape, False)
        for relation in hypothesis.holds:
            known = not self._evaluator.missing(relation)
            holds = np.asarray(known and self._evaluator.truth(relation))
            met &= holds
            if known and hypothesis.fails is None:
                broken |= ~holds
        if hypothesis.fails is not None and not self._evaluator.missing(hypothesis.fails):
            broken |= self._evaluator.truth(hypothesis.fails)
        return met, broken

    def _faults(self) -> list[tuple[Hypothesis, Any]]:
        """Where each hypothesis is broken, or is not shown although it must be."""
        faults = []
        for hypothesis in self.statement.hypotheses:
            met, broken = self._judge(hypothesis)
            faults.append((hypothesis, broken | (~met & hypothesis.needs_proof)))
        return faults

    def _caveat(self, hypothesis: Hypothesis, fault: Any) -> str:
        place = np.unravel_index(np.argmax(fault), self.setting.shape)
        return (
            f"{hypothesis.requirement}; got {what_was_given(hypothesis, self._evaluator, place)}."
        )

    def _unwrap(self, values: Any) -> Any:
        array = np.broadcast_to(values, self.setting.shape)
        return array.copy() if array.ndim else array.item()


def as_setting(setting: Setting | None) -> Setting:
    if not isinstance(setting, Setting | None):
        raise ValueError(f"a bound takes a bounds.Setting, got {setting!r}")
    return Setting() if setting is None else setting
