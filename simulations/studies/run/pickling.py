"""A task as bytes. The user's code travels with it, as a worker's may be missing or stale."""

import functools
import gc
import io
import sys
import traceback
import types
from collections.abc import Sequence
from typing import Any

import cloudpickle
import numpy as np

from simulations.studies.identify.fingerprint import Fingerprint
from simulations.studies.identify.isolation import global_generator, global_generators
from simulations.studies.identify.libraries import users_modules
from simulations.studies.run.fitting import do_task
from simulations.studies.run.tasks import Outcome


class Packer:
    def __init__(self, fingerprints: Sequence[Fingerprint]) -> None:
        self._modules: dict[str, set[str]] = {}
        for found in fingerprints:
            for module, names in found.modules.items():
                self._modules.setdefault(module, set()).update(names)
        self._late = {name: sys.modules[name] for f in fingerprints for name in f.late_imports}

    def __call__(self, task: object) -> bytes:
        names = self._modules.keys() - cloudpickle.list_registry_pickle_by_value()
        own = [sys.modules[name] for name in names if name in sys.modules]
        try:
            for module in own:
                cloudpickle.register_pickle_by_value(module)
            _Pickler(packed := io.BytesIO(), self._modules).dump((task, self._late))
            return packed.getvalue()
        except Exception as error:
            raise ValueError(
                f"the study's pieces cannot be sent to workers ({error}); open files and locks "
                "inside `fit`, or use one worker"
            ) from error
        finally:
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)

    def can_send(self, pieces: object) -> bool:
        try:
            self(pieces)
        except ValueError:
            return False
        return True


def do_packed(packed: bytes) -> tuple[bytes, bool]:
    """The packed outcome, and whether it holds an exception."""
    task, late_imports = cloudpickle.loads(packed)
    # A module that a fit imports as it runs must not be one that an earlier task left here.
    if any(part.reach.imports_by_name for part in task.parts):
        for name in users_modules():
            del sys.modules[name]
    sys.modules.update(late_imports)
    outcome = do_task(task)
    if outcome.crash is not None:
        report = "".join(traceback.format_exception(outcome.crash))
        outcome.crash.add_note(f"On the worker:\n{report}")
        try:
            cloudpickle.loads(cloudpickle.dumps(outcome.crash))
        except Exception:
            outcome.crash = RuntimeError(report)
    return cloudpickle.dumps(outcome), outcome.crash is not None


def unpack_outcome(packed: bytes) -> Outcome:
    outcome: Outcome = cloudpickle.loads(packed)
    return outcome


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, modules: dict[str, set[str]]) -> None:
        super().__init__(file)
        self._modules = modules
        self._globals = {id(thing): index for index, thing in enumerate(global_generators())}

    def reducer_override(self, thing: Any) -> Any:
        if id(thing) in self._globals:
            return global_generator, (self._globals[id(thing)],)
        if isinstance(thing, types.ModuleType) and thing.__name__ in self._modules:
            # Filled after it is made, as a package and its modules refer to each other.
            used = {name: vars(thing)[name] for name in self._modules[thing.__name__]}
            return _empty_module, (thing.__name__,), used
        # cloudpickle sends a cached function by its name, which fails for one from a notebook.
        if isinstance(thing, functools._lru_cache_wrapper) and thing.__module__ in self._modules:
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if isinstance(thing, np.ufunc) and thing.__name__.endswith(" (vectorized)"):
            return np.frompyfunc, (gc.get_referents(thing)[0], thing.nin, thing.nout)
        return super().reducer_override(thing)


def _empty_module(name: str) -> types.ModuleType:
    return types.ModuleType(name)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
