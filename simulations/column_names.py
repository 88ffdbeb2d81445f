"""Matches the columns of two tables by name, so that their order never changes a result."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any


def column_names(table: object) -> list[Any] | None:
    """A data frame's column labels, or None for an array."""
    # An Arrow table's `columns` are its data.
    attribute = "column_names" if hasattr(type(table), "column_names") else "columns"
    columns = getattr(table, attribute, None)
    return None if columns is None else list(columns)


def in_column_order(names: Iterable[Any] | None, table: Any) -> Any:
    """`table` with its columns in the order of `names`.

    Names match exactly, or else apart from letter case. An array goes by position. So do columns
    that are only numbered, unless both tables have the same numbers.

    Raises
    ------
    ValueError
        If both have names, and they differ or one is repeated.
    """
    own = column_names(table)
    if names is None or own is None:
        return table
    wanted = list(names)
    if wanted == own:
        return table
    for spelling in str, _loose_spelling:
        keys, own_keys = list(map(spelling, wanted)), list(map(spelling, own))
        if len(set(keys)) == len(keys) and sorted(keys) == sorted(own_keys):
            places = {key: place for place, key in enumerate(own_keys)}
            order = [places[key] for key in keys]
            if hasattr(table, "iloc"):
                return table.iloc[:, order]
            return table.select([own[place] for place in order])
    if len(wanted) == len(own) and _go_by_position(wanted, own):
        return table
    raise ValueError(
        f"the tables need the same column names, each once, got {wanted} and {own}; rename the "
        "columns, or give arrays to match them by position"
    )


def matching_columns(model: object, table: Any) -> Any:
    """`table` with its columns in the order of those of `model`; see `in_column_order`."""
    return in_column_order(column_names(model), table)


def _go_by_position(first: list[Any], second: list[Any]) -> bool:
    """Numbers on both sides, such as years, are names unless one side merely counts its columns."""
    return _count_up(first) or _count_up(second) or _are_numbers(first) != _are_numbers(second)


def _count_up(labels: list[Any]) -> bool:
    # As text, which is how a fitted estimator keeps them.
    texts = list(map(str, labels))
    return any(texts == list(map(str, range(start, start + len(texts)))) for start in (0, 1))


def _are_numbers(labels: list[Any]) -> bool:
    return all(isinstance(label, Integral) for label in labels)


def _loose_spelling(name: object) -> str:
    # An apostrophe in front only keeps a spreadsheet from running a name.
    return str(name).strip().lstrip("'").casefold()
