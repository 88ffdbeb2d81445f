"""Questions put to a bound. Each answer is evaluated again before it is returned.

The confidence defaults to 1 - δ if the setting has `delta` or `t`, and otherwise to 95%.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import Any

import mpmath
import numpy as np
import sympy

from bounds import symbols as s
from bounds.engine.caveats import number_text
from bounds.engine.entry import Bound
from bounds.engine.result import BROKEN, MissingParameterError, Result, as_setting
from bounds.engine.setting import MAX_DIGITS, Setting
from bounds.results.notation import CRITIC_FITS, GENERATOR_FITS, GENERATOR_SHAPE
from bounds.results.paper.lemma_6_2 import APPROXIMANT_SHAPE

_LARGEST = 10**MAX_DIGITS
_SWEEP = 4096
_LARGEST_SWEPT_K = 2**52
_LARGEST_SWEPT = 10**300


@dataclass(frozen=True)
class Answer:
    """`value` answers the question, and `result` is the bound there.

    The answer is only as good as the bound: see `result.is_guarantee`.
    """

    value: int
    result: Result


def at_confidence(bound: Bound, setting: Setting, confidence: float) -> Result:
    """The bound at the smallest t whose probability reaches `confidence`.

    Where no t is enough, as for Theorem 3.1 with few blocks, the result's probability falls short.
    """
    if not (isinstance(confidence, Real) and 0 < confidence < 1):
        raise ValueError(f"confidence must be between 0 and 1, got {confidence!r}")
    setting = as_setting(setting)
    trial = bound(setting.replace(t=1))
    probability = trial.statement.probability
    if probability is None:
        raise ValueError(f"{trial.name} states no probability, so it has no confidence to reach")
    if not probability.has(s.t):
        return bound(setting)
    # Each probability here is (its limit) - (a whole number) · exp(-t).
    events = float(-probability.coeff(sympy.exp(-s.t)))
    spare = trial.probability + events / math.e - confidence - 1e-15
    return bound(setting.replace(t=np.log(events / np.where(spare > 0, spare, 1 - confidence))))


def required_n(
    bound: Bound, setting: Setting, error: float, confidence: float | None = None
) -> Answer:
    """An n at which the bound is at most `error`, while at n - 1 it is not.

    It is the smallest such n wherever the bound falls with n. K and the rest stay as they are set.
    """
    _check_question(setting, error)
    level = _confidence(setting, confidence)
    check_sweepable("a search for n", setting.replace(n=None))
    least = max(int(setting.K or 1), 2 * int(setting.n_o or 0) + 1)

    def at(n: Any) -> Result:
        return at_confidence(bound, setting.replace(n=n), level)

    def enough(n: int) -> bool:
        return bool(_meets(at(n), error, level))

    # With a fixed fraction, the bound may hold only in windows that end as the next outlier comes.
    ends = [n for n in _last_sizes_per_outlier(setting) if n >= least]
    windows = np.flatnonzero(_meets(at(ends), error, level) if ends else [])
    if len(windows) and enough(ends[windows[0]]):
        bracket = _narrowed(enough, ([least - 1, *ends])[windows[0]], ends[windows[0]])
    elif (found := _threshold(enough, least)) is not None:
        bracket = found
    else:
        raise ValueError(
            f"no n up to 10^{MAX_DIGITS} was found with a bound of at most {error} at confidence "
            f"{level}; in the limit {_described(at(_LARGEST))}"
        )
    return _verified(bracket[1], at(bracket[1]), error, level)


def most_outliers(
    bound: Bound, setting: Setting, error: float, confidence: float | None = None
) -> Answer:
    """The most outliers, in whichever blocks, that keep the bound within `error`."""
    _check_question(setting, error, "n")
    check_sweepable("a search for the most outliers", setting)
    level = _confidence(setting, confidence)

    def at(count: int) -> Result:
        return at_confidence(bound, setting.replace(n_o=count, eta=None), level)

    def too_many(count: int) -> bool:
        return bool(2 * count >= setting.numbers[s.n]) or not _meets(at(count), error, level)

    count, _ = _threshold(too_many, 0) or (-1, 0)
    if count < 0:
        raise ValueError(
            f"even without outliers the bound is not within {error} at confidence {level}: "
            + _described(at(0))
        )
    return _verified(count, at(count), error, level)


def best_K(bound: Bound, setting: Setting, confidence: float | None = None) -> Answer:
    """The K with the smallest bound at `confidence`, wherever the outliers fall among the blocks.

    It tries every K up to 4096, the 4096 from 2 n_o on, and a geometric grid up to n, and then
    narrows down round the best of these.
    """
    _check_question(setting, 1, "n")
    check_sweepable("a search for the best K", setting)
    confidence, setting = _confidence(setting, confidence), setting.replace(eta=None)
    largest = min(int(setting.numbers[s.n]), _LARGEST_SWEPT_K)
    evaluator = setting.evaluator()
    outliers = 0 if evaluator.missing(s.n_o) else int(evaluator.number(s.n_o))
    run = np.arange(_SWEEP) + 1.0
    trials = np.concatenate(
        [run, min(2 * outliers, largest) + run, np.geomspace(1, largest, _SWEEP)]
    )
    while True:
        trials = np.unique(np.rint(trials).clip(1, largest))
        result = at_confidence(bound, setting.replace(K=trials), confidence)
        logs = np.where(result.probability >= confidence, result.log_value, np.inf)
        best = int(logs.argmin())
        if logs[best] == np.inf:
            raise ValueError(f"no K up to {largest} gives a bound at confidence {confidence}")
        low, high = trials[max(best - 1, 0)], trials[min(best + 1, len(trials) - 1)]
        if high - low <= 2:
            break
        trials = np.append(np.linspace(low, high, _SWEEP), trials[best])
    blocks = int(trials[best])
    result = at_confidence(bound, setting.replace(K=blocks), confidence)
    return _verified(blocks, result, math.inf, confidence)


def smallest_networks(setting: Setting) -> dict[str, int]:
    """The least widths that meet (3.1), at the setting's depths or else at the least depth, 2.

    >>> smallest_networks(Setting(n=10_000, p=2, n_o=10, C_p=1))
    {'N_G': 495, 'L_G': 2, 'N_D': 50, 'L_D': 2}
    """
    _check_question(setting, 1)
    sizes = {}
    for network, relations in (
        ("G", (GENERATOR_FITS, *GENERATOR_SHAPE.holds)),
        ("D", (CRITIC_FITS, *APPROXIMANT_SHAPE.holds)),
    ):
        depth = int(setting.given.get(f"L_{network}", 2))
        if depth < 2:
            raise ValueError(f"L_{network} must be at least 2, got {depth}")
        sizes[f"N_{network}"] = _least_width(
            setting.replace(**{f"L_{network}": depth}), f"N_{network}", sympy.And(*relations)
        )
        sizes[f"L_{network}"] = depth
    return sizes


def _least_width(setting: Setting, name: str, condition: sympy.Basic) -> int:
    if missing := setting.replace(**{name: 1}).evaluator().missing(condition):
        raise MissingParameterError("Condition (3.1)", missing)
    found = _threshold(lambda x: setting.replace(**{name: x}).evaluator().truth(condition), 1)
    if found is None:
        raise ValueError(f"no {name} up to 10^{MAX_DIGITS} meets (3.1)")
    return found[1]


def _confidence(setting: Setting, confidence: float | None) -> float:
    """As given; or else 1 - δ if the setting has `delta` or `t`; or else 95%."""
    if confidence is not None:
        return confidence
    evaluator = setting.evaluator()
    return 0.95 if evaluator.missing(s.delta) else float(evaluator.number(1 - s.delta))


def _last_sizes_per_outlier(setting: Setting) -> list[int]:
    """The largest n with ⌊εn⌋ = k, for the first few thousand k and a grid of larger ones."""
    if not setting.eps:
        return []
    counts = np.union1d(np.arange(1, _SWEEP), np.geomspace(1, 2**52, _SWEEP).astype(np.int64))
    ends = (math.ceil(int(count) / Fraction(str(setting.numbers[s.eps]))) - 1 for count in counts)
    return [end for end in ends if end < 10**14]


def _threshold(holds: Callable[[int], Any], least: int) -> tuple[int, int] | None:
    """Neighbours at which `holds` is false and then true. It counts as false below `least`."""
    false, true = least - 1, least
    while not holds(true):
        if true == _LARGEST:
            return None
        # Small steps first, so as not to leap over a window in which a bound holds.
        false, true = true, min(true * 5 // 4 + 1 if true < 10**15 else true**2, _LARGEST)
    return _narrowed(holds, false, true)


def _narrowed(holds: Callable[[int], Any], false: int, true: int) -> tuple[int, int]:
    """Bisection, to the first 40 digits."""
    while true - false > max(1, true // 10**40):
        middle = math.isqrt(false * true) if true > 4 * false > 0 else (false + true) // 2
        false, true = (false, middle) if holds(middle) else (middle, true)
    return false, true


def _meets(result: Result, error: float, confidence: float) -> Any:
    return (result.value <= error) & (result.probability >= confidence)


def _described(result: Result) -> str:
    value, chance = (mpmath.nstr(mpmath.mpf(x), 3) for x in (result.value, result.probability))
    broken = [
        own.requirement
        for own in result.statement.hypotheses
        if result.conditions[own.name] == BROKEN
    ]
    caveats = [caveat for caveat in result.caveats if caveat.startswith(tuple(broken))]
    return " ".join([f"it is {value.lstrip('+')}, with probability {chance}.", *caveats])


def _verified(value: int, result: Result, error: float, confidence: float) -> Answer:
    if not _meets(result, error, confidence):
        raise ArithmeticError(f"the answer {value} failed its own check: {result}")
    return Answer(value, result)


def check_sweepable(what: str, setting: Setting) -> None:
    """Thousands of values of a bound would take hours at the precision that huge numbers need."""
    for symbol, number in setting.numbers.items():
        if (
            isinstance(number, Fraction)
            and number
            and not 1 <= number * _LARGEST_SWEPT <= _LARGEST_SWEPT**2
        ):
            given = number_text(setting.evaluator().number(symbol))
            raise ValueError(
                f"{what} needs parameters from 1e-300 to 1e300, got {symbol} = {given}"
            )


def _check_question(setting: Setting, error: float, *needed: str) -> None:
    if as_setting(setting).shape:
        raise ValueError(f"a question takes a setting of single numbers, got shape {setting.shape}")
    if not (isinstance(error, Real) and 0 < error < math.inf):
        raise ValueError(f"error must be a positive, finite number, got {error!r}")
    if missing := [name for name in needed if name not in setting.given]:
        raise MissingParameterError("This question", missing)
