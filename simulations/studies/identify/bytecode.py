"""What a function's bytecode says: its logic without its line numbers, and the names it may use."""

import dis
import itertools
import re
import types
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

_ANY_NAME_FUNCTIONS = {"eval", "exec", "globals"}
_ANY_NAME_ATTRIBUTES = {"f_globals", "__globals__"}
_TEXT_EVALUATORS = {"eval", "evaluate", "query"}
_IMPORTERS = {"import_module", "__import__", "modules"}
_GLOBAL_LOADS = "LOAD_GLOBAL", "LOAD_NAME"
_PLAIN = (
    int, float, complex, str, bytes, tuple, list, dict, set, frozenset, np.ndarray, np.generic,
    type, types.FunctionType, types.ModuleType, np.ufunc, type(None),
)  # fmt: skip
_NOTEBOOK_HISTORY = re.compile(r"In|Out|_+(i+|[iod]h|i?\d+)?|__\w+__")
_LETTERS = re.compile(r"[^\W\d_]+")


def nested_code(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from nested_code(constant)


def logic_of(code: types.CodeType) -> tuple[object, tuple[Any, ...]]:
    """The instructions and the constants. Moving `code` down the file changes neither."""
    if "__firstlineno__" not in code.co_names:
        return (code.co_code, code.co_names, code.co_varnames), code.co_consts
    # A class's body stores its own line number.
    steps = [
        s for s, after in itertools.pairwise(_steps(code)) if after.argval != "__firstlineno__"
    ]
    return [step.opname for step in steps], tuple(step.argval for step in steps)


class Reading:
    """The instructions of a function, with those of the functions and classes inside it."""

    def __init__(self, code: types.CodeType) -> None:
        self._steps = [step for inner in nested_code(code) for step in _steps(inner)]
        self._pairs = list(itertools.pairwise(self._steps))
        self.names = sorted({step.argval for step in self._steps if isinstance(step.argval, str)})

    def globals_used(self) -> dict[str, bool]:
        """Each global name, and whether it is ever used other than in front of a dot."""
        is_whole: dict[str, bool] = {}
        for step, after in self._pairs:
            if step.opname in _GLOBAL_LOADS:
                is_whole[step.argval] = is_whole.get(step.argval) or after.opname != "LOAD_ATTR"
        return is_whole

    def imports(self) -> Iterator[tuple[str, tuple[str, ...] | None]]:
        """Each module that it imports, with its leading dots, and the names taken from it."""
        for level, names, step in zip(self._steps, self._steps[1:], self._steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                yield "." * level.argval + step.argval, names.argval

    @property
    def may_use_any_global(self) -> bool:
        return not (
            _ANY_NAME_FUNCTIONS.isdisjoint(self.globals_used())
            and _ANY_NAME_ATTRIBUTES.isdisjoint(self.names)
        )

    @property
    def evaluates_text(self) -> bool:
        """As `frame.eval("x + @A")` does, and a network's bare `eval()` does not."""
        return any(
            step.opname in ("LOAD_ATTR", *_GLOBAL_LOADS)
            and step.argval in _TEXT_EVALUATORS
            and after.opname != "CALL"
            for step, after in self._pairs
        )

    @property
    def imports_by_name(self) -> bool:
        return any(
            step.opname in ("LOAD_ATTR", *_GLOBAL_LOADS)
            and step.argval in _IMPORTERS
            and (step.argval != "modules" or before.argval == "sys")
            for before, step in self._pairs
        )


def global_value(name: str, scope: dict[str, Any]) -> Any:
    """As a function would get it, which resolves a lazy import."""
    value = scope[name]
    return value.resolve() if type(value) is getattr(types, "LazyImportType", None) else value


def plain_globals(scope: dict[str, Any]) -> list[str]:
    """The names of a module's code and plain data, without a script's studies and figures."""
    return [
        name
        for name, value in scope.items()
        if (isinstance(value, _PLAIN) or hasattr(type(value), "cache_info"))
        and not _NOTEBOOK_HISTORY.fullmatch(name)
    ]


def globals_spelt_in(texts: Collection[str], scope: dict[str, Any]) -> list[str]:
    """The names that these texts hold, or could be joined and numbered to make."""
    words = {word for text in texts for word in _LETTERS.findall(text)}
    return [
        name
        for name in scope
        if words.issuperset(_LETTERS.findall(name)) and not _NOTEBOOK_HISTORY.fullmatch(name)
    ]


def function_naming(names: Collection[str], scope: dict[str, Any]) -> Any:
    """A function of that module which uses `names`, so that they are hashed and sent with it."""
    listed = ", ".join(sorted(name for name in names if name.isidentifier()))
    return eval(f"lambda: [{listed}]", scope)


def _steps(code: types.CodeType) -> list[dis.Instruction]:
    return [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
