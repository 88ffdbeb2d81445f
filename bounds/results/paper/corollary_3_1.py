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
    """Corollary 3.1: the best generator's objective, for critics that are networks.

    It is `proposition_3_2`, with `lemma_3_2` as the critics' complexity. Write n_I = (1 - ε)n,
    γ = 1 - 1/(2η) and C = r √L_D (aM)^L_D x_norm. As printed, inf_g sup_d (MoM[d] - E d(g(z))) is
    at most

        4C/√n + max(32 C √K/(γ√n), K √(min(16σ², 32B²/e)/(γn))) + B √(K/n_I)

    with probability at least 1 - exp(-K/32) - exp(-Kγ²/(8η)). Here e is Euler's number. The
    repaired form is the repaired Proposition 3.2.

    Parameters
    ----------
    setting : Setting, optional
        The values of the parameters. If it has `rademacher`, that replaces Lemma 3.2.
    form : {"printed", "repaired"}, default "printed"
        The paper's expression, or our repair of it.

    Returns
    -------
    Result
        The bound on the best objective, and its probability.

    Notes
    -----
    Hypotheses: those of `proposition_3_2` and of `lemma_3_2`.

    The printed form is no guarantee, as it has the flaws of both. Its first term also has n where
    the proposition gives n_I. The repaired form is a guarantee only with `generator_error`.

    References
    ----------
    Corollary 3.1 of Xie, Xu, Yao and Zhang, arXiv:2212.13741. We read its L₂ as `L_D`.
    The repair is ours. docs/proofs.md proves it, and has not been refereed.
    """
    critics = critics_of(form, None, setting)
    statement = replace(generator_gap_statement(form, critics), name="Corollary 3.1")
    if is_printed(form):
        terms = {**statement.terms, "inlier complexity": 2 * critics.rademacher(n)}
        statement = replace(statement, terms=terms)
    return Result(statement, critics.setting)


ENTRIES = [Entry("corollary-3.1", printed_and_repaired(corollary_3_1))]
