"""Runs what a study's folder still lacks."""

import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from simulations.estimators.protocol import ask, can_save, says
from simulations.io.files import prepare_folder
from simulations.studies.define.study import Study
from simulations.studies.identify.inputs import current_states
from simulations.studies.run.cluster import Cluster, connected
from simulations.studies.run.fitting import do_task
from simulations.studies.run.launch import Folder, Launch
from simulations.studies.run.pickling import Packer
from simulations.studies.run.tasks import Death, Outcome, Task
from simulations.studies.run.units import Shard, Unit, fit_count
from simulations.studies.run.workers import run_on_workers
from simulations.studies.store.manifest import begin_study
from simulations.studies.summarise.result import RESULT_FILES, StudyResult
from simulations.validation import check_flag, whole_number

type Dispatch = Callable[[Iterator[Task]], Generator[Outcome]]


class UnkeptModelsWarning(UserWarning):
    """A study was asked to keep its models, and some of its methods cannot be saved."""


def run_study(
    study: Study,
    out: Folder | None = None,
    workers: int = 1,
    progress: Callable[[int, int], None] | None = None,
    *,
    cluster: Any = None,
    shard: Shard | None = None,
    isolate: bool = False,
    keep_models: bool = False,
) -> StudyResult:
    """Do the fits that a folder lacks, store each as it ends, and save the tables there.

    The results depend on the study alone, and not on how it is run. A fit that diverges is recorded
    as such. Any other exception is raised once the fits in progress are stored.

    Parameters
    ----------
    study : Study
        The study.
    out : str or path, optional
        The study's folder. Without one, nothing is stored.
    workers : int
        The number of local processes. One means this process.
    progress : callable, optional
        Called with the numbers of finished fits and of all fits.
    cluster : distributed.Client or str, optional
        A dask client, or a scheduler's address, to use in place of local processes.
    shard : str or tuple of int, optional
        "i/k" is only the i-th of k parts. The result holds all that the folder has.
    isolate : bool
        With one worker, run your own code in another process, so that this one outlives it. That is
        done unasked if an earlier run in `out` was killed.
    keep_models : bool
        Store each fitted model in `out`, for `load_model`. A finished fit that lacks its model is
        fitted and measured again. A warning names the methods that cannot be saved.

    Returns
    -------
    StudyResult
        The error of each run, with means and slopes.

    Raises
    ------
    ChildProcessError
        If a fit ended its process. The other methods are finished first.

    Examples
    --------
    >>> import simulations as sim
    >>> methods = {"Clean": sim.CleanSample()}
    >>> study = sim.Study(targets=sim.Uniform(1), methods=methods, n=[16, 256], seeds=4)
    >>> run_study(study).slopes[["method", "theory_slope"]].to_numpy().tolist()
    [['Clean', -0.5]]
    """
    workers, isolate = whole_number("workers", workers), check_flag("isolate", isolate)
    with ExitStack() as stack:
        remote = None if cluster is None else stack.enter_context(connected(cluster))
        read_states = remote.read_states if remote else current_states
        launch = Launch(study, out, shard, read_states, keep_models)
        missing = launch.unfinished_units()
        if keep_models:
            _warn_of_unkept(launch)
        if remote is None:
            for place in sorted({unit.first.method for unit in missing}):
                ask(launch.pieces["method"][place].piece, "check_device")
        folder = None if out is None else prepare_folder(out, RESULT_FILES)
        if folder:
            begin_study(folder, launch.description)
        abandoned = launch.store.abandoned_runs() if launch.store else []
        try:
            is_risky = bool(abandoned) or (launch.has_users_code and (isolate or workers > 1))
            dispatch = _dispatcher(launch, min(workers, len(missing)), remote, is_risky)
            _do_units(launch, missing, dispatch, progress or (lambda done, total: None))
        except BaseException:
            with suppress(OSError, ValueError):
                _save_tables(launch, folder)
            raise
        finally:
            launch.end()
        for mark in abandoned:
            mark.unlink(missing_ok=True)
        return _save_tables(launch, folder)


