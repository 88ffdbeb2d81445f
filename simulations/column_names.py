"""Matches the columns of two tables by name, so that their order never changes a result."""

from collections.abc import Iterable
from typing import Any


def column_names(table: object) -> list[Any] | None:
    """A data frame's column labels, or None for an array."""
    columns = getattr(table, "columns", None)
    return None if columns is None else list(columns)


def in_column_order(names: Iterable[Any] | None, table: Any) -> Any:
    """`table` with its columns in the order of `names`.

    Names match exactly, or else apart from letter case. A table without names goes by position,
    and so do columns that are only numbered, unless both tables have the same numbers.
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
            places = dict(zip(own_keys, own, strict=True))
            return table[[places[key] for key in keys]]
    if len(wanted) == len(own) and not (_are_named(wanted) and _are_named(own)):
        return table
    raise ValueError(
        f"the tables need the same column names, got {wanted} and {own}; rename the columns, or "
        "leave the names out to match them by position"
    )


def matching_columns(model: object, table: Any) -> Any:
    """`table` with its columns in the order of those of `model`; see `in_column_order`."""
    return in_column_order(column_names(model), table)


def _are_named(labels: list[Any]) -> bool:
    return any(isinstance(label, str | tuple) for label in labels)


def _loose_spelling(name: object) -> str:
    # An apostrophe in front only keeps a spreadsheet from running a name.
    return str(name).strip().lstrip("'").casefold()
