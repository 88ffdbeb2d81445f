"""Makes the estimator that `--method` names. Its own signature says which options apply to it."""

from collections.abc import Mapping
from typing import Any

from simulations import registry
from simulations.estimators.protocol import is_regressor
from simulations.validation import check_keys, signature_of

# The names that an option may have in an estimator's signature, where that differs.
_SPELLINGS = {"steps": ("steps", "max_steps")}


def make_estimator(method: str, options: Mapping[str, Any], seed: int) -> Any:
    """`options` are those that were given. `samples` and `response` are only checked here."""
    pieces = registry.by_word("estimator")
    check_keys("momgan fit", [method], pieces, noun="method")
    kind = pieces[method].load()
    parameters, fixed = signature_of(kind).parameters, getattr(kind, "presets", {}).get(method, {})
    arguments, others = dict(fixed), []
    for option, value in options.items():
        name = next((own for own in _SPELLINGS.get(option, [option]) if own in parameters), None)
        if name is None:
            others.append(option)
        elif name not in fixed:
            arguments[name] = value
        elif value not in (fixed[name], parameters[name].default):
            raise _refusal(option, value, method)
    estimator = kind(**arguments)
    applies = {"samples": hasattr(estimator, "sample"), "response": is_regressor(estimator)}
    if unused := [option for option in others if not applies.get(option)]:
        raise _refusal(unused[0], options[unused[0]], method)
    if hasattr(estimator, "random_state"):
        estimator.random_state = seed
    return estimator


def _refusal(option: str, value: object, method: str) -> ValueError:
    return ValueError(f"--{'no-' * (value is False)}{option} does not apply to --method {method}")
