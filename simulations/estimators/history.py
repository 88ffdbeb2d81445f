"""What a fit shows of itself while it trains: its history, a callback, and a progress bar."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from simulations.validation import Array, check_flag, takes_arguments

_RECORDS = 100
_QUIET_SECONDS = 2.0


class DivergenceError(FloatingPointError):
    """Training ended in NaN or infinity. A study records the fit as failed.

    Attributes
    ----------
    history_ : pandas.DataFrame
        The history of the fit, for `figures.training_figure`.
    """

    history_: pd.DataFrame


def diverged(history: pd.DataFrame) -> DivergenceError:
    error = DivergenceError("training ended in NaN or infinity; lower the learning rates")
    error.history_ = history
    return error


@dataclass(frozen=True)
class TrainingStep:
    """What a callback is given, about a hundred times in a fit.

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
    return step % max(steps // _RECORDS, 1) == 0 or step in (1, steps)


def call_back(
    callback: Callback | None, row: dict[str, float], steps: int, sample: Callable[[int], Array]
) -> bool:
    """Add any numbers that the callback gives to `row`, and say whether it asks to stop."""
    answer = callback and callback(TrainingStep(int(row["step"]), steps, dict(row), sample))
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


def history_frame(columns: Any) -> pd.DataFrame:
    """From rows, or from arrays by name. A fit of no steps has no rows."""
    history = pd.DataFrame(columns, dtype=np.float64)
    filled = history if len(history) else history.reindex(columns=["step", "objective"])
    return filled.astype({"step": np.int64})


def history_arrays(history: pd.DataFrame) -> dict[str, Any]:
    """For a model's file. The names are numbered, as the file does not keep their order."""
    return {f"history.{i:04}.{name}": history[name].to_numpy() for i, name in enumerate(history)}


def stored_history(arrays: Mapping[str, Any]) -> pd.DataFrame:
    keys = sorted(key for key in arrays if key.startswith("history."))
    return history_frame({key.split(".", 2)[2]: np.asarray(arrays[key]) for key in keys})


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
