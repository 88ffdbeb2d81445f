"""Runs tasks on a dask cluster."""

import asyncio
import itertools
import sys
import threading
import time
import uuid
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from simulations.studies.identify.inputs import Inputs, current_states
from simulations.studies.run.pickling import Packer, do_packed, unpack_outcome
from simulations.studies.run.tasks import Outcome, Task

ANSWER_SECONDS = 30
WORKER_SECONDS = 30
"""How long a cluster may be without workers, unless it has asked a batch system for some."""
_POLL_SECONDS, _PAUSE_SECONDS = 1, 0.01
_BRIEF_SECONDS = 5
_FEWEST_SUBMITTED = 8
_ONE_AT_A_TIME = threading.Lock()


@contextmanager
def connected(cluster: Any) -> Iterator[Cluster]:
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
            is_address = cluster and isinstance(cluster, str)
            if not (is_address or hasattr(cluster, "scheduler_address")):
                raise ValueError(f"cluster must be an address or a dask client, got {cluster!r}")
            connect: Any = distributed.Client
            client = connect(cluster, timeout=ANSWER_SECONDS, set_as_default=False)
            stack.callback(_close, client)
        yield Cluster(client, distributed)


class Cluster:
    def __init__(self, client: Any, distributed: Any) -> None:
        self._client, self._dask = client, distributed
        self._checked: set[str] = set()
        self._last_had_workers, self._last_asked, self._threads = time.monotonic(), -1e9, 0

    def read_states(self, names: list[str]) -> Inputs:
        """As the workers find them, since that is where they are read."""
        if not self._look_at_workers():  # A task makes an adaptive cluster start one.
            self._first_done([self._client.submit(int, pure=False)])
        first, *others = self._client.run(_states_here, names).values()
        return {
            name: state if all(other[name] == state for other in others) else "unlike"
            for name, state in first.items()
        }

    def run(self, tasks: Iterator[Task], pack: Packer) -> Generator[Outcome]:
        stop = f"momgan-stop-{uuid.uuid4().hex}"
        running: dict[Any, Task] = {}
        suspects: list[Task] = []

        def submit(task: Task) -> Any:
            arguments = pack(task), stop, sys.version_info[:2]
            future = self._client.submit(_do_unless_stopped, *arguments, pure=False)
            running[future] = task
            return future

        try:
            while True:
                # A queue keeps the cluster busy, and lets an adaptive one grow.
                room = max(2 * self._look_at_workers(), _FEWEST_SUBMITTED) - len(running)
                for task in itertools.islice(tasks, max(room, 0)):
                    submit(task)
                # dask blames a death on all that the worker had queued, so each is tried alone.
                is_alone = not running
                if is_alone and not suspects:
                    return
                future = self._first_done(
                    [submit(suspects.pop())] if is_alone else list(running), list(running.values())
                )
                task = running.pop(future)
                try:
                    packed = self._result(future)
                except self._dask.KilledWorker:
                    if is_alone:
                        yield Outcome(fatal=task.death("its worker died each time"))
                    else:
                        suspects.append(task)
                    continue
                yield unpack_outcome(packed) if packed else Outcome()
        finally:
            with suppress(Exception):  # The scheduler may be gone.
                self._ask(self._client.cancel, list(running))

    def _first_done(self, futures: list[Any], tasks: list[Task] | None = None) -> Any:
        while not (done := [future for future in futures if future.done()]):
            time.sleep(_PAUSE_SECONDS)
            self._look_at_workers(tasks or [])
        return done[0]

    def _result(self, future: Any) -> Any:
        try:
            return future.result()
        except CancelledError as error:
            raise _lost_scheduler(error) from None

    def _look_at_workers(self, tasks: list[Task] | None = None) -> int:
        """Refuse a cluster that cannot do the work, and count its threads."""
        now = time.monotonic()
        if now - self._last_asked < _POLL_SECONDS:
            return self._threads
        threads = self._ask(self._client.nthreads)
        self._last_asked, self._threads = now, sum(threads.values())
        if threads.keys() - self._checked:
            self._checked |= threads.keys()
            # A worker that has just died never answers. Each task checks its own worker as well.
            with suppress(ConnectionError):
                found = self._ask(self._client.get_versions, seconds=_BRIEF_SECONDS)["workers"]
                for address, versions in found.items():
                    _check_python(versions["packages"]["python"], sys.version_info[:2], address)
        if threads or getattr(self._client.cluster, "plan", None):
            self._last_had_workers = now
        elif now - self._last_had_workers > WORKER_SECONDS:
            methods = sorted({task.method.label for task in tasks or []}) if self._checked else []
            raise ConnectionError(
                f"the cluster has had no worker for {WORKER_SECONDS} seconds"
                + (f", since its last one ended while it had fits of {methods}" if methods else "")
                + "; start some with `dask worker ADDRESS`, and run again to go on"
            )
        return self._threads

    def _ask(self, question: Any, *arguments: Any, seconds: float | None = None) -> Any:
        """Call a method of the client, which by itself would wait for ever."""

        async def answer() -> Any:
            return await question(*arguments)

        if self._client.status not in ("running", "connecting") or not self._client.scheduler:
            raise _lost_scheduler("the client is closed")
        try:
            return self._client.sync(answer, callback_timeout=seconds or ANSWER_SECONDS)
        except (OSError, CancelledError, AttributeError, RuntimeError) as error:
            raise _lost_scheduler(error) from None


def _lost_scheduler(cause: object) -> ConnectionError:
    error = ConnectionError(
        f"the dask scheduler was lost, or cancelled the work ({str(cause)[:80] or 'no answer'})"
    )
    error.add_note("finished fits are stored; run again to go on")
    return error


def _close(client: Any) -> None:
    with suppress(OSError):
        client.close(timeout=_BRIEF_SECONDS)


def _check_python(version: str, needed: tuple[int, int], worker: str) -> None:
    if tuple(map(int, version.split(".")[:2])) != tuple(needed):
        raise ValueError(
            f"workers need the client's Python {needed[0]}.{needed[1]}, as your code is sent to "
            f"them compiled, but {worker} has {'.'.join(version.split('.')[:2])}"
        )


async def _states_here(names: list[str]) -> Inputs:
    return await asyncio.to_thread(current_states, names)  # The worker's loop must keep going.


def _do_unless_stopped(packed: bytes, stop: str, python: tuple[int, int]) -> bytes | None:
    """A queued task must not start after another has raised, so the workers tell each other."""
    import distributed

    _check_python(sys.version, python, "a worker")
    event: Any = distributed.Event(stop)  # type: ignore[no-untyped-call]
    with _ONE_AT_A_TIME:  # A worker's other threads wait here, and so see the event too.
        if event.is_set():
            return None
        outcome, has_crashed = do_packed(packed)
        if has_crashed:
            event.set()
    return outcome
