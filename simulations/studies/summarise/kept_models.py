"""Opens the fitted model of one run of a study."""

from collections.abc import Callable
from numbers import Number
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simulations.estimators.protocol import hook
from simulations.registry import PIECES
from simulations.studies.define.description import Piece, Run
from simulations.studies.define.sweep import text_of
from simulations.studies.store.manifest import home_of
from simulations.studies.store.models import Models
from simulations.studies.store.records import Store
from simulations.studies.summarise.result import StudyResult
from simulations.validation import check_keys

_OF_A_FIT = ["method", "target", "contamination", "p", "n", "seed"]
_MOST_LISTED = 12


def load_model(
    folder: str | PathLike[str], kind: Callable[..., Any] | None = None, /, **choices: Any
) -> Any:
    """Open a model that a study kept, as it was when its fit ended.

    Parameters
    ----------
    folder : str or path
        The folder of a study that ran with `keep_models=True`.
    kind : type or callable, optional
        The estimator's class, whose `load` opens the file, or a function that opens it. Give one if
        the class, or the generator in it, is your own.
    **choices
        Values in the study's `runs` table that leave one fit: `method`, `target`, `contamination`,
        `p`, `n`, `seed` or a swept setting. What does not vary may be left out.

    Returns
    -------
    object
        The fitted estimator.

    Raises
    ------
    ValueError
        If the choices leave no fit or several, or if that fit has no model.

    Examples
    --------
    >>> import tempfile
    >>> import simulations as sim
    >>> methods = {"GAN": sim.MoMGAN(steps=2)}
    >>> study = sim.Study(targets=sim.Uniform(1), methods=methods, n=32, seeds=2)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = sim.run_study(study, folder, keep_models=True)
    ...     load_model(folder, seed=1).sample(5).shape
    (5, 1)
    """
    path = Path(folder).expanduser()
    result = StudyResult.load(path)
    description, runs = result.description, _runs_of_one_fit(result, choices)
    method, home = description.pieces["method"][runs[0].method], home_of(path)
    load = _loader(method, kind)
    keys = set(map(description.key, runs))
    records = Store(home).read_consistent(keys, description.changed_inputs or {}).values()
    if file := next(filter(None, map(Models(home).file_of, records)), None):
        return load(file)
    fit = f"the fit of {method.label!r} at n = {runs[0].n} and seed {runs[0].seed}"
    if any(not record.has_converged for record in records):
        raise ValueError(f"{fit} diverged, and so has no model")
    raise ValueError(
        f"{str(path)!r} has no model of {fit}; run the study with keep_models=True or --keep-models"
    )


def _runs_of_one_fit(result: StudyResult, choices: dict[str, Any]) -> list[Run]:
    swept = [name for name, (kind, _) in result.swept.items() if kind != "metric"]
    check_keys("load_model", choices, [*_OF_A_FIT, *swept], noun="choice")
    table = result.runs
    for column, value in choices.items():
        shown = value if isinstance(value, Number | str) else text_of(value)
        if not (is_chosen := table[column].astype(object).isin([shown])).any():
            raise ValueError(f"{column} must be one of {_listed(table[column])}, got {value!r}")
        table = table[is_chosen]
    if varied := [name for name in _OF_A_FIT if table[name].nunique() > 1]:
        raise ValueError(
            f"the choices must leave one fit; give {varied[0]}=, one of {_listed(table[varied[0]])}"
        )
    is_left = np.isin(result.runs.index, table.index)
    return [run for run, left in zip(result.description.runs(), is_left, strict=True) if left]


def _listed(column: pd.Series) -> str:
    values = column.dropna().unique().tolist()
    return ", ".join(map(repr, values[:_MOST_LISTED])) + ", …" * (len(values) > _MOST_LISTED)


def _loader(method: Piece, kind: Callable[..., Any] | None) -> Any:
    """A folder can name a shipped class only, so that opening one never runs its code."""
    if callable(kind) and not isinstance(kind, type):
        return kind
    shipped = {piece.name: piece for piece in PIECES if piece.kind == "estimator"}
    if kind is None and method.shipped_as not in shipped:
        raise ValueError(
            f"the folder names no class of this package for {method.label!r}; give its class, as "
            "in load_model(folder, MyEstimator, ...)"
        )
    found = kind or shipped[str(method.shipped_as)].load()
    if load := hook(found, "load"):
        return load
    raise ValueError(f"{method.label!r} has no models, as that needs `save` and `load`")
