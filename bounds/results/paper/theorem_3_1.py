"""Theorem 3.1: the error of MoM-GAN."""

from dataclasses import replace
from functools import cache, partial

from bounds.engine.entry import Entry, printed_and_repaired
from bounds.engine.result import Result, as_setting
from bounds.engine.setting import Setting
from bounds.engine.statement import Form, Statement, is_printed, larger
from bounds.results.paper.lemma_3_1 import assembled, at_unit_constants, latent_terms
from bounds.results.paper.lemma_3_2 import complexity
from bounds.results.paper.proposition_3_1 import complexity_term, printed_variance_term
from bounds.results.sharp_bound import sharp_bound
from bounds.symbols import n


def theorem_3_1(setting: Setting | None = None, form: Form = "printed") -> Result:
    """The error of MoM-GAN in the Hölder IPM, with high probability. It takes a = B = 1.

    The printed form is the last explicit line of the paper's proof, and is never a guarantee. The
    repaired form is Lemma 3.1 filled with the repaired bounds. It is a guarantee only when
    `generator_error` is given and `approximation_error` is shown to be small enough.

    >>> s = Setting(n=10**4, p=2, b=1, K=200, n_o=10, r=1, M=1, L_D=2, L_G=2, C_p=1, z_norm=1, t=3)
    >>> result = theorem_3_1(s)
    >>> round(result.value, 1), result.dominant, result.is_vacuous, result.is_guarantee
    (38.9, 'median of means', True, False)
    """
    setting = as_setting(setting)
    has_generator_error = setting.generator_error is not None
    statement = _last_line() if is_printed(form) else assembled(form, has_generator_error)
    return Result(replace(statement, name="Theorem 3.1"), setting)


@cache
def _last_line() -> Statement:
    """The assembled bound with the three slips of the proof's closing display."""
    lemma, rademacher = assembled("printed", False), partial(complexity, "printed")
    slips = {
        "inlier complexity": 2 * rademacher(n),
        "median of means": larger(
            2 * complexity_term("printed", rademacher), printed_variance_term
        ),
        **latent_terms("printed"),
    }
    return replace(lemma, terms={**lemma.terms, **at_unit_constants(slips)})


_FORMS = printed_and_repaired(theorem_3_1)
ENTRIES = [Entry("theorem-3.1", _FORMS | {"sharp": sharp_bound}, formulas=[*_FORMS.values()])]
