"""How a result offers itself to `momgan bound` and to the page of formulas."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import get_args

from bounds.engine.result import Result
from bounds.engine.setting import Setting
from bounds.engine.statement import Form

Bound = Callable[[Setting], Result]


@dataclass(frozen=True)
class Entry:
    """A result's file lists one or more of these as `ENTRIES`."""

    name: str
    """What follows `momgan bound`."""
    forms: Mapping[str, Bound]
    """The columns that the command prints, by their headings."""
    formulas: Sequence[Bound] = ()
    """What the page of formulas writes out, if that is not the same as `forms`."""


def printed_and_repaired(result: Callable[..., Result]) -> dict[str, Bound]:
    return {form: partial(result, form=form) for form in get_args(Form)}
