"""A task as bytes. The user's code travels with it, as a worker's may be missing or stale."""

import functools
import io
import sys
import traceback
from collections.abc import Sequence
from typing import Any

import cloudpickle

from simulations.studies.fingerprint import Fingerprint
from simulations.studies.fitting import Outcome, Task, do_task


class Packer:
    def __init__(self, fingerprints: Sequence[Fingerprint]) -> None:
        self._modules = {name for found in fingerprints for name in found.modules}
        self._late = {name: sys.modules[name] for f in fingerprints for name in f.late_imports}

    def __call__(self, task: Task) -> bytes:
        names = self._modules - cloudpickle.list_registry_pickle_by_value()
        own = [sys.modules[name] for name in names if name in sys.modules]
        try:
            for module in own:
                cloudpickle.register_pickle_by_value(module)
            _Pickler(packed := io.BytesIO()).dump((task, self._late))
            return packed.getvalue()
        except Exception as error:
            raise ValueError(
                f"the study's pieces cannot be sent to workers ({error}); open files and locks "
                "inside `fit`, or use one worker"
            ) from error
        finally:
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)


def do_packed(packed: bytes) -> bytes:
    task, late_imports = cloudpickle.loads(packed)
    sys.modules.update(late_imports)
    outcome = do_task(task)
    if outcome.crash is not None:
        report = "".join(traceback.format_exception(outcome.crash))
        outcome.crash.add_note(f"On the worker:\n{report}")
        try:
            cloudpickle.loads(cloudpickle.dumps(outcome.crash))
        except Exception:
            outcome.crash = RuntimeError(report)
    return bytes(cloudpickle.dumps(outcome))


def unpack_outcome(packed: bytes) -> Outcome:
    outcome: Outcome = cloudpickle.loads(packed)
    return outcome


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: Any) -> Any:
        # cloudpickle sends a cached function by its name, which fails for one from a notebook.
        own = {"__main__", *cloudpickle.list_registry_pickle_by_value()}
        if isinstance(thing, functools._lru_cache_wrapper) and thing.__module__ in own:
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        return super().reducer_override(thing)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
