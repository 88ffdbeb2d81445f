"""`momgan bound`: one result in each of its forms, side by side."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path

import bounds
from bounds.catalogue import ENTRIES
from bounds.engine.entry import Bound
from momgan.bound_report import as_record, print_table

FORMS = {entry.name: entry.forms for entry in ENTRIES}


@dataclass(frozen=True)
class Request:
    name: str
    parameters: Sequence[str]
    json: bool
    latex: bool
    solve: str | None
    error: float | None
    confidence: float | None
    plot: Path | None


def run_bound(request: Request) -> None:
    if request.name not in FORMS:
        raise ValueError(f"the result must be one of {', '.join(FORMS)}, got {request.name!r}")
    if (request.solve in ("n", "outliers")) != (request.error is not None):
        raise ValueError("--error goes with --solve n or --solve outliers, and they need it")
    if request.plot and (request.name != "theorem-3.1" or request.solve):
        raise ValueError("--plot is for theorem-3.1, without --solve")
    forms, setting = FORMS[request.name], _parse_setting(request.parameters)
    if request.latex and not request.json:
        for form, bound in forms.items():
            print(f"% {form}\n{bound(setting).latex()}")
        if not (request.parameters or request.plot or request.solve):
            return

    # One form may lack a constant or an answer while the others have theirs.
    records, problems = {}, []
    for form, bound in forms.items():
        try:
            result, answer = _evaluate(bound, setting, request)
            records[form] = answer | as_record(result, request.latex)
        except ValueError as problem:
            records[form] = {"problem": str(problem)}
            problems.append(problem)
    if len(problems) == len(forms):
        raise problems[0]
    if request.plot:
        from momgan.bound_figures import save_bound_figures  # Late, as it loads matplotlib.

        printed, _ = _evaluate(forms["printed"], setting, request)
        save_bound_figures(forms, printed.setting, request.plot)
    if request.json:
        print(json.dumps(records, indent=2, allow_nan=False))
    else:
        print_table(records)


def _evaluate(
    bound: Bound, setting: bounds.Setting, request: Request
) -> tuple[bounds.Result, dict[str, object]]:
    confidence = request.confidence
    if request.solve is None:
        if confidence is None:
            return bound(setting), {}
        result = bounds.at_confidence(bound, setting, confidence)
        if result.probability < confidence:
            raise ValueError(f"no t gives {result.name} a probability of {confidence} here")
        return result, {}
    if request.error is None:
        answer = bounds.best_K(bound, setting, confidence)
    else:
        question = bounds.required_n if request.solve == "n" else bounds.most_outliers
        answer = question(bound, setting, request.error, confidence)
    return answer.result, {"answer": {request.solve: answer.value}}


def _parse_setting(parameters: Sequence[str]) -> bounds.Setting:
    values: dict[str, Decimal] = {}
    for parameter in parameters:
        name, _, text = parameter.partition("=")
        if name in values:
            raise ValueError(f"each parameter may be given once, got {name} twice")
        try:
            values[name] = Decimal(text)
        except InvalidOperation:
            raise ValueError(f"a parameter is written like n=1e4, got {parameter!r}") from None
    return bounds.Setting(**values)
