"""What the lines of `bounds.registry` bring in: public names, and each file's entries."""

import sys
from collections import Counter

from bounds import registry
from bounds.engine.entry import Entry

NAMES = [name for name in vars(registry) if not name.startswith("_")]


def _entries() -> list[Entry]:
    exported = (getattr(registry, name) for name in NAMES)
    modules = dict.fromkeys(thing.__module__ for thing in exported if callable(thing))
    entries = [entry for module in modules for entry in sys.modules[module].ENTRIES]
    if twice := [name for name, count in Counter(own.name for own in entries).items() if count > 1]:
        raise ValueError(f"results need different names, got {twice[0]!r} more than once")
    return entries


ENTRIES = _entries()
