"""Runs tasks on local processes, each with one task at a time, so that a death names its task."""

import atexit
import importlib
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Generator, Iterator
from contextlib import suppress
from multiprocessing import Pipe, connection
from pathlib import Path
from typing import Any

from joblib.externals.loky.backend import get_context
from joblib.externals.loky.backend.utils import kill_process_tree

from simulations.studies.run.pickling import Packer, do_packed, unpack_outcome
from simulations.studies.run.tasks import Outcome, Task

_IDLE_SECONDS = 300.0
_THREAD_VARIABLES = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"
_POLL_SECONDS = 1
# A worker takes seconds to import torch, so it is kept for the next study.
_idle: list[_Worker] = []


class _Worker:
    def __init__(self) -> None:
        self.line, far_end = Pipe()
        # The worker sees this pipe close when its parent ends, however that happens.
        watched, self._lifeline = Pipe(duplex=False)
        # Unlike Python's own processes, loky's do not run the user's script again.
        self._process = get_context("loky").Process(
            target=_serve,
            args=(far_end, watched),
            env=dict.fromkeys(_THREAD_VARIABLES, "1"),
        )
        self._process.start()
        far_end.close()
        watched.close()
        self._last_used = time.monotonic()

    @property
    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    @property
    def is_usable(self) -> bool:
        """One that is about to leave for lack of work could miss its task."""
        return self.is_alive and time.monotonic() - self._last_used < 0.9 * _IDLE_SECONDS

    def send(self, packed: bytes) -> None:
        with suppress(OSError):  # It has died, which `outcome` will report.
            self.line.send((packed, Path.cwd(), dict(os.environ), sys.path))

    def outcome(self, task: Task) -> Outcome:
        """Call it once the worker has answered or died."""
        with suppress(EOFError, OSError):
            if self.line.poll():
                packed, report = self.line.recv()
                self._last_used = time.monotonic()
                _idle.append(self)
                return unpack_outcome(packed) if packed else Outcome(crash=RuntimeError(report))
        self._process.join(_POLL_SECONDS)
        status = self._process.exitcode or 0
        self.stop()
        names = {-number: number.name for number in signal.Signals}
        cause = names.get(
            status, f"signal {-status}" if status < 0 else f"it called exit({status})"
        )
        return Outcome(fatal=task.death(cause))

    def stop(self) -> None:
        if self.is_alive:
            kill_process_tree(self._process)
        self.line.close()
        self._lifeline.close()


def run_on_workers(tasks: Iterator[Task], pack: Packer, workers: int) -> Generator[Outcome]:
    running: dict[_Worker, Task] = {}
    try:
        while True:
            # All are started before any is sent its task, so that they load side by side.
            new: list[tuple[_Worker, bytes]] = []
            while len(running) < workers and (task := next(tasks, None)):
                packed, worker = pack(task), _free_worker()
                running[worker] = task
                new.append((worker, packed))
            for worker, packed in new:
                worker.send(packed)
            if not running:
                return
            ready = connection.wait([worker.line for worker in running], _POLL_SECONDS)
            for worker in [own for own in running if own.line in ready or not own.is_alive]:
                yield worker.outcome(running.pop(worker))
    finally:
        for worker in running:
            worker.stop()


def _free_worker() -> _Worker:
    while _idle:
        if (worker := _idle.pop()).is_usable:
            return worker
        worker.stop()
    return _Worker()


@atexit.register
def _stop_idle_workers() -> None:
    """Python would otherwise wait for them as it exits."""
    while _idle:
        _idle.pop().stop()


def _serve(line: Any, lifeline: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Its parent answers Ctrl-C, and stops it.
    threading.Thread(target=_exit_with_parent, args=(lifeline,), daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while line.poll(_IDLE_SECONDS):
            request = line.recv()
            try:
                reply = _do_as_parent(*request), ""
            except Exception:
                reply = b"", f"a worker could not take up its task:\n{traceback.format_exc()}"
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            line.send(reply)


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
    with suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(1)
