"""Digests of settings and code, which decide whether a stored result may be used again.

A user's piece is followed through its attributes, its class, and every function, constant and
module that its code names. That works on bytecode, so notebooks need no source file. An installed
package counts as a whole.
"""

import contextlib
import functools
import gc
import hashlib
import importlib.util
import os
import sys
import types
from collections.abc import Iterator, MutableMapping, MutableSequence, MutableSet
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from simulations.sources import is_our_module
from simulations.studies.identify import bytecode
from simulations.studies.identify.inputs import Inputs
from simulations.studies.identify.isolation import RANDOM_TYPES, global_generators
from simulations.studies.identify.libraries import is_familiar, is_library, library_digest

# Python and its libraries keep these in classes for their own use, some of them lazily.
_BOOKKEEPING = {
    "__abstractmethods__", "__annotate__", "__annotate_func__", "__annotations__",
    "__annotations_cache__", "__dataclass_fields__", "__dataclass_params__", "__signature__",
    "__dict__", "__doc__", "__firstlineno__", "__module__", "__slotnames__", "__weakref__",
    "_abc_impl",
}  # fmt: skip


# Running may change what a piece reaches, such as a cache or a counter. That does not make it a new
# piece, so a variable's digest after a run is mapped to its digest before, and to what was read.
_before_running: dict[tuple[str, str], tuple[str, Inputs]] = {}


@dataclass
class Reach:
    """What a run must know of the things that a piece reaches."""

    generators: list[Any] = field(default_factory=list)
    """Random generators. Their state does not count, as each run seeds them."""
    code: list[types.CodeType] = field(default_factory=list)
    """Of the user's own functions."""
    caches: list[Any] = field(default_factory=list)
    """The user's functions under `functools.cache`."""
    lookups: list[Any] = field(default_factory=list)
    """Functions that name the globals which the piece looks up through text."""
    ignored: set[str] = field(default_factory=set)
    """The environment variables, files and folders that `not_in_fingerprint` excuses."""
    remembered: Inputs = field(default_factory=dict)
    """What earlier runs had read when they filled a variable that it reaches."""
    our_modules: dict[str, str] = field(default_factory=dict)
    """The digest of each module of this package that it uses, with all that the module imports."""
    has_other_packages: bool = False
    imports_by_name: bool = False

    @property
    def needs_watching(self) -> bool:
        """Our own pieces hold all that they depend on. Others may read anything."""
        return bool(self.code) or self.has_other_packages


