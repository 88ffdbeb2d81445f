"""The layout of the table of runs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from simulations.studies.define.description import Description, Run
from simulations.studies.define.study import KINDS
from simulations.studies.summarise.summary import SHARES, SUMMARY_COLUMNS

_TAKEN = {
    *KINDS,
    *SUMMARY_COLUMNS,
    "p",
    "b",
    "n",
    "seed",
    "error",
    "error_low",
    "error_high",
    "status",
}
_BLOCKS = "blocks"
"""The one resolved setting that has a column of its own, whichever estimator reports it."""


def blocks_of(settings: Mapping[str, Any] | None) -> int | None:
    """K, if some settings give it as a whole number."""
    blocks = (settings or {}).get(_BLOCKS)
    return blocks if type(blocks) is int else None


def sweep_columns(description: Description) -> dict[str, tuple[str, str]]:
    """The column of each swept setting, with its kind of piece and its own name.

    A column is named after its setting, with the kind in front if that name is taken. A swept
    `blocks` is K itself, and shares its column.
    """
    axes = list(
        dict.fromkeys(
            (kind, axis)
            for kind in KINDS
            for piece in description.pieces[kind]
            for axis in piece.values
        )
    )
    names = [axis for _, axis in axes]

    def is_free(kind: str, axis: str) -> bool:
        return (
            kind == "method" if axis == _BLOCKS else axis not in _TAKEN and names.count(axis) == 1
        )

    return {axis if is_free(kind, axis) else f"{kind}_{axis}": (kind, axis) for kind, axis in axes}


def runs_table(description: Description, measured: pd.DataFrame) -> pd.DataFrame:
    """Puts each run's coordinates before its row of `measured`."""
    places = pd.DataFrame(list(description.runs()), columns=Run._fields)

    def column(kind: str, values: list[object], dtype: str | None = None) -> pd.Series:
        return pd.Series(values, dtype=dtype).take(places[kind].to_numpy()).reset_index(drop=True)

    pieces = description.pieces
    table = pd.DataFrame(
        {kind: column(kind, [piece.label for piece in pieces[kind]]) for kind in KINDS}
        | {"p": column("target", [piece.p for piece in pieces["target"]])}
        | {"b": column("metric", [piece.b for piece in pieces["metric"]], "float64")}
        | {"n": places["n"], "seed": places["seed"]}
        | {name: measured[name].astype(np.float64) for name in ("error", "error_low", "error_high")}
        | {"status": measured["status"], _BLOCKS: measured[_BLOCKS].astype("Int64")}
    )
    for place, metric in enumerate(pieces["metric"]):
        for p, label in (metric.names_at or {}).items():
            table.loc[(places["metric"] == place) & (table["p"] == p), "metric"] = label
    for name, (kind, axis) in sweep_columns(description).items():
        values = [piece.values.get(axis) for piece in pieces[kind]]
        if name == _BLOCKS:
            given = column(kind, [blocks_of(piece.values) for piece in pieces[kind]], "Int64")
            table[name] = table[name].fillna(given)
        else:
            is_whole = all(type(value) is int or value is None for value in values)
            table[name] = column(kind, list(values), "Int64" if is_whole else None)
    table.attrs[SHARES] = _shares(description, table)
    return table


def _shares(description: Description, table: pd.DataFrame) -> list[str]:
    """The labels of the metrics that are shares. An interval is never cut off below its values."""
    labels = dict.fromkeys(
        metric.label_at(p)
        for metric in description.pieces["metric"]
        if metric.is_share
        for p in table["p"].unique()
    )
    errors = table["error"]
    return [name for name in labels if errors[table["metric"] == name].dropna().between(0, 1).all()]
