"""Does one unit of work: sample, contaminate, fit, measure."""

import copy
import functools
import threading
import time
import traceback
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, NamedTuple

import numpy as np
import torch
from pydantic_core import to_jsonable_python
from threadpoolctl import ThreadpoolController

from simulations.devices import one_torch_thread
from simulations.distances.measurement import Measurement
from simulations.estimators.protocol import ask, is_regressor, is_stacked, says
from simulations.studies.define.run_data import Purpose
from simulations.studies.define.study import KINDS
from simulations.studies.define.sweep import text_of
from simulations.studies.identify.inputs import Inputs
from simulations.studies.identify.isolation import copy_of, seeded
from simulations.studies.identify.libraries import is_library, versions
from simulations.studies.run.measuring import forget_prepared, measure
from simulations.studies.run.tasks import Outcome, Part, Task
from simulations.studies.run.tracking import forget_reads, tracking
from simulations.studies.store.models import model_bytes
from simulations.studies.store.records import Record
from simulations.validation import Array

# Thread counts and the global generators belong to the whole process.
_ONE_AT_A_TIME = threading.RLock()


class _Fit(NamedTuple):
    estimator: Any
    has_converged: bool
    settings: dict[str, Any] | None


def do_task(task: Task) -> Outcome:
    outcome = Outcome()
    with _noting_crash(task, outcome), _ONE_AT_A_TIME:
        if not task.has_same_code_here():
            raise ValueError(
                "a worker has other code than its client; give both the same version of this "
                f"package and its libraries, and restart both. The worker has {versions()}"
            )
        torch.set_default_dtype(task.dtype)
        # Rounding must not depend on how many cores a worker has.
        with one_torch_thread(), _thread_pools().limit(limits=1), tracking(task) as read_inputs:
            start = time.perf_counter()
            fits = _fit_stack(task) if is_stacked(task.method.piece) else _fit_each(task)
            fit_seconds = (time.perf_counter() - start) / len(fits)
            records = []
            for key, run in task.unit.runs.items():
                with _noting_crash(task, outcome):
                    records.append(_record(task, key, fits[run.seed], fit_seconds))
            inputs = read_inputs()
        outcome.records = [record.model_copy(update={"inputs": inputs}) for record in records]
        if inputs and any(p.reach.needs_watching for p in (task.target, *task.metrics.values())):
            forget_prepared()  # The next task must prepare afresh, to see what that reads.
        for seed, fit in fits.items():
            if task.keeps_models and fit.has_converged:
                outcome.models[seed] = model_bytes(fit.estimator)
    return outcome


def end_launch(launch: uuid.UUID) -> Inputs:
    """Free what this process kept for a launch, and give all that its runs read here."""
    forget_prepared()
    return forget_reads(launch)


@contextmanager
def _noting_crash(task: Task, outcome: Outcome) -> Iterator[None]:
    try:
        yield
    except SystemExit as exit_:
        outcome.fatal = task.death(f"it called exit({exit_.code!r})")
    except Exception as error:
        places = [
            f", at {frame.f_code.co_filename}:{line}"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if not is_library(frame.f_globals.get("__name__", "__main__").partition(".")[0])
        ]
        error.add_note(f"in {task}{''.join(places[-1:])}")
        outcome.crash = outcome.crash or error


def _record(task: Task, key: str, fit: _Fit, fit_seconds: float) -> Record:
    start, run, error = time.perf_counter(), task.unit.runs[key], Measurement.diverged()
    if fit.has_converged:
        with suppress(FloatingPointError):
            error = measure(task, run, fit.estimator)
    parts = task.method, task.target, task.contamination, task.metrics[run.metric]
    device = getattr(task.method.piece, "device", None)
    return Record(
        key=key,
        pieces={kind: part.label for kind, part in zip(KINDS, parts, strict=True)},
        n=run.n,
        seed=run.seed,
        error=error.value,
        error_low=error.low,
        error_high=error.high,
        status=error.status,
        has_converged=fit.has_converged,
        settings=fit.settings,
        device=None if device is None else str(device),
        fit_seconds=fit_seconds,
        measure_seconds=time.perf_counter() - start,
        versions=versions(),
    )


def _fit_each(task: Task) -> dict[int, _Fit]:
    fits, method = {}, task.method
    is_seeded = not _is_trivial(method)
    for seed in task.unit.seeds:
        estimator, data, has_converged = _unfitted(task, seed), _data(task, seed), False
        with (
            seeded(task.seed_for(Purpose.FIT, seed), method.generators)
            if is_seeded
            else nullcontext()
        ):
            with suppress(FloatingPointError):
                estimator.fit(*_arguments(estimator, task.target.piece, data))
                has_converged = True
            fits[seed] = _Fit(estimator, has_converged, _settings(estimator, data))
    return fits


def _fit_stack(task: Task) -> dict[int, _Fit]:
    """Each seed keeps its slot in a full stack, so its rounding is the same in any study."""
    seeds, width = task.unit.seeds, task.stack_width
    seed_in = {seed % width: seed for seed in seeds}
    stack = [seed_in.get(slot, seeds[0]) for slot in range(width)]
    estimators = [_unfitted(task, seed) for seed in stack]
    data = [_data(task, seed) for seed in stack]
    with seeded(task.seed_for(Purpose.FIT, seeds[0] // width * width), task.method.generators):
        converged = estimators[0].fit_side_by_side(estimators, data)
        if np.shape(converged) != (width,):
            raise ValueError(
                f"`fit_side_by_side` must say which of its {width} fits converged, "
                f"got {converged!r:.60}"
            )
        return {
            seed: _Fit(own := estimators[slot], bool(converged[slot]), _settings(own, data[slot]))
            for slot, seed in seed_in.items()
        }


def _is_trivial(method: Part) -> bool:
    """Ours and instant. A deep copy, or seeding the global generators, would cost more than it."""
    return says(method.piece, "fits_instantly") and not method.reach.needs_watching


def _unfitted(task: Task, seed: int) -> Any:
    method = task.method
    estimator = (
        copy.copy(method.piece) if _is_trivial(method) else copy_of(method.piece, method.generators)
    )
    if hasattr(estimator, "random_state"):
        # A frozen dataclass allows this too.
        object.__setattr__(estimator, "random_state", task.seed_for(Purpose.FIT, seed))
    return estimator


def _data(task: Task, seed: int) -> Array:
    clean, observed = task.data(seed)
    return clean if says(task.method.piece, "takes_clean_data") else observed


def _settings(estimator: Any, data: Array) -> dict[str, Any] | None:
    """As plain JSON. What is no number or array is stored as it prints."""
    settings = ask(estimator, "resolved_settings", data)
    if settings is None:
        return None
    if not isinstance(settings, Mapping):
        raise ValueError(f"`resolved_settings` must give a mapping, got {settings!r:.60}")
    plain: dict[str, Any] = to_jsonable_python(
        dict(settings), fallback=lambda x: x.tolist() if hasattr(x, "tolist") else text_of(x)
    )
    return plain


def _arguments(estimator: Any, target: Any, observed: Array) -> list[Array]:
    """A regressor takes the last `responses` columns as y."""
    if not is_regressor(estimator):
        return [observed]
    x, y = np.hsplit(observed, [-target.responses])
    return [x, y[:, 0] if target.responses == 1 else y]


@functools.cache
def _thread_pools() -> ThreadpoolController:
    """Finding the libraries takes milliseconds, which thousands of quick fits would feel."""
    return ThreadpoolController()