class Fingerprint:
    """A piece's `digest`, and its `reach`.

    `modules` maps the user's own modules to the names in them that it uses, and `late_imports` are
    those that its functions import as they run.
    """

    def __init__(self, piece: object) -> None:
        self.modules: dict[str, set[str]] = {}
        self.late_imports: set[str] = set()
        self.reach = Reach()
        self._piece, self._hash, self._count = piece, hashlib.sha256(), 0
        self._path: tuple[str, ...] = ()
        self._containers: dict[tuple[str, ...], tuple[str, str]] = {}
        # Holding each object keeps its id from passing to another.
        self._seen: dict[object, tuple[object, object]] = {}
        self._texts: set[str] = set()
        self._scopes: dict[int, dict[str, Any]] = {}
        self._evaluates_text = False
        self._variable("piece", (piece, str(torch.get_default_dtype())))
        self._follow_names_in_text()
        self.digest = self._hash.hexdigest()[:32]
        self._seen.clear()

    def note_changes_from_running(self, inputs: Inputs) -> None:
        for path, (after, _) in Fingerprint(self._piece)._containers.items():
            if path in self._containers and after not in self._containers[path]:
                read = self.reach.remembered | inputs
                _before_running[path[-1], after] = self._containers[path][1], read

    def _follow_names_in_text(self) -> None:
        """pandas' `eval` and model formulas look names up in their caller's module."""
        followed: set[tuple[int, str]] = set()
        while self._evaluates_text or any("~" in text[1:] for text in self._texts):
            count = len(followed)
            for place, scope in list(self._scopes.items()):
                names = bytecode.globals_spelt_in(self._texts, scope)
                if new := [name for name in names if (place, name) not in followed]:
                    followed |= {(place, name) for name in new}
                    self._look_up(new, scope)
            if len(followed) == count:
                return

    def _look_up(self, names: list[str], scope: dict[str, Any]) -> None:
        self.reach.lookups.append(bytecode.function_naming(names, scope))
        self._visit(self.reach.lookups[-1])

    def _variable(self, name: str, value: object) -> None:
        outer = self._hash, self._path, self._count + 1
        self._hash, self._path, self._count = (
            hashlib.sha256(),
            (*self._path, str(self._count), name),
            0,
        )
        self._visit(value)
        now = self._hash.hexdigest()[:32]
        settled, read = _before_running.get((name, now), (now, {}))
        self.reach.remembered |= read
        if isinstance(value, MutableMapping | MutableSequence | MutableSet | int):
            self._containers[self._path] = now, settled
        self._hash, self._path, self._count = outer
        self._note(settled)

    def _note(self, *labels: object) -> None:
        self._hash.update(f"{labels!r},".encode())

    def _visit(self, *things: Any) -> None:
        for thing in things:
            if type(thing) in (type(None), bool, int, float, complex, str, bytes):
                self._hash.update(f"{thing!r},".encode())
                if type(thing) is str:
                    self._texts.add(thing)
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
        elif torch.nn.parameter.is_lazy(thing):
            self._note("a weight that has no shape yet")
        elif isinstance(thing, torch.Tensor):
            self._note(thing.requires_grad)
            self._visit(str(thing.dtype), thing.detach().cpu().to_dense().to(torch.cdouble).numpy())
        elif type(thing) is np.ndarray and not thing.dtype.hasobject:
            self._note(thing.dtype.str, thing.shape)
            self._hash.update(thing.tobytes())
        elif isinstance(thing, RANDOM_TYPES):
            self._visit(type(thing))
            if all(thing is not known for known in global_generators()):
                self.reach.generators.append(thing)
        elif isinstance(thing, types.ModuleType):
            self._open_module(thing, [name for name in vars(thing) if not name.startswith("__")])
        elif isinstance(thing, type):
            self._open_class(thing)
        elif isinstance(thing, types.FunctionType):
            self._open_function(thing)
        elif isinstance(thing, types.CodeType):
            names, constants = bytecode.logic_of(thing)
            self._note(names)
            self._visit(constants)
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
        if isinstance(thing, functools._lru_cache_wrapper) and self._is_users(thing.__module__):
            self.reach.caches.append(thing)
        parts: Any
        if ignored := getattr(type(thing), "not_in_fingerprint", ()):
            values = [getattr(thing, name, name) for name in ignored]
            self.reach.ignored |= {str(x) for x in values if isinstance(x, str | os.PathLike)}
            parts = [{name: value for name, value in vars(thing).items() if name not in ignored}]
        elif type(thing).__module__.startswith("numba.") and hasattr(thing, "__wrapped__"):
            # Its pickle holds a random name and whatever it has compiled so far.
            parts = [thing.__wrapped__, getattr(thing, "targetoptions", None)]
        else:
            parts = _pickled_parts(thing)
        self._visit(type(thing), *(list(x) if isinstance(x, Iterator) else x for x in parts))

    def _open_class(self, cls: type) -> None:
        self._note(cls.__qualname__)
        if self._is_users(cls.__module__):
            self._visit(cls.__bases__)
            for name in sorted(vars(cls).keys() - _BOOKKEEPING):
                if not name.startswith("__pydantic_") or name == "__pydantic_fields__":
                    self._note(name)
                    self._variable(f"{cls.__qualname__}.{name}", vars(cls)[name])

    def _open_module(
        self, module: types.ModuleType, names: list[str], by_name: bool = False
    ) -> None:
        """With `by_name`, the modules in it are also opened only at `names`."""
        # Our top module offers everything, of which a piece needs little.
        is_offer = by_name and is_our_module(module.__name__) and hasattr(module, "__all__")
        if is_offer and (offered := sorted(set(module.__all__).intersection(names))):
            self._visit(*(getattr(module, name) for name in offered))
        elif self._is_users(module.__name__) and not self._is_repeat((id(module), *names), module):
            for name in sorted(vars(module).keys() & set(names)):
                self.modules[module.__name__].add(name)
                self._note(name)
                if by_name and isinstance(vars(module)[name], types.ModuleType):
                    self._open_module(vars(module)[name], names, by_name)
                else:
                    self._variable(name, getattr(module, name))

    def _open_function(self, function: types.FunctionType) -> None:
        code, scope = function.__code__, function.__globals__
        self._note(function.__qualname__)
        cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
        reached = [(name, cell.cell_contents) for name, cell in cells if cell != types.CellType()]
        if not self._is_users(scope.get("__name__") or "__main__"):
            # A library's function may wrap the user's, or have been made with their arguments.
            self._visit(getattr(function, "__wrapped__", None) or reached)
            self._visit(vars(function).get("registry"))
            return
        self._visit(code, function.__defaults__, function.__kwdefaults__, vars(function))
        reading = bytecode.Reading(code)
        is_whole = reading.globals_used()
        reached += [
            (name, bytecode.global_value(name, scope)) for name in is_whole if name in scope
        ]
        for name, thing in reached:
            if isinstance(thing, types.ModuleType) and not is_whole.get(name, True):
                self._open_module(thing, reading.names, by_name=True)
            else:
                self._variable(name, thing)
        self._visit(*self._imported(reading, scope.get("__package__")))
        self._scopes[id(scope)] = scope
        self._evaluates_text |= reading.evaluates_text or reading.may_use_any_global
        self.reach.code += bytecode.nested_code(code)
        self.reach.imports_by_name |= reading.imports_by_name
        if reading.may_use_any_global and not self._is_repeat(("all of", id(scope)), scope):
            self._look_up(bytecode.plain_globals(scope), scope)

    def _imported(self, reading: bytecode.Reading, package: str | None) -> list[Any]:
        """The user's modules that a function imports in its own body."""
        modules = []
        for relative_name, names in reading.imports():
            with contextlib.suppress(ImportError):  # The function may do without it.
                name = importlib.util.resolve_name(relative_name, package)
                if self._is_users(name):
                    modules += [__import__(name, fromlist=names), sys.modules[name]]
        self.late_imports |= {module.__name__ for module in modules}
        return modules

    def _is_users(self, module: str) -> bool:
        """Whether a module is the user's own. If it is not, its library's digest is counted."""
        package = module.partition(".")[0]
        if is_library(package):
            self._note(module, found := library_digest(module))
            if is_our_module(module):
                self.reach.our_modules[module] = found
            self.reach.has_other_packages |= not is_familiar(package)
            return False
        self.modules.setdefault(module, set())
        return True


def _pickled_parts(thing: Any) -> Any:
    try:
        parts = thing.__reduce_ex__(4)
    except TypeError, RuntimeError, ValueError:
        # A ufunc, or another object of a compiled library, may hold a function of the user's.
        held = [x for x in gc.get_referents(thing) if callable(x) and not isinstance(x, type)]
        return getattr(thing, "__dict__", None), getattr(thing, "__name__", None), held
    # What pickles by name, such as a cached function, may still wrap the user's code.
    return (parts, getattr(thing, "__wrapped__", None)) if isinstance(parts, str) else parts
