"""What a fit shows of itself while it trains: its history, a callback, and a progress bar."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from simulations.validation import Array, check_flag, takes_arguments

_MOST_RECORDS, _FEWEST_RECORDS, _SHORTEST_GAP = 100, 20, 15
_QUIET_SECONDS = 2.0
_PREFIX = "history."

type History = dict[str, Array]
"""Columns by name. A study makes thousands, and so no data frame until one is asked for."""


class DivergenceError(FloatingPointError):
    """Training ended in NaN or infinity. A study records the fit as failed.

    Attributes
    ----------
    history_ : pandas.DataFrame
        The history of the fit, for `figures.training_figure`.
    """

    history_: pd.DataFrame


def diverged(history: History) -> DivergenceError:
    error = DivergenceError("training ended in NaN or infinity; lower the learning rates")
    error.history_ = history_frame(history)
    return error


@dataclass(frozen=True)
class TrainingStep:
    """What a callback is given, up to about a hundred times in a fit.

    Parameters
    ----------
    step : int
        The number of the generator's steps so far.
    steps : int
        The number that the fit will take.
    values : mapping of str to float
        This step's row of `history_`, such as its "objective".
    sample : callable
        Gives that many points of the generator as it is at this step, in the data's own
        coordinates. It leaves the training as it is.
    """

    step: int
    steps: int
    values: Mapping[str, float]
    sample: Callable[[int], Array] = field(repr=False)


type Callback = Callable[[TrainingStep], Mapping[str, float] | bool | None]
type ShowsProgress = bool | Literal["auto"]


def check_observers(callback: object, progress: object) -> None:
    if callback is not None and not takes_arguments(callback, 1):
        raise ValueError(f"callback must be a function of one TrainingStep, got {callback!r}")
    if not (isinstance(progress, str) and progress == "auto"):
        check_flag("progress, unless it is 'auto',", progress)


def is_recorded(step: int, steps: int) -> bool:
    """Whether the history gets a row after this many steps."""
    # A row costs as much as half a step, so a short fit gets fewer.
    gap = max(steps // _MOST_RECORDS, min(steps // _FEWEST_RECORDS, _SHORTEST_GAP), 1)
    return step % gap == 0 or step in (1, steps)


def call_back(
    callback: Callback, row: dict[str, float], steps: int, sample: Callable[[int], Array]
) -> bool:
    """Add any numbers that the callback gives to `row`, and say whether it asks to stop."""
    answer = callback(TrainingStep(int(row["step"]), steps, dict(row), sample))
    if isinstance(answer, Mapping):
        added: Mapping[Any, Any] = answer
        for name, given in added.items():
            value = given.item() if getattr(given, "shape", None) == () else given
            if name in row or not isinstance(name, str) or not isinstance(value, Real):
                raise ValueError(
                    f"a callback may add numbers under new names, got {name!r}: {value!r}"
                )
            row[name] = float(value)
    return isinstance(answer, bool | np.bool_) and bool(answer)


def history_of(rows: Sequence[Mapping[str, float]]) -> History:
    """A fit of no steps has no rows."""
    names = dict.fromkeys(["step", "objective", *(name for row in rows for name in row)])
    return {name: np.array([row.get(name, np.nan) for row in rows], np.float64) for name in names}


def history_frame(history: History) -> pd.DataFrame:
    return pd.DataFrame({**history, "step": history["step"].astype(np.int64)})


def history_arrays(history: History) -> dict[str, Any]:
    """For a model's file: one array, with the columns' names in its own."""
    return {_PREFIX + json.dumps(list(history)): np.array(list(history.values()))}


def stored_history(arrays: Mapping[str, Any]) -> History:
    for key in arrays:
        if key.startswith(_PREFIX):
            names = json.loads(key.removeprefix(_PREFIX))
            return dict(zip(names, np.asarray(arrays[key]), strict=True))
    return history_of([])


class HasHistory:
    _history: History

    @property
    def history_(self) -> pd.DataFrame:
        """A new data frame with a row for some of the training's steps."""
        check_is_fitted(self)
        return history_frame(self._history)


@contextmanager
def progress_bar(steps: int, shown: ShowsProgress) -> Iterator[Callable[[int], None]]:
    """Gives a function of the steps done. "auto" shows a long fit in a terminal or a notebook."""
    is_seen = getattr(sys.stderr, "isatty", bool)() or "ipykernel" in sys.modules
    if not (is_seen if shown == "auto" else shown):
        yield lambda _: None
        return
    starts_at = time.monotonic() + (_QUIET_SECONDS if shown == "auto" else 0)
    bars: list[Any] = []

    def advance(step: int) -> None:
        if not bars and time.monotonic() >= starts_at:
            from rich.console import Console  # Late, as most fits are over before this.
            from rich.progress import Progress

            bars.append(Progress(console=Console(stderr=True), transient=shown == "auto"))
            stack.enter_context(bars[0]).add_task("Training", total=steps)
        for bar in bars:
            bar.update(bar.task_ids[0], completed=step)

    with ExitStack() as stack:
        yield advance
