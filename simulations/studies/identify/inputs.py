"""What a run read from outside its code, such as files, and whether that is still the same.

An input's name is its kind and what it refers to, as in "file data.csv". Its state is a digest, so
that no record holds a file's content or a variable's value.
"""

import functools
import hashlib
import itertools
import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from simulations.sources import digest

type Inputs = dict[str, str]
type StateReader = Callable[[list[str]], Inputs]

UNSTEADY = "changed during the run"
"""No input is ever found in this state, so such a run is done again."""
_ABSENT = "absent"
_SETTLED_NANOSECONDS = 2 * 10**9
_MOST_FILES_IN_A_FOLDER = 10**5


def current_states(names: Iterable[str]) -> Inputs:
    return {name: state_of(name) for name in names}


def state_of(name: str) -> str:
    kind, _, subject = name.partition(" ")
    try:
        return _STATES[kind](subject)
    except OSError, ValueError:
        return _ABSENT


def agree(first: Inputs, second: Inputs) -> bool:
    return all(second.get(name, state) == state for name, state in first.items())


def stamp(path: str) -> tuple[int, ...] | None:
    """Changes whenever the file is written. The first number is the time of that."""
    try:
        status = Path(path).stat()
    except OSError, ValueError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _content(subject: str) -> str:
    path = Path(subject).absolute()
    if path.is_dir():
        files = (folder / name for folder, _, names in path.walk() for name in names)
        found = sorted(itertools.islice(files, _MOST_FILES_IN_A_FOLDER))
        return digest(*((str(f.relative_to(path)), (stamp(str(f)) or ())[::2]) for f in found))
    if not (path.is_file() and (marks := stamp(str(path)))):
        return _ABSENT
    # A file system's clock is coarse, so a fresh file may be written again under the same stamp.
    is_settled = time.time_ns() - max(marks[:2]) > _SETTLED_NANOSECONDS
    return (_file_digest if is_settled else _file_digest.__wrapped__)(path, marks)


@functools.lru_cache(maxsize=2**16)
def _file_digest(path: Path, _stamp: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


_STATES: dict[str, Callable[[str], str]] = {
    "file": _content,
    "path": _content,
    "listing": lambda folder: digest(*sorted(path.name for path in Path(folder).iterdir())),
    "presence": lambda path: "present" if Path(path).exists() else _ABSENT,
    "variable": lambda name: digest(name, os.environ[name]) if name in os.environ else _ABSENT,
}
