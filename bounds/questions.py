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
    """The answer to a question about a bound, with the bound evaluated there.

    Attributes
    ----------
    value : int
        The sample size, the number of blocks or the number of outliers that was asked for.
    result : Result
        The bound at that value. The answer is only as good as this: see `result.is_guarantee`.
    """

    value: int
    result: Result


def at_confidence(bound: Bound, setting: Setting, confidence: float) -> Result:
    """Evaluate a bound at the smallest t that gives it a chosen probability.

    Parameters
    ----------
    bound : callable
        A function from a `Setting` to a `Result`, such as `sharp_bound`.
    setting : Setting
        The other parameters, which may be arrays. Its own `t` or `delta` is replaced.
    confidence : float
        The probability to reach, between 0 and 1.

    Returns
    -------
    Result
        The bound at that t. Check its `probability`, which falls short where no t is enough, as for
        Theorem 3.1 with few blocks. A bound whose probability has no t is evaluated as it stands.

    Raises
    ------
    ValueError
        If the bound states no probability.

    Examples
    --------
    >>> from bounds import sharp_bound
    >>> result = at_confidence(sharp_bound, Setting(n=1000, p=1, b=1, K=5, n_o=1), 0.99)
    >>> round(result.probability, 6)
    0.99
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
    """Find the sample size at which a bound falls to a given error.

    The bound is at most `error` at the answer, and is not at one point fewer. Wherever the bound
    falls with n, that is the smallest such n.

    Parameters
    ----------
    bound : callable
        A function from a `Setting` to a `Result`, such as `sharp_bound`.
    setting : Setting
        Single numbers for the other parameters. K and the rest stay as they are set.
    error : float
        The error to reach.
    confidence : float, optional
        The probability to reach. By default it is 1 - δ if the setting has `delta` or `t`, and
        otherwise 0.95.

    Returns
    -------
    Answer
        The sample size, and the bound there.

    Raises
    ------
    ValueError
        If the search finds no such n up to 10^4000.

    Examples
    --------
    >>> from bounds import sharp_bound
    >>> answer = required_n(sharp_bound, Setting(p=1, b=1, K=1, n_o=0), error=0.1)
    >>> answer.value, answer.result.is_guarantee
    (1189, True)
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
    """Find the most outliers that keep a bound within a given error, wherever they fall.

    Parameters
    ----------
    bound : callable
        A function from a `Setting` to a `Result`, such as `sharp_bound`.
    setting : Setting
        Single numbers for n and the other parameters. Its `n_o`, `eps` and `eta` are replaced.
    error : float
        The largest error allowed.
    confidence : float, optional
        The probability to reach. By default it is 1 - δ if the setting has `delta` or `t`, and
        otherwise 0.95.

    Returns
    -------
    Answer
        The number of outliers, which is below n/2, and the bound there.

    Raises
    ------
    ValueError
        If the bound misses the error or the confidence even without outliers.
    """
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
    """Find the number of blocks with the smallest bound, wherever the outliers fall.

    The search tries every K up to 4096, the 4096 values after 2 n_o, and a geometric grid up to n.
    It then narrows down round the best of these.

    Parameters
    ----------
    bound : callable
        A function from a `Setting` to a `Result`, such as `sharp_bound`.
    setting : Setting
        Single numbers for n and the other parameters. Its `K` and `eta` are replaced.
    confidence : float, optional
        The probability to reach. By default it is 1 - δ if the setting has `delta` or `t`, and
        otherwise 0.95.

    Returns
    -------
    Answer
        The number of blocks, and the bound there.

    Raises
    ------
    ValueError
        If no K that was tried gives a bound at that confidence.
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
    """Find the least widths of generator and critic that meet the paper's condition (3.1).

    Parameters
    ----------
    setting : Setting
        Single numbers for `n`, `p`, `C_p`, and `n_o` or `eps`. The depths `L_G` and `L_D` default
        to 2, the least that is allowed.

    Returns
    -------
    dict of str to int
        The widths `N_G` and `N_D` and their depths, ready for `Setting.replace`.

    Examples
    --------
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
