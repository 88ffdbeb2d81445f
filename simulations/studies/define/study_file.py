"""A study written in TOML."""

import functools
import importlib
import inspect
import tomllib
import types
from os import PathLike
from pathlib import Path
from typing import Any

from simulations.io.user_code import allow_imports_from, run_file
from simulations.registry import PIECES
from simulations.studies.define.study import Study
from simulations.studies.define.sweep import Sweep, check_arguments, variants
from simulations.validation import check_keys, signature_of

MAX_FILE_BYTES = 2**20
_MOST_QUOTED = 200
_SECTIONS = ("targets", "contamination", "methods", "metrics")
_PLAIN_KEYS = ("n", "seeds", "b", "resolution", "stack_width")


def read_study(path: str | PathLike[str]) -> Study:
    """Read a study from a TOML file. The file may name Python code, which is then run.

    Parameters
    ----------
    path : str or path
        The file, in the format of docs/study-files.md.

    Returns
    -------
    Study
        The study, ready for `run_study`.

    Raises
    ------
    ValueError
        If the file cannot be read, or has a key, a type or a value that is not allowed.
    """
    file = Path(path)
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"a study file is at most 1 MiB, got {file.stat().st_size:,} bytes")
        content = tomllib.loads(file.read_text("utf-8-sig"))
        return _Reader(file.resolve().parent).study(content)
    except UnicodeDecodeError as error:
        raise ValueError(f"{file}: a study file must be saved as UTF-8: {error}") from None
    except tomllib.TOMLDecodeError as error:
        # As Python would write it, so that a no-break space or a curly quote shows.
        line = error.doc.split("\n")[error.lineno - 1]
        raise ValueError(f"{file}: {error}: {line[:_MOST_QUOTED]!r}") from None
    except OSError as error:
        raise ValueError(f"{file}: {error.strerror}") from error
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from error


class _Reader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._modules: dict[str, types.ModuleType] = {}
        self._has_used_p = False

    def study(self, content: dict[str, Any]) -> Study:
        check_keys("the study", content, [*_SECTIONS, *_PLAIN_KEYS, "p"])
        arguments = {key: content[key] for key in _PLAIN_KEYS if key in content}
        for section in _SECTIONS:
            entries = content.get(section, {})
            if not isinstance(entries, dict) or (not entries and section in ("targets", "methods")):
                raise ValueError(
                    f"the study needs a table [{section}.NAME] for each of its {section}"
                )
            p = content.get("p") if section == "targets" else None
            if entries:
                arguments[section] = {
                    name: self._piece(f"{section}.{name}", entry, p)
                    for name, entry in entries.items()
                }
        if "p" in content and not self._has_used_p:
            raise ValueError("no target takes the study's p; remove it, or the targets' own sizes")
        return Study(**arguments)

    def _piece(self, where: str, entry: Any, p: Any = None) -> Any:
        if not isinstance(entry, dict):
            raise ValueError(f"[{where}] must be a table with a type, got {where} = {entry!r}")
        if "function" in entry:
            check_keys(f"[{where}]", entry, ["function"])
            return self._imported(where, entry["function"])
        if "type" not in entry:
            raise ValueError(f"[{where}] needs the key 'type' or 'function', got {list(entry)}")
        factory, axes = self._factory(where, entry["type"]), entry.get("sweep", {})
        if not isinstance(axes, dict):
            raise ValueError(f"[{where}]: sweep must map settings to lists, got {axes!r}")
        named = entry.keys() - {"type", "sweep"}
        check_arguments(f"[{where}]", factory, dict.fromkeys(named), is_complete=False)
        fixed = {
            k: self._value(f"{where}.{k}", v)
            for k, v in entry.items()
            if k not in ("type", "sweep")
        }
        axes = {axis: self._value(f"{where}.sweep.{axis}", values) for axis, values in axes.items()}
        if twice := fixed.keys() & axes.keys():
            raise ValueError(f"[{where}] both sets and sweeps {twice.pop()!r}")
        is_open = p is not None and "p" not in fixed | axes
        if is_open and "p" in signature_of(factory).parameters:
            axes["p"], self._has_used_p = p if isinstance(p, list) else [p], True
        check_arguments(f"[{where}]", factory, fixed | axes)
        try:
            sweep = Sweep(functools.partial(factory, **fixed), **axes)
            made = variants(where, sweep)
            return sweep if axes else made[0].piece
        except ValueError as error:
            raise ValueError(f"[{where}]: {error}") from error

    def _value(self, where: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self._value(where, item) for item in value]
        if isinstance(value, dict) and "sweep" in value:
            raise ValueError(
                f"[{where}] cannot have a sweep of its own; sweep a list of such tables"
            )
        is_piece = isinstance(value, dict) and (
            value.keys() & {"type", "function"} or ".noise" in where
        )
        return self._piece(where, value) if is_piece else value

    def _factory(self, where: str, name: Any) -> Any:
        if isinstance(name, str) and ":" in name:
            return self._imported(where, name)
        shipped, (own, dot, preset) = {p.name: p for p in PIECES}, str(name).partition(".")
        if dot and own in shipped:
            return _preset(where, shipped[own].load(), preset)
        check_keys(f"[{where}]", [str(name)], sorted([*shipped, "none"]), noun="type")
        return (lambda: None) if name == "none" else shipped[name].load()

    def _module(self, name: str) -> types.ModuleType:
        file = self._folder / f"{name}.py"
        if not file.is_file():
            allow_imports_from(self._folder)
            return importlib.import_module(name)
        if name not in self._modules:
            self._modules[name] = run_file(file)
        return self._modules[name]

    def _imported(self, where: str, reference: Any) -> Any:
        module, _, name = str(reference).partition(":")
        try:
            if not (module[:1].isidentifier() and name):
                raise ImportError("write it as module:name")
            found = getattr(self._module(module.removesuffix(".py")), name)
            if not callable(found):
                raise ImportError("it is neither a class nor a function")
        except (ImportError, AttributeError, SyntaxError, ValueError) as error:
            raise ValueError(f"[{where}] cannot use {reference!r}: {error}") from error
        return found


def _preset(where: str, kind: Any, name: str) -> Any:
    """A class method that takes the options of its class, as `MoMGAN.theorem` does."""
    presets = {
        f"{kind.__name__}.{own}": method
        for own, method in inspect.getmembers(kind, inspect.ismethod)
        if not own.startswith("_")
        and any(x.kind == x.VAR_KEYWORD for x in signature_of(method).parameters.values())
    }
    full_name = f"{kind.__name__}.{name}"
    check_keys(f"[{where}]", [full_name], [kind.__name__, *presets], noun="type")

    def make(**options: Any) -> Any:
        check_arguments(full_name, kind, options, is_complete=False)
        return presets[full_name](**options)

    return make
