"""A result in symbols: its terms, its probability, and what it assumes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import sympy

from bounds.choices import check_choice

Form = Literal["printed", "repaired"]


@dataclass(frozen=True)
class Hypothesis:
    """Met when all of `holds` are true, and broken when any is false.

    If `fails` is given, it alone shows the hypothesis broken. What is neither met nor broken is not
    checkable.
    """

    name: str
    text: str
    holds: tuple[sympy.Basic, ...] = ()
    fails: sympy.Basic | None = None
    defines: bool = False
    """Without it the formula has no value."""
    needs_proof: bool = False
    """It cannot be taken on trust: a guarantee needs it met."""
    needs: str | None = None
    """What follows "Needs" in a caveat, where "`name`, so that `text`" would not read."""

    @property
    def requirement(self) -> str:
        return f"Needs {self.needs or f'{self.name}, so that {self.text}'}"


@dataclass(frozen=True)
class Statement:
    """With at least `probability`, `quantity` is at most the sum of the terms."""

    name: str
    form: str
    quantity: str
    terms: Mapping[str, sympy.Expr]
    probability: sympy.Expr | None = sympy.S.One
    """None if the source does not state it."""
    hypotheses: tuple[Hypothesis, ...] = ()
    details: Mapping[str, sympy.Expr] = field(default_factory=dict)
    trivial: sympy.Expr | None = None
    """A bound that needs no data."""
    flaw: str | None = None
    """Why it is no guarantee, whatever the setting."""
    derived: Mapping[sympy.Symbol, sympy.Expr] = field(default_factory=dict)

    @property
    def total(self) -> sympy.Expr:
        return sympy.Add(*self.terms.values())


def is_printed(form: Form) -> bool:
    check_choice("form", form, "printed", "repaired")
    return form == "printed"


def larger(*arguments: sympy.Expr) -> sympy.Expr:
    """Max, without sympy's slow search for an order among the arguments."""
    return sympy.Max(*arguments, evaluate=False)


def smaller(*arguments: sympy.Expr) -> sympy.Expr:
    return sympy.Min(*arguments, evaluate=False)


def cases(*pieces: tuple[sympy.Expr, sympy.Basic | bool]) -> sympy.Expr:
    return sympy.Piecewise(*pieces, evaluate=False)
