"""A dry run: how many fits a study lacks, and about how long they will take."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import fmean

import simulations
from simulations.estimators.protocol import ask, hook, is_stacked, says
from simulations.studies.define.study import Study
from simulations.studies.run.fitting import do_task
from simulations.studies.run.launch import Folder, Launch
from simulations.studies.run.tasks import Part, Task
from simulations.studies.run.units import Shard, Unit, fit_count
from simulations.validation import whole_number


@dataclass(frozen=True)
class Forecast:
    """How many fits a study has, how many are finished, and about how long the rest will take.

    Parameters
    ----------
    fits : int
        The number of all fits.
    finished : int
        The number that the folder already holds.
    seconds : float
        The time for the rest, shared among the workers.
    workers : int
        The number of workers, each like this machine's.

    Examples
    --------
    >>> print(Forecast(fits=40, finished=8, seconds=600, workers=2))
    40 fits: 8 finished, 32 to do, in about 10 minutes on 2 workers like this machine's
    """

    fits: int
    finished: int
    seconds: float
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
    study: Study,
    out: Folder | None = None,
    workers: int = 1,
    *,
    shard: Shard | None = None,
    keep_models: bool = False,
) -> Forecast:
    """Count and time what `run_study` would do, and write nothing.

    Times come from the folder's records where it has like ones. Otherwise an estimator is asked for
    its `estimate_cost`. One without that is fitted once at the smallest n, and taken to cost in
    proportion to n. Each metric is timed on a clean sample, or else on one fit at the smallest n.

    Parameters
    ----------
    study : Study
        The study.
    out : str or path, optional
        The study's folder, whose finished fits are counted.
    workers : int
        The number of processes that would share the work.
    shard : str or tuple of int, optional
        "i/k" is only the i-th of k parts.
    keep_models : bool
        Whether a fit that lacks its model counts as unfinished.

    Returns
    -------
    Forecast
        The counts and the time. It prints as one line.
    """
    workers = whole_number("workers", workers)
    launch = Launch(study, out, shard, keep_models=keep_models)
    missing, clock = launch.unfinished_units(), _Clock(launch)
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
        self._costs: dict[tuple[int, int], Callable[[int], float]] = {}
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
        if says(task.method.piece, "fits_instantly"):
            return 0.0
        if known := self._times["fit", run.method, run.target, run.n]:
            return fmean(known) * len(task.unit.seeds)
        if (run.method, p) not in self._costs:
            self._costs[run.method, p] = self._cost(task)
        return self._costs[run.method, p](run.n)

    def _cost(self, task: Task) -> Callable[[int], float]:
        """The seconds of a unit, as a function of n."""
        method, smallest = task.method.piece, self._launch.description.n[0]
        if estimate := hook(method, "estimate_cost"):
            cost: Callable[[int], float] = estimate(
                task.data(0)[1], task.stack_width if is_stacked(method) else 1
            )
            return cost
        seconds = _probe(task, next(iter(task.unit.runs)), smallest)[0]
        return lambda n: seconds * n / smallest

    def _measuring(self, task: Task, key: str) -> float:
        run = task.unit.runs[key]
        known = self._times["measure", run.metric, run.target, run.n]
        if not known:
            known.append(self._first_measuring(task, key))
        return fmean(known)

    def _first_measuring(self, task: Task, key: str) -> float:
        run, p = task.unit.runs[key], task.target.piece.p
        metric = task.metrics[run.metric].piece
        n = int(min(run.n, ask(metric, "largest_sample", p, default=math.inf)))
        clean = replace(task, method=Part("clean sample", simulations.CleanSample()))
        try:
            # The first measurement also draws the target's points, which the later ones share.
            return min(_probe(clean, key, n)[1] for _ in range(2))
        except Exception:  # A user's metric may read what only a fitted estimator has.
            return _probe(task, key, self._launch.description.n[0])[1]


def _probe(task: Task, key: str, n: int) -> tuple[float, float]:
    unit = Unit({key: task.unit.runs[key]._replace(n=n)})
    outcome = do_task(replace(task, unit=unit, keeps_models=False))
    if outcome.crash:
        raise outcome.crash
    if outcome.fatal:
        raise ChildProcessError(f"a run ended its process: {outcome.fatal.report}")
    return outcome.records[0].fit_seconds, outcome.records[0].measure_seconds
