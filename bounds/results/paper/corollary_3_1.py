"""Corollary 3.1: Proposition 3.2, with the complexity of Lemma 3.2."""

from dataclasses import replace

from bounds.engine.entry import Entry, printed_and_repaired
from bounds.engine.result import Result
from bounds.engine.setting import Setting
from bounds.engine.statement import Form, is_printed
from bounds.results.paper.critic_complexity import critics_of
from bounds.results.paper.proposition_3_2 import generator_gap_statement
from bounds.symbols import n


def corollary_3_1(setting: Setting | None = None, form: Form = "printed") -> Result:
    """Proposition 3.2 with Lemma 3.2. As printed, it takes the inliers' complexity at n points."""
    critics = critics_of(form, None, setting)
    statement = replace(generator_gap_statement(form, critics), name="Corollary 3.1")
    if is_printed(form):
        terms = {**statement.terms, "inlier complexity": 2 * critics.rademacher(n)}
        statement = replace(statement, terms=terms)
    return Result(statement, critics.setting)


ENTRIES = [Entry("corollary-3.1", printed_and_repaired(corollary_3_1))]
