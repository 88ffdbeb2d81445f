"""Runs what a study's folder still lacks."""

from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from typing import Any

from simulations.devices import check_device
from simulations.files import prepare_folder
from simulations.studies.fitting import Task
from simulations.studies.launch import Folder, Launch
from simulations.studies.manifest import begin_study
from simulations.studies.packing import Packer
from simulations.studies.result import RESULT_FILES, StudyResult
from simulations.studies.study import Study
from simulations.studies.trainers import TRAINERS
from simulations.studies.units import Shard, Unit, fit_count, unfinished
from simulations.studies.workers import run_here, run_on_cluster, run_on_workers
from simulations.validation import whole_number


def run_study(
    study: Study,
    out: Folder | None = None,
    workers: int = 1,
    progress: Callable[[int, int], None] | None = None,
    *,
    cluster: Any = None,
    shard: Shard | None = None,
) -> StudyResult:
    """Do the fits that the folder `out` lacks, store each as it ends, and save the tables there.

    Parameters
    ----------
    workers : the number of local processes.
    progress : called with the numbers of finished fits and of all fits.
    cluster : a dask client, or a scheduler's address, to use in place of local processes.
    shard : "i/k" does only the i-th of k parts. The result holds all that the folder has.

    The results depend on none of these. A fit that diverges is recorded as such. Any other
    exception is raised once the fits in progress are stored.
    """
    workers = whole_number("workers", workers)
    launch = Launch(study, out, shard)
    missing = unfinished(launch.units, launch.records)
    if cluster is None:
        methods = (launch.pieces["method"][unit.first.method].piece for unit in missing)
        for device in {method.device for method in methods if isinstance(method, TRAINERS)}:
            check_device(device)
    folder = None if out is None else prepare_folder(out, RESULT_FILES)
    if folder:
        begin_study(folder, launch.description)
    try:
        _do_units(launch, missing, workers, cluster, progress or (lambda done, total: None))
    except BaseException:
        with suppress(OSError, ValueError):
            _save_tables(launch, folder)
        raise
    finally:
        launch.note_changes_from_running()
    return _save_tables(launch, folder)


def collect_study(study: Study, out: Folder) -> StudyResult:
    """What the folder has of this study. Nothing is trained or written."""
    return Launch(study, out).result()


def _do_units(
    launch: Launch,
    units: list[Unit],
    workers: int,
    cluster: Any,
    report: Callable[[int, int], None],
) -> None:
    total = fit_count(launch.units)
    done = total - fit_count(units)
    report(done, total)
    if not units:
        return
    failures: list[Exception] = []
    # After a failure no task starts, but those that have started are waited for.
    tasks = (launch.task(unit) for unit in units if not failures)
    store = launch.store
    reserve = store.reserving(sum(len(unit.runs) for unit in units)) if store else nullcontext()
    with reserve, closing(_dispatch(launch, tasks, min(workers, len(units)), cluster)) as outcomes:
        for outcome in outcomes:
            for record in outcome.records:
                if store and (failure := store.write(record)):
                    failure.add_note("finished fits are stored; run again to go on")
                    failures.append(failure)
                launch.records[record.key] = record
            if outcome.crash:
                failures.append(outcome.crash)
            done += len({record.seed for record in outcome.records})
            report(done, total)
    if failures:
        raise failures[0]


def _dispatch(launch: Launch, tasks: Iterator[Task], workers: int, cluster: Any) -> Any:
    if cluster is None and workers == 1:
        return run_here(tasks)
    pack = Packer(launch.fingerprints)
    if cluster is None:
        return run_on_workers(tasks, pack, workers)
    return run_on_cluster(tasks, pack, cluster)


def _save_tables(launch: Launch, folder: Path | None) -> StudyResult:
    launch.read_new_records()
    while True:
        result = launch.result()
        if folder:
            result.save(folder)
        # Another shard may have finished meanwhile, and its fuller tables just been replaced.
        if not launch.read_new_records():
            return result
