"""Recognises a column that numbers or labels the rows, and so is not data."""

import re
from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from simulations.validation import Array

# What pandas, R and readr call a column that had no name.
_UNNAMED = re.compile(
    r"unnamed: ?\d+(\.\d+)?|\.\.\.\d+|row[._ ]?names?|level_\d|__index_level_\d__"
)
_ID = re.compile(r"(?i:(.*[\W_])?(row)?id|row[._ ]?(num|number|no|nr))|.*[a-z]I[Dd]")
_INDEX = re.compile(r"#|index|idx|row")
# These also name counts, such as of those observed or of those who said no.
_MAYBE_ID = re.compile(r"obs|observation|case|record|subject|serial|(.*[\W_])?(no|nr)\.?")
_R_ID = re.compile(r"X(\.\d+)?")
_STEPS = re.compile(
    r"[txnk]|(.*[\W_])?(time|date|year|quarter|month|week|day|hour|minute|second|period|step|epoch"
    r"|iter|iteration|lag|age|dose|rank)(s|step|stamp)?([\W_].*)?"
)
_LEAST_CHANCE = 1e-4
_SHORTEST_COUNT, _SHORTEST_AMONG_DECIMALS, _SHORTEST_NAMED = 6, 3, 10


class Verdict(Enum):
    """Of a row or a column that may not be data."""

    DATA = auto()
    DOUBTFUL = auto()
    NOT_DATA = auto()


def judge_column(values: Array, place: int, names: Sequence[str] | None) -> Verdict:
    """For a column of `values` (n, p), which are NaN where a cell holds no number."""
    column = values[:, place]
    if names is None:
        return _doubtful_if(place == 0 and _looks_numbered(values))
    name, lowered = names[place], names[place].strip("'").casefold()
    if _UNNAMED.fullmatch(lowered):
        return Verdict.NOT_DATA if _are_labels(column) or _are_whole(column) else Verdict.DOUBTFUL
    if _ID.fullmatch(name) and (_are_labels(column) or _are_whole(column)):
        return Verdict.NOT_DATA if _are_labels(column) or _are_ids(column) else Verdict.DOUBTFUL
    is_index = bool(_INDEX.fullmatch(lowered)) or _is_r_id(name, names)
    if (is_index or _MAYBE_ID.fullmatch(lowered)) and _are_ids(column):
        if _counts(np.sort(column)):
            return Verdict.NOT_DATA
        return _doubtful_if(is_index or len(column) >= _SHORTEST_NAMED)
    is_long = place == 0 and len(column) >= _SHORTEST_NAMED
    return _doubtful_if(is_long and _counts(column) and not _STEPS.fullmatch(lowered))


def _doubtful_if(condition: bool) -> Verdict:
    return Verdict.DOUBTFUL if condition else Verdict.DATA


def _is_r_id(name: str, names: Sequence[str]) -> bool:
    """R reads an unnamed column as X. Beside a Y and no other x, it is a coordinate."""
    if not _R_ID.fullmatch(name):
        return False
    lowered = [own.casefold() for own in names]
    return name != "X" or "y" not in lowered or lowered.count("x") > 1


def _looks_numbered(values: Array) -> bool:
    """Whether the first column would be a fluke as data."""
    column = values[:, 0]
    if not _are_ids(column):
        return False
    is_among_decimals = not _are_whole(values[:, 1:])
    if _counts(column):
        return len(column) >= (_SHORTEST_AMONG_DECIMALS if is_among_decimals else _SHORTEST_COUNT)
    # Rows that were filtered or shuffled: draws from so few numbers would have repeated one.
    log_chance = np.log1p(-np.arange(len(column)) / (column.max() + 1)).sum()
    return bool(log_chance < np.log(_LEAST_CHANCE))


def _are_labels(column: Array) -> bool:
    return bool(np.isnan(column).mean() > 0.5)


def _are_whole(values: Array) -> bool:
    return not (values[:100] % 1 > 0).any() and not (values % 1 > 0).any()


def _are_ids(column: Array) -> bool:
    known = column[~np.isnan(column)]
    if not (len(known) and _are_whole(known) and known.min() >= 0):
        return False
    return len(np.unique(known)) == len(known)


def _counts(column: Array) -> bool:
    """Whether it runs 0, 1, 2 or 1, 2, 3."""
    return column[0] in (0, 1) and bool((np.diff(column) == 1).all())
