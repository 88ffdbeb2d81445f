"""Recognises rows of totals, by their label or by their sums."""

import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulations.validation import Array, Mask

_TOTAL = re.compile(
    r"(?i)(grand |sub-?)?(totals?|totale?|totaal)|sum|summe|somme|suma|gesamt(summe)?|insgesamt|Σ"
)
_OTHER_SUMMARY = re.compile(r"(?i)all|mean|average|avg|median|overall|(total|sum)\b.*|.*\btotal")
# Alone, these may well be names, such as a state's or a person's.
_STATISTIC = re.compile(
    r"(?i)count|n|sd|std|st\.? ?dev\.?|std\.? ?dev\.?|standard (deviation|error)|sem?|var(iance)?"
    r"|min(imum)?|max(imum)?|range|iqr|mad|cv|q[1-3]|\d+(\.\d+)? ?%"
)
_LEAST_CHANCE = 1e-3
_ROWS_FOR_DIGITS = 200
_POWERS = 10.0 ** np.arange(15, -16, -1)


def labelled_rows(words: Iterable[NDArray[Any]], count: int) -> Mask:
    """Rows that some column of text calls a total, and the summaries at either end of it."""
    labelled = np.zeros(count, dtype=bool)
    for column in words:
        for label in filter(lambda word: _TOTAL.fullmatch(word.rstrip(":")), set(column)):
            labelled |= column == label
        labelled[: _leading_summaries(column)] = True
        labelled[count - _leading_summaries(column[::-1]) :] = True
    return labelled


def _leading_summaries(column: NDArray[Any]) -> int:
    """How many rows at the start have labels such as "mean" and "sd", each used only once."""
    surely: list[bool] = []
    for label in column:
        word = label.rstrip(":")
        is_sure = bool(_TOTAL.fullmatch(word) or _OTHER_SUMMARY.fullmatch(word))
        if not (is_sure or _STATISTIC.fullmatch(word)) or (column == label).sum() > 1:
            return len(surely) if any(surely) or {*column[: len(surely)]} >= {"min", "max"} else 0
        surely.append(is_sure)
    return 0  # A table of nothing but summaries is what the user wants read.


def sums_a_column(values: Array) -> bool:
    """Whether the last row holds the sum of some column, to the digits that are printed."""
    return bool(_chances(values))


def looks_like_totals(values: Array) -> bool:
    """Whether the last row is too near the sums of the others for a row of data."""
    chances = _chances(values)
    width = int(np.isfinite(values[-1]).sum())
    if len(chances) < width:
        # Other columns may hold a mean or a row number. Only sums that stand out count then, and
        # they had many columns in which to turn up.
        chances = [(min(1, chance * width), True) for chance, stands_out in chances if stands_out]
    return len(values) > 2 and math.prod(chance for chance, _ in chances) < _LEAST_CHANCE


@np.errstate(over="ignore", invalid="ignore", under="ignore")
def _chances(values: Array) -> list[tuple[float, bool]]:
    """For each column that the last row sums, how likely that is, and if the sum stands out."""
    rows, last = values[:-1], values[-1]
    sums = rows.sum(axis=0)
    if (has_gaps := np.isnan(sums)).any():
        sums[has_gaps] = np.nansum(rows[:, has_gaps], axis=0)
    gaps, spread = np.abs(sums - last), math.sqrt(len(rows))
    found = []
    for place in np.flatnonzero(gaps <= 1 + spread + np.abs(last) / 100):
        column, total, gap = rows[:, place], last[place], gaps[place]
        column = column[np.isfinite(column)]
        if not (len(column) and np.isfinite(total)):
            continue
        step = _last_digit(column[:_ROWS_FOR_DIGITS])
        # The total and the rows may each have been rounded after the sum was taken.
        slack = _last_digit(np.array([total])) / 2 + spread * step + 1e-12 * abs(total)
        if gap <= slack:
            found.append(_chance(column, total, max(step, 4 * gap)))
    return found


def _chance(column: Array, total: float, window: float) -> tuple[float, bool]:
    """That one more row falls in a window round the total, if the column's tail is Cauchy's."""
    centre = np.median(column)
    reach, distance = max(np.abs(column - centre).max(), window), abs(total - centre)
    if total == 0:
        return 1.0, False
    if distance <= reach:
        return float(max(window / reach, np.mean(np.abs(column - total) <= window))), False
    # A few rows say little of how far the others reach.
    beyond = max(reach / distance, 2.0 ** (2 - len(column))) * 2 / len(column)
    return float(window / distance * beyond), bool(distance > 2 * reach)


def _last_digit(numbers: Array) -> float:
    """The unit to which they seem rounded. Above 1, it leaves them three digits at least."""
    largest = float(np.abs(numbers).max())
    for unit in _POWERS[max(1, largest / 100) >= _POWERS]:
        if (np.abs(numbers - np.rint(numbers / unit) * unit) <= 1e-15 * np.abs(numbers)).all():
            return float(unit)
    return 1e-16 * largest or 1.0
