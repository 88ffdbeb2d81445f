"""A piece of a study at every combination of some of its settings."""

import copy
import dataclasses
import inspect
import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simulations.studies.identify.isolation import seeded
from simulations.validation import check_keys, signature_of

MAX_VARIANTS = 10**4
Value = bool | int | float | str


class Sweep:
    """A piece of a study at every combination of some of its settings.

    Parameters
    ----------
    piece : object
        A target, contamination, method or metric, or a class or function that makes one.
    **axes : iterable
        The values of each swept setting. Each setting becomes a column of the study's tables.

    Examples
    --------
    >>> from simulations import Outliers
    >>> Sweep(Outliers, count=range(3))
    Sweep(Outliers, count=[0, 1, 2])
    """

    def __init__(self, piece: Any, /, **axes: Iterable[Any]) -> None:
        self.piece = piece
        self.axes = {
            name: limited_list(name, values, MAX_VARIANTS) for name, values in axes.items()
        }
        count = math.prod(len(values) for values in self.axes.values())
        if count > MAX_VARIANTS:
            raise ValueError(f"a sweep has at most {MAX_VARIANTS} combinations, got {count}")

    def __repr__(self) -> str:
        piece = getattr(self.piece, "__qualname__", None) or repr(self.piece)
        axes = (f"{name}={values!r}" for name, values in self.axes.items())
        return f"Sweep({', '.join([piece, *axes])})"

    def make(self, settings: dict[str, Any]) -> Any:
        """Make the piece at one combination of settings.

        Parameters
        ----------
        settings : dict
            A value for each swept setting.

        Returns
        -------
        object
            A new piece. The one that was given is left as it is.
        """
        piece = self.piece
        if inspect.isclass(piece) or inspect.isroutine(piece) or hasattr(piece, "keywords"):
            check_arguments("a sweep", piece, {**getattr(piece, "keywords", {}), **settings})
            return piece(**settings)
        where = f"a sweep of {type(piece).__name__}"
        if hasattr(piece, "__dataclass_fields__"):
            check_keys(where, settings, [field.name for field in dataclasses.fields(piece)])
            return dataclasses.replace(piece, **settings)
        if hasattr(piece, "set_params"):
            check_keys(where, settings, piece.get_params())
            return copy.deepcopy(piece).set_params(**settings)
        # Setting attributes would skip whatever `__init__` derives from them.
        raise ValueError(f"{where} needs the class itself, or a function that makes one")


@dataclass(frozen=True)
class Variant:
    """One piece of a study, under its user's `name` and with the `values` that a sweep gave it."""

    name: str
    piece: Any
    values: dict[str, Value] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return full_label(self.name, self.values)


def variants(name: str | None, entry: Any, is_target: bool = False) -> list[Variant]:
    """Without a name, a piece goes by how it prints itself. A target's p is not in its name."""
    if not isinstance(entry, Sweep):
        return [Variant(text_of(entry) if name is None else name, entry)]
    found, shown = [], {axis: _plain(values) for axis, values in entry.axes.items()}
    for combination in itertools.product(*entry.axes.values()):
        settings = dict(zip(entry.axes, combination, strict=True))
        with seeded(0):  # A network may draw its first weights as it is made.
            piece = entry.make(settings)
        values = {axis: shown[axis][id(value)] for axis, value in settings.items()}
        if is_target:
            values.pop("p", None)
        default = type(piece).__name__ if values else text_of(piece)
        found.append(Variant(default if name is None else name, piece, values))
    return found


def full_label(name: str, values: Mapping[str, Value]) -> str:
    shown = ", ".join(f"{axis}={value}" for axis, value in values.items())
    return f"{name} ({shown})" if shown else name


def text_of(piece: object) -> str:
    """How a piece prints itself, on one line, or its name where that would be a memory address."""
    text = " ".join(str(piece).split())
    return str(getattr(piece, "__name__", type(piece).__name__)) if " at 0x" in text else text


def limited_list(name: str, values: Any, most: int) -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise ValueError(f"{name} must be a list of values, got {values!r}")
    listed = list(itertools.islice(values, most + 1))
    if not 0 < len(listed) <= most:
        got = f"{values!r:.40}" if listed else "none"
        raise ValueError(f"{name} must be one or more values, and at most {most}, got {got}")
    return [value.item() if isinstance(value, np.generic) else value for value in listed]


def check_arguments(
    where: str, factory: Any, arguments: Mapping[str, Any], is_complete: bool = True
) -> None:
    signature = signature_of(factory)
    if all(parameter.kind != parameter.VAR_KEYWORD for parameter in signature.parameters.values()):
        check_keys(where, arguments, signature.parameters)
    try:
        (signature.bind if is_complete else signature.bind_partial)(**arguments)
    except TypeError as error:
        raise ValueError(f"{where}: {error}") from None


def _plain(values: list[Any]) -> dict[int, Value]:
    """What a table shows for each value, by its id. Lambdas, which print alike, are numbered."""
    shown = [value if isinstance(value, bool | int | float) else text_of(value) for value in values]
    return {
        id(value): f"function {number}" if text == "<lambda>" else text
        for number, (value, text) in enumerate(zip(values, shown, strict=True), 1)
    }
