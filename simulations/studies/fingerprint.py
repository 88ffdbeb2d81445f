"""Digests of settings and code, which decide whether a stored result may be used again.

A user's piece is followed through its attributes, its class, and every function, constant and
module that its code names. That works on bytecode, so notebooks need no source file. An installed
package counts as a whole.
"""

import contextlib
import dis
import functools
import hashlib
import importlib
import importlib.util
import itertools
import sys
import types
from collections.abc import Iterator, MutableMapping, MutableSequence, MutableSet
from typing import Any

import numpy as np
import torch

from simulations.studies.isolation import RANDOM_TYPES, global_generators
from simulations.studies.packages import is_library, package_digest

# Python and its libraries keep these in classes for their own use, some of them lazily.
_BOOKKEEPING = {
    "__abstractmethods__", "__annotations__", "__dataclass_fields__", "__dataclass_params__",
    "__signature__", "__dict__", "__doc__", "__firstlineno__", "__module__", "__slotnames__",
    "__weakref__", "_abc_impl",
}  # fmt: skip


# Running may change what a piece reaches, such as a cache or a counter. That does not make it a new
# piece, so a variable's digest after a run is mapped to its digest before.
_before_running: dict[tuple[str, str], str] = {}


class Fingerprint:
    """A piece's `digest`, and what it reaches.

    `modules` maps the user's own modules to the names in them that it uses, and `late_imports` are
    those that its functions import as they run. `generators` are its random generators, whose
    state does not count, as each run seeds them.
    """

    def __init__(self, piece: object) -> None:
        self.modules: dict[str, set[str]] = {}
        self.late_imports: set[str] = set()
        self.generators: list[Any] = []
        self._piece, self._hash, self._count = piece, hashlib.sha256(), 0
        self._path: tuple[str, ...] = ()
        self._containers: dict[tuple[str, ...], tuple[str, str]] = {}
        # Holding each object keeps its id from passing to another.
        self._seen: dict[object, tuple[object, object]] = {}
        self.digest = self._variable("piece", (piece, str(torch.get_default_dtype())))
        self._seen.clear()

    def note_changes_from_running(self) -> None:
        for path, (after, _) in Fingerprint(self._piece)._containers.items():
            if path in self._containers and after not in self._containers[path]:
                _before_running[path[-1], after] = self._containers[path][1]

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
        if isinstance(value, MutableMapping | MutableSequence | MutableSet | int):
            self._containers[self._path] = now, settled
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
        elif type(thing) in (dict, types.MappingProxyType):
            self._visit(*thing, *thing.values())
        elif type(thing) in (set, frozenset):
            self._visit(*sorted(thing, key=lambda member: Fingerprint(member).digest))
        elif isinstance(thing, torch.Tensor):
            self._visit(str(thing.dtype), thing.detach().cpu().to_dense().to(torch.cdouble).numpy())
        elif type(thing) is np.ndarray and not thing.dtype.hasobject:
            self._visit(thing.dtype.str, thing.shape)
            self._hash.update(thing.tobytes())
        elif isinstance(thing, RANDOM_TYPES):
            self._visit(type(thing))
            if all(thing is not known for known in global_generators()):
                self.generators.append(thing)
        elif isinstance(thing, types.ModuleType):
            self._open_module(thing, [name for name in vars(thing) if not name.startswith("__")])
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
        else:
            self._open_instance(thing)

    def _open_instance(self, thing: Any) -> None:
        """Its state is what pickling would keep. Locks and open files have none."""
        try:
            parts = thing.__reduce_ex__(4)
        except TypeError, RuntimeError:
            parts = (getattr(thing, "__dict__", None),)
        if ignored := getattr(type(thing), "not_in_fingerprint", ()):
            parts = ({name: value for name, value in vars(thing).items() if name not in ignored},)
        # What pickles by name, such as a cached function, may still wrap the user's code.
        parts = [parts, getattr(thing, "__wrapped__", None)] if isinstance(parts, str) else parts
        self._visit(type(thing), *(list(x) if isinstance(x, Iterator) else x for x in parts))

    def _open_class(self, cls: type) -> None:
        self._visit(cls.__qualname__)
        if self._is_users(cls.__module__):
            self._visit(cls.__bases__)
            for name in sorted(vars(cls).keys() - _BOOKKEEPING):
                if not name.startswith("__pydantic_") or name == "__pydantic_fields__":
                    self._visit(name)
                    self._variable(f"{cls.__qualname__}.{name}", vars(cls)[name])

    def _open_module(
        self, module: types.ModuleType, names: list[str], by_name: bool = False
    ) -> None:
        """With `by_name`, the modules in it are also opened only at `names`."""
        if self._is_users(module.__name__) and not self._is_repeat((id(module), *names), module):
            for name in sorted(vars(module).keys() & set(names)):
                self.modules[module.__name__].add(name)
                self._visit(name)
                if by_name and isinstance(vars(module)[name], types.ModuleType):
                    self._open_module(vars(module)[name], names, by_name)
                else:
                    self._variable(name, vars(module)[name])

    def _open_function(self, function: types.FunctionType) -> None:
        code, scope = function.__code__, function.__globals__
        self._visit(function.__qualname__)
        cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
        reached = [(name, cell.cell_contents) for name, cell in cells if cell != types.CellType()]
        if not self._is_users(scope.get("__name__", "__main__")):
            # A library's function may wrap the user's, or have been made with their arguments.
            self._visit(getattr(function, "__wrapped__", None) or reached)
            self._visit(vars(function).get("registry"))
            return
        self._visit(code, function.__defaults__, function.__kwdefaults__, vars(function))
        steps = list(_instructions(code))
        steps = [step for step in steps if step.opname != "EXTENDED_ARG"]
        names = sorted({step.argval for step in steps if isinstance(step.argval, str)})
        # A module that is only ever followed by a dot is opened only at the names in use.
        is_whole: dict[str, bool] = {}
        for step, after in itertools.pairwise(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in scope:
                is_dotted = after.opname in ("LOAD_ATTR", "LOAD_METHOD")
                is_whole[step.argval] = is_whole.get(step.argval, False) or not is_dotted
        reached += [(name, scope[name]) for name in is_whole]
        for name, thing in reached:
            if isinstance(thing, types.ModuleType) and not is_whole.get(name, True):
                self._open_module(thing, names, by_name=True)
            else:
                self._variable(name, thing)
        self._visit(*self._imported(steps, scope.get("__package__")))

    def _imported(self, steps: list[dis.Instruction], package: str | None) -> list[Any]:
        """The user's modules that a function imports in its own body."""
        modules = []
        for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                with contextlib.suppress(ImportError):  # The function may do without it.
                    name = importlib.util.resolve_name("." * level.argval + step.argval, package)
                    if self._is_users(name):
                        modules += [__import__(name, fromlist=names.argval), sys.modules[name]]
        self.late_imports |= {module.__name__ for module in modules}
        return modules

    def _is_users(self, module: str) -> bool:
        """Whether a module is the user's own. If it is not, its whole package is counted."""
        package = module.partition(".")[0]
        if is_library(package):
            self._visit(module, package_digest(package))
            return False
        self.modules.setdefault(module, set())
        return True


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _instructions(constant)
