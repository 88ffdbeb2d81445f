"""A dry run: how many fits a study lacks, and about how long they will take."""

from collections import defaultdict
from dataclasses import dataclass, replace
from statistics import fmean

from simulations.estimators.clean_sample import CleanSample
from simulations.metrics.distance import Distance
from simulations.studies.define.study import Study
from simulations.studies.run.fitting import do_task
from simulations.studies.run.launch import Folder, Launch
from simulations.studies.run.tasks import Part, Task
from simulations.studies.run.units import Shard, Unit, fit_count, unfinished
from simulations.studies.trainers import STEPPED, stepped_seconds
from simulations.validation import whole_number


@dataclass(frozen=True)
class Forecast:
    """How many fits a study has, how many are finished, and about how long the rest will take."""

    fits: int
    finished: int
    seconds: float
    """For the rest, shared among the workers."""
    workers: int

    def __str__(self) -> str:
        counts = (
            f"{self.fits:,} fits: {self.finished:,} finished, {self.fits - self.finished:,} to do"
        )
        if self.finished == self.fits:
            return counts
        units = [(2 * 86400, 86400, "days"), (7200, 3600, "hours"), (120, 60, "minutes")]
        size, unit = next(
            ((s, u) for least, s, u in units if self.seconds >= least), (1, "seconds")
        )
        workers = "1 worker" if self.workers == 1 else f"{self.workers} workers"
        time_needed = f"{max(self.seconds / size, 1):.0f} {unit}"
        return f"{counts}, in about {time_needed} on {workers} like this machine's"


def forecast_study(
    study: Study, out: Folder | None = None, workers: int = 1, *, shard: Shard | None = None
) -> Forecast:
    """Count and time what `run_study` would do, and write nothing.

    Times come from the folder's records where it has like ones. Otherwise a `MoMGAN` takes a few
    steps, your own estimator is fitted once at the smallest n and taken to cost in proportion to
    n, and each metric is timed on a clean sample, or else on one fit at the smallest n.
    """
    workers = whole_number("workers", workers)
    launch = Launch(study, out, shard)
    missing, clock = unfinished(launch.units, launch.records), _Clock(launch)
    try:
        seconds = [clock.seconds(unit) for unit in missing]
    finally:
        launch.end()
    fits = fit_count(launch.units)
    return Forecast(
        fits, fits - fit_count(missing), max([sum(seconds) / workers, *seconds]), workers
    )


class _Clock:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._times: dict[tuple[object, ...], list[float]] = defaultdict(list)
        for unit in launch.units:
            for key, run in unit.runs.items():
                if record := launch.records.get(key):
                    self._times["measure", run.metric, run.target, run.n].append(
                        record.measure_seconds
                    )
                    self._times["fit", run.method, run.target, run.n].append(record.fit_seconds)

    def seconds(self, unit: Unit) -> float:
        task = self._launch.task(unit)
        return self._fitting(task) + sum(self._measuring(task, key) for key in unit.runs)

    def _fitting(self, task: Task) -> float:
        run, p = task.unit.first, task.target.piece.p
        if isinstance(task.method.piece, CleanSample):
            return 0.0
        if known := self._times["fit", run.method, run.target, run.n]:
            return fmean(known) * len(task.unit.seeds)
        has_steps, smallest = type(task.method.piece) in STEPPED, self._launch.description.n[0]
        probed = self._times["probe", run.method, p]
        if not probed:
            key = next(iter(task.unit.runs))
            probed.append(
                stepped_seconds(task.method.piece, task.data(0)[1], task.stack_width)
                if has_steps
                else _probe(task, key, smallest)[0]
            )
        # The cost of a step hardly depends on n.
        return probed[0] if has_steps else probed[0] * run.n / smallest

    def _measuring(self, task: Task, key: str) -> float:
        run = task.unit.runs[key]
        known = self._times["measure", run.metric, run.target, run.n]
        if not known:
            known.append(self._first_measuring(task, key))
        return fmean(known)

    def _first_measuring(self, task: Task, key: str) -> float:
        run, p = task.unit.runs[key], task.target.piece.p
        metric, n = task.metrics[run.metric].piece, run.n
        if isinstance(metric, Distance):
            n = int(min(n, metric.largest_sample(p)))
        clean = replace(task, method=Part("clean sample", CleanSample()))
        try:
            # The first measurement also draws the target's points, which the later ones share.
            return min(_probe(clean, key, n)[1] for _ in range(2))
        except Exception:  # A user's metric may read what only a fitted estimator has.
            return _probe(task, key, self._launch.description.n[0])[1]


def _probe(task: Task, key: str, n: int) -> tuple[float, float]:
    outcome = do_task(replace(task, unit=Unit({key: task.unit.runs[key]._replace(n=n)})))
    if outcome.crash:
        raise outcome.crash
    if outcome.fatal:
        raise ChildProcessError(f"a run ended its process: {outcome.fatal.report}")
    return outcome.records[0].fit_seconds, outcome.records[0].measure_seconds
