"""Runs tasks on local processes, each with one task at a time, so that a death names its task."""

import importlib
import os
import re
import sys
import threading
from collections.abc import Generator, Iterator
from concurrent import futures
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from joblib.externals import loky

from simulations.studies.run.pickling import Packer, do_packed, unpack_outcome
from simulations.studies.run.tasks import Outcome, Task

_IDLE_SECONDS = 300
_THREAD_VARIABLES = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"
# A worker takes seconds to import torch, so it is kept for the next study.
_idle: list[_Worker] = []


class _Worker:
    def __init__(self) -> None:
        # The worker sees this pipe close when its parent ends, however that happens.
        self._lifeline = Pipe(duplex=False)
        self._pool = loky.ProcessPoolExecutor(
            max_workers=1,
            timeout=_IDLE_SECONDS,
            initializer=_exit_with_parent,
            initargs=self._lifeline[:1],
            # A crash is reported in one line, unless the user asks Python for its long report.
            env={"PYTHONFAULTHANDLER": os.environ.get("PYTHONFAULTHANDLER", "")}
            | dict.fromkeys(_THREAD_VARIABLES, "1"),
        )

    def submit(self, packed: bytes) -> futures.Future[bytes]:
        surroundings = Path.cwd(), dict(os.environ), sys.path
        future: futures.Future[bytes] = self._pool.submit(_do_as_parent, packed, *surroundings)
        return future

    def stop(self) -> None:
        self._pool.shutdown(kill_workers=True)
        for end in self._lifeline:
            end.close()


def run_on_workers(tasks: Iterator[Task], pack: Packer, workers: int) -> Generator[Outcome]:
    running: dict[futures.Future[bytes], tuple[_Worker, Task]] = {}
    try:
        while True:
            while len(running) < workers and (task := next(tasks, None)):
                future, worker = _start(pack(task))
                running[future] = worker, task
            if not running:
                return
            for future in futures.wait(running, return_when=futures.FIRST_COMPLETED).done:
                yield _outcome(future, *running.pop(future))
    finally:
        for worker, _ in running.values():
            worker.stop()


def _start(packed: bytes) -> tuple[futures.Future[bytes], _Worker]:
    while _idle:
        worker = _idle.pop()
        try:
            return worker.submit(packed), worker
        except BrokenProcessPool:  # It was killed while it had nothing to do.
            worker.stop()
    worker = _Worker()
    return worker.submit(packed), worker


def _outcome(future: futures.Future[bytes], worker: _Worker, task: Task) -> Outcome:
    if isinstance(error := future.exception(), BrokenProcessPool):
        worker.stop()
        status = re.search(r"exit codes of the workers are \{(.+?)\}", str(error))
        return Outcome(fatal=task.death(f"exit status {status[1]}" if status else "it died"))
    _idle.append(worker)
    return unpack_outcome(future.result())


def _do_as_parent(packed: bytes, folder: Path, variables: dict[str, str], path: list[str]) -> bytes:
    """A kept worker would otherwise see these as they were when it started."""
    os.chdir(folder)
    if os.environ != variables:
        os.environ.clear()
        os.environ.update(variables)
    sys.path[:] = path
    importlib.invalidate_caches()
    return do_packed(packed)[0]


def _exit_with_parent(lifeline: Any) -> None:
    """A killed run must not leave its workers behind."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
