"""Runs a user's Python file, which holds pieces of a study or claims."""

import importlib
import sys
import traceback
import types
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path


def allow_imports_from(folder: Path) -> None:
    """The folder stays on the path, for imports inside functions. Last, it shadows nothing."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()


def run_file(file: Path) -> types.ModuleType:
    """The file as a module. It is run afresh, as Python's cache may hold another of its name."""
    if not file.is_file():
        raise ValueError(f"{str(file)!r} is no file")
    place = file.resolve()
    allow_imports_from(place.parent)
    name = f"{file.stem.replace('.', '_')}_of_the_user"
    module = sys.modules[name] = module_from_spec(
        ModuleSpec(name, SourceFileLoader(name, str(place)), origin=str(place))
    )
    module.__file__ = str(place)
    try:
        exec(compile(place.read_bytes(), place, "exec"), vars(module))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(place)]
        raise ValueError(f"{file}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from error
    return module
