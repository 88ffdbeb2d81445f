"""Writes simulations/__init__.pyi from the registry, for editors and type checkers."""

from pathlib import Path

from simulations import registry

STUB = Path(registry.__file__).with_name("__init__.pyi")


def page():
    lines = [
        f"from simulations.{module} import {name} as {name}"
        for module, names in sorted(registry.exports().items())
        for name in sorted(names)
    ]
    return "\n".join(["# `make docs` writes this file from registry.py.", *lines, ""])


if __name__ == "__main__":
    STUB.write_text(page(), "utf-8")
