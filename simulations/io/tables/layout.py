"""Tells the titles, the header and the first row of data apart, in the top rows of a table."""

import itertools
import re
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from simulations.io.tables.cells import MISSING, is_number, is_text

Row = list[str]

_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 200, 12, 20_000
_TYPICAL_ROWS = 15
_NEVER_DATA = ("# ", "sep=", "```")
# Such as (1.5), 65kg and about 1.5, which would pass for a name in the first row.
_SPOILT_NUMBER = re.compile(
    r"^\W*\d[\d.,．，]*(\W*| ?[a-z]{1,3})$|(^|\s)[-+]?\d+[.,]\d|^(about|approx|ca)\W+\d"
)


@dataclass(frozen=True)
class Layout:
    """`start` is the place of the first row of data, and `width` reaches its last filled cell."""

    titles: list[Row]
    names: Row | None
    start: int
    width: int
    is_one_column: bool


def top_rows(rows: Iterable[Row]) -> list[Row]:
    """Enough rows to find the layout, without the spaces round their cells."""
    top, filled, cells = [], 0, 0
    for row in rows:
        top.append([cell.strip() for cell in row])
        if any(top[-1]):
            filled, cells = filled + 1, cells + len(row)
        if filled >= _MOST_ROWS or (filled >= _FEWEST_ROWS and cells > _MOST_CELLS):
            break
    return top


def find_layout(
    top: list[Row], header: bool | None, quotes_labels: bool = False, skipped: int = 0
) -> Layout:
    """`quotes_labels` if rows have quotes round their first cell and not their last, as R's do.

    `skipped` rows lie above `top`.
    """
    shape = _Shape(top, quotes_labels, skipped)
    filled = [place for place, row in enumerate(top) if any(row)]
    above = list(itertools.takewhile(lambda place: not shape.is_data(top[place]), filled))
    # A labelled number is a note only if a header follows it.
    while above and _has_number(top[above[-1]]) and not _is_comment(top[above[-1]]):
        above.pop()
    if above and header is not False and _is_header(top, above[-1], shape):
        place = above.pop()
        if above and above[-1] == place - 1:
            _check_is_title(top, place - 1, shape)
        if header is None and all(_SPOILT_NUMBER.search(cell) for cell in top[place] if cell):
            raise _names_or_data(top[place])
    else:
        above = list(itertools.takewhile(lambda own: shape.is_title(top[own]), above))
        place = filled[len(above)]
        if not (header or (header is None and _is_numbered_header(top, place, shape))):
            if header is None:
                _check_is_data([top[own] for own in filled[len(above) :]], shape)
            return Layout([top[own] for own in above], None, place, shape.width, shape.count == 1)
    names = [re.sub(r"^# +(?!of )", "", top[place][0]), *top[place][1:]]
    if _has_row_labels(top, place, shape):
        names.insert(0, "")
    return Layout([top[own] for own in above], names, place + 1, shape.width, shape.count == 1)


def shown(row: Row) -> str:
    return repr(", ".join(filter(None, row))[:60])


