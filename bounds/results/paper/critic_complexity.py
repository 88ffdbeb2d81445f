"""The critics' Rademacher complexity in the propositions: Lemma 3.2's bound, or a user's own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sympy import (
    Add,
    Dummy,
    Expr,
    lambdify,
    log,
    sympify,
)

from bounds import symbols
from bounds.engine.parameters import PARAMETERS
from bounds.engine.result import as_setting
from bounds.engine.setting import Setting
from bounds.engine.special_functions import users_complexity
from bounds.engine.statement import Form, Hypothesis, is_printed
from bounds.results.notation import (
    A_3,
    RELU,
)
from bounds.results.paper.lemma_3_2 import LEMMA_3_2_FLAW, complexity
from bounds.symbols import (
    n,
)

Complexity = Callable[[Expr], Expr]


@dataclass(frozen=True)
class Critics:
    """Where the complexity of the critics comes from, and what that assumes."""

    rademacher: Complexity
    hypotheses: tuple[Hypothesis, ...]
    flaw: str | None
    setting: Setting


def critics_of(form: Form, rademacher: Any, setting: Setting | None) -> Critics:
    setting = as_setting(setting)
    if rademacher is None and setting.rademacher is None:
        hypotheses, flaw = ((A_3,), LEMMA_3_2_FLAW) if is_printed(form) else ((A_3, RELU), None)
        return Critics(lambda size: complexity(form, size), hypotheses, flaw, setting)
    trusted = (Hypothesis("complexity", "the given Rademacher complexity is an upper bound"),)
    if isinstance(rademacher, Expr) and rademacher.free_symbols:
        names = {symbol: str(symbol) for symbol in rademacher.free_symbols}
        if unknown := sorted(set(names.values()) - PARAMETERS.keys()):
            raise ValueError(f"rademacher may use n and other parameters, got {unknown}")
        ours = rademacher.xreplace({x: PARAMETERS[name].symbol for x, name in names.items()})
        if _is_plainly_positive(ours):
            return Critics(lambda size: ours.xreplace({n: sympify(size)}), trusted, None, setting)
        if ours.free_symbols != {n}:
            raise ValueError(
                f"rademacher in several parameters must be built from positive terms, got {ours}"
            )
        rademacher = lambdify(n, ours, "math")
    if callable(rademacher):
        return Critics(users_complexity(rademacher), trusted, None, setting)
    if rademacher is not None:
        setting = setting.replace(rademacher=rademacher)
    # The complexity falls with the number of points, so one block's bounds that of more.
    return Critics(lambda size: symbols.rademacher, trusted, None, setting)


def _is_plainly_positive(expression: Expr) -> bool:
    """Nothing in it can cancel, so its sign and its order in n can be read off."""
    plain = expression.xreplace({log(n): Dummy(positive=True)})
    summands = [term for total in plain.atoms(Add) for term in total.args]
    return not plain.has(log) and all(part.is_nonnegative for part in [plain, *summands])
