"""Where tasks run: in this process, on joblib's workers, or on a dask cluster."""

import itertools
import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from typing import Any

import joblib

from simulations.studies.fitting import Outcome, Task, do_task, forget_measures
from simulations.studies.packing import Packer, do_packed, unpack_outcome

_CONNECT_SECONDS = 15
_FEWEST_SUBMITTED = 8
_WORKER_DIED = "a worker died, perhaps for lack of memory; run again to go on"


def run_here(tasks: Iterator[Task]) -> Iterator[Outcome]:
    try:
        yield from map(do_task, tasks)
    finally:
        forget_measures()


def run_on_workers(tasks: Iterator[Task], pack: Packer, workers: int) -> Iterator[Outcome]:
    parallel = joblib.Parallel(
        workers,
        backend="loky",
        return_as="generator_unordered",
        batch_size=1,
        pre_dispatch="n_jobs",
        initializer=_exit_with_parent,
        initargs=(os.getpid(),),
    )
    outcomes = parallel(joblib.delayed(do_packed)(pack(task)) for task in tasks)
    try:
        yield from map(unpack_outcome, outcomes)
    except BrokenProcessPool as error:
        raise OSError(_WORKER_DIED) from error


def run_on_cluster(tasks: Iterator[Task], pack: Packer, cluster: Any) -> Iterator[Outcome]:
    """`cluster` is a client, which is left open, or an address or cluster to connect to."""
    try:
        import distributed
    except ImportError as error:
        raise ValueError(
            "a cluster needs dask: run `pip install '.[cluster]'` in the project's folder"
        ) from error
    with ExitStack() as stack:
        client: Any = cluster
        if not isinstance(cluster, distributed.Client):
            if not (cluster and isinstance(cluster, str)) and not hasattr(
                cluster, "scheduler_address"
            ):
                raise ValueError(f"cluster must be an address or a dask client, got {cluster!r}")
            connect: Any = distributed.Client
            client = stack.enter_context(
                connect(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
            )
        as_completed: Any = distributed.as_completed
        running = as_completed(loop=client.loop)
        stack.callback(lambda: client.cancel(list(running.futures)))
        while True:
            # A short queue keeps the cluster busy, and little to wait for after a crash.
            room = max(2 * sum(client.nthreads().values()), _FEWEST_SUBMITTED) - running.count()
            for task in itertools.islice(tasks, max(room, 0)):
                running.add(client.submit(do_packed, pack(task), pure=False))
            if running.is_empty():
                return
            try:
                yield unpack_outcome(next(running).result())
            except distributed.KilledWorker as error:
                raise OSError(_WORKER_DIED) from error


def _exit_with_parent(parent: int) -> None:
    """A killed run must not leave its workers behind."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
