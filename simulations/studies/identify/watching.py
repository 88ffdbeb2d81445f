"""Notes the files and environment variables that a user's code reads while it runs.

Python's audit hook sees what Python opens. Compiled libraries open files unseen, so a path that the
user's code hands to one counts as read too.
"""

import contextlib
import functools
import os
import sys
import threading
import time
import types
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from simulations.studies.identify.inputs import UNSTEADY, Inputs, stamp, state_of
from simulations.studies.identify.libraries import is_familiar, is_installed_file, is_library

# They read source files, caches and settings for their own use.
_HOUSEKEEPING = {
    "importlib._bootstrap", "importlib._bootstrap_external", "_frozen_importlib",
    "_frozen_importlib_external", "importlib.metadata", "linecache", "tempfile", "numba",
    "threadpoolctl", "tqdm", "matplotlib.font_manager",
}  # fmt: skip
_SYSTEM_FOLDERS = "/proc/", "/sys/", "/dev/"
_PROBES = {"exists", "isfile", "isdir", "is_file", "is_dir"}
_UNAUDITED_READERS = {"getsize", "stat", "getline", "getlines"}
_LISTINGS = {"os.listdir", "os.scandir"}
_HANDOVERS = {"subprocess.Popen": 1, "os.system": 0, "sqlite3.connect": 0, "ctypes.dlopen": 0}
_EVENTS = {"open", *_LISTINGS, *_HANDOVERS}
_WRITING = os.O_WRONLY | os.O_RDWR
_SPARE_MONITORING_IDS = 4, 3, 2
_LONGEST_PATH = 4096

_ENVIRONMENTS: list[Any] = [os.environ, getattr(os, "environb", os.environ)]
_watches: list[Watch] = []


class Watch:
    """Collects the inputs of one task. `ignored` holds variables' names, files and folders."""

    def __init__(self, ignored: Collection[str]) -> None:
        self._ignored, self._ignored_paths = ignored, [Path(x).absolute() for x in ignored]
        self._started, self._home = time.time_ns(), Path.cwd()
        self._others = {t.ident for t in threading.enumerate()} - {threading.get_ident()}
        self._states: Inputs = {}
        self._stamps: dict[str, tuple[Path, tuple[int, ...] | None]] = {}
        self._written: set[Path] = set()
        self._busy: set[int] = set()

    def inputs(self) -> Inputs:
        """What was read so far. The run's own output is no input."""
        found = dict(self._states)
        for name, (path, first) in list(self._stamps.items()):
            now = stamp(str(path))
            if now == first and not (now and self._started < now[0] <= time.time_ns()):
                continue
            is_scratch = now is None or path in self._written
            if is_scratch or not name.startswith("file "):
                del found[name]
            else:
                found[name] = UNSTEADY
        return found

    def note(self, kind: str, subject: Any, caller: types.FrameType | None = None) -> None:
        thread = threading.get_ident()
        if thread in self._busy or thread in self._others:
            return
        self._busy.add(thread)  # Taking an input's state reads it too.
        try:
            if kind == "variable":
                self._note_variable(subject, caller)
            elif isinstance(subject, str | bytes | os.PathLike):
                self._note_path(kind, os.fsdecode(subject), caller)
        finally:
            self._busy.discard(thread)

    def _note_variable(self, variable: str, caller: types.FrameType | None) -> None:
        name = f"variable {variable}"
        if name in self._states or variable in self._ignored:
            return
        modules = list(_library_frames(caller))
        packages = (module.partition(".")[0] for module in modules)
        reader = next((p for p in packages if p not in sys.stdlib_module_names), "")
        # Our libraries' variables, such as their numbers of threads, change no result.
        if not (is_familiar(reader) or _is_housekeeping(modules)):
            self._states[name] = state_of(name)

    def _note_path(self, kind: str, text: str, caller: types.FrameType | None) -> None:
        if not 0 < len(text) < _LONGEST_PATH or "\0" in text or text.startswith(_SYSTEM_FOLDERS):
            return
        path = Path(text).absolute()
        if kind == "written":
            self._written.add(path)
            return
        # A relative name stays so, as the next run may be in another folder.
        name = f"{kind} {text if Path.cwd() == self._home else path}"
        if name in self._states or (kind == "path" and stamp(text) is None):
            return
        if any(map(path.is_relative_to, self._ignored_paths)) or is_installed_file(str(path)):
            return
        if not _is_housekeeping(list(_library_frames(caller))):
            self._stamps[name], self._states[name] = (path, stamp(text)), state_of(name)


