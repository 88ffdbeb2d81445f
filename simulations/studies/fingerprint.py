"""Digests of settings and code, which decide whether a stored result may be used again.

A user's piece is followed through its attributes, its class, and every function, constant and
module that its code names. That works on bytecode, so notebooks need no source file. An installed
package counts as a whole.
"""

import dis
import functools
import hashlib
import importlib
import importlib.util
import site
import sys
import sysconfig
import types
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch

PACKAGES = ("momgan-bounds", "numpy", "scipy", "torch", "POT")
_OURS = ("simulations", "bounds")
_LIBRARY_FOLDERS = [
    Path(folder).resolve()
    for folder in (
        sysconfig.get_path("stdlib"),
        site.getusersitepackages(),
        *site.getsitepackages(),
    )
]
# Python and its libraries keep these in classes for their own use, some of them lazily.
_BOOKKEEPING = {
    "__abstractmethods__", "__annotations__", "__dataclass_fields__", "__dataclass_params__",
    "__dict__", "__doc__", "__firstlineno__", "__module__", "__slotnames__", "__weakref__",
    "_abc_impl",
}  # fmt: skip


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def versions() -> dict[str, str]:
    return dict(_VERSIONS)


@functools.cache
def _package_digest(name: str) -> str:
    module = sys.modules.get(name)
    if name in sys.stdlib_module_names or name in _VERSIONS:
        return _VERSIONS.get(name, name)
    spec = importlib.util.find_spec(name) if module is None else module.__spec__
    folders = (spec and spec.submodule_search_locations) or []
    files = [file for folder in folders for file in sorted(Path(folder).rglob("*.py"))]
    if spec and spec.has_location and spec.origin:
        files.append(Path(spec.origin))
    sources = b"".join(file.read_bytes() for file in files).replace(b"\r\n", b"\n")
    return hashlib.sha256(sources).hexdigest()


_VERSIONS = {package: version(package) for package in PACKAGES}
OUR_CODE = digest(_package_digest("simulations"), _VERSIONS)
"""Taken as this module is imported, so that it describes the code that is running."""


# Running may change what a piece reaches, such as a cache or a counter. That does not make it a new
# piece, so a variable's digest after a run is mapped to its digest before.
_before_running: dict[tuple[str, str], str] = {}


