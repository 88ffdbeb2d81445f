"""What a case is."""

import importlib.util
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

CASES = []


class Unavailable(Exception):
    pass


def require(module, advice):
    if importlib.util.find_spec(module) is None:
        raise Unavailable(advice)


def rng():
    """No recipe or threshold was tuned on this seed, or on the cases' sizes."""
    return np.random.default_rng(2718)


@dataclass(frozen=True)
class Case:
    name: str
    """The public names that it times, with any remark after a colon."""
    make: Callable
    """From a size to our call, or with a `peer` to our call and the peer's."""
    unit: str
    sizes: tuple
    peer: str | None
    tolerance: float | None
    """How closely the two results must agree, where they are the same quantity."""
    warm_up: object

    def sides(self, size):
        made = self.make(*size) if isinstance(size, tuple) else self.make(size)
        return made if self.peer else [made]

    def label(self, size):
        return self.unit.format(*size if isinstance(size, tuple) else [size])


def case(name, unit, small, large, *, peer=None, tolerance=None, warm_up="small"):
    """The `warm_up` size runs first, untimed."""

    def add(make):
        first = small if warm_up == "small" else warm_up
        CASES.append(Case(name, make, unit, (small, large), peer, tolerance, first))

    return add


# A process inherits its parent's peak, so a small one stands between.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**10
print(time.perf_counter() - start, peak, file=sys.stderr)
sys.exit(status)
"""


class Command:
    def __init__(self, *words):
        self._words = [str(word) for word in words]

    def measure(self):
        watched = [sys.executable, "-c", _WATCHER, *self._words]
        done = subprocess.run(watched, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{' '.join(self._words)} failed:\n{done.stderr}")
        return *map(float, done.stderr.split()[-2:]), done.stdout
