"""Takes one metric of one fit."""

import math
import uuid
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from simulations.distances.against_target.sampling import draw_target
from simulations.distances.measurement import Measurement
from simulations.estimators.protocol import hook
from simulations.studies.define.description import Run
from simulations.studies.define.run_data import Purpose, run_rng
from simulations.studies.identify.isolation import copy_of, seeded
from simulations.studies.run.tasks import Part, Task
from simulations.validation import Array

# Each process keeps what a metric prepared, such as the target's points, from one unit to the next.
_prepared: dict[tuple[uuid.UUID, int], dict[int, Callable[[Any], Any]]] = {}


def measure(task: Task, run: Run, fitted: Any) -> Measurement:
    metric = task.metrics[run.metric]
    generators = task.method.generators + task.target.generators + metric.generators
    if len(task.metrics) > 1 or task.keeps_models:
        # Sampling moves a generator on. No metric may depend on the others, nor a kept model on it.
        fitted = copy_of(fitted, generators)
    with seeded(task.seed_for(Purpose.METRIC, run.seed), generators):
        if hook(metric.piece, "prepare_against"):
            return _as_measurement(_prepared_metric(task, run)(fitted))
        own, target = copy_of((metric.piece, task.target.piece), generators)
        rng = run_rng(Purpose.METRIC, target.p, run.n, run.seed)
        return _as_measurement(own(fitted, target, rng))


def forget_prepared() -> None:
    _prepared.clear()


def _as_measurement(value: Any) -> Measurement:
    if isinstance(value, Measurement):
        return value if value.status != "ok" or math.isfinite(value.value) else value.diverged()
    if getattr(value, "shape", None) == ():
        value = value.item()
    if not isinstance(value, Real):
        raise ValueError(f"a metric must give a number, got {type(value).__name__}")
    number = float(value)
    return Measurement(number, number, number) if math.isfinite(number) else Measurement.diverged()


def _prepared_metric(task: Task, run: Run) -> Callable[[Any], Any]:
    place, metric = (task.launch, run.target), task.metrics[run.metric]
    if place not in _prepared:
        _prepared.clear()
    kept = _prepared.setdefault(place, {})
    if run.metric not in kept:
        # What it draws must not depend on which run asks first.
        with seeded(0, task.target.generators + metric.generators):
            own = copy_of(metric.piece, metric.generators)
            kept[run.metric] = own.prepare_against(_SteadyTarget(task.target))
    return kept[run.metric]


class _SteadyTarget:
    """A target whose points depend on `rng` alone, whichever run first asks for them."""

    def __init__(self, target: Part) -> None:
        self._target, self.p = target, target.piece.p

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._copy(), name)

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return self._drawn(lambda target: target.sample(count, rng), rng)

    def sobol(self, count: int, rng: np.random.Generator) -> Array:
        """As evenly as the target can draw, and in an order that needs no shuffling."""
        return self._drawn(lambda target: draw_target(target, count, rng), rng)

    def _drawn(self, draw: Callable[[Any], Array], rng: np.random.Generator) -> Array:
        seed = int(np.random.default_rng(copy_of(rng)).integers(2**32))
        with seeded(seed, self._target.generators):
            return draw(self._copy())

    def _copy(self) -> Any:
        return copy_of(self._target.piece, self._target.generators)
