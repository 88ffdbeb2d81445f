"""The uniform deviation of the multi-task regression depth."""

from sympy import Integer, exp, sqrt

from bounds.engine.entry import Entry
from bounds.engine.result import Result
from bounds.engine.setting import Setting
from bounds.engine.statement import Hypothesis, Statement
from bounds.symbols import C, n, p, responses, t


def depth_deviation(setting: Setting | None = None) -> Result:
    """sup_B |D(B, P_n) - D(B, P)| for multi-task regression depth. It needs the constant `C`."""
    statement = Statement(
        "Depth deviation",
        "printed",
        "sup_B |D(B, P_n) - D(B, P)|",
        {"complexity": C * sqrt(p * responses / n), "deviation": sqrt(t / (2 * n))},
        1 - 2 * exp(-t),
        (Hypothesis("sample", "the n pairs are independent draws from P"),),
        trivial=Integer(1),
        flaw="The talk does not say what C is, so the value holds only if yours is large enough.",
    )
    return Result(statement, setting)


ENTRIES = [Entry("depth-deviation", {"printed": depth_deviation})]