def collect_study(study: Study, out: Folder) -> StudyResult:
    """Tabulate what a folder has of a study. Nothing is trained or written.

    Parameters
    ----------
    study : Study
        The study.
    out : str or path
        The study's folder.

    Returns
    -------
    StudyResult
        A run that the folder lacks, for today's settings and code, has the status "missing".
    """
    return Launch(study, out).result()


def _warn_of_unkept(launch: Launch) -> None:
    """Nothing is lost with a fit that takes no time."""
    names = dict.fromkeys(
        repr(method.name)
        for method in launch.pieces["method"]
        if not (can_save(method.piece) or says(method.piece, "fits_instantly"))
    )
    if names:
        text = f"no model of {', '.join(names)} is kept, as that needs `save` and `load`"
        warnings.warn(text, UnkeptModelsWarning, stacklevel=3)


def _do_units(
    launch: Launch, units: list[Unit], dispatch: Dispatch, report: Callable[[int, int], None]
) -> None:
    total = fit_count(launch.units)
    done = total - fit_count(units)
    report(done, total)
    if not units:
        return
    failures: list[Exception] = []
    deaths: dict[tuple[int, int], Death] = {}
    # After a failure no task starts, but those that have started are waited for. After a death
    # only that method's other fits of that size are left out, as each would cost a new process.
    tasks = (
        launch.task(unit)
        for unit in units
        if not failures and (unit.first.method, unit.first.n) not in deaths
    )
    with ExitStack() as stack:
        if store := launch.store:
            stack.enter_context(store.reserving(sum(len(unit.runs) for unit in units)))
        for outcome in stack.enter_context(closing(dispatch(tasks))):
            failures += _store(launch, outcome)
            if outcome.crash:
                failures.append(outcome.crash)
            if outcome.fatal:
                deaths.setdefault((outcome.fatal.method, outcome.fatal.n), outcome.fatal)
            done += len({record.seed for record in outcome.records})
            report(done, total)
    if edited := launch.drop_runs_that_disagree():
        failures.append(OSError(f"{', '.join(edited)} changed while the study ran"))
        failures[-1].add_note("run again to redo the fits that read the earlier version")
    if deaths:
        failures.append(_error_naming(list(deaths.values())))
    for other in failures[1:]:
        if isinstance(other, ChildProcessError):
            failures[0].add_note(f"Besides, {other}")
    if failures:
        raise failures[0]


def _store(launch: Launch, outcome: Outcome) -> list[OSError]:
    """The models go first, so that no record names one that is not there."""
    failures, names = [], {}
    for seed, content in outcome.models.items():
        try:
            names[seed] = launch.models.write(content) if launch.models else None
        except OSError as failure:
            failures.append(failure)
    for record in outcome.records:
        record.model = names.get(record.seed)
        if launch.store and (spent := launch.store.write(record)):
            failures.append(spent)
        launch.records[record.key] = record
    if failures:
        failures[0].add_note("finished fits are stored; run again to go on")
    return failures


def _error_naming(deaths: list[Death]) -> ChildProcessError:
    first_of_each = {death.method: death.report for death in reversed(deaths)}
    error = ChildProcessError(f"a run ended its process: {'; '.join(first_of_each.values())}")
    error.add_note("the cause may be a crash or a lack of memory; the other runs are stored")
    return error


def _dispatcher(launch: Launch, workers: int, remote: Cluster | None, is_risky: bool) -> Dispatch:
    pack = Packer(launch.fingerprints)
    if remote:
        return lambda tasks: remote.run(tasks, pack)
    if workers > 1 or (workers and is_risky and pack.can_send(launch.pieces)):
        return lambda tasks: run_on_workers(tasks, pack, workers)

    def run_here(tasks: Iterator[Task]) -> Generator[Outcome]:
        with launch.store.marked_as_running() if launch.store else ExitStack():
            yield from map(do_task, tasks)

    return run_here


def _save_tables(launch: Launch, folder: Path | None) -> StudyResult:
    launch.read_new_records()
    while True:
        result = launch.result()
        if folder:
            result.save(folder)
        # Another shard may have finished meanwhile, and its fuller tables just been replaced.
        if not launch.read_new_records():
            return result
