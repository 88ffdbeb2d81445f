"""What one cell of a table holds: a number, a missing value or text."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from numbers import Real

import numpy as np

MISSING = frozenset(
    [
        *("NA", "na", "N/A", "n/a", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NAN", "-nan"),
        *("NULL", "null", "None", "missing", "\\N", ".", "-", "--", "?"),
        *("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
    ]
)
_WORDS = {"true": 1.0, "false": 0.0, "inf": math.inf, "-inf": -math.inf, "infinity": math.inf}
_OTHER_MARK = {".": ",", ",": "."}
_GROUPING = " \u00a0\u202f'’"
_NUMBER = {
    mark: re.compile(
        rf"[-+−]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other}{_GROUPING}]\d{{3}})+)(?:[{mark}]\d*)?"
        rf"|[{mark}]\d+)(?:[eE][-+−]?\d+)?"
    )
    for mark, other in _OTHER_MARK.items()
}
_FOR_FLOAT = {
    mark: str.maketrans(f"{mark}−", ".-", other + _GROUPING) for mark, other in _OTHER_MARK.items()
}
_EITHER_WAY = re.compile(r"[-+−]?[1-9]\d{0,2}([.,])\d{3}")
_ENOUGH_VOTES = 25


def is_number(cell: str) -> bool:
    """Whether it is one with either decimal mark."""
    return any(form.fullmatch(cell) for form in _NUMBER.values()) or cell.lower() in _WORDS


def is_text(cell: str) -> bool:
    return bool(cell) and cell not in MISSING and not is_number(cell)


def number_in(cell: object, decimal: str, is_decimal_given: bool) -> float:
    """The cell's value, or NaN if it has none."""
    if not isinstance(cell, str):
        return float(cell) if isinstance(cell, Real | Decimal | np.bool_) else math.nan
    text = cell.strip()
    if not _NUMBER[decimal].fullmatch(text):
        return _WORDS.get(text.lower(), math.nan)
    # Among decimal points, a lone 1,234 is as likely a slip as a thousand.
    if not is_decimal_given and decimal not in text and _EITHER_WAY.fullmatch(text):
        return math.nan
    return float(text.translate(_FOR_FLOAT[decimal]))


def decimal_mark(cells: Iterable[str], sep: str) -> str:
    """The mark that the cells show, or else the one that goes with the separator."""
    votes: Counter[str] = Counter()
    doubtful: dict[str, str] = {}
    for cell in (cell.strip() for cell in cells if "." in cell or "," in cell):
        if match := _EITHER_WAY.fullmatch(cell):
            doubtful.setdefault(match[1], cell)
        else:
            votes.update(mark for mark, form in _NUMBER.items() if form.fullmatch(cell))
            if votes.total() >= _ENOUGH_VOTES:
                break
    if votes:
        return votes.most_common(1)[0][0]
    usual = "," if sep == ";" else "."
    if example := doubtful.get(unusual := _OTHER_MARK[usual]):
        raise ValueError(
            f"a number such as {example} may have three decimals or a thousands separator; give "
            f"--decimal {unusual} for decimals, or --decimal {usual} for thousands"
        )
    return usual if doubtful else "."
