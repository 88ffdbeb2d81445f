"""Keeps one run of a user's code from depending on another, or on the process that it is in."""

import functools
import io
import pickle
import random
import threading
import types
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch.nn.utils.parametrize import is_parametrized

from simulations.nn.modules import copy_of_module

RANDOM_TYPES = np.random.Generator, np.random.RandomState, random.Random, torch.Generator
_GLOBAL_STATE = threading.RLock()
_SEED_STRIDE = 0x9E3779B9
_UNCOPIED = (
    type,
    types.FunctionType,
    types.MappingProxyType,
    types.ModuleType,
    functools._lru_cache_wrapper,
    io.IOBase,
    type(threading.Lock()),
    type(_GLOBAL_STATE),
)


def global_generator(index: int) -> Any:
    return global_generators()[index]


def global_generators() -> list[Any]:
    return [vars(random)["_inst"], np.random.mtrand._rand, torch.default_generator]


@contextmanager
def seeded(seed: int, generators: Sequence[Any] = ()) -> Iterator[None]:
    """Seeds the global random generators and the given ones, and then restores them."""
    all_of_them = [*global_generators(), *generators]
    with _GLOBAL_STATE, _seeded_accelerators(seed):
        states = [_state(generator) for generator in all_of_them]
        for index, generator in enumerate(all_of_them):
            _seed(generator, (seed + _SEED_STRIDE * index) % 2**32)
        try:
            yield
        finally:
            for generator, state in zip(all_of_them, states, strict=True):
                _restore(generator, state)


@contextmanager
def _seeded_accelerators(seed: int) -> Iterator[None]:
    """Each GPU has a generator of its own. One that is not in use yet is seeded as it starts."""
    if (module := _accelerator()) is None:
        yield
        return
    is_in_use = getattr(module, "is_initialized", lambda: True)()
    states = [module.get_rng_state(i) for i in range(module.device_count() if is_in_use else 0)]
    getattr(module, "manual_seed_all", module.manual_seed)(seed)
    try:
        yield
    finally:
        for index, state in enumerate(states):
            module.set_rng_state(state, index)


@functools.cache
def _accelerator() -> Any:
    device = torch.accelerator.current_accelerator(check_available=True)
    return device and torch.get_device_module(device)


def _state(generator: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    return generator.getstate() if isinstance(generator, random.Random) else generator.get_state()


def _restore(generator: Any, state: Any) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = state
    elif isinstance(generator, random.Random):
        generator.setstate(state)
    else:
        generator.set_state(state)


def _seed(generator: Any, seed: int) -> None:
    if isinstance(generator, np.random.Generator):
        _restore(generator, type(generator.bit_generator)(seed).state)
    elif isinstance(generator, torch.Generator):
        generator.manual_seed(seed)
    else:
        generator.seed(seed)


class _Copier(pickle.Pickler):
    def __init__(self, buffer: io.BytesIO, shared: Sequence[Any]) -> None:
        super().__init__(buffer)
        self.kept = {id(thing): thing for thing in (*global_generators(), *shared)}

    def persistent_id(self, thing: Any) -> int | None:
        if id(thing) in self.kept:
            return id(thing)
        is_in_graph = isinstance(thing, torch.Tensor) and not thing.is_leaf
        if isinstance(thing, _UNCOPIED) or is_in_graph:
            self.kept[id(thing)] = thing
        elif isinstance(thing, torch.nn.Module) and is_parametrized(thing):
            # torch lets such a layer be copied, but not pickled.
            self.kept[id(thing)] = copy_of_module(thing)
        return id(thing) if id(thing) in self.kept else None


class _Reader(pickle.Unpickler):
    kept: dict[int, Any]

    def persistent_load(self, key: int) -> Any:
        return self.kept[key]


def copy_of(piece: Any, shared: Sequence[Any] = ()) -> Any:
    """A deep copy, but for code, files, locks, tensors in a graph and the `shared` generators."""
    copier = _Copier(buffer := io.BytesIO(), shared)
    copier.dump(piece)
    buffer.seek(0)
    reader = _Reader(buffer)
    reader.kept = copier.kept
    return reader.load()
