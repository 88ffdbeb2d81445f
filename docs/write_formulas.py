"""Writes formulas.md from the expressions that `bounds` evaluates."""

from pathlib import Path

import sympy

import bounds
from bounds.catalogue import ENTRIES
from bounds.engine.parameters import to_latex
from bounds.engine.special_functions import DyadicChain
from bounds.results.notation import gamma, holder_diameter

SHORT = {gamma: sympy.Symbol("gamma"), holder_diameter: sympy.Symbol("D")}


def display(label, expression, short=SHORT):
    with sympy.evaluate(False):
        shortened = sympy.sympify(expression).xreplace(short)
    return f"{label}\n\n```math\n{to_latex(shortened)}\n```"


def section(statement):
    yield f"## {statement.name}, {statement.form}"
    yield f"`{statement.quantity}` is at most the sum of these terms."
    yield from (display(f"*{name}*", term) for name, term in statement.terms.items())
    if statement.probability not in (1, None):
        yield display("The probability is at least", statement.probability)
    if statement.hypotheses:
        yield f"Hypotheses: {'; '.join(hypothesis.text for hypothesis in statement.hypotheses)}."
    if statement.flaw:
        yield f"**No guarantee.** {statement.flaw}"


def sharp_section():
    details = dict(bounds.sharp_bound().statement.details)
    mean_error = details.pop("w_n")
    short = dict(SHORT)
    for branch in details.values():
        for least in branch.atoms(sympy.Min):
            for chain in (x for x in least.args if isinstance(x, DyadicChain)):
                short[least] = sympy.Function("w")(chain.args[0])
    yield "## Sharp bound"
    yield "The statistical term is twice the least branch. [Proofs](proofs.md) defines q."
    yield from (display(f"*{name}*", branch, short) for name, branch in details.items())
    yield display("w(n) is", mean_error)


def sections(entry):
    # Written out as one sum, the sharp bound would fill pages.
    if entry.name == "sharp":
        yield from sharp_section()
        return
    for bound in entry.formulas or entry.forms.values():
        yield from section(bound(bounds.Setting()).statement)


def page():
    parts = [
        "# Formulas",
        "`make docs` writes this page from the expressions that `bounds` evaluates.",
        "| Symbol | Name | Meaning |\n|---|---|---|\n"
        + "\n".join(
            f"| $`{x.tex}`$ | `{name}` | {x.meaning} |" for name, x in bounds.PARAMETERS.items()
        ),
        *(display(f"{name} stands for", long, {}) for name, long in zip("γD", SHORT, strict=True)),
        *(part for entry in ENTRIES for part in sections(entry)),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("formulas.md").write_text(page(), "utf-8")