class Fingerprint:
    """A piece's `digest`, and the names of the user's own `modules` that it reaches.

    `late_imports` are those of them that its functions import as they run.
    """

    def __init__(self, piece: object) -> None:
        self._piece, self.modules, self.late_imports = piece, set[str](), set[str]()
        self._path: tuple[str, ...] = ()
        self._hash, self._count = hashlib.sha256(), 0
        self._variables: dict[tuple[str, ...], tuple[str, str]] = {}
        # Holding each object keeps its id from passing to another.
        self._seen: dict[object, tuple[object, object]] = {}
        self.digest = self._variable("piece", piece)
        self._seen.clear()

    def note_changes_from_running(self) -> None:
        for path, (after, _) in Fingerprint(self._piece)._variables.items():
            if path in self._variables and after not in self._variables[path]:
                _before_running[path[-1], after] = self._variables[path][1]

    def _variable(self, name: str, value: object) -> str:
        outer = self._hash, self._path, self._count + 1
        self._hash, self._path, self._count = (
            hashlib.sha256(),
            (*self._path, str(self._count), name),
            0,
        )
        self._visit(value)
        now = self._hash.hexdigest()[:32]
        settled = _before_running.get((name, now), now)
        self._variables[self._path] = now, settled
        self._hash, self._path, self._count = outer
        self._visit(settled)
        return settled

    def _visit(self, *things: Any) -> None:
        for thing in things:
            if type(thing) in (type(None), bool, int, float, complex, str, bytes):
                self._hash.update(f"{thing!r},".encode())
            elif type(thing) in (tuple, frozenset) or not self._is_repeat(id(thing), thing):
                self._hash.update(b"(")
                self._open(thing)
                self._hash.update(b")")

    def _is_repeat(self, key: object, thing: object) -> bool:
        if key in self._seen:
            self._hash.update(f"@{self._seen[key][0]}".encode())
            return True
        self._count += 1
        self._seen[key] = (self._path, self._count), thing
        return False

    def _open(self, thing: Any) -> None:
        if type(thing) in (list, tuple):
            self._visit(*thing)
        elif type(thing) is dict:
            self._visit(*thing, *thing.values())
        elif type(thing) in (set, frozenset):
            self._visit(*sorted(thing, key=lambda member: Fingerprint(member).digest))
        elif isinstance(thing, torch.Tensor):
            self._visit(str(thing.dtype), thing.detach().cpu().to_dense().to(torch.cdouble).numpy())
        elif type(thing) is np.ndarray and not thing.dtype.hasobject:
            self._visit(thing.dtype.str, thing.shape)
            self._hash.update(thing.tobytes())
        elif isinstance(thing, types.ModuleType):
            self._is_users(thing.__name__)
        elif isinstance(thing, type):
            self._open_class(thing)
        elif isinstance(thing, types.FunctionType):
            self._open_function(thing)
        elif isinstance(thing, types.CodeType):
            self._visit(thing.co_code, thing.co_names, thing.co_varnames, thing.co_consts)
        elif isinstance(thing, property):
            self._visit(thing.fget, thing.fset)
        elif isinstance(thing, functools.cached_property):
            self._visit(thing.func)
        elif isinstance(thing, staticmethod | classmethod):
            self._visit(thing.__func__)
        elif "__wrapped__" in getattr(thing, "__dict__", ()):
            self._visit(type(thing), thing.__wrapped__)
        else:
            self._open_instance(thing)

    def _open_instance(self, thing: Any) -> None:
        """Its state is what pickling would keep. Locks and open files have none."""
        try:
            parts = thing.__reduce_ex__(4)
        except (TypeError, RuntimeError):
            parts = (getattr(thing, "__dict__", None),)
        parts = [parts] if isinstance(parts, str) else parts
        self._visit(type(thing), *(list(x) if isinstance(x, Iterator) else x for x in parts))

    def _open_class(self, cls: type) -> None:
        self._visit(cls.__qualname__)
        if self._is_users(cls.__module__):
            self._visit(cls.__bases__)
            for name in sorted(vars(cls).keys() - _BOOKKEEPING):
                self._visit(name)
                self._variable(f"{cls.__qualname__}.{name}", vars(cls)[name])

    def _open_function(self, function: types.FunctionType) -> None:
        code, scope = function.__code__, function.__globals__
        self._visit(function.__qualname__)
        cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
        reached = [(name, cell.cell_contents) for name, cell in cells if cell != types.CellType()]
        if not self._is_users(scope.get("__name__", "__main__")):
            # A library's function may wrap the user's, or have been made with their arguments.
            self._visit(getattr(function, "__wrapped__", None) or reached)
            return
        self._visit(code, function.__defaults__, function.__kwdefaults__, vars(function))
        steps = list(_instructions(code))
        loaded = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
        reached += [(name, scope[name]) for name in dict.fromkeys(loaded) if name in scope]
        reached += [
            ("import", module) for module in self._imported(steps, scope.get("__package__"))
        ]
        names = sorted({step.argval for step in steps if isinstance(step.argval, str)})
        while reached:
            name, thing = reached.pop()
            self._variable(name, thing)
            is_module = isinstance(thing, types.ModuleType) and thing.__name__ in self.modules
            if is_module and not self._is_repeat((id(thing), id(function)), thing):
                reached += [(name, vars(thing)[name]) for name in names if name in vars(thing)]

    def _imported(self, steps: list[dis.Instruction], package: str | None) -> list[Any]:
        """The user's modules that a function imports in its own body."""
        modules = []
        steps = [step for step in steps if step.opname != "EXTENDED_ARG"]
        for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                name = importlib.util.resolve_name("." * level.argval + step.argval, package)
                if self._is_users(name):
                    modules += [__import__(name, fromlist=names.argval), sys.modules[name]]
        self.late_imports |= {module.__name__ for module in modules}
        return modules

    def _is_users(self, module: str) -> bool:
        """Whether a module is the user's own. If it is not, its whole package is counted."""
        package = module.partition(".")[0]
        if _is_library(package):
            self._visit(module, _package_digest(package))
            return False
        self.modules.add(module)
        return True


def _is_library(package: str) -> bool:
    if package in sys.builtin_module_names or package in _OURS:
        return True
    if package == "__main__":
        return False
    module = sys.modules.get(package)
    spec = importlib.util.find_spec(package) if module is None else module.__spec__
    if spec is None:
        return module is None and package in sys.stdlib_module_names
    place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
    return place == "frozen" or any(
        Path(place).resolve().is_relative_to(f) for f in _LIBRARY_FOLDERS
    )


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _instructions(constant)
