"""Does one unit of work: sample, contaminate, fit, measure."""

import copy
import functools
import math
import threading
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from threadpoolctl import ThreadpoolController

from simulations.distances.error import Measurement, W1Error
from simulations.gan.estimator import MoMGAN, fit_stack
from simulations.gan.trainer import one_torch_thread
from simulations.studies.description import Run
from simulations.studies.fingerprint import OUR_CODE, versions
from simulations.studies.metrics import Distance, EmpiricalLaw
from simulations.studies.sampling import Purpose, draw_data, run_rng, run_seed, seeded_globals
from simulations.studies.store import Record
from simulations.studies.study import CleanSample
from simulations.studies.units import Unit

# Thread counts and the global generators belong to the whole process.
_ONE_AT_A_TIME = threading.RLock()
# Each process keeps the target's points from one unit of a study to the next.
_measures: dict[tuple[uuid.UUID, int], dict[int, W1Error]] = {}


@dataclass(frozen=True)
class Task:
    """A unit, with all that another process needs to do it."""

    unit: Unit
    method: Any
    target: Any
    contamination: Any
    metrics: dict[int, Any]
    labels: dict[str, dict[int, str]]
    stack_width: int
    launch: uuid.UUID
    code: str = OUR_CODE


@dataclass
class Outcome:
    """What a unit finished, and the exception that cut it short."""

    records: list[Record] = field(default_factory=list)
    crash: Exception | None = None


def do_task(task: Task) -> Outcome:
    outcome = Outcome()
    try:
        if task.code != OUR_CODE:
            raise ValueError(
                "a worker has other code than its client; give both the same momgan-bounds, numpy, "
                f"scipy, torch and POT, and restart both. The worker has {versions()}"
            )
        # Rounding must not depend on how many cores a worker has.
        with _ONE_AT_A_TIME, one_torch_thread(), _thread_pools().limit(limits=1):
            for record in _records(task):
                outcome.records.append(record)
    except Exception as error:
        run = task.unit.first
        method, target = task.labels["method"][run.method], task.labels["target"][run.target]
        error.add_note(f"in {method!r} on {target!r}, n = {run.n}, seeds {task.unit.seeds}")
        outcome.crash = error
    return outcome


def forget_measures() -> None:
    _measures.clear()


def _records(task: Task) -> Iterator[Record]:
    start = time.perf_counter()
    fitted = dict(zip(task.unit.seeds, fit_unit(task), strict=True))
    fit_seconds = (time.perf_counter() - start) / len(fitted)
    for key, run in task.unit.runs.items():
        start, generator = time.perf_counter(), fitted[run.seed]
        error = Measurement.diverged() if generator is None else measure(task, run, generator)
        settings = None
        if isinstance(generator, MoMGAN):
            settings = generator.settings_.model_dump()
        elif isinstance(task.method, MoMGAN):
            settings = task.method.plan(_data(task, run.seed)[1])[0].model_dump()
        device = getattr(task.method, "device", None)
        yield Record(
            key=key,
            pieces={kind: labels[getattr(run, kind)] for kind, labels in task.labels.items()},
            n=run.n,
            seed=run.seed,
            error=error.value,
            error_low=error.low,
            error_high=error.high,
            status=error.status,
            settings=settings,
            device=device and str(device),
            fit_seconds=fit_seconds,
            measure_seconds=time.perf_counter() - start,
            versions=versions(),
        )


def fit_unit(task: Task) -> list[Any]:
    """A generator for each seed of the unit, or None where it diverged."""
    p, n, seeds = task.target.p, task.unit.first.n, task.unit.seeds
    if isinstance(task.method, CleanSample):
        return [EmpiricalLaw(_data(task, s)[0], run_seed(Purpose.FIT, p, n, s)) for s in seeds]

    def seeded(seed: int) -> Any:
        estimator = copy.deepcopy(task.method)
        if hasattr(estimator, "random_state"):
            # A frozen dataclass allows this too.
            object.__setattr__(estimator, "random_state", run_seed(Purpose.FIT, p, n, seed))
        return estimator

    if type(task.method) is not MoMGAN:
        (seed,) = seeds
        estimator, observed = seeded(seed), _data(task, seed)[1]
        try:
            with seeded_globals(run_seed(Purpose.FIT, p, n, seed)):
                estimator.fit(observed)
        except FloatingPointError:
            return [None]
        return [estimator]
    # Each seed keeps its slot in a full stack, so its rounding is the same in any study.
    slots = [seed % task.stack_width for seed in seeds]
    seed_in = dict(zip(slots, seeds, strict=True))
    stack = [seed_in.get(slot, seeds[0]) for slot in range(task.stack_width)]
    gans = [seeded(seed) for seed in stack]
    converged = fit_stack(gans, [_data(task, seed)[1] for seed in stack])
    return [gans[slot] if converged[slot] else None for slot in slots]


def measure(task: Task, run: Run, generator: Any) -> Measurement:
    metric, coordinates = task.metrics[run.metric], (task.target.p, run.n, run.seed)
    if len(task.metrics) > 1:
        # Sampling moves a generator on, and no metric may depend on the others.
        generator = copy.deepcopy(generator)
    with seeded_globals(run_seed(Purpose.METRIC, *coordinates)):
        if isinstance(metric, Distance):
            return _distance(task, run)(generator)
        own, target = copy.deepcopy((metric, task.target))
        value = own(generator, target, run_rng(Purpose.METRIC, *coordinates))
    if isinstance(value, Measurement):
        return value
    if getattr(value, "shape", None) == ():
        value = value.item()
    if not isinstance(value, Real):
        raise ValueError(f"a metric must give a number, got {type(value).__name__}")
    number = float(value)
    return Measurement(number, number, number) if math.isfinite(number) else Measurement.diverged()


def _distance(task: Task, run: Run) -> W1Error:
    place = task.launch, run.target
    if place not in _measures:
        _measures.clear()
    kept = _measures.setdefault(place, {})
    if run.metric not in kept:
        kept[run.metric] = task.metrics[run.metric].against(task.target)
    return kept[run.metric]


def _data(task: Task, seed: int) -> tuple[Any, Any]:
    return draw_data(task.target, task.contamination, task.unit.first.n, seed)


@functools.cache
def _thread_pools() -> ThreadpoolController:
    """Finding the libraries takes milliseconds, which thousands of quick fits would feel."""
    return ThreadpoolController()
