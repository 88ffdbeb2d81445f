"""Does one unit of work: sample, contaminate, fit, measure."""

import functools
import math
import threading
import time
import traceback
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any

import numpy as np
import torch
from threadpoolctl import ThreadpoolController

from simulations.devices import one_torch_thread
from simulations.distances.against_target.sampling import draw_target
from simulations.distances.measurement import Measurement
from simulations.estimators.clean_sample import CleanSample
from simulations.estimators.momgan.estimator import MoMGAN
from simulations.metrics.distance import Distance, EmpiricalLaw
from simulations.studies.define.description import Run
from simulations.studies.define.run_data import Purpose, run_rng
from simulations.studies.define.study import KINDS, is_regressor
from simulations.studies.identify.inputs import Inputs
from simulations.studies.identify.isolation import copy_of, seeded
from simulations.studies.identify.libraries import OUR_CODE, is_library, versions
from simulations.studies.run.tasks import Outcome, Part, Task
from simulations.studies.run.tracking import forget_reads, tracking
from simulations.studies.store.records import Record
from simulations.studies.trainers import STACKED
from simulations.validation import Array

# Thread counts and the global generators belong to the whole process.
_ONE_AT_A_TIME = threading.RLock()
# Each process keeps the target's points from one unit of a study to the next.
_measures: dict[tuple[uuid.UUID, int], dict[int, Callable[[Any], Measurement]]] = {}


def do_task(task: Task) -> Outcome:
    outcome = Outcome()
    with _noting_crash(task, outcome), _ONE_AT_A_TIME:
        if task.code != OUR_CODE:
            raise ValueError(
                "a worker has other code than its client; give both the same version of this "
                f"package and its libraries, and restart both. The worker has {versions()}"
            )
        torch.set_default_dtype(task.dtype)
        # Rounding must not depend on how many cores a worker has.
        with one_torch_thread(), _thread_pools().limit(limits=1), tracking(task) as read_inputs:
            start = time.perf_counter()
            fitted = dict(zip(task.unit.seeds, _fit(task), strict=True))
            fit_seconds = (time.perf_counter() - start) / len(fitted)
            records = []
            for key, run in task.unit.runs.items():
                with _noting_crash(task, outcome):
                    records.append(_record(task, key, fitted[run.seed], fit_seconds))
            inputs = read_inputs()
        outcome.records = [record.model_copy(update={"inputs": inputs}) for record in records]
        if inputs and task.target.reach.needs_watching:
            _measures.clear()  # The next task must draw the target's points to see what they read.
    return outcome


def end_launch(launch: uuid.UUID) -> Inputs:
    """Free what this process kept for a launch, and give all that its runs read here."""
    _measures.clear()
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


def _record(task: Task, key: str, generator: Any, fit_seconds: float) -> Record:
    start, run, method = time.perf_counter(), task.unit.runs[key], task.method.piece
    try:
        error = Measurement.diverged() if generator is None else _measure(task, run, generator)
    except FloatingPointError:
        error = Measurement.diverged()
    settings = None
    if isinstance(generator, MoMGAN):
        settings = generator.settings_.model_dump()
    elif isinstance(method, MoMGAN):
        settings = method.plan(task.data(run.seed)[1])[0].model_dump()
    parts = task.method, task.target, task.contamination, task.metrics[run.metric]
    device = getattr(method, "device", None)
    return Record(
        key=key,
        pieces={kind: part.label for kind, part in zip(KINDS, parts, strict=True)},
        n=run.n,
        seed=run.seed,
        error=error.value,
        error_low=error.low,
        error_high=error.high,
        status=error.status,
        settings=settings,
        device=None if device is None else str(device),
        fit_seconds=fit_seconds,
        measure_seconds=time.perf_counter() - start,
        versions=versions(),
    )


def _fit(task: Task) -> list[Any]:
    """A generator for each seed of the unit, or None where it diverged."""
    method, seeds = task.method, task.unit.seeds
    if isinstance(method.piece, CleanSample):
        return [EmpiricalLaw(task.data(s)[0], task.seed_for(Purpose.FIT, s)) for s in seeds]

    def prepared(seed: int) -> Any:
        estimator = copy_of(method.piece, method.generators)
        if hasattr(estimator, "random_state"):
            # A frozen dataclass allows this too.
            object.__setattr__(estimator, "random_state", task.seed_for(Purpose.FIT, seed))
        return estimator

    if type(method.piece) not in STACKED:
        (seed,) = seeds
        estimator, observed = prepared(seed), task.data(seed)[1]
        try:
            with seeded(task.seed_for(Purpose.FIT, seed), method.generators):
                estimator.fit(*_arguments(estimator, task.target.piece, observed))
        except FloatingPointError:
            return [None]
        return [estimator]
    # Each seed keeps its slot in a full stack, so its rounding is the same in any study.
    slots = [seed % task.stack_width for seed in seeds]
    seed_in = dict(zip(slots, seeds, strict=True))
    stack = [seed_in.get(slot, seeds[0]) for slot in range(task.stack_width)]
    gans = [prepared(seed) for seed in stack]
    converged = STACKED[type(method.piece)](gans, [task.data(seed)[1] for seed in stack])
    return [gans[slot] if converged[slot] else None for slot in slots]


def _arguments(estimator: Any, target: Any, observed: Array) -> list[Array]:
    """A regressor takes the last `responses` columns as y."""
    if not is_regressor(estimator):
        return [observed]
    x, y = np.hsplit(observed, [-target.responses])
    return [x, y[:, 0] if target.responses == 1 else y]


def _measure(task: Task, run: Run, generator: Any) -> Measurement:
    metric = task.metrics[run.metric]
    generators = task.method.generators + task.target.generators + metric.generators
    if len(task.metrics) > 1:
        # Sampling moves a generator on, and no metric may depend on the others.
        generator = copy_of(generator, generators)
    with seeded(task.seed_for(Purpose.METRIC, run.seed), generators):
        if isinstance(metric.piece, Distance):
            return _distance(task, run)(generator)
        own, target = copy_of((metric.piece, task.target.piece), generators)
        value = own(generator, target, run_rng(Purpose.METRIC, target.p, run.n, run.seed))
    if isinstance(value, Measurement):
        return value if value.status != "ok" or math.isfinite(value.value) else value.diverged()
    if getattr(value, "shape", None) == ():
        value = value.item()
    if not isinstance(value, Real):
        raise ValueError(f"a metric must give a number, got {type(value).__name__}")
    number = float(value)
    return Measurement(number, number, number) if math.isfinite(number) else Measurement.diverged()


class _Reference:
    """A target whose points are the same whichever run first asks for them."""

    def __init__(self, target: Part) -> None:
        self._target, self.p = target, target.piece.p

    def sobol(self, count: int, rng: np.random.Generator) -> Array:
        """As evenly as the target can draw, and in an order that needs no shuffling."""
        target = copy_of(self._target.piece, self._target.generators)
        with seeded(int(copy_of(rng).integers(2**32)), self._target.generators):
            return draw_target(target, count, rng)


def _distance(task: Task, run: Run) -> Callable[[Any], Measurement]:
    place = task.launch, run.target
    if place not in _measures:
        _measures.clear()
    kept = _measures.setdefault(place, {})
    if run.metric not in kept:
        kept[run.metric] = task.metrics[run.metric].piece.against(_Reference(task.target))
    return kept[run.metric]


@functools.cache
def _thread_pools() -> ThreadpoolController:
    """Finding the libraries takes milliseconds, which thousands of quick fits would feel."""
    return ThreadpoolController()