class _Shape:
    """The columns that typical rows fill, and which of them hold numbers."""

    def __init__(self, top: list[Row], quotes_labels: bool, skipped: int) -> None:
        self.quotes_labels, self.skipped = quotes_labels, skipped
        latest = list(itertools.islice(filter(_has_number, reversed(top)), 2 * _TYPICAL_ROWS))
        if not latest:
            raise ValueError(_why_no_numbers(top))
        # Titles come first, and a ragged row is the exception.
        length = statistics.mode(map(len, latest[: max(3, len(latest) // 2)]))
        typical = [row for row in latest if len(row) == length]
        columns = list(zip(*typical[: (len(typical) + 1) // 2], strict=True))
        used = [place for place, cells in enumerate(columns) if any(cells)]
        self.first, self.width, self.count = used[0], used[-1] + 1, len(used)
        self.numeric = [place for place in used if _is_numeric(columns[place])] or used
        self.is_labelled = self.first not in self.numeric

    def is_data(self, row: Row) -> bool:
        if _is_comment(row):
            return False
        if _has_number(row):
            return self.is_labelled or not is_text(next(filter(None, row)))
        return not MISSING.isdisjoint(row) and not self.has_names(row)

    def has_names(self, row: Row) -> bool:
        return any(is_text(_cell(row, place)) for place in self.numeric)

    def is_title(self, row: Row) -> bool:
        """With no header below it. Above labels, one cell may be a row whose values are missing."""
        is_lone = _count(row) == 1 and self.count > 1 and not self.is_labelled
        return is_lone or _is_comment(row)


def _why_no_numbers(top: list[Row]) -> str:
    filled = [row for row in top if any(row)]
    if len(filled) < 2:
        return "it has a header and no rows of numbers" if filled else "it has no rows"
    return (
        f"it needs rows of numbers, got {shown(filled[-1])}; give --sep if that is several "
        "numbers, or --skip if they start further down"
    )


def _is_header(top: list[Row], place: int, shape: _Shape) -> bool:
    row = top[place]
    if _is_comment(row):
        # numpy writes its header as a comment.
        is_remark = not row[0].startswith("# ") or ":" in row[0] or _has_number(row)
        return _count(row) == shape.count and not is_remark
    if _has_row_labels(top, place, shape):
        return True
    if len(row) < shape.width and (len(row) > 1 or (shape.width == 2 and _ids(top, place))):
        raise ValueError(
            f"its header, {shown(row)}, is shorter than its rows of {shape.width} cells; name each "
            f"column, or give --skip {shape.skipped + place + 1} if that is a title, or --sep and "
            "--decimal if numbers are cut in two"
        )
    return _count(row) > 1 or shape.count == 1 or (not row[shape.first] and shape.has_names(row))


def _has_row_labels(top: list[Row], place: int, shape: _Shape) -> bool:
    """R's write.table leaves the row labels out of the header."""
    if len(top[place]) != shape.width - 1 or shape.first > 0:
        return False
    ids = _ids(top, place)
    counts = bool(ids) and ids[0] < 2 and ids == list(range(ids[0], ids[0] + len(ids)))
    return shape.quotes_labels or shape.is_labelled or counts


def _ids(top: list[Row], place: int) -> list[int]:
    """The first column below a row, if it holds distinct whole numbers."""
    cells = [row[0] for row in top[place + 1 :] if any(row)]
    are_ids = len(set(cells)) == len(cells) and all(map(str.isdecimal, cells))
    return list(map(int, cells)) if are_ids else []


def _check_is_title(top: list[Row], place: int, shape: _Shape) -> None:
    row, below = top[place : place + 2]
    if shape.count == 1 and " " in max(row) and max(below).isidentifier():
        return
    fewest = max(_count(below), min(shape.count, 2))
    if fewest <= _count(row) <= shape.count and not (_is_comment(row) or _has_number(row)):
        raise ValueError(
            f"it needs one row of names, got {shown(row)} and then {shown(below)}; give "
            f"--skip {shape.skipped + place + 1} if the first is a title, or else remove the "
            "second, such as a row of units"
        )


def _is_numbered_header(top: list[Row], place: int, shape: _Shape) -> bool:
    """pandas writes ,0,1 above the index and the columns of a data frame without names."""
    numbers = map(str, range(shape.width - 1))
    return top[place] == ["", *numbers] and bool(_ids(top, place))


def _check_is_data(rows: list[Row], shape: _Shape) -> None:
    """Refuses first rows that hold numbers but may well be names."""
    first = list(filter(None, rows[0]))
    is_counting = len(first) > 1 and first == [str(number) for number in range(len(first))]
    is_unlike = False
    if len(rows) > 3 and len(set(first)) == len(first):
        is_whole = re.compile(r"-?\d+").fullmatch
        if all(is_whole(_cell(rows[0], place)) for place in shape.numeric):
            below = [_cell(row, place) for row in rows[1:] for place in shape.numeric]
            is_unlike = sum(bool(is_whole(cell)) for cell in below) < 0.2 * len(below)
    if shape.has_names(rows[0]) or is_counting or is_unlike:
        raise _names_or_data(rows[0])


def _names_or_data(row: Row) -> ValueError:
    return ValueError(
        f"its first row, {shown(row)}, may be names or data; give --header or --no-header, or "
        "--skip if it is a title"
    )


def _cell(row: Row, place: int) -> str:
    return row[place] if place < len(row) else ""


def _count(row: Row) -> int:
    return len(row) - row.count("")


def _has_number(row: Row) -> bool:
    return any(map(is_number, row))


def _is_numeric(cells: Sequence[str]) -> bool:
    return sum(map(is_number, cells)) >= max(1, sum(map(is_text, cells)))


def _is_comment(row: Row) -> bool:
    return row[0].startswith(_NEVER_DATA)
