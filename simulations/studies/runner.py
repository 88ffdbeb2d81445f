"""Runs a study: sample, contaminate, fit, measure."""

import copy
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from os import PathLike
from typing import Any

import joblib
import pandas as pd

from simulations.distances.error import Measurement, W1Error
from simulations.gan.estimator import MoMGAN, fit_stack
from simulations.studies.description import describe
from simulations.studies.files import prepare_folder
from simulations.studies.result import RESULT_FILES, StudyResult
from simulations.studies.study import CleanSample, Study
from simulations.validation import Array, whole_number

# Each process keeps the target's points from one unit of a run to the next.
_measures: dict[tuple[uuid.UUID, int], W1Error] = {}


@dataclass(frozen=True)
class _Unit:
    """The seeds of one stack, for one method and one shape of data."""

    method: str
    p: int
    n: int
    seeds: tuple[int, ...]


def run_study(
    study: Study,
    out: str | PathLike[str] | None = None,
    workers: int = 1,
    progress: Callable[[int, int], None] | None = None,
) -> StudyResult:
    """Run every fit on `workers` processes and, if `out` is given, save the tables there.

    `progress(done, total)` is told the number of finished fits. The results do not depend on
    `workers`. A fit that diverges is recorded as such; any other exception stops the run.
    """
    if not isinstance(study, Study):
        raise ValueError(f"study must be a Study, got {study!r}")
    workers = whole_number("workers", workers)
    if out is not None:
        prepare_folder(out, RESULT_FILES)
    description, units, run = describe(study), list(_units(study)), uuid.uuid4()
    total = sum(len(unit.seeds) for unit in units)
    rows: list[dict[str, Any]] = []
    report = progress or (lambda done, total: None)
    report(0, total)
    parallel = joblib.Parallel(
        min(workers, len(units)), return_as="generator_unordered", batch_size=1
    )
    try:
        for finished in parallel(joblib.delayed(_run_unit)(study, unit, run) for unit in units):
            rows += finished
            report(len(rows), total)
    finally:
        _measures.clear()
    names = list(study.methods)
    rows.sort(key=lambda row: (names.index(row["method"]), row["p"], row["n"], row["seed"]))
    result = StudyResult(pd.DataFrame(rows).astype({"blocks": "Int64"}), description)
    if out is not None:
        result.save(out)
    return result


def _units(study: Study) -> Iterator[_Unit]:
    """The costliest come first, so that no worker is left with a long one at the end."""
    stacks: dict[int, list[int]] = {}
    for seed in study.seed_list:
        stacks.setdefault(seed // study.stack_width, []).append(seed)
    for p in reversed(study.target_by_dimension):
        for n in reversed(study.sizes):
            for method in study.methods:
                yield from (_Unit(method, p, n, tuple(seeds)) for seeds in stacks.values())


def _run_unit(study: Study, unit: _Unit, run: uuid.UUID) -> list[dict[str, Any]]:
    measure = _measures.get((run, unit.p))
    if measure is None:
        measure = W1Error(study.target_by_dimension[unit.p], study.resolution)
        _measures.clear()
        _measures[run, unit.p] = measure
    rows = []
    for seed, fitted in zip(unit.seeds, _fit(study, unit), strict=True):
        error = Measurement.diverged() if fitted is None else measure(fitted)
        rows.append(
            {
                "method": unit.method,
                "p": unit.p,
                "b": float(study.b),
                "n": unit.n,
                "seed": seed,
                "error": error.value,
                "error_low": error.low,
                "error_high": error.high,
                "status": error.status,
                "blocks": fitted.settings_.blocks if isinstance(fitted, MoMGAN) else None,
            }
        )
    return rows


def _fit(study: Study, unit: _Unit) -> list[Any]:
    """What to measure for each seed: a generator, an array of points, or None if it diverged."""
    method = study.methods[unit.method]
    if isinstance(method, CleanSample):
        return [study.data(unit.p, unit.n, seed)[0] for seed in unit.seeds]

    def prepared(seed: int) -> tuple[Any, Array]:
        estimator: Any = copy.deepcopy(method)
        if hasattr(estimator, "random_state"):
            estimator.random_state = study.fit_seed(unit.p, unit.n, seed)
        return estimator, study.data(unit.p, unit.n, seed)[1]

    if type(method) is not MoMGAN:
        return [_fit_alone(*prepared(seed)) for seed in unit.seeds]
    # Each seed keeps its slot in a full stack, so its rounding is the same in any study.
    slots = [seed % study.stack_width for seed in unit.seeds]
    seed_in = dict(zip(slots, unit.seeds, strict=True))
    stack = [prepared(seed_in.get(slot, unit.seeds[0])) for slot in range(study.stack_width)]
    gans, data = zip(*stack, strict=True)
    converged = fit_stack(gans, data)
    return [gans[slot] if converged[slot] else None for slot in slots]


def _fit_alone(estimator: Any, observed: Array) -> Any:
    try:
        estimator.fit(observed)
    except FloatingPointError:
        return None
    return estimator
