"""Runs numpydoc's validation on the public names, and on the public methods that we define.

Arguments limit it to the names that they start, such as `bounds` or `simulations.MoMGAN`, or to
those defined in a module or folder, such as `simulations.data`. pyproject.toml lists the checks.
"""

import dataclasses
import inspect
import os
import sys
import tomllib
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from numpydoc.docscrape import get_doc_object
from numpydoc.validate import Validator, get_validation_checks, validate

PACKAGES = "bounds", "simulations", "figures", "paper_checks"
CONFIGURATION = Path(__file__).parents[1] / "pyproject.toml"


def module_of(thing: Any) -> str:
    return thing.__name__ if inspect.ismodule(thing) else getattr(thing, "__module__", None) or ""


def is_ours(thing: Any) -> bool:
    return module_of(thing).partition(".")[0] in PACKAGES


class OurValidator(Validator):  # type: ignore[misc]
    """Takes an object in place of its name, and knows two kinds of class that numpydoc does not."""

    def __init__(self, obj_name: Any) -> None:
        super().__init__(get_doc_object(obj_name))

    @property
    def source_file_def_line(self) -> int | None:
        # numpydoc 1.11 fails on a module that defines no function or class.
        return 1 if self.is_mod else super().source_file_def_line

    @property
    def signature_parameters(self) -> tuple[str, ...]:
        # Nobody constructs a protocol, and an array's subclass has only numpy's constructor.
        if getattr(self.obj, "_is_protocol", False):
            return ()
        if inspect.isclass(self.obj) and not (
            is_ours(self.obj.__init__) or hasattr(self.obj, "_fields")
        ):
            return ()
        return tuple(super().signature_parameters)

    @property
    def doc_all_parameters(self) -> dict[str, Any]:
        # A record that users only read describes its fields as attributes.
        if dataclasses.is_dataclass(self.obj) and not self.doc["Parameters"]:
            attributes = self._doc_parameters(["Attributes"])
            return {
                name: own for name, own in attributes.items() if name in self.signature_parameters
            }
        return dict(super().doc_all_parameters)


def methods(cls: type) -> Iterator[tuple[str, Any]]:
    """Each with the docstring that `help` shows, which an override may inherit."""
    found: dict[str, Any] = {}
    for owner in filter(is_ours, cls.__mro__):
        for name, value in vars(owner).items():
            function = value.__func__ if isinstance(value, classmethod | staticmethod) else value
            is_public = inspect.isfunction(function) and not name.startswith("_")
            if is_public and not (name in found and found[name].__doc__):
                found[name] = function
    yield from found.items()


def public_things(packages: Sequence[str]) -> Iterator[tuple[str, Any]]:
    """Constants are left out, as they cannot have a docstring."""
    for package in map(import_module, packages):
        for name in package.__all__:
            thing, full_name = getattr(package, name), f"{package.__name__}.{name}"
            if callable(thing) or inspect.ismodule(thing):
                yield full_name, thing
            if inspect.isclass(thing):
                yield from ((f"{full_name}.{own}", method) for own, method in methods(thing))


def chosen_things(filters: Sequence[str]) -> dict[Any, str]:
    """Each thing once, under its first name."""
    chosen: dict[Any, str] = {}
    for start in filters:
        package = start.partition(".")[0]
        matches = [
            (name, thing)
            for name, thing in public_things([package] if package in PACKAGES else [])
            if any(f"{own}.".startswith(f"{start}.") for own in (name, module_of(thing)))
        ]
        if not matches:
            raise ValueError(
                f"a filter must be a package, a module or a public name, got {start!r}"
            )
        for name, thing in matches:
            chosen.setdefault(thing, name)
    return chosen


def problems(name: str, thing: Any) -> list[str]:
    settings = tomllib.loads(CONFIGURATION.read_text("utf-8"))["tool"]["numpydoc_validation"]
    checks = get_validation_checks(set(settings["checks"]))
    report = validate(thing, OurValidator)
    place = f"{os.path.relpath(report['file'])}:{report['file_line'] or 1}"
    return [f"{place}: {name}: {code} {text}" for code, text in report["errors"] if code in checks]


def main(filters: Sequence[str]) -> int:
    try:
        things = chosen_things(filters or PACKAGES)
    except ValueError as error:
        print(error, file=sys.stderr)
        return 2
    found = [line for thing, name in things.items() for line in problems(name, thing)]
    print(*found, f"{len(found)} problem(s) in {len(things)} docstring(s)", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