@contextlib.contextmanager
def watching(code: Collection[types.CodeType], ignored: Collection[str]) -> Iterator[Watch]:
    """Watch this thread and those that it starts. `code` is the user's own."""
    _install_audit_hook()
    watch, environment = Watch(ignored), type(os.environ)
    _watches.append(watch)
    for view in _ENVIRONMENTS:
        view.__class__ = _WatchedEnvironment
    try:
        with _watching_calls(code):
            yield watch
    finally:
        for view in _ENVIRONMENTS:
            view.__class__ = environment
        _watches.remove(watch)


def _note(kind: str, subject: Any, caller: types.FrameType | None = None) -> None:
    for watch in _watches:
        watch.note(kind, subject, caller)


class _WatchedEnvironment(os._Environ):  # type: ignore[type-arg]
    def __getitem__(self, name: str) -> Any:
        _note("variable", os.fsdecode(name), sys._getframe(1))
        return super().__getitem__(name)


@functools.cache
def _install_audit_hook() -> None:
    """Once for the process, as Python cannot remove one."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS and _watches:
            _audit(event, arguments, sys._getframe().f_back)

    sys.addaudithook(hook)


def _audit(event: str, arguments: tuple[Any, ...], caller: types.FrameType | None) -> None:
    if event == "open":
        path, _, flags = arguments
        if flags & _WRITING:
            _note("written", path)
        if not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            _note("file", path, caller)
    elif event in _LISTINGS:
        _note("listing", arguments[0] or ".", caller)
    else:
        command = arguments[_HANDOVERS[event]]
        for part in command if isinstance(command, list | tuple) else [command]:
            for word in {part, *part.split()} if isinstance(part, str | bytes) else [part]:
                _note("path", word, caller)


@contextlib.contextmanager
def _watching_calls(code: Collection[types.CodeType]) -> Iterator[None]:
    monitoring = sys.monitoring
    tool = next(i for i in _SPARE_MONITORING_IDS if monitoring.get_tool(i) is None)
    monitoring.use_tool_id(tool, "momgan")
    try:
        monitoring.register_callback(tool, monitoring.events.CALL, _on_call)
        for one in code:
            monitoring.set_local_events(tool, one, monitoring.events.CALL)
        yield
    finally:
        monitoring.free_tool_id(tool)


def _on_call(_code: types.CodeType, _offset: int, function: Any, first: Any) -> Any:
    is_list = type(first) in (list, tuple) and first and isinstance(first[0], str | os.PathLike)
    if not (is_list or isinstance(first, str | os.PathLike)):
        return sys.monitoring.DISABLE  # So a user's inner loop keeps its speed.
    package = str(getattr(function, "__module__", None) or "builtins").partition(".")[0]
    name = getattr(function, "__name__", "").removeprefix("_path_")
    if name in _PROBES:
        _note("presence", first)
    elif name in _UNAUDITED_READERS or package not in sys.stdlib_module_names:
        for path in first if is_list else [first]:
            _note("path", path)
    return None


def _library_frames(frame: types.FrameType | None) -> Iterator[str]:
    """The modules on the stack, from `frame` outwards up to the user's own code."""
    while frame and is_library((name := frame.f_globals.get("__name__", "__main__")).split(".")[0]):
        yield name
        frame = frame.f_back


def _is_housekeeping(modules: list[str]) -> bool:
    return any(m in _HOUSEKEEPING or m.partition(".")[0] in _HOUSEKEEPING for m in modules)
