"""Finds a task's inputs: what it reads, and what earlier runs read and left in memory for it."""

import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from simulations.studies.identify.fingerprint import Fingerprint
from simulations.studies.identify.inputs import Inputs, state_of
from simulations.studies.identify.libraries import users_modules
from simulations.studies.identify.watching import watching
from simulations.studies.run.tasks import Part, Task

# All that the present launch has read in this process, and the cached functions that it has met.
_read: dict[uuid.UUID, Inputs] = {}
_emptied: set[object] = set()
_first_seen: dict[str, tuple[object, str]] = {}


@contextmanager
def tracking(task: Task) -> Iterator[Callable[[], Inputs]]:
    """Gives a function that lists the inputs so far."""
    parts = [part for part in task.parts if part.reach.needs_watching]
    if not parts:
        yield dict
        return
    if task.launch not in _read:
        _read.clear()
        _emptied.clear()
    earlier = _read.setdefault(task.launch, {})
    # A cache that was filled before would hide what its function reads.
    for cache in {cache for part in parts for cache in part.reach.caches} - _emptied:
        cache.cache_clear()
        _emptied.add(cache)
    code = [one for part in parts for one in part.reach.code]
    with watching(code, {name for part in task.parts for name in part.reach.ignored}) as watch:

        def inputs() -> Inputs:
            own = watch.inputs()
            if any(part.reach.imports_by_name for part in parts):
                own |= _loaded_modules()
            may_remember = earlier.keys() - own.keys() and any(map(_has_memory, parts))
            found = {k: v for part in parts for k, v in part.reach.remembered.items()}
            return found | (earlier if may_remember else {}) | own

        try:
            yield inputs
        finally:
            earlier |= watch.inputs()


def forget_reads(launch: uuid.UUID) -> Inputs:
    _emptied.clear()
    return _read.pop(launch, {})


def _loaded_modules() -> Inputs:
    """The user's modules, in the state first seen: an edit does not change a loaded one."""
    found = {}
    for name, file in users_modules().items():
        spec, source = sys.modules[name].__spec__, f"path {file}"
        if name not in _first_seen or _first_seen[name][0] is not spec:
            _first_seen[name] = spec, state_of(source)
        found[source] = _first_seen[name][1]
    return found


def _has_memory(part: Part) -> bool:
    """Whether an earlier run may have left it something, such as a file's content."""
    reach = part.reach
    return (
        bool(reach.caches)
        or reach.has_other_packages
        or Fingerprint(part.piece).digest != part.digest
    )
